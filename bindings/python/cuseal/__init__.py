"""CUDA kernels behind one sealed library. Everything also runs on the CPU."""

import sys

from cuseal._caller.errors import (
    AlreadyExistsError,
    CancelledError,
    CompileError,
    CudaError,
    DeviceLostError,
    Error,
    InvalidArgumentError,
    IoError,
    LibraryError,
    NoDeviceError,
    NotFoundError,
    OutOfMemoryError,
    UnsupportedError,
    WrongSizeError,
    WrongTypeError,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    from cuseal import interleave, plot
    from cuseal._operators import jax_op, torch_op

    compile: Callable[..., ModuleType]

# Where the names are that are imported on use. The drivers of builds are tools, above this layer.
_HOMES = {"compile": "building.compiling", "jax_op": "_operators", "torch_op": "_operators"}


def _import_on_use(name: str) -> object:
    """What these take from the standard library would triple the time of `import cuseal`."""
    if name in _HOMES:
        globals()[name] = getattr(__import__(f"cuseal.{_HOMES[name]}", fromlist=[name]), name)
        return globals()[name]
    if name not in ("cpp_extension", "interleave", "plot", "typing"):
        raise AttributeError(f"module 'cuseal' has no attribute {name!r}")
    __import__(f"cuseal.{name}")
    return sys.modules[f"cuseal.{name}"]  # Another thread may have yet to make it an attribute.


def load_ipython_extension(shell: object) -> None:
    """Defines the cell magic %%cuseal, for `%load_ext cuseal`."""
    __import__("cuseal.building.notebook", fromlist=["register"]).register(shell)


def _raising(failure: ImportError) -> object:
    """The `__getattr__` of the package when its native library did not load."""

    def get(name: str) -> None:
        if name in __all__:
            message = f"cuseal's native library did not load ({failure}): try `cuseal doctor`"
            raise ImportError(message) from failure
        raise AttributeError(f"module 'cuseal' has no attribute {name!r}")

    return get


globals()["__getattr__"] = _import_on_use

try:
    from cuseal import fft
    from cuseal._array import (
        argmax,
        argmin,
        argsort,
        compress,
        cumsum,
        max,
        min,
        scan,
        sort,
        sort_pairs,
        sum,
        topk,
        unique,
    )
    from cuseal._caller.array import Array
    from cuseal._caller.library import load
    from cuseal._memory import SharedMemory, copy, empty, pin, pinned_empty, trim_memory
    from cuseal._native import (
        DeviceInfo,
        build_info,
        cpu_info,
        devices,
        library_path,
        require_gpu,
    )
    from cuseal._native import version as __version__
    from cuseal._shabal import shabal256, shabal256_batch
    from cuseal._streams import Event, Stream
except ImportError as error:
    # The command line must still start, since it is what explains such a failure.
    globals()["__getattr__"] = _raising(error)
else:
    if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
        load_ipython_extension(_shell)

__all__ = [
    "AlreadyExistsError",
    "Array",
    "CancelledError",
    "CompileError",
    "CudaError",
    "DeviceInfo",
    "DeviceLostError",
    "Error",
    "Event",
    "InvalidArgumentError",
    "IoError",
    "LibraryError",
    "NoDeviceError",
    "NotFoundError",
    "OutOfMemoryError",
    "SharedMemory",
    "Stream",
    "UnsupportedError",
    "WrongSizeError",
    "WrongTypeError",
    "__version__",
    "argmax",
    "argmin",
    "argsort",
    "build_info",
    "compile",
    "compress",
    "copy",
    "cpu_info",
    "cumsum",
    "devices",
    "empty",
    "fft",
    "interleave",
    "jax_op",
    "library_path",
    "load",
    "max",
    "min",
    "pin",
    "pinned_empty",
    "plot",
    "require_gpu",
    "scan",
    "shabal256",
    "shabal256_batch",
    "sort",
    "sort_pairs",
    "sum",
    "topk",
    "torch_op",
    "trim_memory",
    "unique",
]
