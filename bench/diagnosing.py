"""The time and memory of `cuseal explain` on 100 MB logs, and of `cuseal check` on big files.

Usage: diagnosing.py [LIBRARY...]. By default, the toolkit's largest library is checked.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

LOG_BYTES = 100_000_000
LOGS: dict[str, Callable[[int], str]] = {
    "a clean build": lambda i: (
        f"[{i}] nvcc -I/usr/local/cuda/include -O3 -c src/kernel{i}.cu -o build/kernel{i}.cu.o\n"
        f"c++ build/kernel{i}.cu.o -L/usr/local/cuda/lib64 -lcudart -o build/test{i}\n"
    ),
    "the same error throughout": lambda i: (
        f"/usr/bin/ld: kernel.cu:(.text+{i:#x}): undefined reference to `cudaMalloc'\n"
    ),
    "a new symbol in each line": lambda i: (
        f"/usr/bin/ld: kernel.cu:(.text+{i:#x}): undefined reference to `function{i}'\n"
    ),
    "lines of 10 MB": lambda i: long_line(["c++ a.o ", "cuda ld: '", "undefined symbol: "][i % 3]),
}


def long_line(piece: str) -> str:
    return piece * (10_000_000 // len(piece)) + "\n"


def measure(label: str, *arguments: str | Path) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "cuseal", *arguments]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{label} failed")
    print(f"{label}: {time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1000:.0f} MB")


def explain(folder: Path) -> None:
    for name, line in LOGS.items():
        with (folder / "log").open("w") as log:
            size = number = 0
            while size < LOG_BYTES:
                size += log.write(line(number))
                number += 1
        measure(f"explain, {name}", "explain", folder / "log")


def check(libraries: list[Path]) -> None:
    toolkit = Path(os.environ.get("CUDACXX", "/usr/local/cuda/bin/nvcc")).parents[1]
    largest = sorted(toolkit.glob("lib*/lib*.*"), key=lambda path: path.stat().st_size)[-1:]
    for path in libraries or largest:
        measure(f"check, {path.name} of {path.stat().st_size / 1e6:.0f} MB", "check", path)


if __name__ == "__main__":
    check(list(map(Path, sys.argv[1:])))
    with tempfile.TemporaryDirectory() as temporary:
        explain(Path(temporary))
