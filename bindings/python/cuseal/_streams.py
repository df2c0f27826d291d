"""Streams and events, for a program that has no framework to take them from."""

from __future__ import annotations

from cuseal import _native
from cuseal._arguments import place_of
from cuseal._caller import extension
from cuseal._caller.errors import UnsupportedError, WrongTypeError, public

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing_extensions import Self

    from cuseal.typing import StreamLike


class Stream(extension.Stream):
    """A queue of work on "cpu", "cuda" or such as "cuda:1", or with "auto" on the best of them.

    On a GPU, a call with `stream=` this only enqueues, unless it is given pageable host memory or
    an array of JAX. Work on two streams is ordered only by `wait`. `threads` limits the CPU's.
    """

    __module__ = "cuseal"
    __slots__ = ("__weakref__",)

    @public
    def __new__(cls, device: str = "auto", *, threads: int | None = None) -> Self:
        return extension.new_stream(cls, *place_of(device, threads))

    @property
    def device(self) -> str:
        """'cpu', or such as 'cuda:0'."""
        return "cpu" if self._gpu is None else f"cuda:{self._gpu}"

    @property
    def handle(self) -> int:
        """The CUstream, for torch.cuda.ExternalStream and its like. Keep this object meanwhile."""
        if self._gpu is None:
            raise UnsupportedError("a stream on the CPU has no CUDA handle")
        return self._raw[2]

    def synchronize(self) -> None:
        """Blocks until its work is done."""
        super().synchronize()

    def record(self) -> Event:
        """An event that happens once its work so far is done."""
        return Event(self)

    @public
    def wait(self, other: Event | StreamLike) -> None:
        """Its later work waits for an event, or for the work so far on any other stream."""
        if isinstance(other, Event):
            other._native.hold_back(self)
        else:
            self._wait_for(extension.borrowed_stream("wait", other, None))

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle

    def __repr__(self) -> str:
        return f"cuseal.Stream({self.device!r})"


class Event:
    """The point that a stream, ours or a framework's, has reached when its work so far is done."""

    __module__ = "cuseal"

    @public
    def __init__(self, stream: StreamLike) -> None:
        self._native = _native.Event(extension.borrowed_stream("Event", stream, None))

    def has_happened(self) -> bool:
        """It does not block."""
        return self._native.has_happened()

    def synchronize(self) -> None:
        """Blocks until it has happened."""
        self._native.synchronize()

    def seconds_since(self, start: Event) -> float:
        """The time from an event of the same device. It waits for both."""
        if not isinstance(start, Event):
            raise WrongTypeError(f"`start` must be an Event, not {type(start).__name__}")
        return self._native.seconds_since(start._native)
