"""Each array framework's streams and memory. None is imported: its arrays show that it has been."""

from __future__ import annotations

import sys

from .errors import InvalidArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Shape = tuple[int, ...]
    Maker = Callable[[Shape], Any]


class Framework:
    """cuseal.Array, or any other producer of DLPack. Its results are cuseal.Arrays.

    One that has a current stream allocates on GPUs. Those that allocate have a `maker`.
    """

    name = ""
    is_immutable = False
    allocates_on_host = False
    current_stream: Callable[[int], Any] | None = None  # A handle, or what has one as its `ptr`.

    def stream_object(self, gpu: int) -> Any:
        """Its current stream, which lasts as long as this does."""
        return None

    def held(self, dtype: str) -> str:
        """The dtype in which it would hold such numbers."""
        return dtype

    def require_held(self, dtype: str) -> None:
        if self.held(dtype) != dtype:
            raise InvalidArgumentError(
                f"this needs {dtype}, which JAX would cut to 32 bits: pass a NumPy array, or call"
                " jax.config.update('jax_enable_x64', True)"
            )

    def adopt(self, result: Any) -> Any:
        """A cuseal.Array, once it is written, as the caller's kind of array."""
        return result


class NumPy(Framework):
    name = "numpy"
    allocates_on_host = True

    def maker(self, dtype: str, gpu: int | None) -> Maker:
        numpy = sys.modules["numpy"]
        empty, parsed = numpy.empty, numpy.dtype(dtype)
        return lambda shape: empty(shape, parsed)


class CuPy(Framework):
    name = "cupy"

    @property
    def current_stream(self) -> Callable[[int], Any]:  # type: ignore[override]
        cupy = sys.modules["cupy"]
        is_old = cupy.__version__.startswith("12.")
        return self.stream_object if is_old else cupy.cuda.get_current_stream

    def stream_object(self, gpu: int) -> Any:
        cuda = sys.modules["cupy"].cuda
        if cuda.runtime.getDevice() == gpu:
            return cuda.get_current_stream()
        with cuda.Device(gpu):  # CuPy 12 tells only of the current device.
            return cuda.get_current_stream()

    def maker(self, dtype: str, gpu: int | None) -> Maker:
        cupy = sys.modules["cupy"]
        parsed, current_gpu = cupy.dtype(dtype), cupy.cuda.runtime.getDevice

        def make(shape: Shape) -> Any:
            if current_gpu() == gpu:
                return cupy.ndarray(shape, parsed)
            with cupy.cuda.Device(gpu):
                return cupy.ndarray(shape, parsed)

        return make

    def made_on(self, stream: Any, handle: int, gpu: int, make: Maker, shape: Shape) -> Any:
        """An array whose block the allocator will reuse only in the order of this stream."""
        cuda = sys.modules["cupy"].cuda
        with cuda.Device(gpu):
            if not isinstance(stream, cuda.Stream):
                # CuPy 14 warns of ExternalStream.
                has_protocol = hasattr(cuda.Stream, "from_external")
                wrap = cuda.Stream.from_external if has_protocol else cuda.ExternalStream
                stream = wrap(_Handle(handle))
            with stream:
                return make(shape)


class _Handle(int):
    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


class Torch(Framework):
    name = "torch"
    allocates_on_host = True

    def current_stream(self, device_id: int) -> int:
        return int(self.stream_object(device_id).cuda_stream)

    def stream_object(self, gpu: int) -> Any:
        return sys.modules["torch"].cuda.current_stream(gpu)

    def maker(self, dtype: str, gpu: int | None) -> Maker:
        torch = sys.modules["torch"]
        empty, parsed = torch.empty, getattr(torch, dtype)
        device = torch.device("cpu") if gpu is None else torch.device("cuda", gpu)
        return lambda shape: empty(shape, dtype=parsed, device=device)

    def made_on(self, stream: Any, handle: int, gpu: int, make: Maker, shape: Shape) -> Any:
        """As CuPy's."""
        cuda = sys.modules["torch"].cuda
        if not isinstance(stream, cuda.Stream):
            # Given 0, ExternalStream would make a new stream.
            stream = cuda.ExternalStream(handle, gpu) if handle > 1 else cuda.default_stream(gpu)
        with cuda.stream(stream):
            return make(shape)


class Jax(Framework):
    name = "jax"
    is_immutable = True

    def held(self, dtype: str) -> str:
        return str(sys.modules["jax"].dtypes.canonicalize_dtype(dtype).name)

    def adopt(self, result: Any) -> Any:
        self.require_held(result.dtype)
        return sys.modules["jax"].numpy.from_dlpack(result)


_JAX = Jax()
_BY_PACKAGE = {"numpy": NumPy(), "torch": Torch(), "cupy": CuPy(), "jax": _JAX, "jaxlib": _JAX}
_ANY_OTHER = Framework()


def framework_of(array_type: type) -> Framework:
    for base in array_type.__mro__:
        if base.__name__ == "MaskedArray":
            raise InvalidArgumentError(
                "its mask would be ignored, so pass its .filled() or .compressed()"
            )
        if framework := _BY_PACKAGE.get(base.__module__.partition(".")[0]):
            return framework
    return _ANY_OTHER
