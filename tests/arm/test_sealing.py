"""Users' libraries for Arm, built on x86-64 and run under emulation."""

import json
import os
import shutil
from pathlib import Path

import pytest

import cuseal
from support import ROOT, attempt, audit, fails, newest_glibc, run
from support.arm import compile_for_arm, emulate, only_across
from support.toolchain import CUSEAL, NVCC, cxx, seal

pytestmark = [only_across, pytest.mark.xdist_group("arm")]
SOURCES = Path(__file__).with_name("sources")
OPTIONS = [SOURCES / "kernels.cu", "--export=my_*", "--kernel=twice", "--target=aarch64"]
WITHOUT_DRIVER = "scaled 4.5, driver 100, runtime fails\n"


def report_on(path):
    [report] = json.loads(attempt(*CUSEAL, "check", "--json", path).stdout)["files"]
    return report


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    return seal(folder / "libmy.so", *OPTIONS, "--build-dir", folder / "build")


def test_it_is_sealed_and_described(library):
    report = report_on(library)
    assert (report["processor"], report["sealed"]) == ("aarch64", True)
    assert report["serves"]
    header = run(*CUSEAL, "bindings", library, "--lang", "c")
    assert "double my_scaled(int32_t count, float factor);" in header
    assert "cuseal_status my_twice__launch(" in header


def test_the_stubs_pass_every_argument_to_the_driver(library, tmp_path):
    program = compile_for_arm(tmp_path / "caller", SOURCES / "caller.c", library)
    assert emulate(program, libraries=library.parent) == WITHOUT_DRIVER
    compile_for_arm(tmp_path / "libcuda.so.1", "-shared", "-fPIC", SOURCES / "driver.c")
    output = emulate(program, libraries=f"{library.parent}:{tmp_path}")
    calls = "0 1 2 3 4 5 6 7 8 9 10\n0 0.5 2.5\n"
    assert output == 2 * calls + "scaled 4.5, driver 0, runtime fails\n"


def test_python_says_why_it_does_not_load_here(library):
    with pytest.raises(cuseal.LibraryError, match="is for aarch64, and this machine is x86_64"):
        cuseal.load(library)


def test_inputs_for_another_processor_are_named(library, tmp_path):
    foreign = cxx(tmp_path / "driver.o", "driver.cpp")
    output = fails(*CUSEAL, "build", foreign, "--target=arm64", "-o", tmp_path / "lib.so")
    assert "driver.o is for x86_64, and this library is for aarch64" in " ".join(output.split())
    assert "must be aarch64 or x86_64, not 'mips'" in fails(
        *CUSEAL, "build", foreign, "--target=mips", "-o", tmp_path / "lib.so"
    )


@pytest.mark.parametrize(
    ("code", "flags", "faults"),
    [
        ("extern int x;", "-c -fPIC", []),
        ("extern int x;", "-c -fno-pic", ["was built without -fPIC"]),
        ("__thread int x;", "-c -fPIE", ["was built without -fPIC"]),
        ("static __thread int x;", "-shared -fPIC", []),
        (
            "static __thread int x;",
            "-shared -fPIC -ftls-model=initial-exec",
            ["has initial-exec TLS"],
        ),
    ],
)
def test_check_reads_its_relocations(tmp_path, code, flags, faults):
    (tmp_path / "a.c").write_text(code + " int* my_x(void) { return &x; }")
    binary = compile_for_arm(tmp_path / "a.out", tmp_path / "a.c", *flags.split())
    assert [each.evidence for each in audit(binary, [])] == faults


def test_neon_sorts_and_searches(tmp_path):
    files = ["cpu/array/quicksort.cpp", "cpu/chunks.cpp", "core/os/threads.cpp"]
    files += ["core/os/cpu_quota.cpp", "tests/arm/sources/neon.cpp"]
    (tmp_path / "unit.cpp").write_text("".join(f'#include "{each}"\n' for each in files))
    flags = ["-std=c++20", f"-I{ROOT}", f"-I{ROOT}/kit/include", tmp_path / "unit.cpp"]
    program = compile_for_arm(tmp_path / "neon", *flags, compiler="g++")
    assert emulate(program) == "0 sorts and 0 searches are wrong\n"


@pytest.mark.dist
@pytest.mark.parametrize("name", ["libmy.so", "libmy.a"])
def test_a_portable_one_serves_old_systems_and_every_gpu_of_arm(tmp_path, name):
    run(*CUSEAL, "build", *OPTIONS, "--portable", "-o", tmp_path / name, env={"CUDAARCHS": None})
    assert audit(tmp_path / name, ["my_*", "*twice*"]) == []
    assert {"sm_87", "sm_90", "sm_110", "sm_121"} <= set(report_on(tmp_path / name)["serves"])
    assert name.endswith(".a") or newest_glibc(tmp_path / name) <= (2, 28)
    program = compile_for_arm(tmp_path / "caller", SOURCES / "caller.c", tmp_path / name)
    assert emulate(program, libraries=tmp_path) == WITHOUT_DRIVER


@pytest.mark.dist
def test_a_library_that_the_toolkit_lacks_for_arm_is_named(tmp_path):
    output = fails(*CUSEAL, "build", *OPTIONS, "--shared=cublas", "-o", tmp_path / "lib.so")
    assert "There is no libcublas.so for aarch64" in output


@pytest.mark.dist
def test_a_toolkits_own_runtime_for_arm_is_taken(library, tmp_path):
    """With a space in its path, and with the flags of another compiler about."""
    toolkit = tmp_path / "my cuda"
    shutil.copytree(NVCC.parent, toolkit / "bin")
    (toolkit / "nvvm").symlink_to(NVCC.parents[1] / "nvvm")
    [runtime] = Path(os.environ["XDG_CACHE_HOME"]).glob("cuseal/toolchain-cudart-*/nvidia/*/lib")
    shutil.copytree(runtime, toolkit / "targets/sbsa-linux/lib")
    (toolkit / "targets/sbsa-linux/include").symlink_to(NVCC.parents[1] / "include")

    env = {"CUDACXX": toolkit / "bin/nvcc", "XDG_CACHE_HOME": tmp_path / "cache"}
    env |= {"CXX": "g++", "CXXFLAGS": "-march=nocona"}
    output = run(*CUSEAL, "build", *OPTIONS, "-o", tmp_path / "libmy.so", env=env)
    assert "installing" not in output
    program = compile_for_arm(tmp_path / "caller", SOURCES / "caller.c", tmp_path / "libmy.so")
    assert emulate(program, libraries=tmp_path) == WITHOUT_DRIVER
