use crate::memory::bytes_of;
use crate::{call, sys, Element, Result, Stream};
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::{mem, slice};

/// Host memory that a GPU copies at the speed of its link. For a CPU stream it is ordinary memory.
#[derive(Debug)]
pub struct Pinned<T: Element> {
    stream: Stream,
    data: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a Vec does.
unsafe impl<T: Element> Send for Pinned<T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for Pinned<T> {}

impl<T: Element> Pinned<T> {
    /// `len` zeros.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let mut data = ptr::null_mut();
        // SAFETY: the stream is alive, and the pointer is to a local.
        unsafe { call!(cuseal_pinned_allocate(stream.as_raw(), bytes_of::<T>(len)?, &mut data)) }?;
        let data = NonNull::new(data.cast::<T>()).unwrap_or(NonNull::dangling());
        // SAFETY: there is room for `len` elements, of which any bits are valid.
        unsafe { data.as_ptr().write_bytes(0, len) };
        Ok(Self { stream: stream.clone(), data, len })
    }
}

impl<T: Element> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are ours, and safe calls on host memory leave no work queued.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len) }
    }
}

impl<T: Element> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { slice::from_raw_parts_mut(self.data.as_ptr(), self.len) }
    }
}

impl<T: Element> Drop for Pinned<T> {
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: this stream allocated it.
            unsafe { sys::cuseal_pinned_release(self.stream.as_raw(), self.data.as_ptr().cast()) };
        }
    }
}

/// Pins memory that you have for the length of `work`.
///
/// It takes a closure because a guard could be forgotten, and the memory freed while pinned.
pub fn with_pinned<T: Element, R>(
    stream: &Stream,
    memory: &mut [T],
    work: impl FnOnce(&mut [T]) -> R,
) -> Result<R> {
    struct Unpin<'a>(&'a Stream, *mut std::ffi::c_void);
    impl Drop for Unpin<'_> {
        fn drop(&mut self) {
            // SAFETY: the memory is still borrowed.
            unsafe { sys::cuseal_unpin(self.0.as_raw(), self.1) };
        }
    }

    if memory.is_empty() {
        return Ok(work(memory));
    }
    let data = memory.as_mut_ptr().cast();
    // SAFETY: the memory is writable, and is unpinned before its borrow ends.
    unsafe { call!(cuseal_pin(stream.as_raw(), data, mem::size_of_val(memory) as u64)) }?;
    let _unpin = Unpin(stream, data);
    Ok(work(memory))
}
