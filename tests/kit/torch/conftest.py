from pathlib import Path

import pytest

import cuseal
from support import run
from support.toolchain import CUSEAL

SOURCES = Path(__file__).with_name("sources")


@pytest.fixture(scope="session")
def extension_path(tmp_path_factory):
    """What the build has printed is beside it, in log.txt."""
    path = tmp_path_factory.mktemp("extension") / "libext.so"
    sources = ["module.cpp", "methods.cpp", "operators.cpp", "kernels.cu"]
    flags = ["--cxx-flag", "-O0", "--cxx-flag", "-Wall", "--cxx-flag", "-Wextra"]
    log = run(*CUSEAL, "build", "--torch", *sources, *flags, "-o", path, cwd=SOURCES)
    path.with_name("log.txt").write_text(log)
    return path


@pytest.fixture(scope="session")
def extension(extension_path):
    return cuseal.load(extension_path)
