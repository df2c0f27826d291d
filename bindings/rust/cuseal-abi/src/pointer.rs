//! What the wrapper of a plain function or a kernel takes for a pointer.

use crate::entry::Argument;
use crate::{Element, View, ViewMut};
use std::ffi::c_void;

/// Stands for a `const T*`: a raw pointer, or a contiguous view. Any view stands for a `c_void`.
pub trait Pointer<T>: Argument {}

/// The same, for a `T*`.
pub trait PointerMut<T>: Argument {}

impl<T> Pointer<T> for *const T {}
impl<T> Pointer<T> for *mut T {}
impl<T> PointerMut<T> for *mut T {}

impl<T: Element> Pointer<T> for View<'_, T> {}
impl<T: Element> Pointer<T> for ViewMut<'_, T> {}
impl<T: Element> PointerMut<T> for ViewMut<'_, T> {}

impl<T: Element> Pointer<c_void> for View<'_, T> {}
impl<T: Element> Pointer<c_void> for ViewMut<'_, T> {}
impl<T: Element> PointerMut<c_void> for ViewMut<'_, T> {}
