"""Arguments that several functions share."""

from __future__ import annotations

import operator
import os
from types import ModuleType

from cuseal import _native
from cuseal._caller import extension
from cuseal._caller.errors import InvalidArgumentError, UnsupportedError, WrongTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from cuseal._caller.array import Array


def _own_functions() -> dict[str, Callable[..., Any]]:
    """As the first library that the caller loads, libcuseal also gives it streams and memory."""
    path = os.fsencode(_native.library_path())
    with open(path, "rb") as file:  # noqa: PTH123, since pathlib would double the import time.
        handle = extension.open_library(path)
        return extension.contents_of(handle, file.fileno(), ModuleType("cuseal"), True)


class _Kernels(dict[str, "Callable[..., Any]"]):
    """libcuseal's functions. A module may have been left out of this build."""

    def __missing__(self, name: str) -> Callable[..., Any]:
        def left_out(*_: object, **__: object) -> None:
            raise UnsupportedError(
                f"this build lacks cuseal_{name}: its module is not in CUSEAL_MODULES"
            )

        return left_out


kernels = _Kernels(_own_functions())
kernel = kernels.__getitem__


def integer(name: str, value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise WrongTypeError(f"`{name}` must be an integer, not {type(value).__name__}") from None


def unsigned(name: str, value: int, bits: int = 64) -> int:
    number = integer(name, value)
    if not 0 <= number < 1 << bits:
        raise InvalidArgumentError(f"`{name}` must be from 0 to 2^{bits} - 1, not {number}")
    return number


def axis_index(axis: int, rank: int, name: str) -> int:
    if not -rank <= integer(name, axis) < rank:
        from numpy.exceptions import AxisError

        raise AxisError(axis, rank, f"`{name}`")
    return integer(name, axis) % rank


def stream_on(gpu: int | None) -> extension.Stream:
    return extension.new_stream(extension.Stream, gpu, 0)


def stream_for(device: object, threads: int | None) -> extension.Stream:
    """A new stream, for a call that waits for its work."""
    return extension.new_stream(extension.Stream, *place_of(device, threads))


def place_of(device: object, threads: int | None) -> tuple[int | None, int]:
    """The GPU and the limit on threads. `device` may be anything that prints as a device."""
    thread_limit = 0 if threads is None else unsigned("threads", threads, bits=31)
    name = str(device)
    if name == "cuda":
        _native.require_gpu()
    if name in ("auto", "cuda", "cpu"):
        return None if name == "cpu" else _native.best_gpu(), thread_limit

    kind, _, ordinal = name.partition(":")
    if kind != "cuda" or not ordinal.isdecimal():
        raise InvalidArgumentError(
            f"`device` must be 'auto', 'cpu', 'cuda' or such as 'cuda:1', not {device!r}"
        )
    return unsigned("device", int(ordinal), bits=31), thread_limit


def empty_on(
    stream: extension.Stream, shape: Sequence[int], dtype: str, is_pinned: bool = False
) -> Array:
    return extension.empty(stream, shape, dtype, is_pinned)
