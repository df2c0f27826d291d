"""Convolution by way of the transform."""

from __future__ import annotations

from cuseal._arguments import axis_index
from cuseal._caller import extension
from cuseal._caller.errors import InvalidArgumentError, WrongTypeError
from cuseal._calling import on_arrays, run
from cuseal._frameworks import as_array, dtype_name, framework_of, gpu_of, to_kind_of
from cuseal.fft._plans import checked_length, next_fast_len
from cuseal.fft._transforms import fft, fftn, ifftn, irfftn, rfftn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    from cuseal.typing import Input, StreamLike

    Mode = Literal["full", "same", "valid", "circular"]

_COMPLEX_OF = {"float32": "complex64", "float64": "complex128"}
# The spectra that a graph has captured. No framework says when a graph is destroyed.
_captured: dict[int, Any] = {}


def _floating(a: Input) -> Any:
    """In single precision if its framework would transform it so, and else in double."""
    array = as_array(a)
    name = dtype_name(array.dtype)
    if name in _COMPLEX_OF or name in _COMPLEX_OF.values():
        return array
    if name.startswith(("int", "uint", "bool")):
        return _converted(array, framework_of(type(array)).held("float64"))
    if name in ("float16", "bfloat16"):
        return _converted(array, "float32")
    raise WrongTypeError(f"an array of {name} cannot be transformed")


def _converted(array: Any, dtype: str) -> Any:
    if dtype_name(array.dtype) == dtype:
        return array
    return framework_of(type(array)).converted(array, dtype)


def _alike(first: Any, second: Any) -> tuple[Any, Any]:
    """Both in the first's framework and place, or the second's if only that is on a GPU."""
    if gpu_of(first) is None and gpu_of(second) is not None:
        return to_kind_of(first, second), second
    return first, to_kind_of(second, first)


def _require_mode(mode: str) -> None:
    if mode not in ("full", "same", "valid", "circular"):
        raise InvalidArgumentError(
            f"`mode` must be 'full', 'same', 'valid' or 'circular', not {mode!r}"
        )


def _window(mode: str, length: int, taps: int) -> tuple[int, int, int]:
    """The transform's length, and the first element and the length of the result within it."""
    if mode == "circular":
        if taps > length:
            raise InvalidArgumentError(
                f"a circular filter of {taps} cannot be longer than {length}"
            )
        return length, 0, length
    full = length + taps - 1
    counts = {"full": full, "same": length, "valid": abs(length - taps) + 1}
    first = (full - counts[mode]) // 2
    # What wraps around may land on the elements that are cut off.
    return next_fast_len(max(full - first, length, taps)), first, counts[mode]


class _Convolution:
    """The spectrum of some taps, which is ready in the order of the stream that made it."""

    def __init__(
        self, taps: Input, length: int, mode: Mode, stream: Any, device: Any, threads: int | None
    ) -> None:
        array = _floating(taps)
        if len(array.shape) != 1:
            raise InvalidArgumentError(
                f"`taps` must have one dimension, not shape {tuple(array.shape)}"
            )
        _require_mode(mode)
        length = checked_length("length", length)
        points, first, count = _window(mode, length, checked_length("taps", array.shape[0]))
        dtype = dtype_name(array.dtype)
        self._arguments = (length, first, count, dtype in _COMPLEX_OF)
        self._device, self._threads, self.gpu = device, threads, gpu_of(array)
        empty = framework_of(type(array)).empty([points], _COMPLEX_OF.get(dtype, dtype), self.gpu)
        self.spectrum = fft(array, points, out=empty, stream=stream, device=device, threads=threads)

    def of(self, a: Input, out: Any, stream: Any) -> Any:
        place = (stream, self._device, self._threads)
        return run("array_fft_convolve", (a, self.spectrum), self._arguments, out, *place)

    def current_stream(self) -> extension.Stream | None:
        """Of the spectrum's framework. It follows every call so far that has used the spectrum."""
        return None if self.gpu is None else extension.current_stream_for(self.spectrum, self.gpu)


class Filter:
    """Taps of one dimension, prepared once for rows of `length` elements.

    Calling it convolves each row of an array along the last axis, in one trip through memory where
    the length fits on chip. It works on `device`, or on the GPU that has the rows or the taps. Taps
    on the host cross to the GPU with each call.

    Making one waits for its stream, unless that is capturing, so any stream may use it afterwards.
    """

    @on_arrays
    def __init__(
        self,
        taps: Input,
        length: int,
        mode: Mode = "full",
        *,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._convolution = made = _Convolution(taps, length, mode, stream, device, threads)
        # The stream in whose order the framework will reuse the spectrum's memory.
        self._home = made.current_stream()
        if self._home is None or self._home.gpu is None or self._home.is_capturing:
            self._home = None
            if isinstance(stream, extension.Stream) and not stream.is_capturing:
                stream.synchronize()
        else:
            self._home_owner = framework_of(type(made.spectrum)).stream_object(self._home.gpu)
            self._home.synchronize()

    @on_arrays
    def __call__(self, a: Input, out: Any = None, *, stream: StreamLike | None = None) -> Any:
        """The result has the taps' precision, and is real if both are. `out` may be `a`."""
        result = self._convolution.of(a, out, stream)
        if self._home is not None and (current := self._convolution.current_stream()):
            if current.is_capturing:
                _captured[id(self._convolution.spectrum)] = self._convolution.spectrum
            elif not self._home.is_capturing:
                self._home.wait_for(current)
        return result


@on_arrays
def convolve(
    in1: Input,
    in2: Input,
    mode: Mode = "full",
    axes: int | Sequence[int] | None = None,
    *,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As scipy.signal.fftconvolve, with the further mode "circular", whose period is `in1`.

    An `in2` of one dimension filters each row of `in1`. A `Filter` does that again more quickly.
    """
    _require_mode(mode)
    first, second = _in_one_precision(_floating(in1), _floating(in2))
    rank = len(first.shape)
    if rank == len(second.shape) == 0:
        first, second = _alike(first, second)
        return framework_of(type(first)).computed(lambda a, b: a * b, first, second)
    if axes is None:
        axes = range(-len(second.shape), 0)
    listed: Any = [axes] if hasattr(axes, "__index__") and not hasattr(axes, "__len__") else axes
    chosen = [axis_index(axis, rank, "axes") for axis in listed]
    filters_rows = len(second.shape) == 1 and chosen == [rank - 1]
    if not filters_rows and (len(second.shape) != rank or not chosen):
        raise InvalidArgumentError("`in2` must have one dimension, or as many as `in1`")
    if any(0 in (first.shape[axis], second.shape[axis - rank]) for axis in chosen):
        return _empty_result(first, second)
    if filters_rows:
        made = _Convolution(second, first.shape[-1], mode, stream, device, threads)
        return made.of(first, None, stream)
    pairs = enumerate(zip(first.shape, second.shape, strict=True))
    if any(a != b and 1 not in (a, b) for axis, (a, b) in pairs if axis not in chosen):
        if 0 in (*first.shape, *second.shape):
            return _empty_result(first, second)
        raise InvalidArgumentError(
            f"shapes {tuple(first.shape)} and {tuple(second.shape)} must broadcast outside `axes`"
        )
    place = {"stream": stream, "device": device, "threads": threads}
    return _of_several_axes(*_alike(first, second), mode, chosen, place)


def _in_one_precision(*arrays: Any) -> list[Any]:
    is_double = any(dtype_name(each.dtype) in ("float64", "complex128") for each in arrays)
    can_hold = all(framework_of(type(each)).held("float64") == "float64" for each in arrays)
    real = "float64" if is_double and can_hold else "float32"
    return [
        _converted(each, real if dtype_name(each.dtype) in _COMPLEX_OF else _COMPLEX_OF[real])
        for each in arrays
    ]


def _empty_result(first: Any, second: Any) -> Any:
    dtypes = [dtype_name(each.dtype) for each in (first, second)]
    dtype = next((each for each in dtypes if each not in _COMPLEX_OF), dtypes[0])
    framework = framework_of(type(first))
    return framework.adopt(framework.empty([0], dtype, gpu_of(first)))


def _of_several_axes(
    first: Any, second: Any, mode: str, axes: list[int], place: dict[str, Any]
) -> Any:
    lengths = [
        (checked_length("in1", first.shape[axis]), checked_length("in2", second.shape[axis]))
        for axis in axes
    ]
    if mode == "valid" and {a < b for a, b in lengths if a != b and min(a, b) > 1} == {True, False}:
        raise InvalidArgumentError("for 'valid', one array must be at least as large on every axis")
    windows = dict(zip(axes, (_window(mode, *pair) for pair in lengths), strict=True))
    is_real = all(dtype_name(each.dtype) in _COMPLEX_OF for each in (first, second))
    forward, inverse = (rfftn, irfftn) if is_real else (fftn, ifftn)
    options = {"s": [points for points, _, _ in windows.values()], "axes": axes, **place}
    computed = framework_of(type(first)).computed
    product = computed(lambda a, b: a * b, forward(first, **options), forward(second, **options))
    whole = inverse(product, **options)
    cuts = {axis: slice(start, start + count) for axis, (_, start, count) in windows.items()}
    if mode == "same":  # Also along an axis that `first` was broadcast over.
        spare = enumerate(zip(whole.shape, first.shape, strict=True))
        cuts = {axis: slice((n - kept) // 2, (n + kept) // 2) for axis, (n, kept) in spare} | cuts
    kept_part = tuple(cuts.get(axis, slice(None)) for axis in range(len(first.shape)))
    return computed(lambda array: array[kept_part], whole)
