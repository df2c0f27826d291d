"""Buffers, pinned and shared memory, and copies."""

from __future__ import annotations

import os

from cuseal import _native
from cuseal._arguments import empty_on, integer, kernel, stream_for, unsigned
from cuseal._caller import extension
from cuseal._caller.array import Array
from cuseal._caller.errors import InvalidArgumentError, public
from cuseal._frameworks import dtype_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    import numpy.typing as npt
    from typing_extensions import Buffer, Self

    from cuseal.typing import ArrayLike, StreamLike


def _extents(shape: int | Sequence[int]) -> list[int]:
    extents = shape if hasattr(shape, "__len__") else [shape]
    return [unsigned("shape", extent, bits=63) for extent in extents]  # type: ignore[union-attr]


@public
def empty(shape: int | Sequence[int], dtype: Any = "float64", device: str = "cpu") -> Array:
    """An uninitialised array on "cpu", "cuda" or such as "cuda:1"."""
    return empty_on(stream_for(device, None), _extents(shape), dtype_name(dtype))


@public
def pinned_empty(shape: int | Sequence[int], dtype: Any = "float64", device: str = "auto") -> Array:
    """An uninitialised host array that a GPU copies at the speed of its link.

    With no GPU it is ordinary memory, unless `device` asks for one.
    """
    return empty_on(stream_for(device, None), _extents(shape), dtype_name(dtype), is_pinned=True)


@public
def copy(source: ArrayLike, destination: ArrayLike, *, stream: StreamLike | None = None) -> None:
    """Copies between contiguous arrays of one dtype and shape, of any frameworks and on any side.

    If one is on the host, it waits for the copy. Large ordinary memory goes on several threads.
    An array may be freed as soon as this returns, also with `stream`.
    """
    kernel("copy")(source, destination, stream=stream)


@public
def trim_memory(device_id: int = 0) -> None:
    """Hands the driver the scratch memory that cuseal and loaded libraries keep on a GPU."""
    _native.trim_memory(integer("device_id", device_id))
    extension.trim_libraries(device_id)


class pin:  # noqa: N801, since it is used as a function is.
    """Pins writable, contiguous host memory until `close`, or the end of a `with` block.

    With no GPU it does nothing, unless `device` asks for one.
    """

    __module__ = "cuseal"

    @public
    def __init__(self, memory: Buffer, device: str = "auto") -> None:
        view = memoryview(memory)
        if view.readonly or not view.c_contiguous:
            raise InvalidArgumentError("`memory` must be writable and contiguous")
        stream = stream_for(device, None)
        if view.nbytes:
            view = view.cast("B")
            self._pinned = _native.Pin(stream, view), view

    def close(self) -> None:
        """Unpins the memory. Wait for the work that uses it first."""
        # Without the GIL, what one thread drops lasts until the thread that made it runs again.
        if pinned := vars(self).pop("_pinned", None):
            native, view = pinned
            native.close()
            view.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class SharedMemory:
    """A named segment, which multiprocessing.shared_memory and cuseal's C API can open too.

    It is pinned if this process has a GPU; with `device="cpu"` CUDA is left alone. `size` is needed
    to create one, and is otherwise the size that it must have. Creating reserves the space.
    """

    __module__ = "cuseal"
    name: str
    size: int

    @public
    def __init__(
        self, name: str, create: bool = False, size: int = 0, device: str = "auto"
    ) -> None:
        if create and size == 0:
            raise InvalidArgumentError("`size` must be positive to create a segment")
        self.name = name
        stream = stream_for(device, None)
        self._segment: _native.Segment | None = _native.Segment(
            stream, _encoded(name), unsigned("size", size), create
        )
        self.size = len(self.buf)

    @property
    def buf(self) -> memoryview:
        """The bytes. A view keeps the segment mapped, even after `close`."""
        if (segment := self._segment) is None:
            raise InvalidArgumentError(f"the segment {self.name!r} is closed")
        return memoryview(segment)

    @public
    def numpy(self, dtype: Any = "uint8") -> npt.NDArray[Any]:
        """The bytes as an array of one dimension."""
        import numpy

        return numpy.frombuffer(self.buf, dtype)

    def close(self) -> None:
        """Leaves the name, and the contents, for other processes."""
        self._segment = None

    def unlink(self) -> None:
        """Frees the name. The memory goes once every process has closed it."""
        _native.unlink_segment(_encoded(self.name))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _encoded(name: str) -> bytes:
    if "\0" in name:
        raise InvalidArgumentError("`name` must have no control character")
    return os.fsencode(name)
