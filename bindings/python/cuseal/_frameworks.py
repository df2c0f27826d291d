"""How each array framework behaves. None is imported: its arrays show that it already has been."""

from __future__ import annotations

import sys

from cuseal import _native
from cuseal._arguments import stream_on
from cuseal._errors import UnsupportedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


class Framework:
    """cuseal.Array, or any other producer of DLPack. Its results are cuseal.Arrays."""

    name = ""
    is_immutable = False
    current_stream: Callable[[int], int] | None = None

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return _native.empty(stream_on(gpu), shape, dtype)

    def adopt(self, result: Any) -> Any:
        """What `empty` gave, once it is written, as the caller's kind of array."""
        return result

    def contiguous(self, array: Any) -> Any:
        return array

    def strides(self, array: Any) -> tuple[int, ...] | None:
        """In elements, or None if its layout cannot be changed anyway."""
        return None

    def converted(self, array: Any, dtype: str) -> Any:
        if not hasattr(array, "astype"):
            raise UnsupportedError(f"a {type(array).__name__} must already have dtype {dtype}")
        return array.astype(dtype)

    def permuted(self, array: Any, axes: Sequence[int]) -> Any:
        raise UnsupportedError(
            f"a {type(array).__name__} can be worked on along its last axis only"
        )


class NumPy(Framework):
    name = "numpy"

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return sys.modules["numpy"].empty(shape, dtype)

    def contiguous(self, array: Any) -> Any:
        if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
            return array
        return sys.modules["numpy"].require(array, array.dtype.newbyteorder("="), "CA")

    def strides(self, array: Any) -> tuple[int, ...] | None:
        return tuple(stride // array.itemsize for stride in array.strides)

    def permuted(self, array: Any, axes: Sequence[int]) -> Any:
        return array.transpose(axes)


class CuPy(NumPy):
    name = "cupy"

    def current_stream(self, device_id: int) -> int:
        handle: int = sys.modules["cupy"].cuda.get_current_stream(device_id).ptr
        return handle

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(gpu):
            return cupy.empty(shape, dtype)

    def contiguous(self, array: Any) -> Any:
        if array.flags.c_contiguous:
            return array
        with array.device:
            return array.copy(order="C")


class Torch(Framework):
    name = "torch"

    def current_stream(self, device_id: int) -> int:
        return int(sys.modules["torch"].cuda.current_stream(device_id).cuda_stream)

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        torch = sys.modules["torch"]
        return torch.empty(shape, dtype=getattr(torch, dtype), device="cpu" if gpu is None else gpu)

    def contiguous(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg().contiguous()

    def strides(self, array: Any) -> tuple[int, ...] | None:
        return tuple(array.stride())

    def converted(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(sys.modules["torch"], dtype))

    def permuted(self, array: Any, axes: Sequence[int]) -> Any:
        return array.permute(tuple(axes))


class Jax(Framework):
    name = "jax"
    is_immutable = True

    def adopt(self, result: Any) -> Any:
        return sys.modules["jax"].numpy.from_dlpack(result)

    def permuted(self, array: Any, axes: Sequence[int]) -> Any:
        return array.transpose(axes)


_BY_PACKAGE = {"numpy": NumPy(), "torch": Torch(), "cupy": CuPy(), "jax": Jax(), "jaxlib": Jax()}


def framework_of(array_type: type) -> Framework:
    for base in array_type.__mro__:
        if base.__name__ == "MaskedArray":
            raise ValueError("its mask would be ignored, so pass its .filled() or .compressed()")
        if framework := _BY_PACKAGE.get(base.__module__.partition(".")[0]):
            return framework
    return Framework()
