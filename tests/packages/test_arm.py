"""The packages for Arm, and users' own, under emulation."""

import os
import re
import shutil
import sys
import zipfile
from functools import partial

import pytest

from support import ROOT, audit, fails, newest_glibc, run
from support.arm import QEMU, only_across
from support.manual import follow
from support.packages import PYTHONS, WORK, conda, manylinux_of, toolchain_for, wheel_for
from support.toolchain import CUSEAL

pytestmark = [pytest.mark.dist, only_across, pytest.mark.xdist_group("arm")]
LIBRARY_BUILD = WORK / "aarch64/library"
WHEELS_FOR_ARM = [f"--platform=manylinux{each}_aarch64" for each in ("_2_28", "_2_27", "2014")]
USERS_CACHE = os.environ.get("XDG_CACHE_HOME")  # It has the toolchain of `make dist`.
TARGET = "aarch64-unknown-linux-gnu"


@pytest.fixture(scope="module")
def tarball(packages, tmp_path_factory):
    [archive], folder = packages.glob("*-linux-aarch64.tar.gz"), tmp_path_factory.mktemp("arm")
    run("tar", "-xf", archive, "--strip-components=1", "-C", folder)
    return folder


def arm_python(version, site, *packages):
    """Gives a way to run commands with an Arm Python that has the packages."""
    build = "cp314t" if version == "3.14t" else "cpython"
    number = version.removesuffix("t")
    wanted = ["--platform=linux-aarch64", f"python={number}.*=*_{build}"]
    prefix = conda(f"arm-python{version}", *wanted)
    abi = [f"--python-version={number}", f"--abi=cp{version.replace('.', '')}"]
    options = [*WHEELS_FOR_ARM, "--platform=linux_aarch64", *abi, "--only-binary=:all:"]
    run(sys.executable, "-m", "pip", "install", "--no-compile", *options, "-t", site, *packages)

    def execute(*command, env=None, cwd=site):
        settings = {"QEMU_LD_PREFIX": QEMU[2], "PYTHONPATH": site, "CUSEAL_DIR": None}
        settings["PATH"] = f"{prefix}/bin:{os.defpath}"
        return run("proot", "-q", QEMU[0], *command, env=settings | (env or {}), cwd=cwd)

    return execute


def test_the_library_is_sealed_and_old(tarball):
    library = tarball / "lib/libcuseal.so"
    assert audit(library, ["cuseal_*"]) == []
    assert newest_glibc(library) <= (2, 28)
    assert library.stat().st_size <= 25e6
    code = re.search("GPU code +(.*)", run(*CUSEAL, "check", library))[1].split()
    assert code == [*(f"sm_{each}" for each in (75, 80, 87, 90, 100, 110, 120)), "compute_90"]


@pytest.mark.parametrize("library", ["-lcuseal", LIBRARY_BUILD / "libcuseal.a"])
def test_a_program_of_the_first_release_runs_under_the_oldest_glibc(tarball, library, tmp_path):
    toolchain = toolchain_for("aarch64")
    flags = [f"-I{tarball}/include", f"-L{tarball}/lib", library, "-pthread", "-ldl", "-lrt"]
    source = ROOT / "tests/abi/frozen/1.0/client.c"
    run(f"{toolchain}/bin/aarch64-conda-linux-gnu-gcc", source, *flags, cwd=tmp_path)
    system = ["-L", f"{toolchain}/aarch64-conda-linux-gnu/sysroot"]
    output = run(QEMU[0], *system, "-E", f"LD_LIBRARY_PATH={tarball}/lib", "a.out", cwd=tmp_path)
    assert "sort 1 2 3 4\nfft 10 -2 2\ninterleave 6 4 2\nplot 1 1337 1\n" in output


def test_the_c_suite_passes_with_large_pages():
    include = f"-DDOCTEST_INCLUDE_DIR={WORK}/doctest"
    shutil.copytree("/usr/include/doctest", WORK / "doctest/doctest", dirs_exist_ok=True)
    env = {"XDG_CACHE_HOME": USERS_CACHE, "CUDAARCHS": None}
    run("cmake", "-B", LIBRARY_BUILD, "-S", ROOT, "-DCUSEAL_TESTS=ON", include, env=env)
    run("cmake", "--build", LIBRARY_BUILD, "--target", "cuseal_tests", env=env)
    program = [*QEMU, "-p", 65536, LIBRARY_BUILD / "tests/cuseal_tests", "cpu"]
    suites = "--test-suite=library,kit,entry,any-backend"
    assert "SUCCESS" in run(*program, suites, cwd=ROOT / "tests/support/vectors")


@pytest.mark.parametrize("version", PYTHONS)
def test_a_wheel_is_manylinux_and_all_for_arm(packages, version):
    wheel = wheel_for(packages, version, "aarch64")
    assert manylinux_of(wheel) <= (2, 28)
    assert [name for name in zipfile.ZipFile(wheel).namelist() if "x86_64-linux" in name] == []


@pytest.mark.parametrize("version", ["3.10", "3.14t"])
def test_a_wheel_runs_the_manual(packages, version, tmp_path):
    execute = arm_python(version, tmp_path, wheel_for(packages, version, "aarch64"))
    for page in ("README.md", "docs/arrays.md"):
        assert follow(page, tmp_path, execute, "python", only="^import cuseal") > 0


def test_neon_gives_numpys_results(packages, tmp_path):
    wheel = wheel_for(packages, "3.12", "aarch64")
    execute = arm_python("3.12", tmp_path, wheel, "pytest", "hypothesis", "scipy")
    # Emulated floats are slow, so these are the cases of small arrays.
    chosen = [
        "test_any_axis.py::test_sorts_and_their_first_k",
        "test_any_axis.py::test_extremes",
        "test_any_axis.py::test_sums",
        "test_numpy_arguments.py",
        "test_fft.py::test_numpys_arguments_for_one_axis",
        "test_fft.py::test_numpys_arguments_for_several_axes",
        "test_convolve.py::test_any_axes_with_the_others_broadcast",
        "test_interleave.py::test_every_kind_of_input_gives_numpys_picture",
    ]
    options = ["-q", "-pno:cacheprovider", "-m", "not gpu", "-k", "not tensor"]
    folder = ROOT / "tests/bindings/python"
    assert " passed" in execute("python", "-m", "pytest", *options, *chosen, cwd=folder)


def test_the_command_builds_natively(packages, tmp_path):
    """With conda-forge's compiler for Arm, and NVIDIA's wheels."""
    wheel = wheel_for(packages, "3.12", "aarch64")
    toolkit = "cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.2"
    execute = arm_python("3.12", tmp_path, f"{wheel}[build]", toolkit)
    tools = conda("arm-tools", "--platform=linux-aarch64", "gxx_impl_linux-aarch64=13.4.0")
    compiler = tools / "bin/aarch64-conda-linux-gnu-g++"
    # CMake asks uname, and this machine's is not emulated.
    uname = tmp_path / "cmake/data/bin/uname"
    uname.write_text('#!/bin/sh\ncase $1 in -m | -p) echo aarch64 ;; *) /bin/uname "$@" ;; esac\n')
    uname.chmod(0o755)
    env = {"CUDACXX": tmp_path / "nvidia/cu13/bin/nvcc", "CUDAARCHS": "90-virtual"}
    env |= {"CXX": compiler, "CUDAHOSTCXX": compiler}
    env["PATH"] = f"{WORK}/arm-python3.12/bin:{uname.parent}:{os.defpath}"
    native = partial(execute, env=env)
    assert follow("README.md", tmp_path, native, "python", only=r"cuseal\.compile") == 1


@pytest.mark.parametrize(
    ("flags", "system"), [([], "linux"), (["--portable"], "manylinux_2_28")], ids=["", "portable"]
)
def test_a_users_wheel(tmp_path, flags, system):
    (tmp_path / "twice.cu").write_text('extern "C" int my_twice(int x) { return 2 * x; }')
    options = ["--name=mine", "--export=my_*", "--target=aarch64", *flags]
    run(*CUSEAL, "wheel", "twice.cu", *options, cwd=tmp_path)
    wheel = tmp_path / f"dist/mine-0.1.0-cp311-abi3-{system}_aarch64.whl"
    execute = arm_python("3.12", tmp_path / "site", wheel)
    assert execute("python", "-c", "import mine; print(mine.my_twice(21))") == "42\n"


def test_a_pytorch_extension(tmp_path):
    run(*CUSEAL, "wheel", ROOT / "examples/pytorch-extension", "--target=aarch64", "-o", tmp_path)
    wheel = tmp_path / "relu-1.0-cp311-abi3-linux_aarch64.whl"
    execute = arm_python("3.12", tmp_path / "site", wheel, "numpy")
    program = "import numpy, relu; print(relu.relu(numpy.float32([-1, 2])))"
    assert execute("python", "-c", program) == "[0. 2.]\n"


@pytest.fixture(scope="module")
def cargo(tmp_path_factory):
    rust = conda("rust", "rust=1.94.0", f"rust-std-{TARGET}=1.94.0")
    variable = f"CARGO_TARGET_{TARGET.upper().replace('-', '_')}"
    settings = {
        "RUSTC": rust / "bin/rustc",
        "CARGO_TARGET_DIR": tmp_path_factory.mktemp("cargo"),
        f"{variable}_LINKER": "aarch64-linux-gnu-gcc",
        f"{variable}_RUNNER": " ".join(QEMU),
    }

    def execute(command, *arguments, attempt=run, **env):
        options = ["--offline", "--target", TARGET, *arguments]
        return attempt(rust / "bin/cargo", command, *options, env=settings | env, cwd=ROOT)

    return execute


def test_cargo_seals_a_users_kernels(cargo, tarball):
    output = cargo(
        "run", "-p", "example-swiglu", CUSEAL_DIR=tarball, LD_LIBRARY_PATH=tarball / "lib"
    )
    assert "on cpu: [-0.8068, 0.0000, 5.2848]" in output


def test_cargo_builds_libcuseal_or_takes_one_for_the_target(cargo, tarball):
    only_array = ["-p", "cuseal", "--no-default-features", "--features=array", "--test=shaped"]
    refusal = cargo("test", *only_array, attempt=fails)
    assert "is for x86_64, and the target is aarch64" in refusal
    passed = "test result: ok."
    assert passed in cargo("test", *only_array, CUSEAL_DIR=None, CUSEAL_MODULES="array")
    assert passed in cargo("test", *only_array, CUSEAL_DIR=tarball)
