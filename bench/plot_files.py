"""Writing plot files beside dd, the plotter's peak memory, and scanning.

Usage: plot_files.py [disk|memory_disk|memory|scanning]... It writes in the working directory.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from timing import report, seconds_per_call

import cuseal
from cuseal import plot

HAS_GPU = bool(cuseal.devices())
GIB = 1 << 30


def write_and_remove(folder: str, count: int) -> None:
    plot.write(folder, 1, 0, count, memory=4 * GIB).unlink()


def copy_zeros_and_remove(folder: str, count: int) -> None:
    path = Path(folder, "zeros")
    flags = ["bs=64M", f"count={count // 256}", "oflag=direct", "conv=fsync", "status=none"]
    subprocess.run(["dd", "if=/dev/zero", f"of={path}", *flags], check=True)
    path.unlink()


def disk() -> None:
    count = 1 << 15 if HAS_GPU else 1 << 10
    with tempfile.TemporaryDirectory(dir=".") as folder:
        contenders = {
            "cuseal": partial(write_and_remove, folder, count),
            "dd": partial(copy_zeros_and_remove, folder, count),
        }
        report(f"{count} nonces to this disk", seconds_per_call(contenders, rounds=3), "s")


def memory_disk() -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        count = min(plot.count_to_fill(folder, 1, 0) // 128 * 64, 1 << 17)
        write_and_remove(folder, count)  # A virtual machine is slow to touch memory at first.
        started = time.perf_counter()
        plot.write(folder, 1, 0, count, memory=4 * GIB)
        seconds = time.perf_counter() - started
    print(f"{count} nonces to a memory file system: {count / seconds:,.0f} nonces/s")


def memory() -> None:
    # The peak that wait4 reports may be that of the parent, so the process gives its own.
    program = (
        "import cuseal.cli; assert cuseal.cli.main() == 0; print(open('/proc/self/status').read())"
    )
    limit = GIB if HAS_GPU else GIB // 8
    for times in (1, 10):
        with tempfile.TemporaryDirectory(dir=".") as folder:
            flags = ["-i1", "-s0", f"-n{times * limit // plot.NONCE_BYTES}", f"-m{limit}"]
            command = [sys.executable, "-c", program, "plot", "write", *flags, "-p", folder]
            status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        peak = int(status.partition("VmHWM:")[2].split()[0]) >> 10
        print(f"a plot of {times} times a limit of {limit >> 20} MiB: a peak of {peak} MiB")


def scanning() -> None:
    device, count = "cpu", 1 << 7
    for gpu in cuseal.devices()[:1]:  # Enough to fill it, or the plotter would be an easy rival.
        device = "cuda"
        count = min(512 * gpu.multiprocessors, gpu.total_memory // (3 * plot.NONCE_BYTES))
    scoops = plot.nonces(1, 0, count, device).reshape((count * plot.SCOOPS, plot.SCOOP_BYTES))
    contenders = {
        "the best hit": lambda: cuseal.argmin(plot.hits(bytes(32), scoops)).item(),
        # A nonce takes 556,996 rounds and a hit 5, so the plotter's rate is a yardstick.
        "as many nonces": lambda: plot.nonces(1, 0, count, device)[0][0].numpy(),
    }
    seconds = seconds_per_call(contenders, rounds=5)
    scanned = len(scoops) / seconds["the best hit"]
    share = 5 * scanned / (556_996 * count / seconds["as many nonces"])
    print(
        f"scanning on {device}: {64e-9 * scanned:.3g} GB/s, {share:.0%} of the plotter's rounds/s"
    )


if __name__ == "__main__":
    parts = [disk, memory, scanning] + [memory_disk] * HAS_GPU
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
