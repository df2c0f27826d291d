"""The kit under launchers, Ninja Multi-Config, -flto, a new glibc and NVIDIA's wheels."""

import ctypes
import re
import shlex

import pytest

from support import BUILD, ROOT, audit, global_symbols, run
from support.toolchain import CUSEAL, NVCC, TOOLKIT_INCLUDES

SOURCE = """
__global__ void normalize(float* number) { *number = rsqrtf(*number); }
extern "C" int helper() { return 1; }
#ifdef NDEBUG
extern "C" int my_release() { return helper(); }
#else
extern "C" int my_debug() { return helper(); }
#endif
"""
# What glibc 2.42 added, as it declares it.
MATHCALLS = "#include_next <bits/mathcalls.h>\n__MATHCALL (rsqrt,, (_Mdouble_ __x));\n"


@pytest.fixture
def launchers(tmp_path):
    """An environment in which each compiler has a launcher, which writes to launched.txt."""
    launcher = tmp_path / "launcher"
    log = shlex.quote(str(tmp_path / "launched.txt"))
    launcher.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec "$@"\n')
    launcher.chmod(0o755)
    compilers = {"CC": "gcc", "CXX": "g++", "CUDAHOSTCXX": "g++", "CUDACXX": NVCC}
    env = {name: f"{launcher} {compiler}" for name, compiler in compilers.items()}
    return env | {"CMAKE_CUDA_COMPILER_LAUNCHER": None, "CUDAARCHS": "80-virtual"}


@pytest.fixture
def new_glibc(tmp_path):
    """A flag that gives nvcc the declarations of glibc 2.42."""
    (tmp_path / "glibc/bits").mkdir(parents=True)
    (tmp_path / "glibc/bits/mathcalls.h").write_text(MATHCALLS)
    return f"-isystem={tmp_path}/glibc"


def test_the_command_with_launchers_lto_and_a_new_glibc(tmp_path, launchers, new_glibc):
    (tmp_path / "a.cu").write_text(SOURCE)
    (tmp_path / "b.c").write_text("int in_c(void) { return 2; } int my_c(void) { return in_c(); }")
    env = launchers | {"CUDAFLAGS": new_glibc, "CFLAGS": "-flto"}
    run(*CUSEAL, "build", "a.cu", "b.c", "-o", "libmy.a", cwd=tmp_path, env=env)
    assert global_symbols(tmp_path / "libmy.a") == {"my_c", "my_debug", "my_kit__runtime"}
    assert audit(tmp_path / "libmy.a", ["my_*"]) == []
    assert re.search(r"nvcc .*/a\.cu ", (tmp_path / "launched.txt").read_text())


def test_each_configuration_has_its_own_library_and_archive(tmp_path, launchers, new_glibc):
    (tmp_path / "a.cu").write_text(SOURCE)
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.25)
project(my LANGUAGES CXX)
include("{ROOT}/kit/cmake/cuseal-kit.cmake")
cuseal_add_library(my SOURCES a.cu STATIC_TWIN)
""")
    options = ["-GNinja Multi-Config", f"-DCMAKE_CUDA_FLAGS={new_glibc}"]
    run("cmake", "-B", "build", *options, cwd=tmp_path, env=launchers)
    # The archives come last, so that each has to find the record of its own link.
    for target in ("my", "my_twin"):
        for name in ("Debug", "Release"):
            run("cmake", "--build", "build", "--config", name, "--target", target, cwd=tmp_path)
    for name in ("Debug", "Release"):
        folder, function = tmp_path / "build" / name, f"my_{name.lower()}"
        assert global_symbols(folder / "libmy.a") == {function, "my_kit__runtime"}
        assert ctypes.CDLL(folder / "libmy.so")[function]() == 1


def test_wheels_of_two_releases_get_a_warning_with_the_command_that_mends_them(tmp_path):
    for wheel in ("nvidia_cuda_nvcc-13.0.88", "nvidia_cuda_runtime-13.2.86"):
        (tmp_path / f"{wheel}.dist-info").mkdir()
        (tmp_path / f"{wheel}.dist-info/METADATA").touch()
    nvcc = tmp_path / "nvidia/cu13/bin/nvcc"
    nvcc.parent.mkdir(parents=True)
    nvcc.write_text(f'#!/bin/sh\nexec {shlex.quote(str(NVCC))} "$@"\n')
    nvcc.chmod(0o755)
    (tmp_path / "a.cu").write_text(SOURCE)
    output = run(*CUSEAL, "build", "a.cu", "-o", "libmy.so", cwd=tmp_path, env={"CUDACXX": nvcc})
    assert "pip install 'cuda-toolkit[cccl,crt,nvcc,nvvm]==13.2.*'" in output


@pytest.mark.parametrize("mode", [[], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]])
def test_every_function_that_cuda_h_declares_has_a_stub(tmp_path, mode):
    listing = tmp_path / "declared.txt"
    run("gcc", "-fsyntax-only", "-aux-info", listing, *mode, "-xc", TOOLKIT_INCLUDES / "cuda.h")
    declared = set(re.findall(r"extern .* (cu[A-Z]\w+) \(", listing.read_text()))
    assert {"cuInit", "cuLinkComplete", "cuLinkDestroy"} <= declared
    assert declared - global_symbols(BUILD / "cuseal_driver.dir/libcuseal_driver.a") == set()
