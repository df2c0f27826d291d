"""The FFT beside cuFFT, through PyTorch, and beside scipy.fft.

Usage: fft.py [powers|lengths|kinds|convolutions|planning|host]... [--csv FILE]

The file gets the times of `lengths`.
"""

import importlib
import math
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.fft
from shapes import between, smooth
from timing import report, seconds_per_call

import cuseal

HAS_GPU = bool(cuseal.devices())
torch: Any = importlib.import_module("torch") if HAS_GPU else None
POINTS = 1 << 27


def batch(*shape: int, dtype: str = "complex64") -> Any:
    return torch.randn(
        POINTS // math.prod(shape), *shape, dtype=getattr(torch, dtype), device="cuda"
    )


def compare(work: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> dict[str, float]:
    seconds = seconds_per_call(
        {"cuseal": ours, "cuFFT": theirs}, calls=3, rounds=5, wait=torch.cuda.synchronize
    )
    report(f"{work} ({seconds['cuFFT'] / seconds['cuseal']:.2f} of its speed)", seconds, "ms")
    torch.backends.cuda.cufft_plan_cache.clear()
    return seconds


def transform(name: str, x: Any, **axes: Any) -> dict[str, float]:
    ours = partial(getattr(cuseal.fft, name), x, **axes)
    theirs = partial(
        getattr(torch.fft, name),
        x,
        dim=axes.get("axes", -1),
        norm="forward" if name[0] == "i" else None,
    )
    return compare(f"{name} of {str(x.dtype)[6:]} {tuple(x.shape[1:])}", ours, theirs)


def powers() -> None:
    for power in range(6, 15):
        transform("fft", batch(2**power))


def lengths() -> None:
    random.seed("lengths")
    rows = ["length,cuseal,cuFFT"]
    for length in sorted({draw(4, 1 << 20) for draw in (between, smooth) for _ in range(40)}):
        seconds = transform("fft", batch(length))
        rows.append(f"{length},{1e3 * seconds['cuseal']:.3f},{1e3 * seconds['cuFFT']:.3f}")
    if "--csv" in sys.argv:
        Path(sys.argv[sys.argv.index("--csv") + 1]).write_text("\n".join(rows) + "\n")


def kinds() -> None:
    for length in (256, 1024, 4096, 2**20):
        transform("rfft", batch(length, dtype="float32"))
        transform("irfft", batch(length // 2 + 1)[: POINTS // length])
        transform("fft", batch(length, dtype="complex128"))
    transform("fftn", batch(2048, 2048), axes=(1, 2))
    transform("fftn", batch(256, 256, 256), axes=(1, 2, 3))


def in_three_steps(x: Any, spectrum: Any) -> Any:
    # The filter holds the scale, which spares PyTorch a fourth trip.
    return torch.fft.ifft(torch.fft.fft(x).mul_(spectrum), norm="forward")


def convolutions() -> None:
    for length in (256, 512, 1024, 2048, 4096):
        x = batch(length)
        ours = partial(cuseal.fft.Filter(x[0], length, "circular"), x)
        compare(
            f"circular convolution of {length}",
            ours,
            partial(in_three_steps, x, torch.fft.fft(x[0]) / length),
        )


def planning() -> None:
    cuseal.fft.clear_plans()
    for length in (960, 1031, 3000, 8191, 8192):
        x, seconds = torch.ones(4, length, dtype=torch.complex64, device="cuda"), {}
        for name, fft in {"cuseal": cuseal.fft.fft, "cuFFT": torch.fft.fft}.items():
            torch.cuda.synchronize()
            started = time.perf_counter()
            fft(x)
            torch.cuda.synchronize()
            seconds[name] = time.perf_counter() - started
        report(f"planning and the first call at {length}", seconds, "ms")


def host() -> None:
    for shape in ((1024, 1024), (1, 1024), (1, 2**20)):
        x = np.random.default_rng(0).random((shape[0], 2 * shape[1]), "f4").view("c8")
        contenders = {
            "cuseal": partial(cuseal.fft.fft, x, threads=1),
            "SciPy": partial(scipy.fft.fft, x),
        }
        seconds = seconds_per_call(contenders, calls=2**20 // x.size, rounds=11)
        report(f"fft of complex64 {shape} on one thread", seconds, "us")


if __name__ == "__main__":
    parts = [planning, powers, lengths, kinds, convolutions] * HAS_GPU + [host]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
