"""numpy.fft's transforms."""

from __future__ import annotations

from cuseal._caller.errors import InvalidArgumentError
from cuseal._calling import on_arrays, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from cuseal.typing import Input, StreamLike

# As in results.h.
_KINDS = {"fft": 0, "ifft": 1, "rfft": 2, "irfft": 3}
_NORMS = {"backward": 0, "ortho": 4, "forward": 8}
_USUAL_LENGTH = -(1 << 63)


def flag_of(norm: str | None) -> int:
    if norm is None:
        return 0
    if not isinstance(norm, str) or norm not in _NORMS:
        raise InvalidArgumentError(f"`norm` must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return _NORMS[norm]


def _named(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As numpy.fft.{name}. `out` may be `a`, for a transform in place."
    return function


def _of_one_axis(name: str) -> Callable[..., Any]:
    kind = _KINDS[name]

    def function(
        a: Input,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        out: Any = None,
        *,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        flags = kind if norm is None else kind | flag_of(norm)
        return run("array_fft", (a,), (n, axis, flags), out, stream, device, threads, True)

    return _named(function, name)


def _of_axes(name: str, usual_axes: tuple[int, int] | None) -> Callable[..., Any]:
    kind = _KINDS[name[:-1]]

    def function(
        a: Input,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = usual_axes,
        norm: str | None = None,
        out: Any = None,
        *,
        stream: StreamLike | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        flags = kind if norm is None else kind | flag_of(norm)
        lengths = None if s is None else [_USUAL_LENGTH if each is None else each for each in s]
        others = (lengths, None if axes is None else tuple(axes), flags)
        return run("array_fftn", (a,), others, out, stream, device, threads, True)

    return on_arrays(_named(function, name))


fft, ifft, rfft, irfft = map(_of_one_axis, _KINDS)
fft2, ifft2, rfft2, irfft2 = (_of_axes(f"{name}2", (-2, -1)) for name in _KINDS)
fftn, ifftn, rfftn, irfftn = (_of_axes(f"{name}n", None) for name in _KINDS)
