"""Arguments that several functions share."""

import operator

from cuseal import _native
from cuseal._errors import InvalidArgumentError


def unsigned(name: str, value: int, bits: int = 64) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {type(value).__name__}") from None
    if not 0 <= number < 1 << bits:
        raise InvalidArgumentError(f"`{name}` must be from 0 to 2^{bits} - 1, not {number}")
    return number


def stream_for(device: object, threads: int | None) -> _native.Stream:
    """A new stream. `device` may be anything that prints as a device, such as a torch.device."""
    thread_limit = 0 if threads is None else unsigned("threads", threads, bits=31)
    name = str(device)
    if name == "cuda":
        _native.require_gpu()
    if name in ("auto", "cuda", "cpu"):
        gpu = None if name == "cpu" else _native.best_gpu()
        return _native.Stream.on_cpu(thread_limit) if gpu is None else _native.Stream.on_gpu(gpu)

    kind, _, ordinal = name.partition(":")
    if kind != "cuda" or not ordinal.isdecimal():
        raise InvalidArgumentError(
            f"`device` must be 'auto', 'cpu', 'cuda' or such as 'cuda:1', not {device!r}"
        )
    return _native.Stream.on_gpu(unsigned("device", int(ordinal), bits=31))
