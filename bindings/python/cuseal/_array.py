"""Sort, top k, scan, reduce, compress and unique, with NumPy's arguments and results."""

from __future__ import annotations

from cuseal._caller.array import Array
from cuseal._caller.errors import InvalidArgumentError, public
from cuseal._calling import adopted, on_arrays, run
from cuseal._frameworks import (
    as_array,
    dtype_name,
    framework_of,
    is_traced_by_jax,
    is_traced_by_torch,
    to_kind_of,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Literal, TypeVar

    from cuseal.typing import Input, StreamLike

    Function = TypeVar("Function", bound=Callable[..., Any])

_KINDS = ("quicksort", "mergesort", "heapsort", "stable")
_SCANS = {"sum": 0, "min": 1, "max": 2}
_REDUCTIONS = _SCANS | {"argmin": 3, "argmax": 4}

_name_of = public(dtype_name)

_COMMON_DOC = """

    Numbers are booleans, integers, or floats of 16 to 64 bits. An array of NumPy, PyTorch, CuPy or
    JAX goes in without a copy if it is contiguous, and the result is of its kind. Work runs
    where it lives, on its framework's current stream unless `stream` names another.
    `device="cuda"` takes host data through a GPU and back. `threads` limits the CPU's threads.
    """


def _documented(function: Function) -> Function:
    function.__doc__ = (function.__doc__ or "").rstrip() + _COMMON_DOC
    return function


def _flat_if_deep(a: Any) -> Any:
    """For a function that flattens it anyway. A tensor has at most 8 dimensions."""
    return a.reshape(-1) if getattr(a, "ndim", 0) > 8 else a


def _check_kind(kind: str, stable: bool | None) -> None:
    if kind not in _KINDS:
        raise InvalidArgumentError(f"`kind` must be one of {_KINDS}, not {kind!r}")
    if stable is not None:
        raise InvalidArgumentError("`kind` and `stable` cannot both be given")


@_documented
def sort(
    a: Input,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Input | None = None,
    out: Any = None,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """A stably sorted copy. NaNs come last, or first if descending. `out` may be `a`.

    With `offsets`, an array of one dimension is cut at each, and each piece is sorted. `kind` and
    `stable` are NumPy's, and change nothing.
    """
    if kind is not None:
        _check_kind(kind, stable)
    a = _flat_if_deep(a) if axis is None else a
    return run("array_sort", (a, offsets), (axis, descending), out, stream, device, threads)


@_documented
def argsort(
    a: Input,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    offsets: Input | None = None,
    out: Any = None,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The int64 indices along the axis that `sort` takes its elements from."""
    if kind is not None:
        _check_kind(kind, stable)
    a = _flat_if_deep(a) if axis is None else a
    return run(
        "array_argsort", (a, offsets), (axis, descending), out, stream, device, threads, True
    )


@on_arrays
@_documented
def sort_pairs(
    keys: Input,
    values: Input,
    axis: int | None = -1,
    *,
    descending: bool = False,
    offsets: Input | None = None,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> tuple[Any, Any]:
    """The keys as `sort` gives them, and the values, of any 1 to 8 bytes, in the same order."""
    if is_traced_by_torch(keys) or is_traced_by_jax(keys) or is_traced_by_jax(values):
        return tuple(
            run(
                "array_sort_pairs",
                (keys, values, offsets),
                (axis, descending),
                None,
                stream,
                device,
                threads,
            )
        )
    arrays = as_array(keys), as_array(values), offsets
    if axis is None and arrays[0].shape == arrays[1].shape:
        arrays = _flat_if_deep(arrays[0]), _flat_if_deep(arrays[1]), offsets
    first, second = run(
        "array_sort_pairs", arrays, (axis, descending), None, stream, device, threads
    )
    return to_kind_of(first, arrays[0]), to_kind_of(second, arrays[1])


@_documented
def topk(
    x: Input,
    k: int,
    axis: int | None = -1,
    largest: bool = True,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> tuple[Any, Any]:
    """The k largest or smallest along the axis, in order, and their int64 indices.

    They are the first k of a stable sort: ties keep their order, and a NaN is the largest.
    """
    x = _flat_if_deep(x) if axis is None else x
    values, indices = run("array_topk", (x,), (axis, k, largest), None, stream, device, threads)
    if type(values) is Array:
        return adopted(values, x, False), adopted(indices, x, True)
    return values, indices


@_documented
def scan(
    a: Input,
    operation: Literal["sum", "min", "max"] = "sum",
    axis: int | None = -1,
    *,
    exclusive: bool = False,
    offsets: Input | None = None,
    dtype: Any = None,
    out: Any = None,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """Running sums, minima or maxima, which start again at each of the `offsets`.

    An exclusive scan leaves each element out of its own result. Sums of integers have 64 bits,
    unless `dtype` says otherwise or `out` has their own. `out` may be `a`.
    """
    if operation not in ("sum", "min", "max"):
        raise InvalidArgumentError(f"`operation` must be 'sum', 'min' or 'max', not {operation!r}")
    name = None if dtype is None else _name_of(dtype)
    others = (axis, _SCANS[operation], exclusive, name)
    a = _flat_if_deep(a) if axis is None else a
    return run("array_scan", (a, offsets), others, out, stream, device, threads, name is None)


@_documented
def cumsum(
    a: Input,
    axis: int | None = None,
    dtype: Any = None,
    out: Any = None,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As numpy.cumsum. `scan` has the other scans."""
    name = None if dtype is None else _name_of(dtype)
    a = _flat_if_deep(a) if axis is None else a
    return run(
        "array_scan", (a, None), (axis, 0, False, name), out, stream, device, threads, name is None
    )


@_documented
def sum(
    a: Input,
    axis: int | tuple[int, ...] | None = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Input | None = None,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As numpy.sum, but always an array. Floats of 16 bits are added up in at least 32."""
    axes = axis if axis is None or isinstance(axis, tuple) else (axis,)
    a = _flat_if_deep(a) if axis is None and not keepdims else a
    name = None if dtype is None else _name_of(dtype)
    others = (axes, 0, bool(keepdims), name)
    return run("array_reduce", (a, initial), others, out, stream, device, threads, name is None)


def _extreme(name: str) -> Callable[..., Any]:
    def function(
        a: Input,
        axis: int | tuple[int, ...] | None = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Input | None = None,
        *,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        axes = axis if axis is None or isinstance(axis, tuple) else (axis,)
        a = _flat_if_deep(a) if axis is None and not keepdims else a
        others = (axes, _REDUCTIONS[name], bool(keepdims), None)
        return run("array_reduce", (a, initial), others, out, stream, device, threads, True)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As numpy.{name}, but always an array. A NaN wins."
    return _documented(function)


min, max, argmin, argmax = map(_extreme, ("min", "max", "argmin", "argmax"))


@on_arrays
@_documented
def compress(
    condition: Input,
    a: Input,
    axis: int | None = None,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As numpy.compress: the slices along the axis where `condition` is true, or the elements.

    It waits for the GPU, to learn the result's length.
    """
    mask = as_array(condition)
    if (
        framework_of(type(mask)).name == "numpy"
    ):  # It also knows which objects and strings are true.
        mask = mask.astype(bool, copy=False)
    return run("array_compress", (a, _flat_if_deep(mask)), (axis,), None, stream, device, threads)


@on_arrays
@_documented
def unique(
    ar: Input,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As numpy.unique: the distinct numbers in order, and what is asked about them.

    It waits for the GPU, to learn the result's length.
    """
    array = as_array(ar) if return_inverse else _flat_if_deep(as_array(ar))
    asked = bool(return_index), bool(return_inverse), bool(return_counts)
    values, *rest = run("array_unique", (array,), asked, None, stream, device, threads)
    others = [to_kind_of(each, array, widens=True) for each in rest if each is not None]
    return (to_kind_of(values, array), *others) if others else to_kind_of(values, array)
