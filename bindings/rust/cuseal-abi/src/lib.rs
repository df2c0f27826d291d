//! The streams, views and errors that every library sealed with cuseal shares. It links nothing.

mod element;
mod error;
#[allow(missing_docs, non_camel_case_types)]
pub mod raw;
mod view;

pub use element::{Bf16, Bool, Complex, Element, F16};
pub use error::{Error, ErrorKind, Result};
pub use view::{nullable, Device, View, ViewMut};
