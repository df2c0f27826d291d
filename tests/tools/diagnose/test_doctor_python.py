"""`cuseal doctor` on Python environments that are laid out here."""

import json
import sys
import venv
from pathlib import Path

import pytest

from cuseal.cli import main
from cuseal.diagnose import doctor, environment, library_path, machine
from cuseal.diagnose.environment import environment_of
from cuseal.diagnose.machine import Machine
from cuseal.diagnose.releases import driver_named
from support import attempt, run
from support.diagnosis import diagnose, ids
from support.toolchain import CUSEAL

NEVER_IMPORTED = "raise SystemExit('a framework was imported')\n"
TENSORFLOW_RECORD = "tensorflow/python/platform/build_info.py"
ONNX_RECORD = "onnxruntime/capi/build_and_package_info.py"


class Site:
    """A virtual environment, and what pip would leave in it."""

    def __init__(self, prefix):
        venv.create(prefix, symlinks=True)
        self.prefix, self.python = prefix, prefix / "bin/python"
        [self.folder] = prefix.glob("lib/python*/site-packages")

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def install(self, name, version, *requirements):
        lines = [f"Name: {name}", f"Version: {version}"]
        lines += [f"Requires-Dist: {each}" for each in requirements]
        self.write(f"{name.replace('-', '_')}-{version}.dist-info/METADATA", "\n".join(lines))

    def torch(self, cuda, *requirements):
        self.install("torch", "2.7.1", *requirements)
        self.write("torch/__init__.py", NEVER_IMPORTED)
        self.write("torch/version.py", f"{NEVER_IMPORTED}cuda: Optional[str] = {cuda!r}\n")

    def tensorflow(self, *requirements, **stated):
        self.install("tensorflow", "2.19.0", *requirements)
        self.write(TENSORFLOW_RECORD, f"build_info = collections.OrderedDict({[*stated.items()]})")

    def link(self, name, *flags):
        run("cc", "-shared", "-xc", "/dev/null", "-xnone", *flags, "-o", self.write(name))


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return Site(tmp_path / "my env")


@pytest.fixture
def examine(site, monkeypatch):
    """The report, on a machine where cuseal itself is well and no CUDA library is installed."""
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    monkeypatch.setattr(library_path.LibraryFinder, "_cached", [])
    monkeypatch.setattr(doctor, "_examine_cuseal", lambda findings: {"library": None})

    def examine(driver="580", gpus=(86,), **state):
        there = Machine(driver_named(driver), list(gpus), **state)
        monkeypatch.setattr(doctor, "this_machine", lambda: there)
        return diagnose("doctor", "--python", site.python)

    return examine


def builds(report):
    return {each["name"]: (each["build"], each["cuda"]) for each in report["python"]["frameworks"]}


def test_cuda_builds_that_this_machine_runs(site, examine):
    site.torch("12.6")
    site.install("jaxlib", "0.6.2")
    site.install("jax-cuda12-plugin", "0.6.2")
    site.install("cupy-cuda11x", "13.3.0")
    site.tensorflow(is_cuda_build=True, cuda_version="12.5.1")
    site.install("onnxruntime-gpu", "1.22.0")
    site.write(ONNX_RECORD, "package_name = 'onnxruntime-gpu'\ncuda_version = '12.2'")
    report = examine("535")
    assert [cuda for _, cuda in builds(report).values()] == ["12.6", "12", "11", "12.5", "12.2"]
    assert all(each["runs_on_gpu"] for each in report["python"]["frameworks"])
    assert (ids(report), report["next"]) == ([], "Nothing: no problem was found.")


def test_cpu_builds_are_a_cause_only_beside_a_gpu(site, examine):
    site.torch(None)
    site.install("jaxlib", "0.6.2")
    site.tensorflow(is_cuda_build=False)
    site.install("onnxruntime", "1.22.0")
    assert ids(examine(gpus=[])) == []
    report = examine("550")
    assert list(builds(report).values()) == [("cpu", None)] * 4
    [cause] = report["causes"]
    assert cause["id"] == "cpu-only-build"
    for advised in ("cu126", "jax[cuda12]", "tensorflow[and-cuda]", "onnxruntime-gpu for CUDA 12"):
        assert advised in cause["fix"]


def test_a_cpu_build_beside_a_cuda_build_is_a_cause_only_when_asked(site, examine, monkeypatch):
    site.install("onnxruntime", "1.22.0")
    monkeypatch.setattr(doctor, "_examine_cuseal", lambda _: {"devices": [{"has_code": True}]})
    monkeypatch.setattr(doctor, "environment_of", lambda _: environment_of(str(site.python)))
    monkeypatch.setattr(doctor, "this_machine", lambda: Machine(driver_named("580"), [86]))
    assert "cpu-only-build" in doctor.examine()[1]
    site.torch("12.6")
    assert "cpu-only-build" not in doctor.examine()[1]
    assert "cpu-only-build" in doctor.examine(str(site.python))[1]


def test_other_records_of_the_release(site, examine):
    site.install("jaxlib", "0.4.7+cuda11.cudnn86")
    site.install("cupy", "13.3.0")
    for name in ("cupy-13.3.0-py311h0_0.json", "cuda-version-12.4-h0_3.json"):
        site.write(site.prefix / "conda-meta" / name)
    site.tensorflow(
        'nvidia-cuda-runtime-cu12<13,>=12.5.82; extra == "and-cuda"', is_cuda_build=True
    )
    site.install("onnxruntime-gpu", "1.16.0")
    site.link("runtime.so", "-Wl,-soname,libcudart.so.11.0")
    provider = "onnxruntime/capi/libonnxruntime_providers_cuda.so"
    site.link(provider, "-Wl,--no-as-needed", site.folder / "runtime.so")
    report = examine("470")
    assert [cuda for _, cuda in builds(report).values()] == ["11", "12.4", "12.5", "11"]
    assert "conda install 'cupy' cuda-version=11" in report["next"]


def test_cuda_builds_that_are_installed_and_not_in_effect(site, examine):
    site.install("jaxlib", "0.6.2")
    site.install("jax-cuda12-plugin", "0.5.0")
    site.install("onnxruntime", "1.22.0")
    site.install("onnxruntime-gpu", "1.22.0")
    site.write(ONNX_RECORD, "package_name = 'onnxruntime'")
    [cause] = examine()["causes"]
    assert "ignores jax-cuda12-plugin 0.5.0" in cause["evidence"][0]
    assert "uninstall onnxruntime onnxruntime-gpu" in cause["fix"]


def test_a_build_for_rocm_is_not_called_a_cpu_build(site, examine):
    site.write("torch/version.py", "cuda = None\nhip = '6.2'")
    report = examine()
    assert (builds(report), ids(report)) == ({"PyTorch": ("rocm", None)}, [])


@pytest.mark.parametrize(
    ("cuda", "driver", "gpu", "cause", "advised"),
    [
        ("13.0", "550", 86, "driver-too-old", "driver 580 or later (CUDA 13.0), or replace"),
        ("13.0", "550", 61, "driver-too-old", "Replace PyTorch 2.7.1 with a cu126"),
        ("12.4", "570", 120, "no-kernel-image?", "cu128"),
        ("13.0", "580", 61, "no-kernel-image", "cu126"),
        ("12.8", "550", 120, "driver-too-old", "driver 570"),
    ],
)
def test_a_build_that_this_machine_cannot_run(site, examine, cuda, driver, gpu, cause, advised):
    site.torch(cuda)
    report = examine(driver, [gpu])
    assert ids(report) == [cause]
    assert advised in report["next"]


def test_ptx_of_a_later_release_than_the_driver(site, examine):
    targets = ["sm_70", "compute_80"]
    site.tensorflow(is_cuda_build=True, cuda_version="12.5.1", cuda_compute_capabilities=targets)
    assert ids(examine("535", [86])) == ids(examine("555", [90])) == []
    assert ids(examine("535", [90])) == ["ptx-too-new"]


@pytest.mark.parametrize(
    ("wheels", "causes", "advised"),
    [
        ("cublas-cu12=12.6.4 cudnn-cu12=9.5.1 nvjitlink-cu12=12.9.86 ml-py=13.580", [], "Nothing"),
        ("cuda-runtime-cu12=12.6.77 cuda-runtime=13.0.96 cuda-nvcc=13.0.88", [], "Nothing"),
        ("cublas-cu12=12.6.4 cufft=12.0.0", ["toolkit-mismatch?"], "uninstall nvidia-cufft`"),
        ("cudnn-cu12=9.5.1 cudnn-cu11=9.1.0", ["toolkit-mismatch"], "nvidia-cudnn-cu12==9.5.1"),
        ("cusparse-cu12=12.5.4 nvjitlink-cu12=12.1.105", ["toolkit-mismatch"], "-cu12>=12.5,<13"),
        ("cuda-runtime-cu11=11.8.89", ["toolkit-mismatch"], "nvidia-cuda-runtime-cu12==12.*"),
    ],
)
def test_nvidia_wheels_of_mixed_releases(site, examine, wheels, causes, advised):
    site.torch("12.6")
    for wheel in wheels.split():
        site.install(*f"nvidia-{wheel}".split("="))
    report = examine()
    assert ids(report) == causes
    assert advised in report["next"]


@pytest.mark.parametrize(
    ("installed", "cause"),
    [
        (None, "wheel-needs-cuda-library?"),
        ("8.9.2", "cudnn-mismatch"),
        ("9.1.0", "cudnn-mismatch?"),
    ],
)
def test_a_required_wheel_is_absent_or_of_another_version(site, examine, installed, cause):
    site.torch("12.6", "nvidia-cudnn-cu12==9.5.1", 'nvidia-cufft-cu12==11.3; os_name == "nt"')
    if installed:
        site.install("nvidia-cudnn-cu12", installed)
    report = examine()
    assert ids(report) == [cause]
    assert report["next"].endswith("pip install nvidia-cudnn-cu12==9.5.1`.")


@pytest.mark.parametrize(
    ("tags", "name", "causes"),
    [
        ("enable", "libcublas.so.12", ["toolkit-mismatch"]),
        ("enable", "libcudnn.so.9", ["cudnn-mismatch"]),
        ("disable", "libcublas.so.12", []),
        ("disable", "libnvJitLink.so.12", ["toolkit-mismatch?"]),
    ],
)
def test_ld_library_path_beats_runpath_and_not_rpath(
    site, examine, monkeypatch, tags, name, causes
):
    site.torch("12.6")
    flags = f"-Wl,--{tags}-new-dtags,-rpath,$ORIGIN/../../nvidia/any/lib"
    site.link("torch/lib/libtorch_cuda.so", flags)
    own, other = site.write(f"nvidia/any/lib/{name}"), site.write(f"other/{name}")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"/absent:{other.parent}")
    report = examine()
    assert ids(report) == causes
    assert (f"Take {other.parent} off" in report["next"]) == bool(causes)
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{own.parent}:{other.parent}")
    assert examine()["python"]["shadowed"] == []


def test_another_copy_of_the_same_version_is_harmless(site, examine, monkeypatch):
    site.install("nvidia-cublas-cu12", "12.6.4.1")
    site.write("nvidia/cublas/lib/libcublas.so.12")
    other = site.write("other/libcublas.so.12.6.4.1")
    other.with_name("libcublas.so.12").symlink_to(other)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(other.parent))
    assert ids(examine()) == []


@pytest.mark.parametrize(
    ("library", "status", "causes", "advised"),
    [
        ("/lib/libcuda.so.550.54.14", 0, [], "Nothing"),
        ("/lib/libcuda.so.550.90.07", 803, ["driver-library-mismatch"], "Reboot"),
        ("/cuda/compat/libcuda.so.580.65.06", 0, [], "Nothing"),
        ("/cuda/compat/libcuda.so.580.65.06", 804, ["forward-compat-unsupported"], "/cuda/compat"),
    ],
)
def test_the_module_and_the_library(examine, library, status, causes, advised):
    versions = {"module_version": "550.54.14", "library_version": library.partition(".so.")[2]}
    report = examine(library=library, start_status=status, **versions)
    assert ids(report) == causes
    assert advised in report["next"]


@pytest.mark.parametrize("module", ["x86_64 Kernel Module", "Open Kernel Module for x86_64"])
def test_the_modules_version_is_read(tmp_path, monkeypatch, module):
    text = f"NVRM version: NVIDIA UNIX {module}  550.54.14  Thu Feb 22\nGCC version: 12.2.0\n"
    (tmp_path / "version").write_text(text)
    monkeypatch.setattr(machine, "MODULE_VERSION_FILES", [Path("/absent"), tmp_path / "version"])
    assert machine.this_machine().module_version == "550.54.14"


def test_a_driver_too_old_for_cuseal_still_shows_its_gpu(site, mock):
    site.torch("11.8")
    env = mock | {"MOCK_VERSION": 11080, "MOCK_GPU0": 86, "PYTHONPATH": ":".join(sys.path)}
    # Without -I, the environment would see this one's packages.
    site.write(site.prefix / "isolated", f'#!/bin/sh\nexec "{site.python}" -I "$@"').chmod(0o755)
    command = *CUSEAL, "doctor", "--python", site.prefix / "isolated"
    report = json.loads(attempt(*command, "--json", env=env).stdout)
    assert (report["gpus"], report["python"]["frameworks"][0]["runs_on_gpu"]) == (["sm_86"], True)
    lines = attempt(*command, env=env).stdout.splitlines()
    assert "  PyTorch       2.7.1, built for CUDA 11.8: this driver and GPU can run it" in lines
    assert lines[-1] == f"Next: {report['next']}"


def test_broken_metadata_and_a_noisy_start_are_passed_over(site, examine):
    site.write("torch-2.7.1+cu126.dist-info/METADATA").write_bytes(b"\xff\0Requires-Dist: ((")
    site.write("torch/version.py", "cuda = (")
    site.install("nvidia-cublas-cu12", "what", "((")
    site.write("jaxlib.egg-info")
    site.write("noise.pth", "import sys; sys.stdout.write('hello')")
    assert builds(examine(gpus=[])) == {"PyTorch": ("cuda", "12.6"), "JAX": ("cpu", None)}


def test_an_environment_is_named_by_its_folder_too(site):
    assert site.folder in environment.environment_of(str(site.prefix)).folders


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (None, "no such interpreter"),
        ("text", "Exec format error"),
        ("#!/bin/sh\necho 42", "does not answer as Python"),
        ("#!/bin/sh\nyes", "does not answer as Python"),
        ("#!/bin/sh\nsleep 60", "did not answer in"),
    ],
)
def test_what_is_no_interpreter_is_refused(tmp_path, monkeypatch, capsys, script, reason):
    monkeypatch.setattr(environment, "SECONDS_TO_ANSWER", 0.2 if "sleep" in str(script) else 15)
    if script:
        (tmp_path / "python").write_text(script)
        (tmp_path / "python").chmod(0o755)
    assert main(["doctor", "--python", str(tmp_path / "python")]) == 2
    assert reason in capsys.readouterr().err
