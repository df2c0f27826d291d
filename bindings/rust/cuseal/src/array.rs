//! Sort, top k, scan, reduce, compress and unique.
//!
//! The functions write into memory of yours. The methods of [`Shaped`] take any axis, and return
//! their results.
//!
//! ```
//! use cuseal::array::{self, Order, Segments};
//!
//! let stream = cuseal::Stream::best()?;
//! let mut sorted = [0; 4];
//! array::sort(&stream, &[1, 2, 3, 4], Segments::rows(2), Order::Descending, &mut sorted)?;
//! assert_eq!(sorted, [2, 1, 4, 3]);
//! # Ok::<(), cuseal::Error>(())
//! ```
//!
//! Numbers are ordered as in NumPy: both zeros are equal, and NaNs come after every other number.
//! `<cuseal/array.h>` says which sums of floats repeat exactly.

mod shaped;

use crate::memory::ordered;
use crate::{call, sys, Bf16, Bool, Element, Error, Memory, Result, Stream, View, ViewMut, F16};
use cuseal_abi::nullable;
pub use shaped::{Shaped, Unique, UniqueOptions};

/// The types that can be sorted and added.
pub trait Number: Element {}

impl Number for Bool {}
impl Number for i8 {}
impl Number for u8 {}
impl Number for i16 {}
impl Number for u16 {}
impl Number for i32 {}
impl Number for u32 {}
impl Number for i64 {}
impl Number for u64 {}
impl Number for F16 {}
impl Number for Bf16 {}
impl Number for f32 {}
impl Number for f64 {}

/// The direction of a sort. Either way equal keys keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// NaNs come last.
    Ascending,
    /// NaNs come first.
    Descending,
}

/// What a scan or a reduction computes. A NaN wins a minimum as well as a maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Operation {
    /// Integers wrap. The result may be a wider integer, or a float of twice the bits.
    Sum = sys::CUSEAL_SUM,
    /// The smallest number.
    Min = sys::CUSEAL_MIN,
    /// The largest number.
    Max = sys::CUSEAL_MAX,
    /// The first index of the smallest, as `i64`. For reductions alone.
    ArgMin = sys::CUSEAL_ARGMIN,
    /// The first index of the largest, as `i64`. For reductions alone.
    ArgMax = sys::CUSEAL_ARGMAX,
}

/// Whether a scan takes an element into its own result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scan {
    /// It does.
    Inclusive,
    /// It does not, and the first result is zero, or the highest or the lowest number.
    Exclusive,
}

/// The pieces that a sort or a scan works on, each by itself.
#[derive(Clone, Debug, Default)]
pub struct Segments<'a> {
    row_length: Option<usize>,
    offsets: Option<View<'a, i64>>,
    owner: Option<Stream>,
}

impl<'a> Segments<'a> {
    /// One piece.
    pub fn whole() -> Self {
        Self::default()
    }

    /// Rows of one length.
    pub fn rows(length: usize) -> Self {
        Self { row_length: Some(length), ..Self::default() }
    }

    /// The pieces between rising offsets.
    pub fn cut_at(offsets: &'a (impl Memory<i64> + ?Sized)) -> Self {
        Self { row_length: None, offsets: Some(offsets.view()), owner: offsets.owner() }
    }

    /// Lays a view of `len` elements out as the C function wants it.
    fn shape<V>(&self, len: usize, view: V, reshape: fn(V, &[usize]) -> Result<V>) -> Result<V> {
        match self.row_length {
            None => Ok(view),
            Some(length) if len.checked_rem(length) == Some(0) => {
                reshape(view, &[len / length, length])
            }
            Some(length) => {
                Err(Error::invalid_argument(format!("{len} elements are not rows of {length}")))
            }
        }
    }

    fn raw_offsets(&self) -> Option<sys::cuseal_tensor> {
        self.offsets.as_ref().map(View::as_raw)
    }

    /// Without offsets there is nothing to wait for, which is as if the stream owned them.
    fn owner(&self, stream: &Stream) -> Option<Stream> {
        self.offsets.map_or_else(|| Some(stream.clone()), |_| self.owner.clone())
    }

    fn input<'m, T: Element>(&self, memory: &'m (impl Memory<T> + ?Sized)) -> Result<View<'m, T>> {
        self.shape(memory.len(), memory.view(), View::reshape)
    }

    fn output<'m, T: Element>(
        &self,
        memory: &'m mut (impl Memory<T> + ?Sized),
    ) -> Result<ViewMut<'m, T>> {
        self.shape(memory.len(), memory.view_mut(), ViewMut::reshape)
    }
}

/// Writes the sorted `input` to `out`.
pub fn sort<T: Number>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    segments: Segments,
    order: Order,
    out: &mut (impl Memory<T> + ?Sized),
) -> Result<()> {
    let owners = [input.owner(), out.owner(), segments.owner(stream)];
    let (input, out) = (segments.input(input)?, segments.output(out)?);
    // SAFETY: `ordered` keeps every memory for as long as the kernels run.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_sort(
            stream.as_raw(),
            &input.as_raw(),
            nullable(&mut segments.raw_offsets()),
            order == Order::Descending,
            &mut out.as_raw()
        ))
    })
}

/// As [`sort`], with `data` as its own `out`.
pub fn sort_in_place<T: Number>(
    stream: &Stream,
    data: &mut (impl Memory<T> + ?Sized),
    segments: Segments,
    order: Order,
) -> Result<()> {
    let (owners, data) = ([data.owner(), segments.owner(stream)], segments.output(data)?);
    // SAFETY: as in `sort`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_sort(
            stream.as_raw(),
            &data.as_raw(),
            nullable(&mut segments.raw_offsets()),
            order == Order::Descending,
            &mut data.as_raw()
        ))
    })
}

/// Sorts `keys`, and moves `values`, of any 1, 2, 4 or 8 bytes, with them. Both are changed in place.
pub fn sort_pairs<K: Number, V: Element>(
    stream: &Stream,
    keys: &mut (impl Memory<K> + ?Sized),
    values: &mut (impl Memory<V> + ?Sized),
    segments: Segments,
    order: Order,
) -> Result<()> {
    let owners = [keys.owner(), values.owner(), segments.owner(stream)];
    let (keys, values) = (segments.output(keys)?, segments.output(values)?);
    // SAFETY: as in `sort`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_sort_pairs(
            stream.as_raw(),
            &keys.as_raw(),
            &values.as_raw(),
            nullable(&mut segments.raw_offsets()),
            order == Order::Descending,
            &mut keys.as_raw(),
            &mut values.as_raw()
        ))
    })
}

/// The indices that [`sort`] takes its elements from. With rows they count from the row's start.
pub fn argsort<T: Number>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    segments: Segments,
    order: Order,
    indices: &mut (impl Memory<i64> + ?Sized),
) -> Result<()> {
    let owners = [input.owner(), indices.owner(), segments.owner(stream)];
    let (input, out) = (segments.input(input)?, segments.output(indices)?);
    // SAFETY: as in `sort`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_argsort(
            stream.as_raw(),
            &input.as_raw(),
            nullable(&mut segments.raw_offsets()),
            order == Order::Descending,
            &mut out.as_raw()
        ))
    })
}

/// Running sums, minima or maxima.
pub fn scan<T: Number, U: Number>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    segments: Segments,
    operation: Operation,
    kind: Scan,
    out: &mut (impl Memory<U> + ?Sized),
) -> Result<()> {
    let owners = [input.owner(), out.owner(), segments.owner(stream)];
    let (input, out) = (segments.input(input)?, segments.output(out)?);
    // SAFETY: as in `sort`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_scan(
            stream.as_raw(),
            &input.as_raw(),
            nullable(&mut segments.raw_offsets()),
            operation as i32,
            kind == Scan::Exclusive,
            &mut out.as_raw()
        ))
    })
}

/// Reduces as many rows of `input` as `out` has elements.
pub fn reduce<T: Number, U: Number>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    operation: Operation,
    out: &mut (impl Memory<U> + ?Sized),
) -> Result<()> {
    let owners = [input.owner(), out.owner()];
    let input =
        input.view().reshape(&[out.len(), input.len().checked_div(out.len()).unwrap_or(1)])?;
    let out = out.view_mut();
    // SAFETY: as in `sort`.
    ordered(stream, &owners, || unsafe {
        call!(cuseal_reduce(stream.as_raw(), &input.as_raw(), operation as i32, &mut out.as_raw()))
    })
}

/// Packs the elements whose mask is set into `out`, which is as long as `mask`. It waits, and
/// returns how many there are.
pub fn compress<T: Element>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    mask: &(impl Memory<Bool> + ?Sized),
    out: &mut (impl Memory<T> + ?Sized),
) -> Result<usize> {
    let owners = [input.owner(), mask.owner(), out.owner()];
    let (input, mask, out) = (input.view(), mask.view(), out.view_mut());
    // SAFETY: as in `sort`.
    counted(stream, &owners, |count| unsafe {
        call!(cuseal_compress(
            stream.as_raw(),
            &input.as_raw(),
            &mask.as_raw(),
            &mut out.as_raw(),
            count
        ))
    })
}

/// Writes the distinct numbers in rising order, and how often each occurs. Both outputs are as long
/// as `input`. It waits, and returns how many there are. [`Shaped::unique`] can leave out the counts.
pub fn unique<T: Number>(
    stream: &Stream,
    input: &(impl Memory<T> + ?Sized),
    values: &mut (impl Memory<T> + ?Sized),
    counts: &mut (impl Memory<i64> + ?Sized),
) -> Result<usize> {
    let owners = [input.owner(), values.owner(), counts.owner()];
    let (input, values, counts) = (input.view(), values.view_mut(), counts.view_mut());
    // SAFETY: as in `sort`.
    counted(stream, &owners, |count| unsafe {
        call!(cuseal_unique(
            stream.as_raw(),
            &input.as_raw(),
            &mut values.as_raw(),
            &mut counts.as_raw(),
            count
        ))
    })
}

/// A count in pageable memory makes the call block.
fn counted(
    stream: &Stream,
    owners: &[Option<Stream>],
    work: impl FnOnce(&mut sys::cuseal_tensor) -> Result<()>,
) -> Result<usize> {
    let mut count = [0_i64];
    let view = ViewMut::from(&mut count[..]);
    ordered(stream, owners, || work(&mut view.as_raw()))?;
    Ok(count[0] as usize)
}
