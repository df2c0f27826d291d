"""How long the library takes to load, and the package to import, each in fresh processes."""

import statistics
import subprocess
import sys

import cuseal

RUNS = 21
FRAMEWORKS = ("numpy", "torch", "cupy", "jax")
TIMED = """
import sys, time
{setup}
started = time.perf_counter()
{statement}
print(time.perf_counter() - started, *(name for name in {frameworks} if name in sys.modules))
"""


def report(label: str, setup: str, statement: str) -> None:
    program = TIMED.format(setup=setup, statement=statement, frameworks=FRAMEWORKS)
    command = [sys.executable, "-c", program, cuseal.library_path()]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(RUNS)]
    milliseconds = 1000 * statistics.median(float(run[0]) for run in runs)
    print(f"{label}: {milliseconds:.1f} ms; frameworks imported: {runs[0][1:] or 'none'}")


if __name__ == "__main__":
    report("dlopen of libcuseal", "import ctypes", "ctypes.CDLL(sys.argv[1])")
    report("import cuseal", "", "import cuseal")
