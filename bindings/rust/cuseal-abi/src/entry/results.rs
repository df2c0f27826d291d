use crate::{raw, AnyArray, Array, Element, Error, Object, Result, Runtime};
use std::any::type_name;
use std::ptr::{self, NonNull};
use std::{mem, slice};

/// What a function can return.
pub trait Returned: Sized {
    /// Copies the value, or takes its arrays and objects.
    fn from_output(output: Output<'_>) -> Result<Self>;
}

/// A call's result, or a part of it. The call frees what is not taken from it.
#[derive(Debug)]
pub struct Output<'a> {
    value: &'a mut raw::cuseal_value,
    runtime: Runtime,
    stream: raw::cuseal_stream,
    symbol: &'static str,
}

impl<'a> Output<'a> {
    /// # Safety
    /// `value` must be the result of a call on `stream`, which must outlive its arrays.
    pub(super) unsafe fn new(
        value: &'a mut raw::cuseal_value,
        runtime: Runtime,
        stream: raw::cuseal_stream,
        symbol: &'static str,
    ) -> Self {
        Self { value, runtime, stream, symbol }
    }

    /// Makes a tuple of its items, or a struct of its fields.
    pub fn assemble<T, const N: usize>(
        self,
        make: impl FnOnce([Self; N]) -> Result<T>,
    ) -> Result<T> {
        let symbol = self.symbol;
        make(self.items::<T>()?.try_into().map_err(|_| mismatch::<T>(symbol))?)
    }

    /// The member of an enum that has this number.
    pub fn member<T: Copy>(self, members: &[(T, i64)]) -> Result<T> {
        let is_integer = matches!(self.value.tag, raw::CUSEAL_VALUE_INT | raw::CUSEAL_VALUE_UINT);
        let found = members.iter().find(|member| is_integer && member.1 == self.value.integer);
        found.map(|member| member.0).ok_or_else(|| mismatch::<T>(self.symbol))
    }

    fn require<T>(&self, tag: i32) -> Result<()> {
        (self.value.tag == tag).then_some(()).ok_or_else(|| mismatch::<T>(self.symbol))
    }

    fn items<T>(self) -> Result<Vec<Self>> {
        self.require::<T>(raw::CUSEAL_VALUE_LIST)?;
        let items = match self.value.integer as usize {
            0 => &mut [],
            // SAFETY: a list owns this many values.
            len => unsafe { slice::from_raw_parts_mut(self.value.pointer.cast(), len) },
        };
        let Self { runtime, stream, symbol, .. } = self;
        Ok(items.iter_mut().map(|value| Self { value, runtime, stream, symbol }).collect())
    }

    /// Leaves NULL, so that the call does not free it.
    fn take<T, Raw>(&mut self, tag: i32) -> Result<NonNull<Raw>> {
        self.require::<T>(tag)?;
        let pointer = mem::replace(&mut self.value.pointer, ptr::null_mut());
        NonNull::new(pointer.cast()).ok_or_else(|| mismatch::<T>(self.symbol))
    }
}

fn mismatch<T>(symbol: &str) -> Error {
    Error::stale_wrappers(format_args!("{symbol} did not return a {}", type_name::<T>()))
}

impl Returned for () {
    fn from_output(output: Output<'_>) -> Result<Self> {
        output.require::<Self>(raw::CUSEAL_VALUE_NONE)
    }
}

impl Returned for bool {
    fn from_output(output: Output<'_>) -> Result<Self> {
        output.require::<Self>(raw::CUSEAL_VALUE_BOOL).map(|()| output.value.integer != 0)
    }
}

macro_rules! numbers {
    ($tag:ident in $field:ident: $($number:ty),+) => {$(
        impl Returned for $number {
            fn from_output(output: Output<'_>) -> Result<Self> {
                output.require::<Self>(raw::$tag).map(|()| output.value.$field as Self)
            }
        }
    )+};
}

numbers!(CUSEAL_VALUE_INT in integer: i8, i16, i32, i64);
numbers!(CUSEAL_VALUE_UINT in integer: u8, u16, u32, u64);
numbers!(CUSEAL_VALUE_FLOAT in real: f32, f64);

impl<T> Returned for *mut T {
    fn from_output(output: Output<'_>) -> Result<Self> {
        u64::from_output(output).map(|address| address as Self)
    }
}

impl<T> Returned for *const T {
    fn from_output(output: Output<'_>) -> Result<Self> {
        u64::from_output(output).map(|address| address as Self)
    }
}

/// Bytes that are not UTF-8 become U+FFFD.
impl Returned for String {
    fn from_output(output: Output<'_>) -> Result<Self> {
        output.require::<Self>(raw::CUSEAL_VALUE_STRING)?;
        let (start, len) = (output.value.pointer.cast(), output.value.integer as usize);
        // SAFETY: a string owns this many bytes and a NUL, so even an empty one has an address.
        Ok(Self::from_utf8_lossy(unsafe { slice::from_raw_parts(start, len) }).into_owned())
    }
}

impl Returned for AnyArray {
    fn from_output(mut output: Output<'_>) -> Result<Self> {
        let array = output.take::<Self, _>(raw::CUSEAL_VALUE_ARRAY)?;
        // SAFETY: it has been taken from the result, and `Output::new` guarantees the stream.
        Ok(unsafe { Self::adopt(output.runtime, output.stream, array) })
    }
}

impl<T: Element> Returned for Array<T> {
    fn from_output(output: Output<'_>) -> Result<Self> {
        let symbol = output.symbol;
        AnyArray::from_output(output)?.downcast().map_err(|_| mismatch::<Self>(symbol))
    }
}

impl Returned for Object {
    fn from_output(mut output: Output<'_>) -> Result<Self> {
        output.take::<Self, _>(raw::CUSEAL_VALUE_OBJECT).map(Self)
    }
}

impl<R: Returned> Returned for Option<R> {
    fn from_output(output: Output<'_>) -> Result<Self> {
        (output.value.tag != raw::CUSEAL_VALUE_NONE).then(|| R::from_output(output)).transpose()
    }
}

impl<R: Returned> Returned for Vec<R> {
    fn from_output(output: Output<'_>) -> Result<Self> {
        output.items::<Self>()?.into_iter().map(R::from_output).collect()
    }
}

impl<R: Returned, const N: usize> Returned for [R; N] {
    fn from_output(output: Output<'_>) -> Result<Self> {
        let symbol = output.symbol;
        Vec::from_output(output)?.try_into().map_err(|_| mismatch::<Self>(symbol))
    }
}

/// The tuple of these types, and each shorter one.
macro_rules! tuples {
    () => {};
    ($First:ident $first:ident $($Rest:ident $rest:ident)*) => {
        impl<$First: Returned, $($Rest: Returned),*> Returned for ($First, $($Rest),*) {
            fn from_output(output: Output<'_>) -> Result<Self> {
                output.assemble(|[$first, $($rest),*]| {
                    Ok(($First::from_output($first)?, $($Rest::from_output($rest)?),*))
                })
            }
        }
        tuples!($($Rest $rest)*);
    };
}

// kit/bindings/rust.cpp knows how many these are.
tuples!(A a B b C c D d E e F f G g H h I i J j K k L l M m N n O o P p);
