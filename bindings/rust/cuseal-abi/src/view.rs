use crate::{raw, Element, Error, Result};
use std::fmt;
use std::marker::PhantomData;

const MAX_RANK: usize = raw::CUSEAL_MAX_RANK as usize;

/// Where memory lives, or where work runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// The host.
    Cpu,
    /// The GPU of this CUDA ordinal.
    Cuda(i32),
}

impl Device {
    /// The device as the C ABI names it.
    pub fn as_raw(self) -> raw::cuseal_device {
        match self {
            Self::Cpu => raw::cuseal_device { device_type: raw::CUSEAL_CPU, device_id: 0 },
            Self::Cuda(id) => raw::cuseal_device { device_type: raw::CUSEAL_CUDA, device_id: id },
        }
    }

    /// The device's default stream.
    pub fn default_stream(self) -> raw::cuseal_stream {
        let raw::cuseal_device { device_type, device_id } = self.as_raw();
        raw::cuseal_stream { device_type, device_id, handle: std::ptr::null_mut() }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => formatter.write_str("cpu"),
            Self::Cuda(id) => write!(formatter, "cuda:{id}"),
        }
    }
}

/// A borrowed, contiguous tensor that a kernel reads.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    data: *const T,
    device: Device,
    rank: usize,
    shape: [i64; MAX_RANK],
    borrow: PhantomData<&'a [T]>,
}

impl<T: Element> View<'_, T> {
    /// A view of one dimension.
    ///
    /// # Safety
    /// `data` must point to `len` elements on `device`, which stay valid and unchanged for as long
    /// as the view lives and work on it is queued.
    pub unsafe fn from_raw_parts(device: Device, data: *const T, len: usize) -> Self {
        let mut shape = [0; MAX_RANK];
        shape[0] = len as i64;
        Self { data, device, rank: 1, shape, borrow: PhantomData }
    }

    /// The same elements in another shape.
    pub fn reshape(mut self, shape: &[usize]) -> Result<Self> {
        let len = self.shape[..self.rank].iter().product();
        let new_len = shape
            .iter()
            .try_fold(1_i64, |product, &extent| product.checked_mul(extent.try_into().ok()?));
        if shape.len() > MAX_RANK || new_len != Some(len) {
            return Err(Error::invalid_argument(format!(
                "`shape` must have {len} elements in at most {MAX_RANK} dimensions, not {shape:?}"
            )));
        }
        self.rank = shape.len();
        for (extent, &new) in self.shape.iter_mut().zip(shape) {
            *extent = new as i64;
        }
        Ok(self)
    }

    /// The tensor to pass to C. It points into this view, which must not move meanwhile.
    pub fn as_raw(&self) -> raw::cuseal_tensor {
        raw::cuseal_tensor {
            data: self.data.cast_mut().cast(),
            device: self.device.as_raw(),
            ndim: self.rank as i32,
            dtype: T::DTYPE,
            shape: self.shape.as_ptr().cast_mut(),
            strides: std::ptr::null_mut(),
            byte_offset: 0,
        }
    }
}

impl<'a, T: Element> From<&'a [T]> for View<'a, T> {
    fn from(slice: &'a [T]) -> Self {
        // SAFETY: the view borrows the slice.
        unsafe { Self::from_raw_parts(Device::Cpu, slice.as_ptr(), slice.len()) }
    }
}

/// A borrowed, contiguous tensor that a kernel may write.
#[derive(Debug)]
pub struct ViewMut<'a, T>(View<'a, T>, PhantomData<&'a mut [T]>);

impl<T: Element> ViewMut<'_, T> {
    /// A view of one dimension.
    ///
    /// # Safety
    /// As for [`View::from_raw_parts`], and nothing else may use the elements meanwhile.
    pub unsafe fn from_raw_parts(device: Device, data: *mut T, len: usize) -> Self {
        // SAFETY: the caller promises more than this needs.
        Self(unsafe { View::from_raw_parts(device, data, len) }, PhantomData)
    }

    /// The same elements in another shape.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        Ok(Self(self.0.reshape(shape)?, PhantomData))
    }

    /// The tensor to pass to C. It points into this view, which must not move meanwhile.
    pub fn as_raw(&self) -> raw::cuseal_tensor {
        self.0.as_raw()
    }
}

impl<'a, T: Element> From<&'a mut [T]> for ViewMut<'a, T> {
    fn from(slice: &'a mut [T]) -> Self {
        // SAFETY: the view borrows the slice exclusively.
        unsafe { Self::from_raw_parts(Device::Cpu, slice.as_mut_ptr(), slice.len()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_must_hold_exactly_the_elements() {
        let view = View::from(&[0_u16; 6][..]);
        let matrix = view.reshape(&[2, 3]).unwrap();
        assert_eq!((matrix.as_raw().ndim, matrix.as_raw().dtype.bits), (2, 16));
        assert!(view.reshape(&[2, 4]).is_err());
        assert!(view.reshape(&[(1 << 63) + 3, 2]).is_err());
        assert!(view.reshape(&[6, 1, 1, 1, 1, 1, 1, 1, 1]).is_err());
    }
}
