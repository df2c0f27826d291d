//! Transforms and convolutions with NumPy's and SciPy's arguments, and plans from the cache.

use super::Sample;
use crate::array::Shaped;
use crate::{sys, Result, Tensor};
use std::ptr;

/// Which direction divides by the number of points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward = 0,
    /// Both, by its root.
    Ortho = sys::CUSEAL_FFT_NORM_ORTHO as isize,
    /// The forward transform.
    Forward = sys::CUSEAL_FFT_NORM_FORWARD as isize,
}

/// Which results of a convolution are kept, along each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConvolveMode {
    /// All.
    #[default]
    Full = sys::CUSEAL_CONVOLVE_FULL as isize,
    /// The middle ones, as many as the signal has.
    Same = sys::CUSEAL_CONVOLVE_SAME as isize,
    /// Those that need no padding.
    Valid = sys::CUSEAL_CONVOLVE_VALID as isize,
    /// One period, which is the signal.
    Circular = sys::CUSEAL_CONVOLVE_CIRCULAR as isize,
}

/// The arguments of `numpy.fft.fftn`. By default it takes every axis as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct FftOptions<'a> {
    /// `None` is as many at the end as there are `lengths`, or all.
    pub axes: Option<&'a [i64]>,
    /// The signal's, along each of them. It is cut, or padded with zeros.
    pub lengths: Option<&'a [usize]>,
    /// Which direction is scaled.
    pub norm: Norm,
}

impl<T: Sample> Shaped<'_, T> {
    /// As `numpy.fft.fftn`, or for real numbers `rfftn`.
    ///
    /// ```
    /// use cuseal::array::Shaped;
    /// use cuseal::fft::FftOptions;
    ///
    /// let stream = cuseal::Stream::best()?;
    /// let columns = FftOptions { axes: Some(&[0]), lengths: Some(&[4]), ..FftOptions::default() };
    /// let spectra = Shaped::new(&stream, &[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?.fft(columns)?;
    /// assert_eq!(spectra.shape(), [3, 2]);
    /// let padded = Shaped::from_tensor(&stream, &spectra).ifft::<f32>(columns)?;
    /// assert_eq!(padded.to_vec()?, [1.0, 2.0, 3.0, 4.0, 0.0, 0.0, 0.0, 0.0]);
    /// # Ok::<(), cuseal::Error>(())
    /// ```
    pub fn fft(&self, options: FftOptions) -> Result<Tensor<T::Spectrum>> {
        self.transformed::<T, _>(options, 0)
    }

    /// Undoes [`fft`](Self::fft), and gives a signal of `U`s.
    pub fn ifft<U: Sample<Spectrum = T>>(&self, options: FftOptions) -> Result<Tensor<U>> {
        self.transformed::<U, _>(options, sys::CUSEAL_FFT_INVERSE)
    }

    /// As `scipy.signal.fftconvolve`. Taps of one dimension filter each row.
    pub fn convolve(
        &self,
        taps: &Shaped<T>,
        mode: ConvolveMode,
        axes: Option<&[i64]>,
    ) -> Result<Tensor<T>> {
        let axes = axes.map(integers);
        // SAFETY: `one` keeps both inputs for as long as the kernels run, and the result is of `T`s.
        self.one(Some(taps.owner.clone()), |stream, signal| unsafe {
            let taps = taps.view.as_raw();
            sys::cuseal_array_convolve(
                stream,
                signal,
                &taps,
                mode as i32,
                or_null(&axes),
                ptr::null_mut(),
            )
        })
    }

    fn transformed<Signal: Sample, U: Sample>(
        &self,
        options: FftOptions,
        direction: i32,
    ) -> Result<Tensor<U>> {
        // NumPy's transform of no axes is a copy, which would not be of `U`s.
        if self.view.shape().is_empty() || options.axes == Some(&[]) || options.lengths == Some(&[])
        {
            return Err(crate::Error::invalid_argument("a transform needs an axis"));
        }
        let lengths: Option<Vec<i64>> = options
            .lengths
            .map(|all| all.iter().map(|&each| each.try_into().unwrap_or(i64::MAX)).collect());
        let (s, axes) = (lengths.as_deref().map(integers), options.axes.map(integers));
        let kind = if super::is_real::<Signal>() { sys::CUSEAL_FFT_REAL } else { 0 };
        // SAFETY: as in `convolve`, and the flags make the result one of `U`s.
        self.one(None, |stream, input| unsafe {
            let flags = direction | kind | options.norm as i32;
            sys::cuseal_array_fftn(
                stream,
                input,
                or_null(&s),
                or_null(&axes),
                flags,
                ptr::null_mut(),
            )
        })
    }
}

fn integers(items: &[i64]) -> sys::cuseal_int64_list {
    sys::cuseal_int64_list { items: items.as_ptr(), count: items.len() as i64 }
}

fn or_null(list: &Option<sys::cuseal_int64_list>) -> *const sys::cuseal_int64_list {
    list.as_ref().map_or(ptr::null(), |list| list)
}
