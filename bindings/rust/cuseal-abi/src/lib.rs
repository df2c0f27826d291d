//! The streams, views and errors that every library sealed with cuseal shares. It links nothing.

mod element;
mod error;
#[allow(missing_docs, non_camel_case_types)]
pub mod raw;
mod view;

pub use element::Element;
pub use error::{Error, ErrorKind, Result};
pub use view::{Device, View, ViewMut};
