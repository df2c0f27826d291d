"""Each type that crosses, in C, in a stub and in JSON; and the types that cannot."""

import ast
import json
import re
import sys
from pathlib import Path

import pytest

import cuseal
from support import INCLUDES, attempt, fails, global_symbols, run
from support.toolchain import CUSEAL, seal

pytestmark = pytest.mark.xdist_group("mypy")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

TYPED = """import kinds
counter = kinds.counter()
total: int = counter.add(counter) + kinds.moved({"is_open": False}).options.most
pairs: list[tuple[str, kinds.Options]] = kinds.paired(["a"], [kinds.Options(1, 2)])
kinds.other_mode(kinds.other_mode("exact"))
kinds.other_mode("slow")
kinds.recall(counter)
half: int = kinds.halved()
"""


def bindings(library, language):
    return run(*CUSEAL, "bindings", library, "--lang", language)


def test_from_c_under_the_sanitizers(kinds_path, tmp_path):
    (tmp_path / "kinds.h").write_text(bindings(kinds_path, "c"))
    flags = [
        "-std=c11",
        *STRICT,
        *INCLUDES,
        "-I.",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
    ]
    link = [kinds_path, f"-Wl,-rpath,{kinds_path.parent}", "-o", "main"]
    run("cc", *flags, Path(__file__).with_name("every_kind.c"), *link, cwd=tmp_path)
    # Older sanitizers cannot place their shadow memory in a widely randomised address space.
    fixed_layout = ["setarch", "-R"] if attempt("setarch", "-R", "true").returncode == 0 else []
    assert run(*fixed_layout, tmp_path / "main") == ""
    run("c++", "-std=c++11", "-fsyntax-only", *STRICT, *INCLUDES, "-xc++", "kinds.h", cwd=tmp_path)


def test_the_stub_catches_wrong_types(kinds_path, kinds, tmp_path):
    stub = bindings(kinds_path, "pyi")
    assert {each.name for each in ast.parse(stub).body if hasattr(each, "name")} == set(
        kinds.__all__
    )
    (tmp_path / "kinds.pyi").write_text(stub)
    errors = attempt(sys.executable, "-m", "mypy", "--strict", "-c", TYPED, cwd=tmp_path).stdout
    assert re.findall(r"(\S+:\d+): error", errors) == [f"<string>:{line}" for line in (6, 7, 8)]


def test_json_has_the_whole_description(kinds_path):
    description = json.loads(bindings(kinds_path, "json"))
    functions = {each["name"]: each for each in description["functions"]}
    types = {each["name"]: each for each in description["types"]}
    symbols = {each[key] for each in functions.values() for key in ("symbol", "runtime")}
    assert global_symbols(kinds_path) - symbols == {"kinds_last_error", "kinds_last_error_cause"}

    assert types["Mode"]["members"] == [
        {"name": "fast", "value": -1},
        {"name": "exact", "value": 5},
    ]
    assert types["Box"]["fields"][4] == {
        "name": "options",
        "type": {"kind": "struct", "name": "Options"},
        "default": {"radius": 0.5, "most": 8},
    }
    assert list(types).index("Options") < list(types).index("Box")
    assert functions["turned"]["result"] == {"kind": "array", "dtype": "float32", "lanes": 3}
    assert [each["default"] for each in functions["limits"]["parameters"]] == [2**64 - 1, "-inf"]
    assert functions["greet"]["parameters"][1]["default"] == 'Hello, "dear"\n\\é'
    assert not functions["negate"]["takes_stream"]


def test_an_export_that_only_a_header_has(tmp_path):
    (tmp_path / "seven.h").write_text(
        '#include <cuseal/kit.hpp>\nint seven() { return 7; }\nCUSEAL_EXPORT(seven, "7.");\n'
    )
    (tmp_path / "main.cpp").write_text('#include "seven.h"\n')
    assert cuseal.load(seal(tmp_path / "libseven.so", tmp_path / "main.cpp")).seven() == 7


def compiled(source, attempt=run):
    flags = [
        "-std=c++20",
        "-fsyntax-only",
        "-DCUSEAL_PREFIX=my_",
        "-DCUSEAL_WITH_CUDA=0",
        *INCLUDES,
    ]
    return attempt(
        "c++",
        *flags,
        "-xc++",
        "-",
        input=f"#include <cuseal/kit.hpp>\n{source}\n",
        env={"LC_ALL": "C"},
    )


def with_parameters(count):
    names = [f"p{i}" for i in range(count)]
    return f'void f({", ".join(["int"] * count)}); CUSEAL_EXPORT(f, "", {", ".join(names)});'


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ('struct Odd {}; void f(int, Odd); CUSEAL_EXPORT(f, "", a, b);', ["cannot take", "Odd"]),
        ('void f(int& n); CUSEAL_EXPORT(f, "", n);', ["cannot take", "int&"]),
        ('cuseal::View<int> f(); CUSEAL_EXPORT(f, "");', ["cannot return", "View<int>"]),
        ("struct S { int a, b; }; CUSEAL_STRUCT(S, b, a);", ["every field of S in order"]),
        ('void f(int, int); CUSEAL_EXPORT(f, "", a = 1, b);', ["defaults must come last"]),
    ],
)
def test_a_mistake_gets_one_error_that_names_it(source, words):
    errors = compiled(source, fails)
    assert errors.count("error:") == 1, errors
    assert [each for each in words if each not in errors] == []


def test_a_function_takes_64_arguments_and_no_more():
    assert compiled(with_parameters(64)) == ""
    assert "at most 64 arguments" in compiled(with_parameters(65), fails)
