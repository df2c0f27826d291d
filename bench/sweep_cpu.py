"""The sweep's sorts, scans and reductions on the CPU, against NumPy.

Usage: sweep_cpu.py [SEED [THREADS [FAMILY...]]]. A ratio above 1 means that cuseal is faster.
"""

import math
import random
import statistics
import sys
from functools import partial
from typing import Any

import numpy as np
from shapes import between, shape_and_axis
from timing import seconds_per_call

import cuseal

FAMILIES = {
    "sort": ("sort", "argsort"),
    "top-k": ("topk",),
    "scan": ("cumsum",),
    "reduce": ("sum", "max", "argmax"),
}


def topk(x: Any, axis: int, k: int) -> Any:
    places = np.argpartition(x, -k, axis).take(range(-k, 0), axis)
    values = np.take_along_axis(x, places, axis)
    order = np.flip(np.argsort(values, axis), axis)
    return np.take_along_axis(values, order, axis), np.take_along_axis(places, order, axis)


def compared(name: str, threads: int | None) -> tuple[float, str]:
    shape, axis = shape_and_axis(between(1 << 18, 1 << 24))
    dtype = random.choice(("float32", "float32", "int32", "int64"))
    generator = np.random.default_rng(random.getrandbits(32))
    x: Any = generator.standard_normal(shape, np.float32)
    if dtype != "float32":
        x = generator.integers(0, random.choice((100, 2**31 - 1)), shape).astype(dtype)
    options = {"axis": axis} | ({"k": between(1, shape[axis])} if name == "topk" else {})
    contenders = {
        "cuseal": partial(getattr(cuseal, name), x, threads=threads, **options),
        "NumPy": partial(getattr(np, name, topk), x, **options),
    }
    seconds = seconds_per_call(contenders, calls=math.ceil((1 << 20) / x.size), rounds=3)
    return seconds["NumPy"] / seconds["cuseal"], f"{name} {shape} {dtype} {options}"


def main(seed: str = "0", threads: str = "0", *families: str) -> None:
    for family in families or FAMILIES:
        random.seed(f"{seed} {family}")
        found = sorted(
            compared(random.choice(FAMILIES[family]), int(threads) or None) for _ in range(24)
        )
        mean = statistics.geometric_mean(ratio for ratio, _ in found)
        print(f"{family:12} mean {mean:5.2f}  worst {found[0][0]:.2f}")
        for ratio, label in found[:4]:
            print(f"    {ratio:5.2f}  {label}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
