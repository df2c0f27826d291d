"""The wheels, the sdist and the repository, each through pip into a new environment."""

import hashlib
import json
import os
import re
import shutil
import sys
import zipfile
from functools import partial

import pytest

import cuseal
from support import ROOT, run
from support.manual import follow
from support.packages import PYTHONS, manylinux_of, python_for, wheel_for
from support.plots import assert_holds_only, name_of, writing

pytestmark = pytest.mark.dist
FIRST_EXAMPLE = r"cuseal\.compile"


@pytest.fixture
def use(stranger, tmp_path):
    """Installs a package, does the main jobs with it, and gives a way to run more."""

    def install_and_use(python, *package, visible=(), **building):
        programs = tmp_path / "my env/bin"
        run(python, "-m", "venv", "--copies", programs.parent)
        visible = ["checkout", *visible]  # The Pythons are in its build folder.
        stranger(programs / "pip", "install", *package, env=building, visible=visible)
        path = f"{programs}:{os.defpath}"
        execute = partial(stranger, env={"PATH": path}, visible=["checkout"], cwd=tmp_path)
        for page in ("README.md", "docs/python.md", "docs/arrays.md"):
            assert follow(page, tmp_path, execute, "python", only="^import cuseal") > 0
        (tmp_path / "plots").mkdir()
        execute("cuseal", "plot", *writing("plots", 1))
        assert_holds_only(tmp_path / "plots", name_of(1))
        return execute

    return install_and_use


def build_info(execute):
    return json.loads(
        execute("python", "-c", "import cuseal, json; print(json.dumps(cuseal.build_info()))")
    )


@pytest.mark.parametrize("version", PYTHONS)
def test_a_wheel_works_and_is_manylinux(packages, tarball, use, version):
    wheel = wheel_for(packages, version)
    assert manylinux_of(wheel) <= (2, 28)

    files = zipfile.ZipFile(wheel)
    carried = [
        "_native.pyi",
        "_caller/extension.pyi",
        "py.typed",
        "include/cuseal/cuseal.h",
        "share/cuseal/kit/cmake/cuseal-kit.cmake",
    ]
    assert {f"cuseal/{name}" for name in carried} <= set(files.namelist())
    [library] = [name for name in files.namelist() if "libcuseal.so" in name]
    ours, tarballs = files.read(library), (tarball / "lib/libcuseal.so").read_bytes()
    assert hashlib.sha256(ours).digest() == hashlib.sha256(tarballs).digest()

    use(python_for(version), wheel)


@pytest.mark.parametrize("version", [each for each in PYTHONS if each.endswith("t")])
def test_without_the_gil_threads_and_users_wheels_work(packages, use, tmp_path, version):
    execute = use(python_for(version), f"{wheel_for(packages, version)}[build]", "pytest")
    shutil.copy(ROOT / "tests/bindings/python/test_threads.py", tmp_path)
    assert " passed" in execute("python", "-m", "pytest", "test_threads.py")

    extension = ROOT / "examples/pytorch-extension"
    execute("env", "CUDAARCHS=75", "cuseal", "wheel", extension, "-o", "wheels")
    execute("pip", "install", "--no-index", "--find-links", "wheels", "relu")
    program = "import numpy, relu, sys; print(relu.relu(-numpy.ones(1)), sys._is_gil_enabled())"
    assert execute("python", "-c", program) == "[0.] False\n"


def test_a_wheel_with_its_extra_seals_kernels_with_no_toolkit(packages, use, tmp_path):
    execute = use(python_for("3.12"), f"{wheel_for(packages, '3.12')}[build]")
    assert follow("README.md", tmp_path, execute, only="^cuseal build") == 1
    assert follow("README.md", tmp_path, execute, "python", only=FIRST_EXAMPLE) == 1


def test_the_extra_follows_the_cuda_release_of_the_newest_pytorch(packages, use, tmp_path):
    wheel = wheel_for(packages, "3.12")
    execute = use(python_for("3.12"), f"{wheel}[build]", "torch")
    newest = re.search(r"torch \((.*)\)", execute("pip", "index", "versions", "torch"))[1]
    installed = dict(line.split("==") for line in execute("pip", "list", "--format=freeze").split())
    assert installed["torch"] == newest
    parts = ["nvidia-cuda-crt", "nvidia-cuda-nvcc", "nvidia-cuda-runtime", "nvidia-nvvm"]
    assert len({installed[name].rpartition(".")[0] for name in parts}) == 1
    assert follow("README.md", tmp_path, execute, only="^cuseal build") == 1


def test_the_examples_wheel_is_manylinux(packages, tmp_path):
    options = ["--find-links", packages, "--no-deps", "--wheel-dir", tmp_path]
    run(sys.executable, "-m", "pip", "wheel", *options, ROOT / "examples/own-kernels")
    assert manylinux_of(next(tmp_path.glob("swiglu-*-manylinux_2_28_*.whl"))) <= (2, 28)


def test_the_sdist_builds_with_no_toolkit(packages, use):
    execute = use(sys.executable, packages / f"cuseal-{cuseal.__version__}.tar.gz", CUDAARCHS=75)
    assert build_info(execute)["cuda_version"] == [13, 0]


def test_the_repository_builds_with_no_toolkit(repository, use, tmp_path):
    settings = {"CUDAARCHS": 75, "CMAKE_ARGS": "-DCUSEAL_MODULES=array;plot"}
    execute = use(sys.executable, f"cuseal[build] @ git+{repository}", **settings)
    assert follow("README.md", tmp_path, execute, "python", only=FIRST_EXAMPLE) == 1
    assert build_info(execute)["architectures"] == ["75"]
