"""How each array framework behaves. None is imported: its arrays show that it already has been."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Framework:
    """Any producer of DLPack or of buffers."""

    name = ""
    is_immutable = False
    current_stream: Callable[[int], int] | None = None


class NumPy(Framework):
    name = "numpy"


class Torch(Framework):
    name = "torch"

    def current_stream(self, device_id: int) -> int:
        return int(sys.modules["torch"].cuda.current_stream(device_id).cuda_stream)


class CuPy(Framework):
    name = "cupy"

    def current_stream(self, device_id: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device_id).ptr)


class Jax(Framework):
    name = "jax"
    is_immutable = True


_BY_PACKAGE = {"numpy": NumPy(), "torch": Torch(), "cupy": CuPy(), "jax": Jax(), "jaxlib": Jax()}


def framework_of(array_type: type) -> Framework:
    for base in array_type.__mro__:
        if base.__name__ == "MaskedArray":
            raise ValueError("its mask would be ignored, so pass its .filled() or .compressed()")
        if framework := _BY_PACKAGE.get(base.__module__.partition(".")[0]):
            return framework
    return Framework()
