use crate::{
    call, Array, Buffer, Device, Element, Error, Pinned, Result, Slice, SliceMut, Stream, Tensor,
    View, ViewMut,
};
use std::mem;

/// What a kernel can read or write: a slice, an array or a `Vec` on the host, or a [`Buffer`], a
/// [`Slice`], a [`SliceMut`], a [`Tensor`] or an [`Array`], whose shape is then ignored.
pub trait Memory<T: Element>: sealed::Access<T> {}

impl<T: Element, M: sealed::Access<T> + ?Sized> Memory<T> for M {}

mod sealed {
    use super::*;

    pub trait Access<T: Element> {
        fn len(&self) -> usize;
        fn view(&self) -> View<'_, T>;
        fn view_mut(&mut self) -> ViewMut<'_, T>;
        /// The stream that orders the uses of memory on a GPU.
        fn owner(&self) -> Option<Stream> {
            None
        }
    }

    macro_rules! host_memory {
        ($([$($generics:tt)*] $memory:ty),+) => {$(
            impl<T: Element, $($generics)*> Access<T> for $memory {
                fn len(&self) -> usize {
                    <[T]>::len(self)
                }
                fn view(&self) -> View<'_, T> {
                    View::from(&self[..])
                }
                fn view_mut(&mut self) -> ViewMut<'_, T> {
                    ViewMut::from(&mut self[..])
                }
            }
        )+};
    }

    host_memory!([] [T], [] Vec<T>, [] Pinned<T>, [const N: usize] [T; N]);

    impl<T: Element> Access<T> for Buffer<T> {
        fn len(&self) -> usize {
            self.len()
        }
        fn view(&self) -> View<'_, T> {
            self.view()
        }
        fn view_mut(&mut self) -> ViewMut<'_, T> {
            self.view_mut()
        }
        fn owner(&self) -> Option<Stream> {
            if_on_gpu(self.stream())
        }
    }

    impl<T: Element> Slice<'_, T> {
        /// The build fails if a program has code that would evaluate this.
        const WRITTEN: () = panic!("a `Slice` cannot be written: use `slice_mut`");
    }

    impl<T: Element> Access<T> for Slice<'_, T> {
        fn len(&self) -> usize {
            self.len()
        }
        fn view(&self) -> View<'_, T> {
            self.view()
        }
        // One trait serves inputs and outputs, and whoever owns a Slice can borrow it mutably.
        fn view_mut(&mut self) -> ViewMut<'_, T> {
            let () = Self::WRITTEN;
            unreachable!()
        }
        fn owner(&self) -> Option<Stream> {
            if_on_gpu(self.stream())
        }
    }

    impl<T: Element> Access<T> for SliceMut<'_, T> {
        fn len(&self) -> usize {
            self.len()
        }
        fn view(&self) -> View<'_, T> {
            self.view()
        }
        fn view_mut(&mut self) -> ViewMut<'_, T> {
            self.view_mut()
        }
        fn owner(&self) -> Option<Stream> {
            if_on_gpu(self.stream())
        }
    }

    impl<T: Element> Access<T> for Array<T> {
        fn len(&self) -> usize {
            self.len()
        }
        fn view(&self) -> View<'_, T> {
            Slice::from(self).view()
        }
        fn view_mut(&mut self) -> ViewMut<'_, T> {
            // SAFETY: the view borrows the array exclusively.
            unsafe { ViewMut::from_raw_parts(self.device(), self.as_mut_ptr(), self.len()) }
        }
        fn owner(&self) -> Option<Stream> {
            if_on_gpu(Slice::from(self).stream())
        }
    }

    impl<T: Element> Access<T> for Tensor<T> {
        fn len(&self) -> usize {
            self.len()
        }
        fn view(&self) -> View<'_, T> {
            self.as_slice().view()
        }
        fn view_mut(&mut self) -> ViewMut<'_, T> {
            // SAFETY: the view borrows the tensor exclusively.
            unsafe {
                ViewMut::from_raw_parts(
                    self.device(),
                    self.as_slice().as_ptr().cast_mut(),
                    self.len(),
                )
            }
        }
        fn owner(&self) -> Option<Stream> {
            if_on_gpu(self.as_slice().stream())
        }
    }

    fn if_on_gpu(stream: &Stream) -> Option<Stream> {
        (stream.device() != Device::Cpu).then(|| stream.clone())
    }
}

/// Runs `work` after what is queued on its memory, and keeps that memory until it is done.
pub(crate) fn ordered(
    stream: &Stream,
    owners: &[Option<Stream>],
    work: impl FnOnce() -> Result<()>,
) -> Result<()> {
    for owner in owners.iter().flatten() {
        stream.follow(owner)?;
    }
    let result = work();
    // A failed call may have queued part of its work, so this holds either way.
    let held = owners.iter().try_for_each(|owner| match owner {
        Some(owner) => owner.follow(stream),
        None => stream.synchronize(),
    });
    result.and(held.or_else(|_| stream.synchronize()))
}

/// Copies between memories of one length, each on the host or on the stream's device.
pub fn copy<T: Element>(
    stream: &Stream,
    source: &(impl Memory<T> + ?Sized),
    destination: &mut (impl Memory<T> + ?Sized),
) -> Result<()> {
    let owners = [source.owner(), destination.owner()];
    let (source, destination) = (source.view(), destination.view_mut());
    // SAFETY: `ordered` keeps both memories for as long as the copy runs.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_copy(stream.as_raw(), &source.as_raw(), &mut destination.as_raw()))
    })
}

/// Hands the freed memory that the library keeps on a GPU back to the driver. Synchronise first.
pub fn trim_memory(device_id: i32) -> Result<()> {
    // SAFETY: it takes no pointer.
    unsafe { call!(cuseal_trim_memory(device_id)) }
}

pub(crate) fn bytes_of<T>(len: usize) -> Result<u64> {
    let overflow =
        || Error::invalid_argument(format!("`len` is {len}, whose size overflows 64 bits"));
    len.checked_mul(mem::size_of::<T>()).map(|bytes| bytes as u64).ok_or_else(overflow)
}
