"""No import or include runs from a layer to one above it, or from one back end to the other."""

import ast
import re
from pathlib import Path

import pytest

from support import ROOT

HEIGHTS = {
    "kit": 0,
    "core": 1,
    "cpu": 2,
    "cuda": 2,
    "engine": 3,
    "capi": 4,
    "bindings": 5,
    "tools": 6,
    "examples": 7,
}
INCLUDE_FOLDERS = ["", "kit/include", "kit/bindings", "kit/torch/include", "capi/include"]
PACKAGE_FOLDERS = ["bindings/python", "tools"]


def included_by(path, text):
    for name in re.findall(r'(?m)^\s*#\s*include\s*["<]([^">]+)', text):
        yield from (Path(folder, name) for folder in [path.parent, *INCLUDE_FOLDERS])


def imported_by(text):
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for module in [start[:-1], *(start + alias.name for alias in node.names)]:
                for folder in PACKAGE_FOLDERS:
                    stem = f"{folder}/{module.replace('.', '/')}"
                    yield from (f"{stem}.py", f"{stem}/__init__.py")


def forbidden_uses(name, text):
    path, layer = ROOT / name, name.partition("/")[0]
    candidates = imported_by(text) if path.suffix == ".py" else included_by(path, text)
    for used in filter(Path.is_file, (ROOT / each for each in candidates)):
        used = used.resolve().relative_to(ROOT.resolve())
        other = used.parts[0]
        is_private = HEIGHTS[layer] > HEIGHTS["capi"] >= HEIGHTS.get(other, 8) > HEIGHTS["kit"]
        is_public = used.parts[:2] == ("capi", "include")
        if other != layer and (
            HEIGHTS.get(other, 8) >= HEIGHTS[layer] or (is_private and not is_public)
        ):
            yield f"{name} uses {used}"


def test_each_layer_uses_only_those_below_it():
    suffixes = {".c", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".py"}
    paths = [path for layer in HEIGHTS for path in (ROOT / layer).rglob("*")]
    names = [str(path.relative_to(ROOT)) for path in paths if path.suffix in suffixes]
    assert {name.partition("/")[0] for name in names} == set(HEIGHTS)
    assert [use for name in names for use in forbidden_uses(name, (ROOT / name).read_text())] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kit/a.hpp", "#include <cuseal/array.h>"),
        ("cpu/a.cpp", '#include "cuda/runtime/memory.hpp"'),
        ("core/a.cpp", '#include "../engine/memory.hpp"'),
        ("bindings/a.cpp", '#include "engine/memory.hpp"'),
        ("bindings/a.py", "def f():\n    from cuseal import cli"),
        ("bindings/a.py", "import cuseal.diagnose.causes"),
    ],
)
def test_a_wrong_use_is_noticed(name, text):
    assert list(forbidden_uses(name, text))
