"""What sealing costs. Usage: sealing.py [calls|build|kernel]..."""

import importlib
import importlib.util
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import tvm_ffi
from timing import report, seconds_per_call

import cuseal

SOURCES = Path(__file__).with_name("kit")
GPUS = cuseal.devices()
ARCHITECTURE = "{}{}".format(*GPUS[0].compute_capability) if GPUS else "90"


def seal(folder: Path, source: str, *flags: str) -> Path:
    own = Path(tempfile.mkdtemp(dir=folder))
    command = [sys.executable, "-m", "cuseal", "build", "--arch", ARCHITECTURE, *flags]
    paths = [SOURCES / source, "-o", own / "libbench.so", "--build-dir", own / "build"]
    subprocess.run([*command, *map(str, paths)], check=True)
    return own / "libbench.so"


def plain(folder: Path, source: str | Path, *flags: str) -> Path:
    library = Path(tempfile.mkdtemp(dir=folder)) / "libbench.so"
    command = [
        os.environ.get("CUDACXX", "nvcc"),
        "-shared",
        "-Xcompiler=-fPIC",
        "-O3",
        f"-arch=sm_{ARCHITECTURE}",
    ]
    subprocess.run([*command, SOURCES / source, *flags, "-o", library], check=True)
    return library


def with_tvm(folder: Path) -> Any:
    tvm = Path(tvm_ffi.__file__).parent
    path = plain(folder, "add_tvm.cu", f"-I{tvm}/include", f"-L{tvm}/lib", "-ltvm_ffi")
    return tvm_ffi.load_module(str(path))


def array_makers() -> dict[str, tuple[Any, Any]]:
    """For each kind of array that is at hand: how to make one, and how to wait for its device."""
    makers: dict[str, tuple[Any, Any]] = {"NumPy": (partial(np.ones, dtype="f4"), lambda: None)}
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        makers["PyTorch on the CPU"] = (torch.ones, lambda: None)
        if GPUS:
            makers["PyTorch on the GPU"] = (
                partial(torch.ones, device="cuda"),
                torch.cuda.synchronize,
            )
    if GPUS and importlib.util.find_spec("cupy"):
        cupy = importlib.import_module("cupy")
        makers["CuPy"] = (partial(cupy.ones, dtype="f4"), cupy.cuda.runtime.deviceSynchronize)
    return makers


def calls(folder: Path) -> None:
    with ThreadPoolExecutor() as pool:
        ours = pool.submit(seal, folder, "add_cuseal.cu", "--no-rdc")
        theirs = with_tvm(folder)
    libraries: dict[str, Any] = {
        "cuseal": cuseal.load(ours.result()),
        "tvm-ffi": theirs,
    }
    for kind, (ones, wait) in array_makers().items():
        timed = partial(seconds_per_call, calls=1000, rounds=41, wait=wait)
        arrays = [ones(16) for _ in range(3)]
        contenders = {name: partial(each.add, *arrays) for name, each in libraries.items()}
        report(f"A call with three arrays of {kind}", timed(contenders), "us")
        # TVM FFI can allocate only where a framework has DLPack's exchange table.
        names = libraries if kind.startswith("PyTorch") else ["cuseal"]
        contenders = {name: partial(libraries[name].doubled, arrays[0]) for name in names}
        report(f"A call that returns an array of {kind}", timed(contenders), "us")


def build(folder: Path) -> None:
    def first_ever() -> None:
        with patch.dict(os.environ, XDG_CACHE_HOME=tempfile.mkdtemp(dir=folder)):
            seal(folder, "small.cu", "--export", "small_add")

    contenders: dict[str, Any] = {
        "with an empty cache": first_ever,
        "cuseal build": partial(seal, folder, "small.cu", "--export", "small_add"),
        "with CUSEAL_EXPORT": partial(seal, folder, "add_cuseal.cu"),
        "nvcc -shared": partial(plain, folder, "small.cu"),
    }
    report("One small file, from nothing", seconds_per_call(contenders, rounds=3), "s")


def kernel(folder: Path) -> None:
    if not GPUS:
        return
    export = ("--export", "sort_milliseconds")
    with ThreadPoolExecutor() as pool:
        libraries = {
            "sealed": pool.submit(seal, folder, "sort.cu", *export, "--no-rdc"),
            "plain": pool.submit(plain, folder, "sort.cu"),
            "sealed rdc": pool.submit(seal, folder, "sort.cu", *export),
            "plain rdc": pool.submit(plain, folder, "sort.cu", "-rdc=true"),
        }
    # Each in its own process: the plain ones would bind to each other's symbols.
    program = (
        "import ctypes, sys; sort = ctypes.CDLL(sys.argv[1]).sort_milliseconds;"
        "sort.restype = ctypes.c_float; print(sort() / 1000)"
    )
    seconds = {
        name: float(subprocess.check_output([sys.executable, "-c", program, library.result()]))
        for name, library in libraries.items()
    }
    report("CUB's sort of 2^26 keys", seconds, "ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for part in (calls, build, kernel):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(temporary))
