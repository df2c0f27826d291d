"""The types of arguments, for annotations."""

from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, Protocol, TypeAlias, TypedDict

__all__ = ["ArrayLike", "Input", "Kernel", "Place", "StreamLike", "kernel"]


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


Dimensions: TypeAlias = int | Sequence[int]
_Parameters = ParamSpec("_Parameters")


class Kernel(Protocol[_Parameters]):
    """`kernel[grid, block]`, or with shared bytes too, is the function that launches it."""

    def __getitem__(
        self, shape: tuple[Dimensions, Dimensions] | tuple[Dimensions, Dimensions, int], /
    ) -> Callable[_Parameters, None]: ...


def kernel(function: Callable[_Parameters, None]) -> Kernel[_Parameters]:
    """Marks a kernel in a stub."""
    return function  # type: ignore[return-value]


class Place(TypedDict, total=False):
    """Where a call runs. By default where its array lives, on that framework's current stream."""

    stream: StreamLike | None
    device: str | None
    threads: int | None
