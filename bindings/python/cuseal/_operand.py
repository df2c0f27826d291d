"""The caller's array, laid out for a kernel, and results of its own kind."""

from __future__ import annotations

import operator

from cuseal import _native
from cuseal._arguments import kernel, stream_for
from cuseal._errors import InvalidArgumentError
from cuseal._frameworks import framework_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_CUDA = 2  # In DLPack.
_NAMES: dict[Any, str] = {}


def as_array(value: Any) -> Any:
    """Lists, scalars and plain buffers become NumPy's arrays."""
    if hasattr(value, "__dlpack__") and type(value).__name__ not in ("matrix", "MaskedArray"):
        return value
    import numpy

    if isinstance(value, numpy.ma.MaskedArray):
        raise InvalidArgumentError("a mask would be ignored: pass .filled() or .compressed()")
    return numpy.asarray(value)


def dtype_name(dtype: Any) -> str:
    """NumPy's name for any framework's dtype."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    if dtype not in _NAMES:  # NumPy takes microseconds to spell one.
        import numpy

        _NAMES[dtype] = numpy.dtype(dtype).name
    return _NAMES[dtype]


def converted(array: Any, dtype: str) -> Any:
    if dtype_name(array.dtype) == dtype:
        return array
    return framework_of(type(array)).converted(array, dtype)


def axis_index(axis: int, rank: int, name: str = "axis") -> int:
    if not -rank <= operator.index(axis) < rank:
        from numpy.exceptions import AxisError

        raise AxisError(axis, rank, f"`{name}`")
    return axis % rank


class Operand:
    """A contiguous array, whose axes that are worked along have been moved to the end."""

    def __init__(
        self,
        function: str,
        name: str,
        array: Any,
        axes: Sequence[int] | None = (),
        may_be_padded: bool = False,
    ) -> None:
        """With `axes` None, it is flattened. A picture that `may_be_padded` keeps its strides."""
        array = as_array(array)
        self.framework = framework_of(type(array))
        rank = len(array.shape) if axes else 0
        last = [axis_index(axis, rank) for axis in axes or ()]
        if len(set(last)) < len(last):
            raise InvalidArgumentError(f"{function}: `axis` {tuple(axes or ())} repeats an axis")
        self.order = [axis for axis in range(rank) if axis not in last] + last
        self.is_permuted = self.order != sorted(self.order)
        if self.is_permuted:
            array = self.framework.permuted(array, self.order)
        if not (may_be_padded and _has_whole_rows(array, self.framework.strides(array))):
            array = self.framework.contiguous(array)
        self.array = array.reshape(-1) if axes is None and len(array.shape) != 1 else array
        self.shape, self.dtype, self.gpu = _native.describe(function, name, self.array)

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        return self.framework.empty(shape, dtype, self.gpu)

    def destination(
        self, out: Any, shape: Sequence[int], dtype: str, is_final: bool = False
    ) -> Any:
        """`out` if the kernel can write it as it is, or else a new array.

        `is_final` says that the result's axes are in order, even if this operand's are not.
        """
        is_permuted = self.is_permuted and not is_final
        if out is None:
            return self.empty(shape, dtype)
        framework = framework_of(type(out))
        can_assign = hasattr(out, "__setitem__") and not framework.is_immutable
        if can_assign and (is_permuted or not _is_laid_out(out, shape)):
            return framework.empty(shape, dtype, self.gpu)
        if is_permuted:
            raise InvalidArgumentError("this kind of `out` can be written along its last axis only")
        _require_shape(out, shape)
        return out

    def restored(self, written: Any) -> Any:
        """A result of this operand's rank, with its axes back in their order."""
        result = self.framework.adopt(written)
        inverse = [self.order.index(axis) for axis in range(len(self.order))]
        return self.framework.permuted(result, inverse) if self.is_permuted else result

    def finished(self, written: Any, out: Any) -> Any:
        """The function's result, from what `destination` gave."""
        return out if written is out else delivered(self.restored(written), out)

    def result_of(
        self,
        name: str,
        arguments: Sequence[object],
        shape: Sequence[int],
        dtype: str,
        out: Any,
        *,
        stream: Any = None,
        device: Any = None,
        threads: int | None = None,
    ) -> Any:
        """Runs a kernel that takes its one output after `arguments`."""
        written = self.destination(out, shape, dtype)
        Runner(self, stream, device, threads).run(name, *arguments, written)
        return self.finished(written, out)


class Runner:
    """Runs kernels on one operand, where the caller's `stream`, `device` and `threads` say."""

    def __init__(self, operand: Operand, stream: Any, device: Any, threads: int | None) -> None:
        if stream is not None and (device is not None or threads is not None):
            raise InvalidArgumentError(
                "`stream` says where to run, so leave out `device` and `threads`"
            )
        self._operand, self._stream, self.gpu = operand, stream, operand.gpu
        if self.gpu is not None:
            if device is not None and str(device) not in ("auto", "cuda", f"cuda:{self.gpu}"):
                raise InvalidArgumentError(
                    f"`device` is {device}, but the array is on cuda:{self.gpu}"
                )
        elif stream is not None:
            self.gpu = _native.best_gpu()
        elif device is not None or threads is not None:
            self._stream = stream_for(device or "cpu", threads)
            self.gpu = self._stream.gpu

    def run(self, name: str, *arguments: Any) -> None:
        kernel(name)(*arguments, stream=self._stream)
        # The framework frees what was made for the call in the order of its own stream.
        if self._stream is not None and self._operand.gpu is not None:
            _native.hand_back(self._operand.array, self._stream)


def companion(values: Any, dtype: str) -> Any:
    """Offsets or a mask. A list or a NumPy array is converted, and the kernel brings it over."""
    array = as_array(values)
    framework = framework_of(type(array))
    if framework.name == "numpy":
        casting = "unsafe" if dtype == "bool" or array.size == 0 else "same_kind"
        array = array.astype(dtype, casting=casting, copy=False)
    return framework.contiguous(array)


def beside(array: Any, other: Any) -> Any:
    """A host array goes to the GPU of `other`, if that has one, and takes its kind."""
    if array.__dlpack_device__()[0] == _CUDA or other.__dlpack_device__()[0] != _CUDA:
        return array
    source, framework = Operand("copy", "source", array), framework_of(type(other))
    moved = framework.empty(source.shape, source.dtype, other.__dlpack_device__()[1])
    kernel("copy")(source.array, moved)
    return framework.adopt(moved)


def _has_whole_rows(array: Any, strides: Sequence[int] | None) -> bool:
    if strides is None or len(strides) < 3:
        return False
    width, channels = array.shape[-2:]
    return bool(strides[-2:] == (channels, 1) and strides[-3] >= width * channels)


def _is_laid_out(out: Any, shape: Sequence[int]) -> bool:
    flags = getattr(out, "flags", None)
    is_contiguous = out.is_contiguous() if flags is None else flags.c_contiguous
    return bool(is_contiguous) and tuple(out.shape) == tuple(shape)


def _require_shape(out: Any, shape: Sequence[int]) -> None:
    given = tuple(getattr(out, "shape", shape))
    if given != tuple(shape):
        raise InvalidArgumentError(f"`out` must have shape {tuple(shape)}, not {given}")


def delivered(result: Any, out: Any) -> Any:
    """Copies a result into `out`, unless it was written there."""
    if out is None or result is out:
        return result
    _require_shape(out, result.shape)
    out[...] = result
    return out
