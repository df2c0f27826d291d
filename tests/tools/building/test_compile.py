"""`cuseal.compile` and its cache."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cuseal
from support import fails, python
from support.toolchain import NVCC, on

pytestmark = pytest.mark.xdist_group("compile")
NUMBER = 'extern "C" int number() { return NUMBER; }'
PROGRAM = "import cuseal, sys; print(cuseal.compile(sys.argv[1], defines={'NUMBER': 7}).number())"


@pytest.fixture(scope="module")
def compiler(tmp_path_factory):
    """An nvcc that counts the times that it compiles a source, and stalls if a file says so."""
    folder = tmp_path_factory.mktemp("compiler")
    (folder / "nvcc").write_text(
        f"""#!/bin/sh
        case "$*" in *source.cu*) echo >>{folder}/count
          while [ -e {folder}/stall ]; do sleep 0.05; done;; esac
        exec {NVCC} "$@"\n"""
    )
    (folder / "nvcc").chmod(0o755)
    return folder


@pytest.fixture
def builds(compiler, monkeypatch):
    monkeypatch.setenv("CUDACXX", str(compiler / "nvcc"))
    (compiler / "count").write_text("")
    return lambda: len((compiler / "count").read_text())


def test_it_has_every_export_function_and_kernel(builds):
    library = cuseal.compile(
        """#include <cuseal/kit.hpp>
        #include <nvtx3/nvToolsExt.h>
        extern "C" __device__ int on_device() { return 0; }
        int one() { return 1; }
        CUSEAL_EXPORT(one, "1.");
        extern "C" int two() { return nvtxMarkA("two"), 2; }
        int three() { return 3; }
        int hidden() { return 4; }
        __global__ void open(int*) {}
        static __global__ void closed(int*) {}
        template <class T> __global__ void any(T*) {}""",
        kernels="any<half>",
        export_cxx=["three"],
        flags="-include cuda_fp16.h -lm -lineinfo",
        name="mine",
    )
    assert sorted(library.__all__) == ["any_half", "closed", "one", "open", "three", "two"]
    assert (library.__name__, library.one(), library.two(), library.three()) == ("mine", 1, 2, 3)


def test_an_error_points_at_the_line(builds, tmp_path):
    with pytest.raises(cuseal.CompileError) as raised:
        cuseal.compile("\n\n__global__ void k() { missing(); }")
    assert str(raised.value).startswith('source.cu(3): error: identifier "missing" is undefined')
    assert str(raised.value).endswith('1 error detected in the compilation of "source.cu".')
    (tmp_path / "my file.cu").write_text("\nint x = ;")
    with pytest.raises(cuseal.CompileError, match=r"my file\.cu\(2\): error"):
        cuseal.compile(tmp_path / "my file.cu")


def test_a_source_with_nothing_to_export_says_what_it_has(builds):
    with pytest.raises(
        cuseal.CompileError, match=r"(?s)for export_cxx=: helper.*kernels=\['scale<float>'\]"
    ):
        cuseal.compile("int helper() { return 1; }")


def test_the_cache_notices_each_change(builds, compiler, tmp_path, monkeypatch):
    def number(**options):
        source = f'#include "a b.h"\n#ifndef MORE\n#define MORE 0\n#endif\n{NUMBER}'
        return cuseal.compile(
            source, include_dirs=[tmp_path / "first", tmp_path], **options
        ).number(), builds()

    header = tmp_path / "a b.h"
    header.write_text("#define NUMBER 1 + MORE")
    assert [number(), number()] == [(1, 1), (1, 1)]
    times = header.stat().st_atime_ns, header.stat().st_mtime_ns
    header.write_text("#define NUMBER 2 + MORE")
    os.utime(header, ns=times)
    assert [number(), number(flags="-DMORE=10"), number()] == [(2, 2), (12, 3), (2, 3)]
    (tmp_path / "first").mkdir()
    (tmp_path / "first/a b.h").write_text("#define NUMBER 3")
    assert number() == (3, 4)
    (compiler / "nvcc").touch()
    assert [number(), number()] == [(3, 5), (3, 5)]


def test_eight_processes_build_one_source_once(builds):
    command = [sys.executable, "-c", PROGRAM, f"{NUMBER} // eight"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(8)]
    assert [each.communicate()[0] for each in processes] == ["7\n"] * 8
    assert builds() == 1


def test_it_survives_a_kill_and_a_damaged_library(builds, compiler):
    source = f"{NUMBER} // killed"
    (compiler / "stall").touch()
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM, source], start_new_session=True
    ) as process:
        while builds() == 0 and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGKILL)
    (compiler / "stall").unlink()
    assert python(PROGRAM, source) == "7\n"
    path = python(PROGRAM.replace(".number()", ".__file__"), source).strip()
    os.truncate(path, 5000)
    assert (python(PROGRAM, source), builds()) == ("7\n", 3)


def test_the_cache_is_bounded_and_keeps_what_is_used(builds, monkeypatch):
    def compiled(number):
        return cuseal.compile(f"{NUMBER} // bounded", defines=[f"NUMBER={number}"])

    first = Path(compiled(0).__file__)
    assert first.is_relative_to(os.environ["XDG_CACHE_HOME"])
    most = first.stat().st_size * 5 // 2
    monkeypatch.setenv("CUSEAL_CACHE_BYTES", str(most))
    assert [compiled(each).number() for each in (1, 0, 2, 0)] == [1, 0, 2, 0]
    assert builds() == 3
    assert sum(each.stat().st_size for each in first.parent.iterdir()) <= most


@pytest.mark.gpu
def test_it_builds_for_this_gpu(monkeypatch, torch):
    monkeypatch.delenv("CUDAARCHS")
    source = """__global__ void which(int* out) {
        #ifdef __CUDA_ARCH__
          *out = __CUDA_ARCH__;
        #endif
        }"""
    out = torch.zeros(1, dtype=torch.int32, device="cuda")
    cuseal.compile(source).which[1, 1](out)
    assert str(out.item()) == "{}{}0".format(*torch.cuda.get_device_capability())


def test_an_export_whose_launch_finds_no_gpu_fails():
    source = """#include <cuseal/kit.hpp>
__global__ void idle() {}
int careless(int x) { idle<<<1, 1>>>(); return x; }
CUSEAL_EXPORT(careless, "Launches on the default stream.", x);"""
    program = "import cuseal, sys; cuseal.compile(sys.argv[1]).careless(1)"
    errors = fails(sys.executable, "-c", program, source, env=on("cpu"))
    assert "cuseal.NoDeviceError: compiled_careless: " in errors


def test_a_files_name_in_a_str_is_not_taken_for_code():
    with pytest.raises(cuseal.InvalidArgumentError, match=r"pass Path\('my code/k.cu'\)"):
        cuseal.compile("my code/k.cu")
