"""The parts of a plotter, as functions on arrays of uint8."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cuseal import _native
from cuseal._arguments import empty_on, kernel, stream_for, unsigned
from cuseal._caller.array import Array
from cuseal._caller.errors import InvalidArgumentError, OutOfMemoryError, public
from cuseal._calling import on_arrays, run
from cuseal.typing import Input, Place, StreamLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

SCOOPS = 4096
SCOOP_BYTES = 64
NONCE_BYTES = SCOOPS * SCOOP_BYTES
GROUP_NONCES = 8192


@public
def nonces(
    account: int, start: int, count: int, device: str = "auto", *, threads: int | None = None
) -> Array:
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
        plot = empty_on(home, (SCOOPS, count, SCOOP_BYTES), "uint8")
    except OutOfMemoryError as error:
        size = count * NONCE_BYTES / 2**30
        raise OutOfMemoryError(
            f"`count` is {count}, and {size:,.1f} GiB do not fit: {error}"
        ) from error
    kernel("plot_nonces")(account, start, plot, stream=stream)
    return plot


def gensig_bytes(gensig: bytes | str) -> bytes:
    try:
        signature = bytes.fromhex(gensig) if isinstance(gensig, str) else bytes(memoryview(gensig))
    except ValueError:
        signature = b""
    if len(signature) != 32:
        raise InvalidArgumentError("`gensig` must be 32 bytes, or 64 hexadecimal digits")
    return signature


@public
def scoop_number(gensig: bytes | str, height: int) -> int:
    """Which scoop the block at `height` is mined with. `gensig` is bytes, or hexadecimal."""
    return _native.scoop_number(list(gensig_bytes(gensig)), unsigned("height", height))


@on_arrays
def hits(gensig: bytes | str, scoops: Input, *, out: Any = None, **place: Unpack[Place]) -> Any:
    """The hit of each of (count, 64) scoops, as uint64. A deadline is that over the base target."""
    return _run("hits", scoops, [gensig_bytes(gensig)], out, **place)


@on_arrays
def swap_halves(plot: Input, *, out: Any = None, **place: Unpack[Place]) -> Any:
    """Converts a plot of (4096, count, 64) from PoC1 to PoC2, or back. `out` may be `plot`."""
    return _run("swap_halves", plot, [], out, **place)


@on_arrays
def transpose(scoops: Input, *, out: Any = None, **place: Unpack[Place]) -> Any:
    """Reorders whole nonces, (count, 4096, 64), to scoop order, (4096, count, 64), or back."""
    return _run("transpose", scoops, [], out, **place)


@on_arrays
def compress(plot: Input, *, out: Any = None, **place: Unpack[Place]) -> Any:
    """Halves a plot of (4096, a multiple of 8192, 64) by XOR. Signum's miners cannot read that."""
    return _run("compress", plot, [], out, **place)


@on_arrays
def recover(
    account: int,
    start: int,
    compressed: Input,
    scoop: int,
    *,
    out: Any = None,
    **place: Unpack[Place],
) -> Any:
    """One scoop of every nonce of what `compress` gave, by regenerating two nonces of each 8192."""
    return _run("recover", compressed, [account, start, scoop], out, **place)


def _run(
    name: str,
    array: Input,
    others: Sequence[object],
    out: Any,
    stream: StreamLike | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    return run(f"array_plot_{name}", (array,), tuple(others), out, stream, device, threads)
