"""The types of arguments, for annotations."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, TypedDict

__all__ = ["ArrayLike", "Input", "Place", "StreamLike"]


class SupportsDLPack(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class SupportsCudaStream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...


class TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class CuPyStream(Protocol):
    @property
    def ptr(self) -> int: ...


ArrayLike: TypeAlias = SupportsDLPack | SupportsBuffer
Input: TypeAlias = ArrayLike | Sequence[Any]
StreamLike: TypeAlias = int | SupportsCudaStream | TorchStream | CuPyStream


class Place(TypedDict, total=False):
    """Where a call runs. By default where its array lives, on that framework's current stream."""

    stream: StreamLike | None
    device: str | None
    threads: int | None
