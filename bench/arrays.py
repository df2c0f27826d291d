"""The array primitives and the copies, beside their peers.

Usage: arrays.py LIBPEERS [primitives|bandwidth|copies|calls]...
It needs a GPU, PyTorch and CuPy. sweep.py and sweep_cpu.py time other shapes.
"""

import ctypes
import importlib
import itertools
import os
import sys
from functools import partial
from typing import Any

import numpy as np
from timing import report, seconds_per_call

import cuseal

PEERS = cuseal.load(sys.argv[1])
HAS_GPU = bool(cuseal.devices())
torch: Any = importlib.import_module("torch") if HAS_GPU else None
cupy: Any = importlib.import_module("cupy") if HAS_GPU else None
GIBIBYTE = 1 << 30


def on_gpu(work: str, **contenders: Any) -> None:
    report(work, seconds_per_call(contenders, calls=3, wait=torch.cuda.synchronize), "ms")


def primitives() -> None:
    size = 1 << 28
    scratch = torch.empty(3 * GIBIBYTE, dtype=torch.uint8, device="cuda")
    integers = torch.randint(-(2**31), 2**31, [size], dtype=torch.int32, device="cuda")
    floats = torch.randn(size, device="cuda")
    longs = torch.randint(-(2**63), 2**63 - 1, [size], device="cuda")

    def compare(name: str, x: Any, out: Any, **options: Any) -> None:
        own = cupy.from_dlpack(x)
        cub = (
            {"CUB": partial(getattr(PEERS, name), x, out, scratch)} if hasattr(PEERS, name) else {}
        )
        on_gpu(
            f"{name} of 2^28 {own.dtype}",
            cuseal=partial(getattr(cuseal, name), x, out=out),
            **cub,
            PyTorch=partial(getattr(torch, name), x, **options),
            CuPy=partial(getattr(cupy, name), own),
        )

    for x in (integers, floats, longs):
        compare("sort", x, torch.empty_like(x))
    compare("argsort", floats, longs)
    for x in (integers, floats):
        compare("cumsum", x, torch.empty_like(x), dim=0, dtype=x.dtype)
        compare("sum", x, x.new_empty([]), dtype=x.dtype)
    compare("max", floats, floats.new_empty([]))
    compare("argmax", floats, longs.new_empty([]))

    keys, values = torch.empty_like(integers), torch.empty_like(integers)
    on_gpu(
        "sort_pairs of 2^28 int32",
        cuseal=partial(cuseal.sort_pairs, integers, integers),
        CUB=partial(PEERS.sort_pairs, integers, integers, keys, values, scratch),
    )
    mask, count = floats > 0, longs.new_empty([])

    on_gpu(
        "compress of 2^28 int32, by the C function",
        cuseal=partial(cuseal.load(cuseal.library_path()).compress, integers, mask, keys, count),
        CUB=partial(PEERS.compress, integers, mask, keys, count, scratch),
    )

    def compress_with_cub() -> None:
        PEERS.compress(integers, mask, keys, count, scratch)
        count.item()

    on_gpu(
        "compress of 2^28 int32, with the count read back",
        cuseal=partial(cuseal.compress, mask, integers),
        CUB=compress_with_cub,
        PyTorch=partial(torch.masked_select, integers, mask),
        CuPy=partial(cupy.from_dlpack(integers).__getitem__, cupy.from_dlpack(mask)),
    )


def bandwidth() -> None:
    """As a share of a copy's, counting what must be read and written."""
    x = torch.randn(1 << 27, device="cuda")
    copy = partial(torch.empty_like(x).copy_, x)
    for columns, axis in [(x.numel(), 1), *itertools.product((13, 1001, 100_001), (1, 0))]:
        matrix = x[: x.numel() // columns * columns].view(-1, columns)
        works = {
            name: partial(getattr(cuseal, name), matrix, axis)
            for name in ("sum", "argmax", "cumsum")
        }
        seconds = seconds_per_call(works | {"copy": copy}, calls=20, wait=torch.cuda.synchronize)
        shares = {
            name: (matrix.nbytes + work().nbytes) / seconds[name] * seconds["copy"] / (2 * x.nbytes)
            for name, work in works.items()
        }
        figures = ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
        print(f"{tuple(matrix.shape)} along axis {axis}: {figures}", flush=True)


def copies() -> None:
    there = torch.zeros(GIBIBYTE, dtype=torch.uint8, device="cuda")
    segment = cuseal.SharedMemory(f"cuseal-bench-{os.getpid()}", create=True, size=GIBIBYTE)
    segment.unlink()
    pageable, pinned = np.ones(GIBIBYTE, "u1"), cuseal.pinned_empty(GIBIBYTE, "u1")
    ways = {
        "pageable": (cuseal.copy, pageable),
        "pageable by cudaMemcpy": (PEERS.cuda_memcpy, pageable),
        "pinned": (cuseal.copy, pinned),
        "shared": (cuseal.copy, segment.numpy()),
        "pinned by cudaMemcpyAsync": (PEERS.cuda_memcpy, pinned),
    }
    for direction, order in {"to the GPU": 1, "from the GPU": -1}.items():
        contenders = {
            name: partial(copy, *[here, there][::order]) for name, (copy, here) in ways.items()
        }
        report(f"1 GiB {direction}", seconds_per_call(contenders, rounds=5), "ms")

    numbers = np.random.default_rng(0).random(1 << 26, "f4")
    contenders = {
        "cuseal": partial(cuseal.sort, numbers, device="cuda"),
        "NumPy": partial(np.sort, numbers),
    }
    report("sort of 2^26 float32 from NumPy and back", seconds_per_call(contenders, rounds=3), "ms")


def calls() -> None:
    count = 500
    address = ctypes.cast(ctypes.CDLL(cuseal.library_path()).cuseal_scan, ctypes.c_void_p).value
    x, out = (torch.ones(16, dtype=torch.int32, device="cuda") for _ in range(2))

    def from_python() -> None:
        for _ in range(count):
            cuseal.cumsum(x, out=out)

    contenders: dict[str, Any] = {
        "Python": from_python,
        "C": partial(PEERS.scan_from_c, address, count, x, out),
    }
    seconds = seconds_per_call(contenders, rounds=101, wait=torch.cuda.synchronize)
    report("cumsum of a small PyTorch tensor", {k: v / count for k, v in seconds.items()}, "us")


if __name__ == "__main__":
    for part in [primitives, bandwidth, copies, calls] * HAS_GPU:
        if part.__name__ in sys.argv or len(sys.argv) == 2:
            part()
