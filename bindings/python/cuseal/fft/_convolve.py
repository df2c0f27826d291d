"""Convolution by way of the transform."""

from __future__ import annotations

from cuseal._errors import InvalidArgumentError
from cuseal._operand import Operand, Runner, axis_index, beside, converted, dtype_name
from cuseal.fft._plans import checked_length, next_fast_len, plan_for
from cuseal.fft._transforms import COMPLEX_OF, REAL_OF, fftn, floating, ifftn, irfftn, rfftn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    from cuseal.typing import Input, StreamLike

    Mode = Literal["full", "same", "valid", "circular"]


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
    if mode not in counts:
        raise InvalidArgumentError(
            f"`mode` must be 'full', 'same', 'valid' or 'circular', not {mode!r}"
        )
    first = (full - counts[mode]) // 2
    # What wraps around may land on the elements that are cut off.
    return next_fast_len(max(full - first, length, taps)), first, counts[mode]


class Filter:
    """Taps of one dimension, prepared once for rows of `length` elements.

    Calling it convolves each row of an array along the last axis, in one trip through memory where
    the length fits on chip. It works on `device`, or on the GPU that has the rows or the taps. Taps
    on the host cross to the GPU with each call.
    """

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
        operand = Operand("Filter", "taps", floating(taps))
        if len(operand.shape) != 1:
            raise InvalidArgumentError(
                f"`taps` must have one dimension, not shape {tuple(operand.shape)}"
            )
        self._length = checked_length("length", length)
        points, self._first, self._count = _window(
            mode, length, checked_length("taps", operand.shape[0])
        )
        self._is_real = operand.dtype in COMPLEX_OF
        self._complex = COMPLEX_OF.get(operand.dtype, operand.dtype)
        self._device, self._threads = device, threads

        runner = Runner(operand, stream, device, threads)
        self._points, self._gpu = points, operand.gpu
        self._plans = {runner.gpu: plan_for(runner.gpu, self._complex, (points,))}
        self._spectrum = operand.empty([points], self._complex)
        runner.run("fft_forward", self._plans[runner.gpu], operand.array, -1, 1.0, self._spectrum)

    def __call__(self, a: Input, out: Any = None, *, stream: StreamLike | None = None) -> Any:
        """The result has the taps' precision, and is real if both are. `out` may be `a`."""
        array = floating(a)
        is_real = dtype_name(array.dtype) in COMPLEX_OF
        real = REAL_OF[self._complex]
        operand = Operand("Filter", "a", converted(array, real if is_real else self._complex))
        if operand.shape[-1:] != [self._length]:
            raise InvalidArgumentError(
                f"`a` must have rows of {self._length}, not shape {tuple(operand.shape)}"
            )
        dtype = real if is_real and self._is_real else self._complex
        if out is not None and dtype_name(out.dtype) != dtype:
            raise InvalidArgumentError(f"`out` must have dtype {dtype}, not {out.dtype}")
        written = operand.destination(out, [*operand.shape[:-1], self._count], dtype)
        runner = Runner(operand, stream, self._device, self._threads)
        gpu = self._gpu if runner.gpu is None else runner.gpu
        if gpu not in self._plans:
            self._plans[gpu] = plan_for(gpu, self._complex, (self._points,))
        runner.run(
            "fft_convolve", self._plans[gpu], operand.array, self._spectrum, self._first, written
        )
        return operand.finished(written, out)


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
    place: dict[str, Any] = {"stream": stream, "device": device, "threads": threads}
    arrays = [floating(in1), floating(in2)]
    is_double = any(dtype_name(each.dtype) in ("float64", "complex128") for each in arrays)
    real = "float64" if is_double else "float32"
    first, second = (
        converted(each, real if dtype_name(each.dtype) in COMPLEX_OF else COMPLEX_OF[real])
        for each in arrays
    )
    rank = len(first.shape)
    if axes is None:
        axes = range(-len(second.shape), 0)
    chosen = [
        axis_index(axis, rank, "axes") for axis in ([axes] if isinstance(axes, int) else axes)
    ]
    if len(second.shape) == 1 and chosen == [rank - 1]:
        return Filter(second, first.shape[-1], mode, **place)(first, stream=stream)
    if len(second.shape) != rank or not chosen:
        raise InvalidArgumentError("`in2` must have one dimension, or as many as `in1`")
    return _of_several_axes(beside(first, second), beside(second, first), mode, chosen, place)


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
    is_real = all(dtype_name(each.dtype) in COMPLEX_OF for each in (first, second))
    forward, inverse = (rfftn, irfftn) if is_real else (fftn, ifftn)
    options = {"s": [points for points, _, _ in windows.values()], "axes": axes, **place}
    whole = inverse(forward(first, **options) * forward(second, **options), **options)
    cuts = {axis: slice(start, start + count) for axis, (_, start, count) in windows.items()}
    if mode == "same":  # Also along an axis that `first` was broadcast over.
        spare = enumerate(zip(whole.shape, first.shape, strict=True))
        cuts = {axis: slice((n - kept) // 2, (n + kept) // 2) for axis, (n, kept) in spare} | cuts
    return whole[tuple(cuts.get(axis, slice(None)) for axis in range(len(first.shape)))]
