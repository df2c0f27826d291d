"""Sealed libraries that several tests and clang-tidy share, in the build's folder.

As a program, it writes their C headers into the folder that it is given.
"""

import fcntl
import sys
from pathlib import Path

from support import ARCHITECTURES, BUILD, ROOT, run
from support.toolchain import CUSEAL, NVCC, SOURCES

FOLDER = BUILD / "test-libraries"
RUNTIMES = FOLDER / "cuseal/runtimes"  # The kit's, compiled.
WITH_LAMBDAS = ["--nvcc-flag", "--extended-lambda", "--no-rdc"]
ARGUMENTS = {
    "zoo": [SOURCES / "zoo.cu", *WITH_LAMBDAS],
    "kinds": [SOURCES / "kinds.cu", *WITH_LAMBDAS],
    "plain": [
        *[SOURCES / "plain.cu", "--export", "my_*", "--export-cxx", "maths::*"],
        *["--kernel", "*", "--kernel", "power<size_t, 3>"],
    ],
    "ext": [
        "--torch",
        *(
            ROOT / "tests/kit/torch/sources" / name
            for name in ("module.cpp", "methods.cpp", "operators.cpp", "kernels.cu")
        ),
        *["--cxx-flag", "-O0", "--cxx-flag", "-Wall", "--cxx-flag", "-Wextra"],
    ],
}


def built(name):
    """Brings it up to date. What its last build has printed is beside it, in log.txt."""
    path = FOLDER / name / f"lib{name}.so"
    path.parent.mkdir(parents=True, exist_ok=True)
    places = ["-o", path, "--build-dir", path.with_name("build")]
    env = {"CUDACXX": NVCC, "CUDAARCHS": ARCHITECTURES, "XDG_CACHE_HOME": FOLDER}
    with path.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = path.exists() and path.stat().st_mtime_ns
        log = run(*CUSEAL, "build", *ARGUMENTS[name], *places, env=env)
        if path.stat().st_mtime_ns != before:
            path.with_name("log.txt").write_text(log)
    return path


if __name__ == "__main__":
    for name in ARGUMENTS:
        run(*CUSEAL, "bindings", built(name), "--lang", "c", "-o", Path(sys.argv[1], f"{name}.h"))
