"""The manual's snippets run, its links lead somewhere, and every public function is documented."""

import importlib
import inspect
import json
import os
import re
import shutil
import sys
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

import cuseal
from support import ROOT, python, run
from support.manual import follow, new_crate, searching
from support.panels import PORTRAIT, noise
from support.surface.python import MODULES
from support.toolchain import SOURCES, nvcc, on

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]


def lay_out_pictures(folder):
    (folder / "visual.json").write_text(json.dumps(PORTRAIT))
    Image.fromarray(noise((3360, 3360, 3))).save(folder / "castle_qs8x6a0.75.jpg")
    for i in range(7):
        Image.fromarray(noise((9, 16, 3), seed=i)).save(folder / f"view{i}.png")
    source = ["-f", "lavfi", "-i", "testsrc=3360x3360", "-frames", 1]
    run("ffmpeg", "-nostdin", *source, "quilts.mp4", cwd=folder)


def lay_out_kernels(folder):
    shutil.copy(SOURCES / "answer.cuh", folder)
    shutil.copy(SOURCES / "squares.cu", folder / "a.cu")
    shutil.copy(SOURCES / "square.cu", folder / "b.cu")
    nvcc(folder / "old.a", "-lib", "-rdc=true", "texture.cu")


@pytest.mark.rust
@pytest.mark.parametrize("slow", [False, pytest.param(True, marks=pytest.mark.dist)])
@pytest.mark.parametrize(
    "page", [page for page in PAGES if re.search(r"```\w+\n", (ROOT / page).read_text())]
)
def test_the_snippets_run(page, slow, tmp_path, prefix):
    folder = new_crate(tmp_path)
    if page == "docs/interleave.md":
        lay_out_pictures(folder)
    if page == "docs/kit.md" and slow:
        lay_out_kernels(folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = searching(prefix) | {"PATH": path, "CARGO_TARGET_DIR": None, "CARGO_NET_OFFLINE": "true"}
    blocks = follow(page, folder, partial(run, env=env, input=""), slow=slow)
    assert blocks > 0 or (page == "docs/kit.md" and not slow)  # Each of its commands is slow.


@pytest.mark.rust
@pytest.mark.dist
def test_the_contributors_kernel_works_in_each_language(tmp_path, device):
    tree, package = tmp_path / "tree", tmp_path / "cuseal"
    ignored = shutil.ignore_patterns(".*", "build", "dist", "target")
    shutil.copytree(ROOT, tree, symlinks=True, ignore=ignored)
    assert follow("CONTRIBUTING.md", tree) == 1

    shutil.copytree(Path(cuseal.__file__).parent, package)
    shutil.copy(tree / "bindings/python/cuseal/_scale.py", package)
    shutil.copy(tree / "build/scale/libcuseal.so.1", package / "lib")
    program = f"""import numpy
from cuseal._scale import scale
print(scale(numpy.float32([1, 2]), 3, device={device!r}))"""
    assert python(program, cwd=tmp_path, env=on(device) | {"LD_LIBRARY_PATH": None}) == "[3. 6.]\n"

    with (tree / "bindings/rust/cuseal/src/lib.rs").open("a") as crate:
        crate.write("pub mod scale;\n")
    run("cargo", "check", "-p", "cuseal", cwd=tree, env={"CARGO_TARGET_DIR": None})


@pytest.mark.parametrize("page", [*PAGES, "CONTRIBUTING.md"])
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"`[^`]*`", "code", re.sub(r"(?s)```.*?```", "", (ROOT / page).read_text()))
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    assert [
        page for page in PAGES[1:] if f"]({page})" not in (ROOT / "README.md").read_text()
    ] == []


def test_help_has_words_for_every_public_name():
    def lacks_words(value):
        is_documented = callable(value) or isinstance(value, property)
        # pybind11 starts each docstring with the signature.
        return is_documented and not re.sub(r"^\w+\(.*", "", value.__doc__ or "").strip()

    values = {}
    for module in map(importlib.import_module, set(MODULES) - {"cuseal.typing"}):
        for name in module.__all__:
            value = values[name] = getattr(module, name)
            members = vars(value) if inspect.isclass(value) else ()
            values |= {f"{name}.{m}": getattr(value, m) for m in members if not m.startswith("_")}
    assert [name for name, value in values.items() if lacks_words(value)] == []


def test_the_headers_have_words_for_every_function():
    paragraphs = "\n\n".join(path.read_text() for path in ROOT.glob("capi/include/*/*.h")).split(
        "\n\n"
    )
    functions = [each for each in paragraphs if re.search(r"cuseal_\w+\(", each)]
    assert len(functions) > 50
    assert [each for each in functions if not each.startswith("/*")] == []
