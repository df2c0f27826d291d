"""The bindings of plain CUDA: C, Rust, a stub and JSON."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import INCLUDES, attempt, run
from support.toolchain import CUSEAL, on, rustc_with_abi, seal

pytestmark = pytest.mark.xdist_group("mypy")
HERE = Path(__file__).parent

TYPED = """import plain
status, counter = plain.my_open(1)
count: int = plain.my_count(counter) + plain.my_open(plain.Counter(), 1) + plain.my_length("a")
plain.saxpy[1, (2, 3)](1.0, b"", None, 0)
plain.saxpy(1.0, b"", None, 0)
plain.saxpy[1, 1]("1", b"", None, 0)
plain.my_count(plain.my_opaque())
"""


def bindings(library, language):
    return run(*CUSEAL, "bindings", library, "--lang", language)


def test_c(plain_path, tmp_path, device):
    (tmp_path / "plain.h").write_text(bindings(plain_path, "c"))
    flags = ["-Wall", "-Wextra", "-Werror", *INCLUDES, f"-I{tmp_path}"]
    run("c++", *flags, "-fsyntax-only", "-xc++-header", tmp_path / "plain.h")
    run(
        "cc",
        "-std=c99",
        "-pedantic",
        *flags,
        HERE / "plain.c",
        plain_path,
        f"-Wl,-rpath,{plain_path.parent}",
        "-o",
        tmp_path / "main",
    )
    output = run(tmp_path / "main", env=on(device))
    assert output == "4.1\n" if device == "cuda" else output.startswith("fill_span: ")


@pytest.mark.rust
def test_rust(plain_path, tmp_path, device):
    (tmp_path / "bindings.rs").write_text(bindings(plain_path, "rust"))
    shutil.copy(HERE / "plain.rs", tmp_path / "main.rs")
    link = [f"-L{plain_path.parent}", "-lplain", f"-Clink-arg=-Wl,-rpath,{plain_path.parent}"]
    rustc_with_abi(tmp_path, "-Dwarnings", *link)
    assert run(tmp_path / "main", env=on(device)) == (
        "[11.0, 24.0]\n" if device == "cuda" else "NoDevice\n"
    )


def test_the_stub_catches_wrong_types(plain_path, tmp_path):
    (tmp_path / "plain.pyi").write_text(bindings(plain_path, "pyi"))
    errors = attempt(sys.executable, "-m", "mypy", "--strict", "-c", TYPED, cwd=tmp_path).stdout
    assert re.findall(r"(\S+:\d+): error", errors) == [f"<string>:{line}" for line in (5, 6, 7)]


def test_json(plain_path):
    description = json.loads(bindings(plain_path, "json"))
    functions = {each["name"]: each for each in description["functions"]}
    assert functions["my_square"]["plain"] == {
        "source_name": "my_square",
        "kernel": False,
        "returns_cuda_status": True,
        "stream_positions": [3],
    }
    assert functions["my_last_lane"]["parameters"][0]["type"] == {
        "kind": "pointer",
        "dtype": "float32",
        "lanes": 4,
        "written": False,
        "required": False,
        "text": False,
    }
    power = functions["power_size_t_3"]
    assert (power["symbol"], power["plain"]["source_name"]) == (
        "my_power_size_t_3__launch",
        "power<size_t, 3>",
    )
    assert [each["name"] for each in power["parameters"]] == [
        "grid",
        "block",
        "shared_bytes",
        "out",
        "x",
        "count",
    ]
    assert {each["name"]: each.get("alignment") for each in description["types"]}["Ray"] == 16
    assert len(description["skipped"]) == 6


def test_a_c_program_for_1_0_still_declares_its_plain_functions(tmp_path):
    source = """#include <cuseal/kit.hpp>
        int one() { return 1; }
        CUSEAL_EXPORT(one, "1.");
        extern "C" long long mixed_two(const char*) { return 2; }"""
    (tmp_path / "mixed.cpp").write_text(source)
    (tmp_path / "mixed.h").write_text(
        bindings(seal(tmp_path / "libmixed.so", tmp_path / "mixed.cpp"), "c")
    )
    check = [
        "cc",
        "-Werror",
        "-fsyntax-only",
        *INCLUDES,
        "-include",
        tmp_path / "mixed.h",
        "-xc",
        "-",
    ]
    run(*check, input="long long mixed_two(void*);")
    run(*check, "-DCUSEAL_DECLARE_PLAIN", input='int main(void) { return mixed_two(""); }')
