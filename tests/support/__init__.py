"""Paths and helpers that the tests share."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cuseal
from cuseal.diagnose import files, seal

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("CUSEAL_DIR", ROOT / "build"))
LIBRARY = BUILD / "libcuseal.so"
INCLUDES = [f"-I{ROOT}/capi/include", f"-I{ROOT}/kit/include"]
ARCHITECTURES = ";".join(cuseal.build_info()["architectures"])
LOADER = {"x86_64": "ld-linux-x86-64.so.2", "aarch64": "ld-linux-aarch64.so.1"}[os.uname().machine]
DIGEST_OF_NOTHING = "aec750d11feee9f16271922fbaf5a9be142f62019ef8d720f858940070889014"


def attempt(*command, env=None, **options):
    """Runs a command, with `env` laid over this environment. None removes a variable."""
    merged = {
        name: value for name, value in (os.environ | (env or {})).items() if value is not None
    }
    return subprocess.run(
        list(map(str, command)),
        env={name: str(value) for name, value in merged.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
        **options,
    )


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def fails(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode != 0, result.stdout
    return result.stdout


def python(program, *arguments, **options):
    return run(sys.executable, "-c", program, *arguments, **options)


def cmake_cache(name, build=BUILD):
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(f"{name}:"))


def global_symbols(path):
    """What an archive or a shared library defines for others, by the word of binutils."""
    table = "--extern-only" if path.suffix == ".a" else "--dynamic"
    lines = run("nm", table, "--defined-only", "--portability", path).splitlines()
    return {line.split()[0] for line in lines if not line.endswith(":")}


def needed_libraries(path):
    lines = run("objdump", "-p", path).splitlines()
    return {line.split()[1] for line in lines if line.split()[:1] == ["NEEDED"]}


def newest_glibc(path):
    versions = re.findall(r"GLIBC_(\d+)\.(\d+)", run("objdump", "-p", path))
    return max((int(major), int(minor)) for major, minor in versions)


def audit(path, exports):
    [binary] = files.binaries_in(path)
    return seal.audit(binary, exports)


def vectors(name):
    lines = (ROOT / "tests/support/vectors" / name).read_text().splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]
