"""Building with CMake, and the examples that do."""

import re
import shutil
import sys

import pytest

import cuseal
from support import BUILD, DIGEST_OF_NOTHING, ROOT, audit, global_symbols, needed_libraries, run
from support.toolchain import CUSEAL, SOURCES, call, expected, on

OWN_KERNELS = ROOT / "examples/own-kernels"
SWIGLU = "[-0.8068, 0.0000, 5.2848]"  # 3 x / (1 + exp(-x)) at -1, 0 and 2.


def build(source, folder, *options):
    run("cmake", "-S", source, "-B", folder, *options)
    run("cmake", "--build", folder, "-j2")
    return folder


def test_an_existing_target_is_sealed_through_add_subdirectory(tmp_path, device):
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX)
add_subdirectory("{ROOT}" cuseal)
enable_language(CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(helpers STATIC "{SOURCES}/square.cu")
add_library(mine SHARED "{SOURCES}/squares.cu")
target_link_libraries(mine helpers)
cuseal_seal(mine EXPORTS "my_*")
""")
    # tests/kit/describe has a project that builds this program itself.
    program = f"-DCUSEAL_BINDINGS_PROGRAM={BUILD}/cuseal_bindings.dir/cuseal_bindings"
    folder = build(tmp_path, tmp_path / "my build", program)
    assert audit(folder / "libmine.so", ["my_*"]) == []
    assert call(folder / "libmine.so", "my_squares", on(device)) == expected(device, 285)
    assert list(folder.rglob("libcuseal.so*")) == []


@pytest.fixture(scope="session")
def swiglu(tmp_path_factory):
    package = run(*CUSEAL, "--cmake-prefix").strip()
    # Ninja would compile main.c at once, if nothing made it wait for the generated header.
    options = ["-GNinja", f"-DCMAKE_PREFIX_PATH={package}"]
    folder = build(OWN_KERNELS, tmp_path_factory.mktemp("swiglu"), *options)
    return folder / "libswiglu.so"


@pytest.mark.xdist_group("swiglu")
def test_own_kernels_from_c_and_from_python(swiglu):
    assert SWIGLU in run(swiglu.with_name("swiglu_from_c"))
    assert SWIGLU in run(sys.executable, OWN_KERNELS / "call.py", swiglu)
    assert not any("cuseal" in name for name in needed_libraries(swiglu))


@pytest.mark.xdist_group("swiglu")
def test_own_kernels_as_an_operator_under_torch_compile(swiglu, device):
    output = run(sys.executable, OWN_KERNELS / "torch_op.py", swiglu, env=on(device))
    assert f"on {device}: values and gradients equal PyTorch's" in output


def test_plugins_with_two_versions_of_libcuseal_live_in_one_host(tmp_path, prefix, device):
    later = shutil.copytree(prefix, tmp_path / "later", symlinks=True)
    [archive] = later.rglob("libcuseal.a")
    version = cuseal.__version__
    other = re.sub(r"\d", "9", version)
    archive.write_bytes(
        archive.read_bytes().replace(f"{version}\0".encode(), f"{other}\0".encode())
    )

    folders = [
        build(
            ROOT / "examples/plugin", tmp_path / f"with {each.name}", f"-DCMAKE_PREFIX_PATH={each}"
        )
        for each in (prefix, later)
    ]
    plugins = [folder / "digest.plugin" for folder in folders]
    assert global_symbols(plugins[0]) == {"plugin_run", "plugin_kit__runtime"}
    lines = run(folders[0] / "run_plugins", "", *plugins, env=on(device)).splitlines()
    assert lines == [f"{DIGEST_OF_NOTHING} by cuseal {v} on {device}" for v in (version, other)]
