"""Timing side by side: the contenders take turns, so that a change of clock speed hits them all."""

import statistics
import time
from collections.abc import Callable, Mapping


def seconds_per_call(
    contenders: Mapping[str, Callable[[], object]],
    *,
    calls: int = 1,
    rounds: int = 7,
    wait: Callable[[], object] = lambda: None,
) -> dict[str, float]:
    """The median of `rounds`, after one to warm up. Each makes `calls` calls, and then waits."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, call in contenders.items():
            started = time.perf_counter()
            for _ in range(calls):
                call()
            wait()
            samples[name].append((time.perf_counter() - started) / calls)
    return {name: statistics.median(seconds[1:]) for name, seconds in samples.items()}


def report(work: str, seconds: Mapping[str, float], unit: str) -> None:
    scale = {"s": 1, "ms": 1e3, "us": 1e6}[unit]
    figures = ", ".join(f"{name} {scale * value:.3g} {unit}" for name, value in seconds.items())
    print(f"{work}: {figures}", flush=True)
