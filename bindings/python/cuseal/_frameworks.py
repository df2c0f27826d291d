"""What the array frameworks do for the few steps that libcuseal does not."""

from __future__ import annotations

import sys

from cuseal._arguments import empty_on, kernel, stream_on
from cuseal._caller import extension, frameworks
from cuseal._caller.array import Array
from cuseal._caller.errors import InvalidArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


_CUDA, _MANAGED = 2, 13  # In DLPack.
_NAMES: dict[Any, str] = {}


def dtype_name(dtype: Any) -> str:
    """NumPy's name for any framework's dtype."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    return _name_in_numpy(dtype)


def _name_in_numpy(dtype: Any) -> str:
    if dtype not in _NAMES:  # NumPy takes microseconds to spell one.
        import numpy

        _NAMES[dtype] = "bfloat16" if dtype == "bfloat16" else numpy.dtype(dtype).name
    return _NAMES[dtype]


# Or torch.compile would compile again once the name is known.
vars(_name_in_numpy)["_dynamo_marked_constant"] = True


def gpu_of(array: Any) -> int | None:
    tensor_type: Any = getattr(sys.modules.get("torch"), "Tensor", ())
    if isinstance(array, tensor_type):
        # `__dlpack_device__` asks whether memory is pinned, which old fake tensors cannot say.
        return int(array.get_device()) if array.is_cuda else None
    kind, ordinal = array.__dlpack_device__()
    return int(ordinal) if kind in (_CUDA, _MANAGED) else None


def is_numpy(array: Any) -> bool:
    return type(array) is getattr(sys.modules.get("numpy"), "ndarray", None)


def is_traced_by_jax(array: Any) -> bool:
    return "jax" in sys.modules and isinstance(array, sys.modules["jax"].core.Tracer)


def is_traced_by_torch(array: Any) -> bool:
    """By the torch.compile or the torch.export of a PyTorch that has operators for it."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(array, torch.Tensor):
        return False
    return hasattr(torch.library, "register_vmap") and torch.compiler.is_compiling()


def as_array(value: Any) -> Any:
    """Lists, scalars and plain buffers become NumPy's arrays."""
    if hasattr(value, "__dlpack__") and type(value).__name__ not in ("matrix", "MaskedArray"):
        return value
    import numpy

    if isinstance(value, numpy.ma.MaskedArray):
        raise InvalidArgumentError("a mask would be ignored: pass .filled() or .compressed()")
    return numpy.asarray(value)


def to_kind_of(array: Any, other: Any, widens: bool = False) -> Any:
    """The array in the framework and on the device of `other`. `widens` is as for `run`."""
    source, target = framework_of(type(array)), framework_of(type(other))
    is_in_place = gpu_of(array) == gpu_of(other)
    if is_in_place and source is target:
        return array
    if not (is_in_place and type(array) is Array and target.is_immutable):
        array = source.plain(array)
        moved = target.empty(*extension.describe("copy", "source", array)[:2], gpu_of(other))
        kernel("copy")(source.contiguous(array), moved)
        array = moved
    return target.narrowed(array, other) if widens else target.adopt(array)


class Framework(frameworks.Framework):
    """cuseal.Array, or any other producer of DLPack."""

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return empty_on(stream_on(gpu), shape, dtype)

    def narrowed(self, result: Any, source: Any) -> Any:
        """As `adopt`, where the framework's own function would give 32 bits for `source`."""
        return result

    def plain(self, array: Any) -> Any:
        """The array itself if a tensor can describe it, or else a copy that one can."""
        return array

    def is_contiguous(self, array: Any) -> bool:
        return True

    def contiguous(self, array: Any) -> Any:
        return array

    def computed(self, step: Callable[..., Any], *arrays: Any) -> Any:
        """`step` of the arrays. These have no arithmetic of their own, so NumPy's on the host."""
        import numpy

        copies = [to_kind_of(each, numpy.empty(0)) for each in arrays]
        return to_kind_of(numpy.asarray(step(*copies)), arrays[0])

    def converted(self, array: Any, dtype: str) -> Any:
        return self.computed(lambda each: each.astype(dtype), array)


class _WithArithmetic(Framework):
    def computed(self, step: Callable[..., Any], *arrays: Any) -> Any:
        return step(*arrays)


class NumPy(_WithArithmetic):
    name = "numpy"

    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return sys.modules["numpy"].empty(shape, dtype)

    def plain(self, array: Any) -> Any:
        has_whole_steps = not any(step % (array.itemsize or 1) for step in array.strides)
        if has_whole_steps and array.dtype.isnative:
            return array
        return array.astype(array.dtype.newbyteorder("="), order="C")

    def is_contiguous(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def contiguous(self, array: Any) -> Any:
        return array if self.is_contiguous(array) else array.copy(order="C")


class CuPy(frameworks.CuPy, _WithArithmetic):
    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return self.maker(dtype, gpu)(tuple(shape))

    def contiguous(self, array: Any) -> Any:
        return self.computed(lambda each: each.copy(order="C"), array)

    def computed(self, step: Callable[..., Any], *arrays: Any) -> Any:
        with arrays[0].device:
            return step(*arrays)


class Torch(frameworks.Torch, _WithArithmetic):
    def empty(self, shape: Sequence[int], dtype: str, gpu: int | None) -> Any:
        return self.maker(dtype, gpu)(tuple(shape))

    def plain(self, array: Any) -> Any:
        return array.resolve_conj().resolve_neg()

    def is_contiguous(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def contiguous(self, array: Any) -> Any:
        return array.contiguous()

    def converted(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(sys.modules["torch"], dtype))


class Jax(frameworks.Jax, _WithArithmetic):
    def narrowed(self, result: Any, source: Any) -> Any:
        may_overflow = result.dtype == "int64" and source.size >= 1 << 31
        dtype = dtype_name(source.dtype)
        if self.held(dtype) != dtype or (may_overflow and result.numpy().max(initial=0) >= 1 << 31):
            return self.adopt(result)
        return sys.modules["jax"].numpy.from_dlpack(result)


_BY_NAME = {each.name: each for each in (Framework(), NumPy(), Torch(), CuPy(), Jax())}


def framework_of(array_type: type) -> Framework:
    return _BY_NAME[frameworks.framework_of(array_type).name]
