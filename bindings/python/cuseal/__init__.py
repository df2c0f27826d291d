"""CUDA kernels behind one sealed library. Everything also runs on the CPU."""

from cuseal._errors import (
    CancelledError,
    CudaError,
    DeviceLostError,
    Error,
    InvalidArgumentError,
    LibraryError,
    NoDeviceError,
    OutOfMemoryError,
    UnsupportedError,
)
from cuseal._errors import raising as _raising

try:
    from cuseal import plot
    from cuseal._library import load
    from cuseal._native import (
        Array,
        Device,
        build_info,
        cpu_info,
        devices,
        library_path,
        require_gpu,
    )
    from cuseal._native import version as __version__
    from cuseal._shabal import shabal256, shabal256_batch
except ImportError as error:
    # The command line must still start, since it is what explains such a failure.
    globals()["__getattr__"] = _raising(error)

__all__ = [
    "Array",
    "CancelledError",
    "CudaError",
    "Device",
    "DeviceLostError",
    "Error",
    "InvalidArgumentError",
    "LibraryError",
    "NoDeviceError",
    "OutOfMemoryError",
    "UnsupportedError",
    "__version__",
    "build_info",
    "cpu_info",
    "devices",
    "library_path",
    "load",
    "plot",
    "require_gpu",
    "shabal256",
    "shabal256_batch",
]
