"""The sweep on the CPU, against NumPy, and SciPy for transforms and convolutions.

Usage: sweep_cpu.py [SEED [THREADS [FAMILY...]]]. A ratio above 1 means that cuseal is faster.
"""

import math
import random
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal
from shapes import between, shape_and_axis, smooth
from timing import seconds_per_call

import cuseal

# A label, cuseal's call without its threads, the peers' calls, and how many elements they take.
Case = tuple[str, Callable[..., Any], list[Callable[[], Any]], int]


def noise(shape: tuple[int, ...], dtype: str = "float32") -> Any:
    generator = np.random.default_rng(random.getrandbits(32))
    if dtype.startswith("int"):
        return generator.integers(0, random.choice((100, 2**31 - 1)), shape).astype(dtype)
    return generator.standard_normal(shape, np.float32).astype(dtype)


def topk(x: Any, axis: int, k: int) -> Any:
    places = np.argpartition(x, -k, axis).take(range(-k, 0), axis)
    values = np.take_along_axis(x, places, axis)
    order = np.flip(np.argsort(values, axis), axis)
    return np.take_along_axis(values, order, axis), np.take_along_axis(places, order, axis)


def primitive(*names: str) -> Case:
    name = random.choice(names)
    shape, axis = shape_and_axis(between(1 << 18, 1 << 24))
    x = noise(shape, random.choice(("float32", "float32", "int32", "int64")))
    options = {"axis": axis} | ({"k": between(1, shape[axis])} if name == "topk" else {})
    ours, theirs = (partial(getattr(each, name, topk), x, **options) for each in (cuseal, np))
    return f"{name} {shape} {x.dtype} {options}", ours, [theirs], x.size


def transform(*lengths: int) -> Case:
    dtype = random.choice(["complex64"] * 3 + ["float32"] * 2 + ["complex128"])
    name = ("rfft" if dtype == "float32" else "fft") + ("2" if len(lengths) == 2 else "")
    x = noise((max(1, (1 << 21) // math.prod(lengths)), *lengths), dtype)
    ours, theirs = (partial(getattr(each, name), x) for each in (cuseal.fft, scipy.fft))
    return f"{name} {x.shape} {dtype}", ours, [theirs], x.size


def convolution() -> Case:
    if random.random() < 0.7:
        x = noise((between(1 << 16, 1 << 22),))
        taps = noise((between(8, min(x.size, 100_000)),))
    else:
        x, taps = noise((between(256, 2048), between(256, 2048))), noise((between(3, 128),) * 2)
    peers = (scipy.signal.fftconvolve, scipy.signal.oaconvolve)
    label = f"convolve {x.shape} {taps.shape}"
    return (
        label,
        partial(cuseal.fft.convolve, x, taps),
        [partial(each, x, taps) for each in peers],
        x.size,
    )


FAMILIES: dict[str, Callable[[], Case]] = {
    "sort": lambda: primitive("sort", "argsort"),
    "top-k": lambda: primitive("topk"),
    "scan": lambda: primitive("cumsum"),
    "reduce": lambda: primitive("sum", "max", "argmax"),
    "fft-smooth": lambda: transform(smooth(4, 1 << 22)),
    "fft-any": lambda: transform(between(4, 1 << 18)),
    "fft-2d": lambda: transform(smooth(16, 4096), smooth(16, 4096)),
    "convolve": convolution,
}


def compared(case: Case, threads: int | None) -> tuple[float, str]:
    label, ours, peers, size = case
    contenders = {"cuseal": partial(ours, threads=threads)} | {
        str(i): each for i, each in enumerate(peers)
    }
    seconds = seconds_per_call(contenders, calls=math.ceil((1 << 20) / size), rounds=3)
    own = seconds.pop("cuseal")
    return min(seconds.values()) / own, label


def main(seed: str = "0", threads: str = "0", *families: str) -> None:
    for family in families or FAMILIES:
        random.seed(f"{seed} {family}")
        found = sorted(compared(FAMILIES[family](), int(threads) or None) for _ in range(24))
        mean = statistics.geometric_mean(ratio for ratio, _ in found)
        print(f"{family:12} mean {mean:5.2f}  worst {found[0][0]:.2f}")
        for ratio, label in found[:4]:
            print(f"    {ratio:5.2f}  {label}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
