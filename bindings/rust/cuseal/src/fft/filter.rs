use super::{batch_of, is_real, ConvolveMode, Sample};
use crate::array::Shaped;
use crate::memory::ordered;
use crate::{sys, Buffer, Error, Memory, Result, Stream, Tensor};

/// Taps that are prepared once, for rows of one length.
#[derive(Debug)]
pub struct Filter<T: Sample> {
    spectrum: Buffer<T::Spectrum>,
    taps: usize,
    row_length: usize,
    mode: ConvolveMode,
}

impl<T: Sample> Filter<T> {
    /// For the results that `mode` keeps. It blocks, so any stream of the device may then use it.
    pub fn new(
        stream: &Stream,
        taps: &(impl Memory<T> + ?Sized),
        row_length: usize,
        mode: ConvolveMode,
    ) -> Result<Self> {
        let count = taps.len();
        if row_length == 0 || count == 0 || (mode == ConvolveMode::Circular && count > row_length) {
            return Err(Error::invalid_argument(format!(
                "{count} `taps` do not suit rows of {row_length}"
            )));
        }
        let length = row_length.try_into().unwrap_or(i64::MAX);
        // SAFETY: `one` keeps the taps for as long as the kernels run, and the result is a spectrum.
        let made: Tensor<T::Spectrum> =
            Shaped::new(stream, taps, &[count])?.one(None, |stream, taps| unsafe {
                sys::cuseal_array_filter_spectrum(stream, taps, length, mode as i32)
            })?;
        let mut spectrum = Buffer::zeroed(stream, made.len())?;
        crate::copy(stream, &made, &mut spectrum)?;
        stream.synchronize()?;
        Ok(Self { spectrum: spectrum.into_constant(), taps: count, row_length, mode })
    }

    /// For the whole linear convolution, of `row_length + taps.len() - 1` elements.
    pub fn full(
        stream: &Stream,
        taps: &(impl Memory<T> + ?Sized),
        row_length: usize,
    ) -> Result<Self> {
        Self::new(stream, taps, row_length, ConvolveMode::Full)
    }

    /// For the circular convolution, of `row_length` elements.
    pub fn circular(
        stream: &Stream,
        taps: &(impl Memory<T> + ?Sized),
        row_length: usize,
    ) -> Result<Self> {
        Self::new(stream, taps, row_length, ConvolveMode::Circular)
    }

    /// How many elements it makes of a row.
    pub fn result_length(&self) -> usize {
        match self.mode {
            ConvolveMode::Full => self.row_length + self.taps - 1,
            ConvolveMode::Valid => self.row_length.abs_diff(self.taps) + 1,
            ConvolveMode::Same | ConvolveMode::Circular => self.row_length,
        }
    }

    /// Convolves each row, in one trip through memory where the taps fit on chip.
    pub fn apply(
        &self,
        stream: &Stream,
        rows: &(impl Memory<T> + ?Sized),
        out: &mut (impl Memory<T> + ?Sized),
    ) -> Result<()> {
        let owners = [rows.owner(), out.owner()];
        let shape = batch_of(&[self.result_length()], out.len());
        let rows = rows.view().reshape(&batch_of(&[self.row_length], rows.len()))?;
        let (filter, out) = (self.spectrum.view(), out.view_mut().reshape(&shape)?);
        // SAFETY: as in `Plan::run`. The spectrum outlasts the work on any stream.
        ordered(stream, &owners, || unsafe {
            let done = sys::cuseal_array_filter_apply(
                stream.as_raw(),
                &rows.as_raw(),
                &filter.as_raw(),
                self.row_length as i64,
                self.taps as i64,
                self.mode as i32,
                is_real::<T>(),
                &mut out.as_raw(),
            );
            Error::check(done.status, sys::cuseal_last_error, sys::cuseal_last_error_cause)
        })
    }
}
