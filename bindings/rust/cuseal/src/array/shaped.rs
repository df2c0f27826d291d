use super::{Number, Operation, Order, Scan};
use crate::memory::ordered;
use crate::{sys, Bool, Element, Error, Memory, Result, Stream, Tensor, View};
use std::ffi::CString;
use std::ptr;

/// Memory with a shape, and the stream to work on it. An axis below zero counts from the end.
///
/// ```
/// use cuseal::array::{Operation, Order, Shaped};
///
/// let stream = cuseal::Stream::best()?;
/// let numbers = [5, 1, 4, 2, 6, 3];
/// let matrix = Shaped::new(&stream, &numbers, &[2, 3])?;
/// assert_eq!(matrix.reduce::<i64>(&[0], Operation::Sum)?.to_vec()?, [7, 7, 7]);
/// let (largest, places) = matrix.topk(1, -1, Order::Descending)?;
/// assert_eq!((largest.to_vec()?, places.to_vec()?), (vec![5, 6], vec![0, 1]));
/// # Ok::<(), cuseal::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Shaped<'a, T> {
    stream: &'a Stream,
    pub(crate) view: View<'a, T>,
    pub(crate) owner: Option<Stream>,
}

/// What [`Shaped::unique`] is to give beside the values. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UniqueOptions {
    /// [`Unique::indices`].
    pub indices: bool,
    /// [`Unique::inverse`].
    pub inverse: bool,
    /// [`Unique::counts`].
    pub counts: bool,
}

/// The distinct numbers, and what the [`UniqueOptions`] have asked for.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unique<T: Element> {
    /// In rising order.
    pub values: Tensor<T>,
    /// Where each first occurs in the flattened input.
    pub indices: Option<Tensor<i64>>,
    /// Which of them each element is, in the input's shape.
    pub inverse: Option<Tensor<i64>>,
    /// How often each occurs.
    pub counts: Option<Tensor<i64>>,
}

impl<'a, T: Element> Shaped<'a, T> {
    /// `shape` must have as many elements as `memory`, which holds them in row-major order.
    pub fn new(
        stream: &'a Stream,
        memory: &'a (impl Memory<T> + ?Sized),
        shape: &[usize],
    ) -> Result<Self> {
        Ok(Self { stream, view: memory.view().reshape(shape)?, owner: memory.owner() })
    }

    /// An earlier result, in its own shape.
    pub fn from_tensor(stream: &'a Stream, tensor: &'a Tensor<T>) -> Self {
        Self::new(stream, tensor, tensor.shape()).expect("it is the tensor's own shape")
    }
}

impl<T: Number> Shaped<'_, T> {
    /// A sorted copy.
    pub fn sort(&self, axis: i64, order: Order) -> Result<Tensor<T>> {
        // SAFETY: here and below, `call` keeps the input for as long as the kernels run, and the
        // result has the type that the function's header gives it.
        self.one(None, |stream, input| unsafe {
            sys::cuseal_array_sort(
                stream,
                input,
                ptr::null(),
                &axis,
                order == Order::Descending,
                ptr::null_mut(),
            )
        })
    }

    /// The indices along the axis that [`sort`](Self::sort) takes its elements from.
    pub fn argsort(&self, axis: i64, order: Order) -> Result<Tensor<i64>> {
        // SAFETY: as in `sort`.
        self.one(None, |stream, input| unsafe {
            sys::cuseal_array_argsort(
                stream,
                input,
                ptr::null(),
                &axis,
                order == Order::Descending,
                ptr::null_mut(),
            )
        })
    }

    /// These keys sorted, and `values` of their shape in the same order.
    pub fn sort_pairs<V: Number>(
        &self,
        values: &(impl Memory<V> + ?Sized),
        axis: i64,
        order: Order,
    ) -> Result<(Tensor<T>, Tensor<V>)> {
        let shape: Vec<_> = self.view.shape().iter().map(|&extent| extent as usize).collect();
        let view = values.view().reshape(&shape)?;
        // SAFETY: as in `sort`.
        self.two(Some(values.owner()), |stream, keys| unsafe {
            sys::cuseal_array_sort_pairs(
                stream,
                keys,
                &view.as_raw(),
                ptr::null(),
                &axis,
                order == Order::Descending,
            )
        })
    }

    /// The first `k` of [`sort`](Self::sort) and of [`argsort`](Self::argsort), found sooner.
    pub fn topk(&self, k: usize, axis: i64, order: Order) -> Result<(Tensor<T>, Tensor<i64>)> {
        let k = k.try_into().unwrap_or(i64::MAX);
        // SAFETY: as in `sort`.
        self.two(None, |stream, input| unsafe {
            sys::cuseal_array_topk(stream, input, &axis, k, order == Order::Descending)
        })
    }

    /// Running sums, minima or maxima of the elements as `U`s.
    pub fn scan<U: Number>(
        &self,
        axis: i64,
        operation: Operation,
        kind: Scan,
    ) -> Result<Tensor<U>> {
        let dtype = name_of::<U>();
        // SAFETY: as in `sort`.
        self.one(None, |stream, input| unsafe {
            sys::cuseal_array_scan(
                stream,
                input,
                ptr::null(),
                &axis,
                operation as i32,
                kind == Scan::Exclusive,
                dtype.as_ptr(),
                ptr::null_mut(),
            )
        })
    }

    /// Reduces the elements as `U`s over `axes`. An index is an `i64`, and counts through them in
    /// their order.
    pub fn reduce<U: Number>(&self, axes: &[i64], operation: Operation) -> Result<Tensor<U>> {
        self.reduce_with(ptr::null(), axes, operation)
    }

    /// As [`reduce`](Self::reduce), with one more element for each result.
    pub fn reduce_with_initial<U: Number>(
        &self,
        initial: U,
        axes: &[i64],
        operation: Operation,
    ) -> Result<Tensor<U>> {
        let initial = [initial];
        self.reduce_with(&View::from(&initial[..]).reshape(&[])?.as_raw(), axes, operation)
    }

    /// The slices along the axis whose mask is set. It waits, to learn how many they are.
    pub fn compress(&self, mask: &(impl Memory<Bool> + ?Sized), axis: i64) -> Result<Tensor<T>> {
        // SAFETY: as in `sort`.
        self.one(Some(mask.owner()), |stream, input| unsafe {
            sys::cuseal_array_compress(stream, input, &mask.view().as_raw(), &axis)
        })
    }

    /// The distinct numbers. It waits, to learn how many they are.
    pub fn unique(&self, options: UniqueOptions) -> Result<Unique<T>> {
        // SAFETY: as in `sort`.
        self.call(None, |stream, input| unsafe {
            let made = sys::cuseal_array_unique(
                stream,
                input,
                options.indices,
                options.inverse,
                options.counts,
            );
            let distinct = Tensor::adopt(self.stream, made.value.values).map(|values| Unique {
                values,
                indices: Tensor::adopt(self.stream, made.value.indices),
                inverse: Tensor::adopt(self.stream, made.value.inverse),
                counts: Tensor::adopt(self.stream, made.value.counts),
            });
            (made.status, distinct)
        })
    }

    fn reduce_with<U: Number>(
        &self,
        initial: *const sys::cuseal_tensor,
        axes: &[i64],
        operation: Operation,
    ) -> Result<Tensor<U>> {
        let axes = sys::cuseal_int64_list { items: axes.as_ptr(), count: axes.len() as i64 };
        let dtype = name_of::<U>();
        // SAFETY: as in `sort`. A number on the host is read before the call returns.
        self.one(None, |stream, input| unsafe {
            sys::cuseal_array_reduce(
                stream,
                input,
                initial,
                &axes,
                operation as i32,
                false,
                dtype.as_ptr(),
                ptr::null_mut(),
            )
        })
    }
}

impl<T: Element> Shaped<'_, T> {
    pub(crate) fn one<U: Element>(
        &self,
        other: OtherOwner,
        work: impl FnOnce(sys::cuseal_stream, &sys::cuseal_tensor) -> sys::cuseal_result,
    ) -> Result<Tensor<U>> {
        self.call(other, |stream, input| {
            let made = work(stream, input);
            // SAFETY: as in `sort`.
            (made.status, unsafe { Tensor::adopt(self.stream, made.value) })
        })
    }

    fn two<U: Element>(
        &self,
        other: OtherOwner,
        work: impl FnOnce(sys::cuseal_stream, &sys::cuseal_tensor) -> sys::cuseal_pair_result,
    ) -> Result<(Tensor<T>, Tensor<U>)> {
        self.call(other, |stream, input| {
            let made = work(stream, input);
            // SAFETY: as in `sort`.
            let both = unsafe {
                Tensor::adopt(self.stream, made.value.first)
                    .zip(Tensor::adopt(self.stream, made.value.second))
            };
            (made.status, both)
        })
    }

    fn call<R>(
        &self,
        other: OtherOwner,
        work: impl FnOnce(sys::cuseal_stream, &sys::cuseal_tensor) -> (sys::cuseal_status, Option<R>),
    ) -> Result<R> {
        let owners = [self.owner.clone(), other.unwrap_or_else(|| Some(self.stream.clone()))];
        let mut result = None;
        ordered(self.stream, &owners, || {
            let (status, made) = work(self.stream.as_raw(), &self.view.as_raw());
            result = made;
            // SAFETY: these are the library's own two functions.
            unsafe { Error::check(status, sys::cuseal_last_error, sys::cuseal_last_error_cause) }
        })?;
        Ok(result.expect("a call that succeeds gives its result"))
    }
}

/// The owner of a second input, if there is one.
type OtherOwner = Option<Option<Stream>>;

/// NumPy's.
fn name_of<T: Number>() -> CString {
    let sys::cuseal_dtype { code, bits, .. } = T::DTYPE;
    let name = match i32::from(code) {
        sys::CUSEAL_BOOL => "bool".into(),
        sys::CUSEAL_INT => format!("int{bits}"),
        sys::CUSEAL_UINT => format!("uint{bits}"),
        sys::CUSEAL_FLOAT => format!("float{bits}"),
        sys::CUSEAL_BFLOAT => format!("bfloat{bits}"),
        _ => format!("code {code}"),
    };
    CString::new(name).expect("it has no NUL")
}
