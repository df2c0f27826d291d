//! The streams, views, arrays and errors that every library sealed with cuseal shares.
//!
//! It links nothing. Memory and streams come from the [`Runtime`] of your own library.

mod array;
mod element;
#[doc(hidden)] // For generated code.
pub mod entry;
mod error;
mod object;
mod pointer;
#[allow(missing_docs, non_camel_case_types)]
pub mod raw;
mod runtime;
mod stream;
mod view;

pub use array::{AnyArray, Array};
pub use element::{Bf16, Bool, Complex, Element, F16, F8E4M3, F8E5M2};
pub use error::{Error, ErrorKind, Result};
pub use object::Object;
pub use pointer::{Pointer, PointerMut};
pub use runtime::Runtime;
pub use stream::OwnedStream;
pub use view::{nullable, Device, View, ViewMut};
