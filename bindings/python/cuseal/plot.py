"""Signum's proof-of-capacity plots."""

from cuseal import _native
from cuseal._arguments import kernel, stream_for, unsigned
from cuseal._errors import InvalidArgumentError, OutOfMemoryError

__all__ = ["NONCE_BYTES", "SCOOPS", "SCOOP_BYTES", "nonces"]

SCOOPS = 4096
SCOOP_BYTES = 64
NONCE_BYTES = SCOOPS * SCOOP_BYTES


def nonces(
    account: int, start: int, count: int, device: str = "auto", *, threads: int | None = None
) -> _native.Array:
    """Generates nonces `start` to `start + count - 1` of an account.

    The result is uint8, of shape (4096, count, 64). Its bytes are those of the optimized PoC2
    plot file `<account>_<start>_<count>`.

    With `device="auto"` the best device computes, and the result is in host memory. With "cpu",
    "cuda" or such as "cuda:1", that device computes and keeps it; without a usable GPU the last
    two raise NoDeviceError. `threads` limits the CPU's threads.
    """
    account, start = unsigned("account", account), unsigned("start", start)
    count = unsigned("count", count, bits=45)  # With more, the size in bytes overflows.
    if start + count > 1 << 64:
        raise InvalidArgumentError(f"`start` {start} and `count` {count} run past nonce 2^64 - 1")

    stream = stream_for(device, threads)
    home = stream_for("cpu", None) if device == "auto" else stream
    try:
        plot = _native.empty(home, (SCOOPS, count, SCOOP_BYTES), "uint8")
    except OutOfMemoryError as error:
        size = count * NONCE_BYTES / 2**30
        raise OutOfMemoryError(f"`count` is {count}, and {size:,.1f} GiB do not fit") from error
    kernel("plot_nonces")(account, start, plot, stream=stream)
    return plot
