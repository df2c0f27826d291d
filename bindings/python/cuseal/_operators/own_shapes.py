"""The results of libcuseal's sorts, scans and transforms, where extents may be symbols."""

import math
from collections.abc import Callable
from typing import Any

from cuseal._arguments import empty_on, kernel, stream_on
from cuseal._frameworks import dtype_name

USUAL_LENGTH = -(1 << 63)
_INVERSE, _REAL = 1, 2

Shape = list[Any]


def _rows(shape: Shape, axis: int | None, *_: Any) -> Shape:
    return [math.prod(shape)] if axis is None or not shape else shape


def _first_k(shape: Shape, axis: int | None, k: Any, *_: Any) -> Shape:
    result = list(_rows(shape, axis))
    result[axis or 0] = k
    return result


def _reduced(shape: Shape, axes: Any, _: int, keepdims: bool, *__: Any) -> Shape:
    gone = (
        range(len(shape))
        if axes is None or not shape
        else [int(axis) % len(shape) for axis in axes]
    )
    return [
        1 if axis in gone else extent
        for axis, extent in enumerate(shape)
        if keepdims or axis not in gone
    ]


def transformed_axes(rank: int, lengths: Any, axes: Any) -> list[int]:
    return (
        list(range(-(rank if lengths is None else len(lengths)), 0))
        if axes is None
        else list(map(int, axes))
    )


def _transformed(shape: Shape, lengths: Any, axes: Any, flags: int, *_: Any) -> Shape:
    result, axes = list(shape), transformed_axes(len(shape), lengths, axes)
    for place, axis in enumerate(axes):
        length = USUAL_LENGTH if lengths is None else lengths[place]
        if length not in (USUAL_LENGTH, -1):
            result[axis] = length
        if place == len(axes) - 1 and int(flags) & _REAL:
            if not int(flags) & _INVERSE:
                result[axis] = result[axis] // 2 + 1
            elif length == USUAL_LENGTH:
                result[axis] = 2 * (result[axis] - 1)
    return result


def _transformed_once(shape: Shape, length: Any, axis: int, *rest: Any) -> Shape:
    return _transformed(shape, None if length is None else [length], [axis], *rest)


# How many arrays each takes, and the shape of its results from the first one's and the rest.
RULES: dict[str, tuple[int, Callable[..., Shape]]] = {
    "array_sort": (2, _rows),
    "array_argsort": (2, _rows),
    "array_sort_pairs": (3, _rows),
    "array_scan": (2, _rows),
    "array_topk": (1, _first_k),
    "array_reduce": (2, _reduced),
    "array_fft": (1, _transformed_once),
    "array_fftn": (1, _transformed),
}


def results_of(name: str, *arguments: Any) -> list[tuple[Shape, str]]:
    """The function itself gives the dtypes, and refuses what it would, on a tiny array."""
    count, rule = RULES[name]
    arrays, others = arguments[: count - (count > 1)], list(arguments[count:])
    tiny = [empty_on(stream_on(None), [2] * each.ndim, dtype_name(each.dtype)) for each in arrays]
    small = list(others)
    if "fft" in name and others[0] is not None:
        small[0] = [2] * len(others[0]) if name == "array_fftn" else 2
    if name == "array_topk":
        small[1] = 1
    made = kernel(name)(*tiny, *[None] * (count > 1), *small)
    shape = rule(list(arrays[0].shape), *others)
    return [(shape, each.dtype) for each in (made if isinstance(made, tuple) else [made])]
