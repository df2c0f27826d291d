//! Fourier transforms of any length, and convolution.
//!
//! ```
//! use cuseal::{fft::Plan, Complex, Stream};
//!
//! let stream = Stream::best()?;
//! let mut spectrum = [Complex::default(); 3];
//! Plan::<f32>::new(&stream, &[4])?.forward(&stream, &[1.0, 2.0, 3.0, 4.0], &mut spectrum)?;
//! assert_eq!(spectrum[1], Complex { re: -2.0, im: 2.0 });
//! # Ok::<(), cuseal::Error>(())
//! ```
//!
//! A memory holds a batch of signals or spectra, back to back in row-major order. For other axes,
//! padding and norms, see [`Shaped::fft`](crate::array::Shaped::fft) and its neighbours.

mod filter;
mod shaped;

pub use filter::Filter;
pub use shaped::{ConvolveMode, FftOptions, Norm};

use crate::memory::ordered;
use crate::{call, sys, Complex, Element, Error, Memory, Result, Stream};
use std::marker::PhantomData;
use std::ptr;

/// The elements of a signal: `f32`, `f64`, or a [`Complex`] of either.
pub trait Sample: Element {
    /// The elements of its spectrum.
    type Spectrum: Sample;
}

macro_rules! samples {
    ($($real:ty),+) => {$(
        impl Sample for $real {
            type Spectrum = Complex<$real>;
        }
        impl Sample for Complex<$real> {
            type Spectrum = Self;
        }
    )+};
}

samples!(f32, f64);

/// A length from `least` on that transforms quickly.
pub fn next_fast_len(least: usize) -> Result<usize> {
    // SAFETY: it takes no pointer.
    match unsafe { sys::cuseal_fft_next_fast_len(least as i64) } {
        0 => Err(Error::invalid_argument(format!("`least` must be from 1 to 2^28, not {least}"))),
        length => Ok(length as usize),
    }
}

/// The transform of signals of one shape. Any threads, and any streams of its device, can share it.
#[derive(Debug)]
pub struct Plan<T> {
    raw: *mut sys::cuseal_fft_plan,
    signal: Vec<usize>,
    spectrum: Vec<usize>,
    sample: PhantomData<T>,
}

// SAFETY: a plan never changes.
unsafe impl<T> Send for Plan<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Plan<T> {}

impl<T: Sample> Plan<T> {
    /// For one to three dimensions. A real signal's spectrum has `length / 2 + 1` on the last.
    pub fn new(stream: &Stream, lengths: &[usize]) -> Result<Self> {
        let extents: Vec<i64> = lengths.iter().map(|&length| length as i64).collect();
        let (rank, mut raw) = (lengths.len().try_into().unwrap_or(0), ptr::null_mut());
        // SAFETY: the stream is alive, and the pointers are to locals.
        unsafe {
            call!(cuseal_fft_plan_create(
                stream.as_raw(),
                T::DTYPE,
                rank,
                extents.as_ptr(),
                &mut raw
            ))
        }?;
        let mut spectrum = lengths.to_vec();
        if is_real::<T>() {
            spectrum[lengths.len() - 1] = lengths[lengths.len() - 1] / 2 + 1;
        }
        Ok(Self { raw, signal: lengths.to_vec(), spectrum, sample: PhantomData })
    }

    /// As `numpy.fft.fftn` or `rfftn`.
    pub fn forward(
        &self,
        stream: &Stream,
        signal: &(impl Memory<T> + ?Sized),
        spectrum: &mut (impl Memory<T::Spectrum> + ?Sized),
    ) -> Result<()> {
        let owners = [signal.owner(), spectrum.owner()];
        let shape = batch_of(&self.spectrum, spectrum.len());
        let input = signal.view().reshape(&batch_of(&self.signal, signal.len()))?;
        let out = spectrum.view_mut().reshape(&shape)?;
        self.run(stream, owners, false, input.as_raw(), out.as_raw())
    }

    /// Undoes [`forward`](Self::forward), with its scale of one over the size.
    pub fn inverse(
        &self,
        stream: &Stream,
        spectrum: &(impl Memory<T::Spectrum> + ?Sized),
        signal: &mut (impl Memory<T> + ?Sized),
    ) -> Result<()> {
        let owners = [spectrum.owner(), signal.owner()];
        let shape = batch_of(&self.signal, signal.len());
        let input = spectrum.view().reshape(&batch_of(&self.spectrum, spectrum.len()))?;
        let out = signal.view_mut().reshape(&shape)?;
        self.run(stream, owners, true, input.as_raw(), out.as_raw())
    }

    /// As [`forward`](Self::forward). Each row of the spectrum starts with a real signal's row.
    pub fn forward_in_place(
        &self,
        stream: &Stream,
        data: &mut (impl Memory<T::Spectrum> + ?Sized),
    ) -> Result<()> {
        self.in_place(stream, data, false)
    }

    /// As [`inverse`](Self::inverse).
    pub fn inverse_in_place(
        &self,
        stream: &Stream,
        data: &mut (impl Memory<T::Spectrum> + ?Sized),
    ) -> Result<()> {
        self.in_place(stream, data, true)
    }

    fn in_place(
        &self,
        stream: &Stream,
        data: &mut (impl Memory<T::Spectrum> + ?Sized),
        is_inverse: bool,
    ) -> Result<()> {
        let (owners, shape) = ([data.owner(), data.owner()], batch_of(&self.spectrum, data.len()));
        let data = data.view_mut().reshape(&shape)?;
        self.run(stream, owners, is_inverse, data.as_raw(), data.as_raw())
    }

    fn run(
        &self,
        stream: &Stream,
        [first, second]: [Option<Stream>; 2],
        is_inverse: bool,
        input: sys::cuseal_tensor,
        mut out: sys::cuseal_tensor,
    ) -> Result<()> {
        let size: f64 = self.signal.iter().map(|&length| length as f64).product();
        // SAFETY: the callers' views are alive, `ordered` keeps their memories for as long as the
        // kernels run, and the library keeps the plan's tables.
        ordered(stream, &[first, second], || unsafe {
            match is_inverse {
                false => {
                    call!(cuseal_fft_forward(stream.as_raw(), self.raw, &input, -1, 1.0, &mut out))
                }
                true => call!(cuseal_fft_inverse(
                    stream.as_raw(),
                    self.raw,
                    &input,
                    -1,
                    1.0 / size,
                    &mut out
                )),
            }
        })
    }
}

impl<T> Drop for Plan<T> {
    fn drop(&mut self) {
        // SAFETY: we own it, and its tables outlast the work that uses them.
        unsafe { sys::cuseal_fft_plan_retire(self.raw) };
    }
}

/// A `len` that is no whole number of items gives a shape that `reshape` refuses.
fn batch_of(item: &[usize], len: usize) -> Vec<usize> {
    [&[item.iter().fold(len, |count, length| count / length)], item].concat()
}

fn is_real<T: Sample>() -> bool {
    T::DTYPE.code != T::Spectrum::DTYPE.code
}
