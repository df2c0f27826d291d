"""`cuseal wheel`, and the build backend."""

import re
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

import cuseal
from support import ROOT, attempt, fails, newest_glibc, python, run
from support.toolchain import CUSEAL, SOURCES, on

pytestmark = pytest.mark.xdist_group("mypy")
PIP = [sys.executable, "-m", "pip", "-q", "--disable-pip-version-check"]
EXPORTS = ["--export", "my_*", "--kernel", "saxpy", "--no-rdc"]


def installed(wheel, folder):
    run(*PIP, "install", "--no-index", "--target", folder, wheel)
    return folder


def alone(program, site, **options):
    """In a Python that has no package but the wheel."""
    return run(
        sys.executable,
        "-I",
        "-S",
        "-c",
        f"import sys; sys.path.append({str(site)!r})\n{program}",
        **options,
    )


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    output = run(
        *CUSEAL,
        "wheel",
        SOURCES / "plain.cu",
        "--name",
        "My-Lib",
        "--version",
        "1.2",
        *EXPORTS,
        "-o",
        folder,
    )
    [path] = folder.iterdir()
    assert output.endswith(f"{path}\n")
    return path


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory):
    return installed(wheel, tmp_path_factory.mktemp("site"))


def test_it_passes_the_audit_even_beside_another(wheel, tmp_path):
    assert "all 2 binaries sealed" in run(*CUSEAL, "check", wheel, "--export", "my_*")
    assert "nothing that matches other_*" in fails(*CUSEAL, "check", wheel, "--export", "other_*")
    clashes = fails(*CUSEAL, "check", wheel, shutil.copy(wheel, tmp_path)).partition("leaked")[2]
    assert "both export my_" in clashes
    assert "PyInit" not in clashes


def test_a_missing_project_is_named(tmp_path):
    assert "nope does not exist" in fails(*CUSEAL, "wheel", "nope", cwd=tmp_path)


def test_it_is_for_every_python_and_has_the_licences(wheel):
    assert re.fullmatch(r"my_lib-1\.2-cp311-abi3-linux_\w+\.whl", wheel.name)
    assert wheel.stat().st_size < 1_500_000
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read("my_lib-1.2.dist-info/METADATA").decode()
        names = re.findall("License-File: (.*)", metadata)
        licences = b"".join(archive.read(f"my_lib-1.2.dist-info/licenses/{name}") for name in names)
    assert "Requires-Dist" not in metadata
    assert [
        each
        for each in (b"Apache License", b"GCC Runtime", b"NVIDIA CUDA runtime")
        if each not in licences
    ] == []


def test_it_runs_with_nothing_else(site):
    program = """import array, pickle, My_Lib as lib
x = array.array("f", [1, 2])
lib.my_scale(x, x, 3, 2)
assert pickle.loads(pickle.dumps(lib.Options)) is lib.Options
try:
    lib.my_negated(1000)
except lib.Error as error:
    print(list(x), lib.my_open(1)[0], lib.my_next("slow").name, "cuseal" in sys.modules, error)"""
    assert alone(program, site).startswith("[3.0, 6.0] 0 fast False my_negated: `x` must be")


def test_its_stubs_need_nothing_else(site, tmp_path):
    program = "import My_Lib\nMy_Lib.saxpy[1, 1](1, None, None, 0)\nMy_Lib.my_negated('1')"
    flags = ["--strict", "--no-site-packages", "-c", program]
    errors = attempt(
        sys.executable, "-m", "mypy", *flags, env={"MYPYPATH": site}, cwd=tmp_path
    ).stdout
    assert re.findall(r"(\S+:\d+): error", errors) == ["<string>:3"]


def test_its_functions_become_operators(site, device):
    program = f"""import sys; sys.path.append({str(site)!r})
import cuseal, jax, My_Lib, torch
f, more = (My_Lib.my_square, []) if {device!r} == "cuda" else (My_Lib.my_scale, [3])
print(cuseal.torch_op(f)(out := torch.zeros(1, device={device!r}), out + 3, *more, 1) or out.item())
print(jax.jit(lambda x: cuseal.jax_op(f)(x, *more, 1))(jax.numpy.float32([3])))"""
    assert python(program, env=on(device) | {"JAX_PLATFORMS": device}).endswith("9.0\n[9.]\n")


def test_pip_builds_a_project_from_its_source_archive(tmp_path):
    project = shutil.copytree(ROOT / "examples/wheel", tmp_path / "my project")
    assert len((project / "pyproject.toml").read_text().splitlines()) < 10
    (project / ".secret").touch()
    name = python(
        "import cuseal.backend as backend; print(backend.build_sdist('.'))", cwd=project
    ).strip()
    with tarfile.open(project / name) as archive:
        assert sorted(Path(each).name for each in archive.getnames()) == [
            "PKG-INFO",
            "pyproject.toml",
            "saxpy-1.0",
            "saxpy.cu",
        ]
    run(
        *PIP,
        "install",
        "--no-index",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        project / name,
    )
    assert alone("import saxpy; print(saxpy.saxpy)", tmp_path / "site") == "<kernel saxpy>\n"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "needs `sources`"),
        ('sources = "absent.cu"', "absent.cu does not exist"),
        ('sources = ["*.cu"]\nexports = []', "has no key `exports`: its keys are sources, export,"),
        ('sources = ["*.cu"]\nno-rdc = "yes"', "`no-rdc` in [tool.cuseal] must be true or false"),
        ("sources = [1]", "must be a list of strings"),
    ],
)
def test_a_wrong_table_is_named(tmp_path, monkeypatch, table, message):
    from cuseal import backend

    (tmp_path / "pyproject.toml").write_text(
        f'[project]\nname = "a"\nversion = "1"\n[tool.cuseal]\n{table}'
    )
    monkeypatch.chdir(tmp_path)
    with pytest.raises(cuseal.Error, match=re.escape(message)):
        backend.build_wheel(".")


@pytest.mark.parametrize(
    "words", [["--name", "../a"], ["--name", "class"], ["--name", "a", "--version", "x"]]
)
def test_a_wrong_name_or_version_is_refused(tmp_path, words):
    assert repr(words[-1]) in fails(*CUSEAL, "wheel", SOURCES / "plain.cu", *words, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.dist
def test_a_portable_one_is_manylinux(tmp_path):
    source = ROOT / "examples/wheel/saxpy.cu"
    build = ["wheel", source, "--name", "saxpy", "--kernel", "saxpy", "--portable", "-o", tmp_path]
    run(*CUSEAL, *build, env={"XDG_CACHE_HOME": None})
    [path] = tmp_path.glob("saxpy-0.1.0-cp311-abi3-manylinux_2_28_*.whl")
    site = installed(path, tmp_path / "site")
    assert max(map(newest_glibc, site.rglob("*.so"))) <= (2, 28)
    assert "all 2 binaries sealed" in run(*CUSEAL, "check", path)
    assert alone("import saxpy; print(saxpy.saxpy)", site) == "<kernel saxpy>\n"
