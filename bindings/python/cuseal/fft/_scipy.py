"""The calls that scipy.fft hands to a back end."""

from __future__ import annotations

import os

from cuseal._arguments import axis_index
from cuseal._frameworks import as_array, dtype_name
from cuseal.fft import _transforms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_NAMES = {f"{kind}{axes}" for kind in ("fft", "ifft", "rfft", "irfft") for axes in ("", "2", "n")}
_USUAL_AXES = {"irfft2": (-2, -1)}


def _lengths_of_inverse(shape: Sequence[int], axes: Sequence[int] | None) -> list[int] | None:
    """SciPy gives one element for a last axis of one, where NumPy refuses."""
    chosen = range(len(shape)) if axes is None else axes
    lengths = [shape[axis_index(axis, len(shape), "axes")] for axis in chosen]
    return lengths if lengths[-1:] == [1] else None


def call(method: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """NotImplemented leaves a call to SciPy."""
    name = method.__name__
    sizes = ("n", "axis") if name.endswith("fft") else ("s", "axes")
    order = ("x", *sizes, "norm", "overwrite_x", "workers")
    given = dict(zip(order, arguments, strict=False)) | keywords
    workers = given.get("workers")
    is_refused = workers is not None and (workers == 0 or -workers > (os.cpu_count() or 1))
    if name not in _NAMES or given.get("plan") is not None or is_refused:
        return NotImplemented
    x = as_array(given["x"])
    if dtype_name(x.dtype) in ("float128", "complex256", "object"):
        return NotImplemented
    options = {key: given[key] for key in (*sizes, "norm") if key in given}
    for key in {"s", "axes"} & set(options):
        options[key] = (
            [options[key]]
            if hasattr(options[key], "__index__") and not hasattr(options[key], "__len__")
            else options[key]
        )
    if name in ("irfft2", "irfftn") and options.get("s") is None:
        options["s"] = _lengths_of_inverse(x.shape, options.get("axes", _USUAL_AXES.get(name)))
    return getattr(_transforms, name)(x, **options, threads=workers if (workers or 0) > 0 else None)
