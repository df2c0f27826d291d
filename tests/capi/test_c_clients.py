"""A C program needs the installed library and nothing else."""

import shlex

import pytest

from support import DIGEST_OF_NOTHING, LOADER, needed_libraries, run

PROGRAM = """
#include <cuseal/cuseal.h>
#include <stdio.h>

int main(void) {
  uint8_t digest[32];
  cuseal_tensor in = {NULL, {CUSEAL_CPU, 0}, 1, {CUSEAL_UINT, 8, 1}, (int64_t[]){0}, NULL, 0};
  cuseal_tensor out = {digest, {CUSEAL_CPU, 0}, 1, {CUSEAL_UINT, 8, 1}, (int64_t[]){32}, NULL, 0};
  /* Inside the library, this throws and catches. */
  if (cuseal_shabal256(cuseal_stream_best(), NULL, &out) != CUSEAL_INVALID_ARGUMENT) return 1;
  if (cuseal_shabal256(cuseal_stream_best(), &in, &out) != CUSEAL_OK) return 2;
  for (int i = 0; i < 32; ++i) printf("%02x", digest[i]);
}
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "app.c").write_text(PROGRAM)
    return tmp_path / "app.c"


def test_pkg_config_gives_the_whole_link_line(prefix, source, tmp_path):
    [description] = prefix.rglob("cuseal.pc")
    flags = run(
        "pkg-config", "--cflags", "--libs", "cuseal", env={"PKG_CONFIG_PATH": description.parent}
    )
    rpath = f"-Wl,-rpath,{description.parents[1]}"
    run("cc", source, *shlex.split(flags), rpath, "-o", tmp_path / "app")
    assert run(tmp_path / "app") == DIGEST_OF_NOTHING


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_the_archive_links_with_a_plain_c_compiler(prefix, source, tmp_path, linker):
    [archive] = prefix.rglob("libcuseal.a")
    run("cc", f"-fuse-ld={linker}", f"-I{prefix}/include", source, archive, "-o", tmp_path / "app")
    assert run(tmp_path / "app") == DIGEST_OF_NOTHING
    assert needed_libraries(tmp_path / "app") <= {"libc.so.6", LOADER}


@pytest.mark.parametrize("target", ["cuseal::cuseal", "cuseal::static"])
def test_cmake_finds_the_package(prefix, source, tmp_path, target):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(app C)\nfind_package(cuseal 1.0 REQUIRED)\n"
        f"add_executable(app {source.name})\ntarget_link_libraries(app {target})\n"
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "out")
    assert run(tmp_path / "out/app") == DIGEST_OF_NOTHING
