"""Any name and any doc that C++ takes works from C, Rust and Python, whatever the file's name."""

import ast
import inspect
import os
import re
import runpy
import sys

import numpy as np
import pytest

import cuseal
from support import INCLUDES, ROOT, audit, fails, run
from support.toolchain import CUSEAL, SOURCES, rustc_with_abi, seal

pytestmark = pytest.mark.xdist_group("mypy")
MICRO, MU, ALPHA = "\N{MICRO SIGN}", "\N{GREEK SMALL LETTER MU}", "\N{GREEK SMALL LETTER ALPHA}"

IN_C = f"""
#include <stdio.h>
#include "names.h"

int main(void) {{
  const cuseal_stream cpu = {{CUSEAL_CPU, 0, NULL}};
  int number = 0;
  cuseal_tensor out = {{&number, {{CUSEAL_CPU, 0}}, 0, {{CUSEAL_INT, 32, 1}}, NULL, NULL, 0}};
  if (ü_{MICRO}_u0024(cpu, 1, 2, &out) != CUSEAL_OK) return 1;
  if (ü_größe(cpu, 3, 4, NULL) != CUSEAL_INVALID_ARGUMENT) return 2;
  printf("%d %s\\n", number, ü_last_error());
  return 0;
}}
"""
IN_RUST = """
#![allow(uncommon_codepoints)] // For the micro sign in a function's name.
mod names { include!("names.rs"); }

fn main() {
    let mut number = [0];
    unsafe { names::größe(cuseal_abi::Device::Cpu, 1, 2, number[..].as_mut().into()).unwrap() };
    println!("{number:?}");
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds liball.so and liball.a, whose name CMake reserves, and their bindings."""
    folder = tmp_path_factory.mktemp("names")
    for name in ("liball.so", "liball.a"):
        seal(folder / name, "names.cpp", "--export", "ü_*", "--build-dir", folder / "build")
    for language, name in {"c": "names.h", "rust": "names.rs", "pyi": "names.pyi"}.items():
        run(*CUSEAL, "bindings", "liball.so", "--lang", language, "-o", name, cwd=folder)
    return folder


@pytest.mark.parametrize("name", ["names.h", "names.rs", "names.pyi"])
def test_generated_files_are_printable_utf8(folder, name):
    text = (folder / name).read_text("utf-8").replace("\\\\", "\\")
    assert text.replace("\n", "").isprintable()
    assert r"Größe: caf\xe9 \xed\xa0\x80 \u202e\u2066\u0085\u2028 [2J  end" in text


@pytest.mark.parametrize(("language", "library"), [("c", "liball.so"), ("c++", "liball.a")])
def test_from_c(folder, language, library):
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", *INCLUDES, "-I.", "-x", language]
    link = ["-x", "none", library, f"-Wl,-rpath,{folder}", "-o", "main"]
    run("cc", *flags, "-", *link, input=IN_C, cwd=folder)
    assert run(folder / "main") == "12 ü_größe: `出力` must not be NULL\n"


@pytest.mark.rust
def test_from_rust(folder):
    (folder / "main.rs").write_text(IN_RUST)
    rustc_with_abi(folder, "-Dwarnings", "-lstatic=all")
    assert run(folder / "main") == "[12]\n"


def test_from_python(folder):
    names, out = cuseal.load(folder / "liball.so"), np.zeros(1, np.int32)
    names.größe(höhe=1, **{ALPHA: 2}, 出力=out)
    assert out[0] == 12
    eval(f"names.{MICRO}_u0024(a_u0024b_=3, a_u0024b=4, {MICRO}=out)")
    assert out[0] == 34
    assert names.größe.__doc__.splitlines()[0].isprintable()
    assert not hasattr(names, "absent")


def test_the_stub_is_valid_and_has_the_modules_names(folder):
    run(sys.executable, "-m", "mypy", "--strict", "--follow-imports=skip", "names.pyi", cwd=folder)
    names = cuseal.load(folder / "liball.so")
    stub = ast.parse((folder / "names.pyi").read_text("utf-8"))
    declared = {
        each.name: [argument.arg for argument in each.args.args + each.args.kwonlyargs]
        for each in stub.body
        if isinstance(each, ast.FunctionDef)
    }
    assert set(declared) == {"größe", f"{MU}_u0024", "_builtins", "__getattr___"}
    assert declared == {
        n: [*inspect.signature(getattr(names, n)).parameters] for n in names.__all__
    }


def test_the_table_of_letters_is_current():
    script = runpy.run_path(str(ROOT / "scripts/letters.py"))
    assert script["HEADER"].read_text() == script["header"]()


def test_any_file_name_will_do(tmp_path):
    source = tmp_path / os.fsdecode(b"gr\xf6\xdfe.c")
    source.write_text("int my_n(void) { return 1; }")
    output = tmp_path / os.fsdecode("libgröße \u202e;'\"$(x)#,[?\\".encode() + b"\xe9.so")
    for each in (output, output.with_suffix(".a")):
        seal(each, source, "--export", "my_n", "--build-dir", tmp_path / "build")
        assert audit(each, ["my_n"]) == []
    soname = re.search("SONAME +(.*)", run("objdump", "-p", output, errors="surrogateescape"))
    assert soname[1] == output.name


def test_a_prefix_that_is_no_name_is_shown_safely(tmp_path):
    arguments = [SOURCES / "names.cpp", "--prefix", os.fsdecode(b"\x1b\xe9"), "-o", "libmy.so"]
    errors = fails(*CUSEAL, "build", *arguments, cwd=tmp_path)
    assert r"`\x1b\xe9` cannot begin the name of a C function" in errors
