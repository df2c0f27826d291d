"""Plans, and the lengths that suit them."""

from __future__ import annotations

from cuseal import _native
from cuseal._arguments import integer, place_of, stream_on
from cuseal._caller.errors import InvalidArgumentError, public
from cuseal._calling import on_arrays, run, stream_of
from cuseal._frameworks import as_array, dtype_name, gpu_of
from cuseal.fft._transforms import flag_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from cuseal.typing import Input, StreamLike

# The code and the bits, as in types.h.
_SIGNALS = {"float32": (2, 32), "float64": (2, 64), "complex64": (5, 64), "complex128": (5, 128)}


class Plan:
    """The transform of the last one to three axes of arrays, for signals of one shape and dtype.

    A real dtype gives the transforms of `rfftn` and `irfftn`. Unlike the plans that the functions
    cache, it stays for as long as it is kept. It is made at once for `device`, where it then takes
    arrays of the host, and for any other device at the first call there. Making it blocks.
    """

    __module__ = "cuseal.fft"
    shape: tuple[int, ...]
    dtype: str

    @public
    def __init__(
        self,
        shape: int | Sequence[int],
        dtype: Any = "complex64",
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        lengths: Any = shape if hasattr(shape, "__len__") else [shape]
        self.shape = tuple(_checked_length("shape", length) for length in lengths)
        self.dtype = dtype_name(dtype)
        if not 1 <= len(self.shape) <= 3:
            raise InvalidArgumentError(f"`shape` must have one to three lengths, not {self.shape}")
        if self.dtype not in _SIGNALS:
            raise InvalidArgumentError(f"`dtype` must be one of {', '.join(_SIGNALS)}, not {dtype}")
        self._place = (device, threads)
        self._by_gpu: dict[int | None, _native.FftPlan] = {}
        self._on(place_of(device or "cpu", threads)[0])

    @on_arrays
    def forward(
        self,
        a: Input,
        norm: str | None = None,
        out: Any = None,
        *,
        stream: StreamLike | None = None,
    ) -> Any:
        """The spectrum of each signal, in the plan's precision. `out` may be `a`."""
        return self._run(a, flag_of(norm), out, stream)

    @on_arrays
    def inverse(
        self,
        a: Input,
        norm: str | None = None,
        out: Any = None,
        *,
        stream: StreamLike | None = None,
    ) -> Any:
        """Undoes `forward` with the same `norm`."""
        return self._run(a, flag_of(norm) | 1, out, stream)

    def __repr__(self) -> str:
        return f"Plan({self.shape}, {self.dtype!r})"

    def _on(self, gpu: int | None) -> _native.FftPlan:
        if gpu not in self._by_gpu:
            made = _native.FftPlan(stream_on(gpu), *_SIGNALS[self.dtype], self.shape)
            self._by_gpu.setdefault(gpu, made)
        return self._by_gpu[gpu]

    def _run(self, a: Input, flags: int, out: Any, stream: Any) -> Any:
        array = as_array(a)
        gpu = gpu_of(array)
        if stream is None and gpu is None:
            stream = stream_of(array, None, *self._place)
        plan = self._on(gpu if stream is None else stream._gpu)
        return run("array_fft_planned", (array,), (plan, flags), out, stream, None, None)


def clear_plans() -> None:
    """Frees the cached plans. Queued work and captured graphs keep what they need of them."""
    _native.clear_plans()


def _checked_length(name: str, length: int) -> int:
    length = integer(name, length)
    if not 1 <= length <= 1 << 28:
        raise InvalidArgumentError(f"`{name}` gives a length of {length}, not one from 1 to 2^28")
    return length


@public
def next_fast_len(target: int) -> int:
    """A length from `target` on that transforms quickly."""
    return _native.next_fast_len(_checked_length("target", target))
