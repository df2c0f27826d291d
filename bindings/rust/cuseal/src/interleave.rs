//! From the views of a scene to the one picture that a glasses-free 3D panel shows.
//!
//! ```
//! use cuseal::interleave::{Pattern, Picture, Sampling, Stripes};
//!
//! let views: Vec<u8> = (0..7).flat_map(|view| [view; 9]).collect();
//! let (three_pixels, mut panel) = (Picture::rgb(3, 1), [0; 9]);
//! let pattern = Pattern::seven_views(Stripes::Rgb, false)?;
//! let stream = cuseal::Stream::best()?;
//! pattern.interleave(&stream, (&views, three_pixels), Sampling::default(), (&mut panel, three_pixels))?;
//! assert_eq!(panel, [0, 2, 4, 6, 1, 3, 5, 0, 2]);
//! # Ok::<(), cuseal::Error>(())
//! ```
//!
//! A memory of `u8` or `f32` goes with the [`Picture`] that it holds, and may hold a batch of them.

mod patterns;

pub use patterns::{Calibration, Cell, Mask, Pattern, Stereo, Stripes};

use crate::memory::ordered;
use crate::{call, clamped, sys, Element, Error, Memory, Result, Stream, View, ViewMut};

/// How a picture lies in memory, with its top row first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    height: usize,
    channels: usize,
    row_len: usize,
}

impl Picture {
    /// Three elements a pixel.
    pub fn rgb(width: usize, height: usize) -> Self {
        Self { width, height, channels: 3, row_len: width.saturating_mul(3) }
    }

    /// Four elements a pixel. Alpha comes from the view that green does.
    pub fn rgba(width: usize, height: usize) -> Self {
        Self { width, height, channels: 4, row_len: width.saturating_mul(4) }
    }

    /// With rows that start `row_len` elements apart.
    pub fn padded(self, row_len: usize) -> Self {
        Self { row_len, ..self }
    }

    /// How many elements it takes.
    pub fn elements(self) -> usize {
        self.height.saturating_mul(self.row_len)
    }

    /// The axes of `len` elements as frames, each of `views` pictures if it has an axis for them.
    fn axes(self, len: usize, views: Option<usize>) -> Result<Vec<(usize, isize)>> {
        let frame = self.elements().saturating_mul(views.unwrap_or(1));
        if len.checked_rem(frame) != Some(0) {
            return Err(Error::invalid_argument(format!(
                "{len} elements are not whole frames of {} of {self:?}",
                views.unwrap_or(1)
            )));
        }
        let mut axes = vec![(len / frame, frame)];
        axes.extend(views.map(|count| (count, self.elements())));
        axes.extend([(self.height, self.row_len), (self.width, self.channels), (self.channels, 1)]);
        Ok(axes.into_iter().map(|(extent, stride)| (extent, stride as isize)).collect())
    }

    fn read<T: Element>(
        self,
        memory: &(impl Memory<T> + ?Sized),
        views: Option<usize>,
    ) -> Result<View<'_, T>> {
        memory.view().strided(0, &self.axes(memory.len(), views)?)
    }

    fn written<T: Element>(self, memory: &mut (impl Memory<T> + ?Sized)) -> Result<ViewMut<'_, T>> {
        let axes = self.axes(memory.len(), None)?;
        memory.view_mut().strided(0, &axes)
    }
}

/// How views are sampled. By default a subpixel is a copy of one view's nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Between a view's pixels.
    pub bilinear: bool,
    /// Between neighbouring views of a lens.
    pub blend: bool,
    /// The width over the height at which a view is shown, between black bars. `None` stretches it.
    pub aspect: Option<f64>,
}

impl Sampling {
    /// Bilinear, at this `aspect`.
    pub fn bilinear(aspect: Option<f64>) -> Self {
        Self { bilinear: true, blend: false, aspect }
    }

    fn as_raw(self) -> (i32, f64) {
        let bilinear = i32::from(self.bilinear) * sys::CUSEAL_INTERLEAVE_BILINEAR;
        let blend = i32::from(self.blend) * sys::CUSEAL_INTERLEAVE_BLEND;
        (bilinear | blend, self.aspect.unwrap_or(0.0))
    }
}

impl Pattern {
    /// Interleaves views that lie back to back, the leftmost camera's first.
    pub fn interleave<T: Element>(
        &self,
        stream: &Stream,
        (views, view): (&(impl Memory<T> + ?Sized), Picture),
        sampling: Sampling,
        (out, panel): (&mut (impl Memory<T> + ?Sized), Picture),
    ) -> Result<()> {
        let owners = [views.owner(), out.owner()];
        let (views, out) = (view.read(views, Some(self.views()))?, panel.written(out)?);
        let (flags, aspect) = sampling.as_raw();
        // SAFETY: `ordered` keeps the memories, and releasing the pattern waits for its work.
        ordered(stream, &owners, || unsafe {
            call!(cuseal_interleave_stacked(
                stream.as_raw(),
                self.as_raw(),
                &views.as_raw(),
                flags,
                aspect,
                &mut out.as_raw()
            ))
        })
    }

    /// Interleaves views that each have a memory of their own.
    pub fn interleave_separate<T: Element>(
        &self,
        stream: &Stream,
        (views, view): (&[&(impl Memory<T> + ?Sized)], Picture),
        sampling: Sampling,
        (out, panel): (&mut (impl Memory<T> + ?Sized), Picture),
    ) -> Result<()> {
        let owners: Vec<_> = views.iter().map(|each| each.owner()).chain([out.owner()]).collect();
        let views = views.iter().map(|each| view.read(*each, None)).collect::<Result<Vec<_>>>()?;
        let tensors: Vec<_> = views.iter().map(View::as_raw).collect();
        let out = panel.written(out)?;
        let (flags, aspect) = sampling.as_raw();
        // SAFETY: as in `interleave`.
        ordered(stream, &owners, || unsafe {
            call!(cuseal_interleave_separate(
                stream.as_raw(),
                self.as_raw(),
                tensors.as_ptr(),
                clamped(tensors.len()),
                flags,
                aspect,
                &mut out.as_raw()
            ))
        })
    }

    /// Interleaves the `(columns, rows)` tiles of a quilt, which run from its bottom left.
    pub fn interleave_quilt<T: Element>(
        &self,
        stream: &Stream,
        (quilt, whole): (&(impl Memory<T> + ?Sized), Picture),
        (columns, rows): (usize, usize),
        sampling: Sampling,
        (out, panel): (&mut (impl Memory<T> + ?Sized), Picture),
    ) -> Result<()> {
        let owners = [quilt.owner(), out.owner()];
        let (quilt, out) = (whole.read(quilt, None)?, panel.written(out)?);
        let (flags, aspect) = sampling.as_raw();
        // SAFETY: as in `interleave`.
        ordered(stream, &owners, || unsafe {
            call!(cuseal_interleave_quilt(
                stream.as_raw(),
                self.as_raw(),
                &quilt.as_raw(),
                clamped(columns),
                clamped(rows),
                flags,
                aspect,
                &mut out.as_raw()
            ))
        })
    }

    /// What an eye at `view` would see: each subpixel becomes the nearest that shows that view.
    pub fn eye<T: Element>(
        &self,
        stream: &Stream,
        (panel, picture): (&(impl Memory<T> + ?Sized), Picture),
        view: usize,
        out: &mut (impl Memory<T> + ?Sized),
    ) -> Result<()> {
        let owners = [panel.owner(), out.owner()];
        let (panel, out) = (picture.read(panel, None)?, picture.written(out)?);
        // SAFETY: as in `interleave`.
        ordered(stream, &owners, || unsafe {
            call!(cuseal_interleave_eye(
                stream.as_raw(),
                self.as_raw(),
                &panel.as_raw(),
                clamped(view),
                &mut out.as_raw()
            ))
        })
    }
}
