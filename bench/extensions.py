"""A PyTorch extension of our own, beside PyTorch's build of the same source.

Usage: extensions.py [FOLDER]. A folder that is named keeps the builds, for another run.
"""

import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from timing import report, seconds_per_call

import cuseal
import cuseal.cpp_extension

torch = importlib.import_module("torch")
SOURCE = Path(__file__).with_name("kit") / "extension.cu"
GPUS = cuseal.devices()
DEVICE = "cuda" if GPUS else "cpu"
WAIT = torch.cuda.synchronize if GPUS else lambda: None


def build(folder: Path) -> dict[str, Any]:
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    os.environ["TORCH_CUDA_ARCH_LIST"] = (
        "{}.{}".format(*GPUS[0].compute_capability) if GPUS else "9.0"
    )
    builders = {
        "first_ever": cuseal.cpp_extension,
        "cuseal": cuseal.cpp_extension,
        "PyTorch": importlib.import_module("torch.utils.cpp_extension"),
    }
    modules, seconds = {}, {}
    for name, builder in builders.items():
        (folder / name).mkdir(exist_ok=True)
        started = time.perf_counter()
        modules[name] = builder.load(
            f"by_{name}",
            [str(SOURCE)],
            extra_cuda_cflags=["-O3"],
            build_directory=str(folder / name),
        )
        seconds[name] = time.perf_counter() - started
    report("Building one file", seconds, "s")
    del modules["first_ever"]
    return modules


def calls(modules: dict[str, Any]) -> None:
    x = torch.ones(4, 4, device=DEVICE)
    works: dict[str, Callable[[Any], Any]] = {
        "A call with three tensors": lambda m: partial(m.add_into, x, x, x),
        "One that returns a new tensor": lambda m: partial(m.add, x, x),
        "One that returns zeros": lambda m: partial(m.zeros, x),
        "One that returns a view of a new tensor": lambda m: partial(m.view, x),
        "One that transposes": lambda m: partial(m.transposed, x),
        "An operator's": lambda m: partial(getattr(torch.ops, m.__name__).add.default, x, x),
    }
    for work, call_of in works.items():
        contenders = {name: call_of(module) for name, module in modules.items()}
        report(work, seconds_per_call(contenders, calls=1000, rounds=41, wait=WAIT), "us")


def kernels(modules: dict[str, Any]) -> None:
    x = torch.rand(1 << 13, 1 << 13, device=DEVICE)
    works: dict[str, Callable[[Any], Any]] = {
        "The extension's kernel": lambda m: partial(m.add, x, x),
        "zeros": lambda m: partial(m.zeros, x),
        "contiguous, of a slice": lambda m: partial(m.columns, x),
        "contiguous, of a transpose": lambda m: partial(m.transposed, x),
        "to float16": lambda m: partial(m.halved, x),
        "x + x": lambda m: partial(m.doubled, x),
        "sum of each row": lambda m: partial(m.sum, x, 1),
        "sum of each column": lambda m: partial(m.sum, x, 0),
    }
    for work, call_of in works.items():
        contenders = {name: call_of(module) for name, module in modules.items()}
        report(f"{work}, on 2^26 floats", seconds_per_call(contenders, calls=20, wait=WAIT), "us")
        print(
            "  peak memory in MiB:", {name: peak_memory(call) for name, call in contenders.items()}
        )


def peak_memory(call: Any) -> float:
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    call()
    return float(torch.cuda.max_memory_allocated() - before) / 2**20


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        built = build(Path(sys.argv[1] if sys.argv[1:] else temporary))
        calls(built)
        if GPUS:
            kernels(built)
