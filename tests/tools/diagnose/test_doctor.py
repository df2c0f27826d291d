"""`cuseal doctor`, the table that feeds it, and the commands without the native library."""

import json
import runpy
import shutil
import sys
import venv
from pathlib import Path

import pytest

import cuseal
from cuseal.diagnose.doctor import examine
from support import LIBRARY, ROOT, attempt, run
from support.diagnosis import ids
from support.toolchain import CUSEAL, NVCC


def doctor(env=None, *flags):
    result = attempt(*CUSEAL, "doctor", "--json", *flags, env=env)
    report = json.loads(result.stdout)
    assert result.returncode == bool(report["causes"])
    return report


def test_no_gpu_is_a_finding_and_the_cpu_still_works(tmp_path):
    (tmp_path / "libcuda.so.1").touch()
    env = {"LD_LIBRARY_PATH": tmp_path}
    report = doctor(env)
    assert (ids(report), report["driver"], report["cpu"]["works"]) == (["no-driver"], None, True)
    assert report["toolkit"]["nvcc"] == str(NVCC)
    assert "still runs on the CPU" in attempt(*CUSEAL, "doctor", env=env).stdout


@pytest.mark.parametrize(
    ("state", "cause", "version"),
    [
        ({"MOCK_INIT": 34, "MOCK_VERSION_RESULT": 34}, "stub-driver", None),
        ({"MOCK_VERSION": 11080}, "driver-too-old", [11, 8]),
        ({"MOCK_INIT": 100, "MOCK_VERSION": 14010}, "no-device", [14, 1]),
        ({"MOCK_GPU0": 61, "MOCK_VERSION": 14010}, "no-kernel-image", [14, 1]),
    ],
)
def test_a_state_of_the_driver(mock, state, cause, version):
    report = doctor(mock | state)
    assert ids(report) == [cause]
    path = str(mock["LD_LIBRARY_PATH"] / "libcuda.so.1")
    assert report["driver"] == {"path": path, "cuda_version": version}


def test_a_gpu_that_runs_nothing_is_not_called_healthy(mock):
    report = doctor(mock)
    assert [(gpu["has_code"], gpu["works"]) for gpu in report["devices"]] == [(True, False)]
    assert report["causes"]


@pytest.mark.gpu
def test_a_healthy_machine(tmp_path):
    # This environment may have CPU builds of frameworks, so an empty one is examined.
    venv.create(tmp_path, symlinks=True)
    python = tmp_path / "isolated"
    python.write_text(f'#!/bin/sh\nexec "{tmp_path}/bin/python" -I "$@"')
    python.chmod(0o755)
    report = doctor(None, "--python", python)
    assert (ids(report), report["devices"][0]["works"]) == ([], True)
    assert "libcuda.so" in report["driver"]["path"]
    assert "Causes: none found." in run(*CUSEAL, "doctor", "--python", python)


def test_the_commands_work_when_the_native_library_does_not_load(tmp_path):
    package = Path(cuseal.__file__).parent
    shutil.copytree(package, tmp_path / "cuseal", ignore=shutil.ignore_patterns("libcuseal.so*"))
    paths = f"{tmp_path}:{package.parent}"
    env = {"PYTHONPATH": paths, "LD_LIBRARY_PATH": None}
    assert "sealed" in run(*CUSEAL, "check", LIBRARY, env=env)
    log = "undefined reference to `cuInit'"
    assert "missing-driver-library" in attempt(*CUSEAL, "explain", env=env, input=log).stdout
    assert ids(doctor(env)) == ["library-not-found"]
    assert "did not load (libcuseal.so" in attempt(*CUSEAL, "devices", env=env).stdout


def test_no_framework_is_imported():
    program = "import sys, cuseal.cli; cuseal.cli.main(['doctor']); print(*sys.modules)"
    modules = run(sys.executable, "-c", program).splitlines()[-1].split()
    assert "cuseal.diagnose.frameworks" in modules
    assert not {"torch", "jax", "jaxlib", "cupy", "tensorflow", "onnxruntime"} & set(modules)


def test_the_header_and_the_page_are_written_from_the_table():
    for path, text in runpy.run_path(ROOT / "scripts/causes.py")["files"]().items():
        assert path.read_text() == text, "run scripts/causes.py"


def test_a_build_without_the_hash_is_not_blamed(monkeypatch):
    info = cuseal.build_info() | {"modules": ["fft"]}
    monkeypatch.setattr(cuseal, "build_info", lambda: info)
    monkeypatch.delitem(cuseal._arguments.kernels, "shabal256")
    facts, _ = examine()
    assert all(each["works"] for each in [facts["cpu"], *facts["devices"]])


def test_nvcc_is_found_between_a_launcher_and_flags(tmp_path):
    (tmp_path / "nvcc").symlink_to(NVCC)
    assert doctor({"CUDACXX": f"env {tmp_path}/nvcc -O2"})["toolkit"]["nvcc"] == f"{tmp_path}/nvcc"
