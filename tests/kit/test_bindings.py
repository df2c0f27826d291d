"""What `cuseal bindings` writes is valid in each language, and calls the library rightly."""

import ast
import re
import sys

import pytest

from support import INCLUDES, ROOT, attempt, fails, global_symbols, run
from support.toolchain import CUSEAL, rustc_with_abi

pytestmark = pytest.mark.xdist_group("mypy")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

IN_C = """
#include "zoo.h"
#include <stdio.h>

int main(void) {
  const cuseal_stream cpu = {CUSEAL_CPU, 0, NULL};
  int number = 0;
  cuseal_tensor out = {&number, {CUSEAL_CPU, 0}, 0, {CUSEAL_INT, 32, 1}, NULL, NULL, 0};
  if (zoo_yield(cpu, 1, 2, 3, 4, &out) != CUSEAL_OK) return 1;
  if (zoo_saxpy(cpu, 1, NULL, &out) != CUSEAL_INVALID_ARGUMENT) return 2;
  printf("%d %s\\n", number, zoo_last_error());
  return 0;
}
"""
IN_RUST = """
mod zoo { include!("zoo.rs"); }
use cuseal_abi::{Device::Cpu, View, F16};

fn main() {
    let (mut number, mut sum, mut reversed) = ([0], [0.0], [0; 3]);
    let backwards = View::from(&[1, 2, 3][..]).strided(2, &[(3, -1)]).unwrap();
    let error = unsafe {
        zoo::yield_(Cpu, 1, 2, 3, 4, number[..].as_mut().into()).unwrap();
        zoo::widen(Cpu, Some([F16(0x3e00)][..].into()), None, sum[..].as_mut().into()).unwrap();
        zoo::assign(Cpu, backwards, reversed[..].as_mut().into()).unwrap();
        zoo::boom(Cpu).unwrap_err()
    };
    println!("{number:?} {sum:?} {reversed:?} {error}");
}
"""


@pytest.fixture
def write(zoo_path, tmp_path):
    def bindings(language, name):
        run(*CUSEAL, "bindings", zoo_path, "--lang", language, "-o", tmp_path / name)
        return (tmp_path / name).read_text()

    return bindings


@pytest.mark.parametrize(("language", "standard"), [("c", "c99"), ("c++", "c++11")])
def test_the_header(write, zoo_path, tmp_path, language, standard):
    header = write("c", "zoo.h")
    assert set(re.findall(r"\b(zoo_\w+)\(", header)) == global_symbols(zoo_path)
    link = ["-x", "none", zoo_path, f"-Wl,-rpath,{zoo_path.parent}", "-o", "main"]
    flags = [f"-std={standard}", *STRICT, *INCLUDES, "-I.", "-x", language]
    run("cc", *flags, "-", *link, input=IN_C, cwd=tmp_path)
    assert run(tmp_path / "main") == "1234 zoo_saxpy: `x` must not be NULL\n"


@pytest.mark.rust
def test_the_rust_module(write, zoo_path, tmp_path):
    write("rust", "zoo.rs")
    (tmp_path / "main.rs").write_text(IN_RUST)
    link = [f"-L{zoo_path.parent}", "-lzoo", f"-Clink-arg=-Wl,-rpath,{zoo_path.parent}"]
    rustc_with_abi(tmp_path, "-Dwarnings", *link)
    assert run(tmp_path / "main") == "[1234] [1.5] [3, 2, 1] zoo_boom: it went wrong\n"


@pytest.mark.rust
def test_cbindgen_turns_the_rust_declarations_into_the_same_prototypes(write, zoo_path, tmp_path):
    write("c", "zoo.h")
    write("rust", "zoo.rs")
    run("cbindgen", "--quiet", "--lang=c", "zoo.rs", "-o", "again.h", cwd=tmp_path)
    again = (tmp_path / "again.h").read_text()
    assert set(re.findall(r"\b(zoo_\w+)\(", again)) == global_symbols(zoo_path)
    both = '#include "zoo.h"\n#include "again.h"\n'
    run("cc", "-fsyntax-only", *STRICT, *INCLUDES, "-I.", "-xc", "-", input=both, cwd=tmp_path)


def test_the_stub(write, zoo, tmp_path):
    functions = ast.parse(write("pyi", "zoo.pyi")).body
    docs = {f.name: ast.get_docstring(f) for f in functions if isinstance(f, ast.FunctionDef)}
    assert sorted(docs) == sorted(zoo.__all__)
    assert docs["yield_"].split() == zoo.yield_.__doc__.split()

    program = "import zoo\nzoo.saxpy(1, b'', bytearray())\nzoo.saxpy('1', b'', b'')"
    errors = attempt(sys.executable, "-m", "mypy", "--strict", "-c", program, cwd=tmp_path).stdout
    assert re.findall(r":(\d+): error", errors) == ["3"]


def test_a_file_that_is_no_library_gets_one_line():
    errors = fails(*CUSEAL, "bindings", ROOT / "README.md", "--lang", "c")
    assert errors == f"cuseal: {ROOT}/README.md is not a shared library\n"
