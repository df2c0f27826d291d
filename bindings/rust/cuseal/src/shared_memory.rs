use crate::{call, sys, Element, Error, Result, Stream};
use std::ffi::CString;
use std::{mem, ptr, slice};

/// A named POSIX segment, mapped until this is dropped. With a CUDA stream it is pinned too.
#[derive(Debug)]
pub struct SharedMemory(*mut sys::cuseal_shared_memory);

// SAFETY: the handle never changes, and the slices are unsafe to get.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    /// Makes a segment of zeros that only this user can open, and reserves its space.
    pub fn create(stream: &Stream, name: &str, bytes: usize) -> Result<Self> {
        let (name, mut segment) = (c_name(name)?, ptr::null_mut());
        // SAFETY: the stream is alive, and the pointers are to locals.
        unsafe {
            call!(cuseal_shared_memory_create(
                stream.as_raw(),
                name.as_ptr(),
                bytes as u64,
                &mut segment
            ))
        }?;
        Ok(Self(segment))
    }

    /// Opens a segment, which must have `bytes` bytes if that is given.
    pub fn open(stream: &Stream, name: &str, bytes: Option<usize>) -> Result<Self> {
        let (name, mut segment) = (c_name(name)?, ptr::null_mut());
        let bytes = bytes.unwrap_or(0) as u64;
        // SAFETY: as above.
        unsafe {
            call!(cuseal_shared_memory_open(stream.as_raw(), name.as_ptr(), bytes, &mut segment))
        }?;
        Ok(Self(segment))
    }

    /// Frees the name. The memory goes once every process has dropped it.
    pub fn unlink(name: &str) -> Result<()> {
        let name = c_name(name)?;
        // SAFETY: the pointer is to a local.
        unsafe { call!(cuseal_shared_memory_unlink(name.as_ptr())) }
    }

    /// In bytes, and never 0.
    pub fn size(&self) -> usize {
        // SAFETY: the segment is alive.
        unsafe { sys::cuseal_shared_memory_size(self.0) as usize }
    }

    /// As many whole elements as it holds.
    ///
    /// # Safety
    /// No process may write to the segment while the slice lives.
    pub unsafe fn as_slice<T: Element>(&self) -> &[T] {
        // SAFETY: a mapping starts at a page, and any bits are a valid element.
        unsafe {
            slice::from_raw_parts(
                sys::cuseal_shared_memory_data(self.0).cast(),
                self.size() / mem::size_of::<T>(),
            )
        }
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    ///
    /// # Safety
    /// No other mapping of the segment may be used while the slice lives.
    pub unsafe fn as_mut_slice<T: Element>(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe {
            slice::from_raw_parts_mut(
                sys::cuseal_shared_memory_data(self.0).cast(),
                self.size() / mem::size_of::<T>(),
            )
        }
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: we own it.
        unsafe { sys::cuseal_shared_memory_release(self.0) };
    }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| Error::invalid_argument("`name` must have no control character"))
}
