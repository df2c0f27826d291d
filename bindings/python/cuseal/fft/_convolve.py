"""Convolution by way of the transform."""

from __future__ import annotations

from cuseal._caller import extension
from cuseal._caller.errors import InvalidArgumentError
from cuseal._calling import on_arrays, run
from cuseal._frameworks import as_array, dtype_name, framework_of, gpu_of, to_kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    from cuseal.typing import Input, StreamLike

    Mode = Literal["full", "same", "valid", "circular"]

# As in results.h.
_MODES = {"full": 0, "same": 1, "valid": 2, "circular": 3}
# The spectra that a graph has captured. No framework says when a graph is destroyed.
_captured: dict[int, Any] = {}


def _number_of(mode: str) -> int:
    if not isinstance(mode, str) or mode not in _MODES:
        raise InvalidArgumentError(
            f"`mode` must be 'full', 'same', 'valid' or 'circular', not {mode!r}"
        )
    return _MODES[mode]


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
        array, number = as_array(taps), _number_of(mode)
        self._place = (device, threads)
        others = (length, number)
        self._spectrum = run(
            "array_filter_spectrum", (array,), others, None, stream, *self._place, True
        )
        are_real = not dtype_name(array.dtype).startswith("complex")
        self._arguments = (length, array.shape[0], number, are_real)
        # The stream in whose order the framework will reuse the spectrum's memory.
        self._home = self._current_stream()
        if self._home is None or self._home._gpu is None or self._home.is_capturing:
            self._home = None
            if isinstance(stream, extension.Stream) and not stream.is_capturing:
                stream.synchronize()
        else:
            self._home_owner = framework_of(type(self._spectrum)).stream_object(self._home._gpu)
            self._home.synchronize()

    @on_arrays
    def __call__(self, a: Input, out: Any = None, *, stream: StreamLike | None = None) -> Any:
        """The result has the taps' precision, and is real if both are. `out` may be `a`."""
        arrays = (a, self._spectrum)
        result = run("array_filter_apply", arrays, self._arguments, out, stream, *self._place)
        if self._home is not None and (current := self._current_stream()):
            if current.is_capturing:
                _captured[id(self._spectrum)] = self._spectrum
            elif not self._home.is_capturing:
                self._home._wait_for(current)
        return result

    def _current_stream(self) -> extension.Stream | None:
        """Of the spectrum's framework. It follows every call so far that has used the spectrum."""
        gpu = gpu_of(self._spectrum)
        return None if gpu is None else extension.current_stream_for(self._spectrum, gpu)


@on_arrays
def convolve(
    in1: Input,
    in2: Input,
    mode: Mode = "full",
    axes: int | Sequence[int] | None = None,
    *,
    out: Any = None,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """As scipy.signal.fftconvolve, with the further mode "circular", whose period is `in1`.

    An `in2` of one dimension filters each row of `in1`. A `Filter` does that again more quickly.
    """
    first, second = as_array(in1), as_array(in2)
    if len(second.shape) != 1 and gpu_of(first) is None and gpu_of(second) is not None:
        first = to_kind_of(first, second)
    is_one = hasattr(axes, "__index__") and not hasattr(axes, "__len__")
    listed: Any = [axes] if is_one else axes
    others = (_number_of(mode), None if axes is None else tuple(listed))
    result = run("array_convolve", (first, second), others, out, stream, device, threads, True)
    is_scalar = out is None and not first.shape and framework_of(type(result)).name == "numpy"
    return result[()] if is_scalar else result
