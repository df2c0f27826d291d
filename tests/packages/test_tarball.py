"""The C tarball, wherever it is unpacked."""

import re
from functools import partial

import pytest

import cuseal
from support import ROOT, audit, cmake_cache, newest_glibc, run
from support.manual import follow, searching
from support.packages import toolchain_for
from support.toolchain import CUSEAL

pytestmark = pytest.mark.dist


@pytest.fixture
def execute(stranger, tarball, tmp_path):
    return partial(stranger, env=searching(tarball), cwd=tmp_path)


@pytest.fixture
def source(execute, tmp_path):
    assert follow("README.md", tmp_path, execute, only="^cc ") == 1
    return tmp_path / "app.c"


def test_the_library_is_sealed_small_and_old(tarball):
    library = tarball / "lib/libcuseal.so"
    assert audit(library, ["cuseal_*"]) == []
    assert newest_glibc(library) <= (2, 28)
    assert library.stat().st_size <= 25e6
    assert list(tarball.rglob("*.a")) == []
    code = re.search("GPU code +(.*)", run(*CUSEAL, "check", library))[1].split()
    assert code == [*(f"sm_{each}" for each in (75, 80, 86, 89, 90, 100, 120)), "compute_90"]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_one_flag_is_the_whole_link_line(execute, source, linker):
    execute("cc", f"-fuse-ld={linker}", source, "-lcuseal", "-o", "app")
    assert execute("./app") == "1 2 3\n"


def test_pkg_config_and_cmake_find_it(stranger, tarball, source, tmp_path):
    env = {name: value for name, value in searching(tarball).items() if re.match("PKG|CMAKE", name)}
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(app C)\n"
        f"find_package(cuseal {cuseal.__version__} EXACT REQUIRED)\n"
        "add_executable(app app.c)\ntarget_link_libraries(app cuseal::cuseal)\n"
    )
    script = """eval cc app.c "$(pkg-config --cflags --libs cuseal)"
    pkg-config --modversion cuseal
    { "$0" -B out && "$0" --build out; } >/dev/null && out/app"""
    output = stranger(
        "sh",
        "-ec",
        script,
        cmake_cache("CMAKE_COMMAND"),
        env=env,
        cwd=tmp_path,
        visible=["checkout"],
    )
    assert output == f"{cuseal.__version__}\n1 2 3\n"


def test_it_runs_under_the_oldest_glibc(tarball, tmp_path):
    toolchain = toolchain_for("x86_64")
    glibc = f"{toolchain}/x86_64-conda-linux-gnu/sysroot/lib64"
    loader = [f"{glibc}/ld-2.28.so", "--library-path", f"{glibc}:{tarball}/lib"]
    output = run(*loader, ROOT / "tests/abi/frozen/1.0/client", cwd=tmp_path)
    assert "sort 1 2 3 4\nfft 10 -2 2\n" in output


def test_a_rust_program_needs_nothing_else(stranger, tarball, tmp_path):
    run("cp", "-r", ROOT / "examples/rust/bare", tmp_path)
    (tmp_path / "bare/Cargo.toml").write_text('[package]\nname = "bare"\nedition = "2021"\n')
    stranger(
        "cargo", "build", "--offline", env={"CUSEAL_DIR": tarball / "lib"}, cwd=tmp_path / "bare"
    )
    assert "equals the published plot" in stranger(tmp_path / "bare/target/debug/bare")
