//! What generated wrappers are made of: calls through the uniform entry of `<cuseal/entry.h>`.

mod arguments;
mod results;
mod user_types;

pub use arguments::{Argument, Storage};
pub use results::{Output, Returned};

use crate::runtime::function;
use crate::{raw, Device, Error, Result, Runtime};
use std::ffi::CString;
use std::sync::OnceLock;
use std::{mem, ptr};

const NONE: raw::cuseal_value = raw::cuseal_value {
    tag: raw::CUSEAL_VALUE_NONE,
    integer: 0,
    real: 0.0,
    pointer: ptr::null_mut(),
};

/// One exported function, which is looked up at its first call.
#[derive(Debug)]
pub struct Entry {
    runtime: unsafe extern "C" fn() -> *const raw::cuseal_runtime,
    symbol: &'static str,
    found: OnceLock<raw::cuseal_entry>,
}

impl Entry {
    /// Takes the library's `<prefix>kit__runtime`, and the function's C symbol.
    pub const fn new(
        runtime: unsafe extern "C" fn() -> *const raw::cuseal_runtime,
        symbol: &'static str,
    ) -> Self {
        Self { runtime, symbol, found: OnceLock::new() }
    }

    /// Calls it on a stream. Arrays in the result are the library's own memory.
    ///
    /// # Safety
    /// `new` must have been given what it asks for. The function must keep within its views, whose
    /// memory must last until the stream has run it. The stream must outlive the result.
    pub unsafe fn call<R: Returned>(
        &self,
        stream: raw::cuseal_stream,
        arguments: &[&dyn Argument],
    ) -> Result<R> {
        // SAFETY: the caller guarantees the same.
        unsafe { self.run(Some(stream), arguments) }
    }

    /// Calls it on the default stream of its first object's device, or else on the CPU.
    ///
    /// # Safety
    /// As for [`call`](Self::call).
    pub unsafe fn call_without_stream<R: Returned>(
        &self,
        arguments: &[&dyn Argument],
    ) -> Result<R> {
        // SAFETY: the caller guarantees the same.
        unsafe { self.run(None, arguments) }
    }

    unsafe fn run<R: Returned>(
        &self,
        stream: Option<raw::cuseal_stream>,
        arguments: &[&dyn Argument],
    ) -> Result<R> {
        // SAFETY: the caller guarantees the function.
        let runtime = unsafe { Runtime::from_raw((self.runtime)()) };
        let entry = self.find(runtime).ok_or_else(|| {
            Error::stale_wrappers(format_args!("the library has no function {}", self.symbol))
        })?;

        let mut storage = Storage::default();
        let values: Vec<_> = arguments.iter().map(|each| each.to_value(&mut storage)).collect();
        let stream = stream.unwrap_or(storage.first_device().unwrap_or(Device::Cpu).into());
        let context = raw::cuseal_context {
            size: mem::size_of::<raw::cuseal_context>() as u32,
            stream,
            allocate: None,
            allocator: ptr::null_mut(),
            host: ptr::null_mut(),
        };
        let mut result = OwnedResult { runtime, value: NONE };
        // SAFETY: the values point into the arguments and the storage, which outlive the call.
        let status =
            unsafe { entry(&context, values.as_ptr(), values.len() as i32, &mut result.value) };
        runtime.check(status)?;
        // SAFETY: the value is the result of a call on this stream.
        R::from_output(unsafe { Output::new(&mut result.value, runtime, stream, self.symbol) })
    }

    fn find(&self, runtime: Runtime) -> raw::cuseal_entry {
        *self.found.get_or_init(|| {
            let symbol = CString::new(self.symbol).ok()?;
            // SAFETY: it is a C string.
            unsafe { function!(runtime, find)(symbol.as_ptr()) }
        })
    }
}

/// Frees whatever a conversion has not taken, however that ends.
struct OwnedResult {
    runtime: Runtime,
    value: raw::cuseal_value,
}

impl Drop for OwnedResult {
    fn drop(&mut self) {
        // SAFETY: the pointers of arrays and objects that were taken are NULL.
        unsafe { function!(self.runtime, release_result)(&mut self.value) };
    }
}
