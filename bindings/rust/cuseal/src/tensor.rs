use crate::{sys, Device, Element, Result, Slice, Stream};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

/// A result with its shape, in row-major order. On a GPU it keeps its stream alive, and is freed in
/// that stream's order.
#[derive(Debug)]
pub struct Tensor<T: Element> {
    array: NonNull<sys::cuseal_array>,
    stream: Stream,
    shape: Vec<usize>,
    elements: PhantomData<T>,
}

// SAFETY: it owns its elements, as a Vec does, and any thread may free them.
unsafe impl<T: Element> Send for Tensor<T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for Tensor<T> {}

impl<T: Element> Tensor<T> {
    /// # Safety
    /// `array` must be null, or ours to free and a result of `T`s from a call on `stream`.
    pub(crate) unsafe fn adopt(stream: &Stream, array: *mut sys::cuseal_array) -> Option<Self> {
        let array = NonNull::new(array)?;
        // SAFETY: the caller guarantees the array.
        let tensor = unsafe { array.as_ref() }.tensor;
        assert_eq!(T::DTYPE.lanes, 1, "a `Number` cannot be a vector");
        let extents = match tensor.ndim {
            0 => &[],
            // SAFETY: a tensor has an extent for each dimension.
            rank => unsafe { slice::from_raw_parts(tensor.shape, rank as usize) },
        };
        let stream = match tensor.device.device_type {
            sys::CUSEAL_CUDA => stream.clone(),
            // SAFETY: the CPU's default stream is always valid.
            _ => unsafe { Stream::from_raw(Device::Cpu.default_stream()) },
        };
        let shape = extents.iter().map(|&extent| extent as usize).collect();
        Some(Self { array, stream, shape, elements: PhantomData })
    }

    /// Its extents.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// How many elements it holds.
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where it lives, which is where its input did.
    pub fn device(&self) -> Device {
        self.stream.device()
    }

    /// All its elements, with no copy.
    pub fn as_slice(&self) -> Slice<'_, T> {
        // SAFETY: the slice borrows the tensor, whose stream orders its uses.
        unsafe {
            Slice::from_raw_parts(&self.stream, self.array.as_ref().tensor.data.cast(), self.len())
        }
    }

    /// Waits for the work on it, and copies it to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.as_slice().to_vec()
    }
}

impl<T: Element> Drop for Tensor<T> {
    fn drop(&mut self) {
        // SAFETY: we own it, and every use on another stream made its own wait.
        unsafe {
            if let Some(release) = self.array.as_ref().release {
                release(self.array.as_ptr());
            }
        }
    }
}
