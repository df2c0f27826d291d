"""`cuseal check --will-run`, and the summary in one line."""

import struct
import zipfile

import pytest

from cuseal.cli import main
from cuseal.diagnose.releases import driver_named, release_of_library
from support import LIBRARY, run
from support.diagnosis import diagnose, ids
from support.toolchain import NVCC, TOOLKIT_LIBRARIES

MACHINE_CODE, PTX, ZSTD, SPECIFIC = 2, 1, 1 << 15, 1 << 20


def entry(kind, capability, version, code, flags=0):
    code = code.ljust(64, b"\0")
    fields = kind, 64, len(code), version[1], version[0], capability, flags
    return struct.pack("<H2xIQ8xHHI8xQ16x", *fields) + code


def cubin(capability, toolkit, flags=0):
    """As CUDA 11 and 12 write it, with the toolkit in place of ELF's version."""
    code = b"\x7fELF".ljust(20, b"\0") + struct.pack("<I", toolkit) + b".text.kernel"
    return entry(MACHINE_CODE, capability, (1, 7), code, flags)


def ptx(capability, version):
    return entry(PTX, capability, version, b".version .entry kernel")


def library(path, *parts, source=""):
    """One toolkit is installed, so the code of the others is laid out here."""
    code = b"".join(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(part)) + part for part in parts)
    source += '__attribute__((section(".nv_fatbin"))) const char _Zcode[] = {%s};'
    source %= ",".join(map(str, code))
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", path, input=source)
    return path


def wheel_of(path, *libraries, requires="numpy"):
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr("mine-1.dist-info/METADATA", f"Requires-Dist: {requires}")
        for each in libraries:
            wheel.write(each, f"mine/{each.name}")
    return path


def will_run(path, gpu=None, driver=None):
    flags = [*(["--arch", gpu] if gpu else []), *(["--driver", driver] if driver else [])]
    report = diagnose("check", path, "--will-run", *flags)
    assert report["will_run"] == (not report["causes"])
    return report


@pytest.mark.parametrize(
    ("code", "gpu", "driver", "causes"),
    [
        (cubin(80, 124), "sm_86", "550.54.14", []),
        (cubin(80, 124), "sm_86", "525", []),
        (cubin(80, 124), "sm_86", "11.8", ["driver-too-old"]),
        (cubin(80, 124), None, "470", ["driver-too-old"]),
        (cubin(80, 118), "sm_80", "580", []),
        (cubin(70, 102), "sm_70", "418", ["driver-too-old"]),
        (cubin(80, 124), "sm_90", None, ["no-kernel-image"]),
        (cubin(80, 124) + ptx(80, (8, 4)), "sm_80", "535", []),
        (cubin(80, 124) + ptx(80, (8, 4)), "sm_90", "535", ["ptx-too-new"]),
        (cubin(80, 124) + ptx(80, (8, 4)), "sm_90", "12.4", []),
        (cubin(80, 124) + ptx(80, (8, 4)), "sm_120", "550", ["driver-too-old"]),
        (ptx(80, (8, 7)), None, "565", ["ptx-too-new"]),
        (ptx(80, (8, 7)), "sm_120", "570", []),
        (ptx(80, (9, 9)), "sm_90", "700", ["ptx-too-new?"]),
        (cubin(60, 124), "sm_61", "590", ["no-device"]),
        (cubin(80, 128, ZSTD) + ptx(90, (8, 7)), "sm_80", "535", ["driver-too-old"]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_the_verdict(tmp_path, code, gpu, driver, causes):
    assert ids(will_run(library(tmp_path / "libmy.so", code), gpu, driver)) == causes


def test_it_need_not_be_sealed_unless_the_flag_is_left_out(tmp_path):
    path = library(tmp_path / "libmy.so", cubin(80, 124))
    assert "minor-version" in will_run(path, "sm_80", "535")["notes"][0]
    assert ids(diagnose("check", path, "--driver", "535")) == ["not-sealed"]
    assert ids(diagnose("check", path, "--driver", "470")) == ["not-sealed", "driver-too-old"]


@pytest.mark.parametrize("code", ["sm_80", "compute_80"])
def test_the_release_of_what_nvcc_compiled(tmp_path, code):
    (tmp_path / "a.cu").write_text("__global__ void kernel() {}")
    run(NVCC, "-c", f"-gencode=arch=compute_80,code={code}", "a.cu", cwd=tmp_path)
    report = will_run(tmp_path / "a.o", "sm_80", "470")
    assert ids(report) == ["driver-too-old"]
    assert f"release {report['files'][0]['cuda']}" in run(NVCC, "--version")


def test_with_no_kernels_the_runtime_that_it_needs_decides(tmp_path):
    link = ["cc", "-shared", "-Wl,--no-as-needed", "-xc", "/dev/null", "-xnone"]
    run(*link, "-Wl,-soname,libcudart.so.12", "-o", "runtime.so", cwd=tmp_path)
    run(*link, "runtime.so", "-o", "libmy.so", cwd=tmp_path)
    assert ids(will_run(tmp_path / "libmy.so", "sm_80", "470")) == ["driver-too-old"]
    assert "libcudart.so.12" in will_run(tmp_path / "libmy.so", "sm_80", "535")["notes"][-1]


def test_the_static_runtime_decides_even_when_stripped(tmp_path):
    runtime = [f"-L{TOOLKIT_LIBRARIES}", "-Wl,-ucudaMalloc", "-lcudart_static"]
    run("cc", "-shared", "-s", *runtime, "-o", tmp_path / "libmy.so")
    report = will_run(tmp_path / "libmy.so", "sm_80", "470")
    assert ids(report) == ["driver-too-old"]
    assert f"release {report['files'][0]['cuda']}." in run(NVCC, "--version")


@pytest.mark.parametrize(
    ("requires", "causes"),
    [
        ("nvidia-cublas-cu12", []),
        ("nvidia-cuda-runtime~=13.0", ["driver-too-old"]),
        ("cupy-cuda13x", ["driver-too-old"]),
        ('cupy-cuda13x; extra == "gpu"', []),
    ],
)
def test_with_no_native_code_a_wheels_requirements_decide(tmp_path, requires, causes):
    assert ids(will_run(wheel_of(tmp_path / "a.whl", requires=requires), "sm_80", "550")) == causes


def test_every_part_counts_but_one_for_exactly_another_gpu(tmp_path):
    both, hopper = cubin(80, 124) + cubin(90, 124), cubin(90, 124, SPECIFIC)
    for parts, causes in [
        ([both, cubin(90, 124)], ["no-kernel-image"]),
        ([both, hopper], []),
        ([hopper], ["no-kernel-image"]),
    ]:
        assert ids(will_run(library(tmp_path / "libmy.so", *parts), "sm_80")) == causes


def test_a_library_with_no_device_link_runs_nowhere(tmp_path):
    source = "void __cudaRegisterLinkedBinary_a(void); void f() { __cudaRegisterLinkedBinary_a(); }"
    path = library(tmp_path / "libmy.so", cubin(80, 124), source=source)
    assert ids(will_run(path, "sm_80", "550")) == ["missing-device-link"]


def test_a_wheel_needs_one_of_its_builds_for_different_releases(tmp_path):
    old = library(tmp_path / "libmy_cuda118.so", cubin(80, 118))
    new = library(tmp_path / "libmy_cuda124.so", cubin(80, 124))
    other = library(tmp_path / "libother.so", cubin(80, 124))
    assert ids(will_run(wheel_of(tmp_path / "a.whl", old, new), "sm_80", "470")) == []
    [cause] = will_run(wheel_of(tmp_path / "b.whl", old, other), "sm_80", "470")["causes"]
    assert "driver 525" in cause["fix"]
    assert "install a wheel built for CUDA 11" in cause["fix"]


def test_the_first_line_is_the_summary(tmp_path, capsys):
    path = library(tmp_path / "libmy.so", cubin(90, 124))
    for arguments, line in [
        ([path], f"{path}: not sealed; serves sm_90; needs driver 525 or later (CUDA 12.0)."),
        ([path, "--will-run", "--arch=90", "--driver=535"], f"{path} will run on sm_90 with "),
        ([path, "--will-run", "--arch=80"], f"{path} will not run on sm_80: it has no code"),
        ([path, LIBRARY], "2 files: 1 of 2 binaries not sealed; "),
        ([wheel_of(tmp_path / "a.whl")], f"{tmp_path}/a.whl: no native code; no GPU code."),
    ]:
        main(["check", *map(str, arguments)])
        assert capsys.readouterr().out.startswith(line)


@pytest.mark.parametrize("flags", [[], ["--driver=new"], ["--driver="], ["--driver=124"]])
def test_an_unusable_question_is_refused(flags):
    assert diagnose("check", LIBRARY, "--will-run", *flags) is None


def test_names_of_drivers_and_libraries():
    drivers = {"535": (12, 2), "R570": (12, 8), "576.02": (12, 9), "12.2": (12, 2), "13": (13, 0)}
    assert {name: driver_named(name).cuda for name in drivers} == drivers
    libraries = {
        "libcudart-9335f6a2.so.12": (12,),
        "libcudart.so.10.2": (10, 2),
        "libcufft.so.11": (12,),
        "libcufft.so.10": None,
        "libcurand.so.10": None,
    }
    assert {name: release_of_library(name) for name in libraries} == libraries
