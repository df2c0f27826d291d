"""Nothing public is removed or changed. Each guard is also shown a change, and an addition."""

import re
import shutil

import pytest

import cuseal
from support import LIBRARY, ROOT
from support.surface import BASELINES, RELEASES, broken, c, python, rust, tools


def recorded(kind, release=RELEASES[-1]):
    return (BASELINES / release / f"{kind}.txt").read_text().splitlines()


def edit(path, old, new):
    text = path.read_text()
    assert re.search(old, text)
    path.write_text(re.sub(old, new, text, count=1))


@pytest.mark.parametrize("release", RELEASES)
def test_the_abi_is_kept(tmp_path, release):
    as_then = c.describe(c.without_growth(c.preprocessed(), release), tmp_path)
    assert c.breaks(as_then, release) == ""
    assert c.breaks(LIBRARY, release) == ""


@pytest.mark.parametrize(
    "kind", ["c", "python", "tools", pytest.param("rust", marks=pytest.mark.rust)]
)
def test_the_names_are_kept(kind):
    module = {"c": c, "python": python, "rust": rust, "tools": tools}[kind]
    now = list(module.names())
    assert [fact for release in RELEASES for fact in broken(recorded(kind, release), now)] == []


@pytest.mark.parametrize(
    ("header", "old", "new", "named"),
    [
        ("memory.h", "cuseal_status cuseal_zero.*", "", "cuseal_zero"),
        ("memory.h", "int32_t device_id", "int64_t device_id", "cuseal_trim_memory"),
        ("memory.h", r"cuseal_tensor\* out", r"\g<0>, int32_t flags", "cuseal_zero"),
        ("types.h", "uint64_t byte_offset;", r"\g<0> int32_t more;", "cuseal_tensor"),
        ("plot_file.h", "uint64_t start;", r"uint64_t more; \g<0>", "cuseal_plot_info"),
        ("plot_file.h", "uint64_t done;", "double done; uint64_t more;", "cuseal_plot_info"),
        ("array.h", "CUSEAL_MIN 1", "CUSEAL_MIN 9", "CUSEAL_MIN"),
        ("plot_file.h", "uint64_t done;", r"\g<0> uint64_t more;", None),
        ("memory.h", "cuseal_status cuseal_zero", r"void cuseal_more(void); \g<0>", None),
        ("array.h", "#define CUSEAL_MIN", r"#define CUSEAL_PRODUCT 5\n\g<0>", None),
    ],
)
def test_the_guard_of_c(tmp_path, header, old, new, named):
    for layer in ("capi", "kit"):
        shutil.copytree(ROOT / layer / "include", tmp_path, dirs_exist_ok=True)
    edit(tmp_path / "cuseal" / header, old, new)
    includes = [f"-I{tmp_path}"]
    report = c.breaks(c.describe(c.without_growth(c.preprocessed(includes)), tmp_path))
    report += "".join(broken(recorded("c"), c.names(includes)))
    assert named in report if named else report == ""


@pytest.mark.parametrize(
    ("function", "breaks"),
    [
        (None, True),
        (lambda gpu=0: None, True),
        (lambda device_id=1: None, True),
        (lambda device_id: None, True),
        (lambda *, device_id=0: None, True),
        (lambda device_id=0, /: None, True),
        (lambda wait=False, device_id=0: None, True),
        (lambda device_id=0, *, wait: None, True),
        (lambda device_id=0, wait=False, *, more=None: None, False),
    ],
)
def test_the_guard_of_python(monkeypatch, function, breaks):
    others = [name for name in cuseal.__all__ if name != "trim_memory"]
    monkeypatch.setattr(cuseal, "__all__", [*others, "more"] + ["trim_memory"] * bool(function))
    monkeypatch.setattr(cuseal, "more", lambda x: x, raising=False)
    monkeypatch.setattr(cuseal, "trim_memory", function)
    blamed = {fact.split(" | ")[0] for fact in broken(recorded("python"), python.names())}
    assert blamed == ({"cuseal.trim_memory"} if breaks else set())


@pytest.mark.rust
@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("error.rs", "pub fn cause_id", "pub(crate) fn cause_id", "Error::cause_id"),
        ("error.rs", r"cause_id\(&self", "cause_id(&mut self", "Error::cause_id"),
        ("error.rs", "Debug, PartialEq, Eq, Hash", "Debug, PartialEq, Eq", "ErrorKind"),
        ("element.rs", "pub im: T,", r"\g<0>\n/// More.\npub more: T,", "Complex"),
        ("error.rs", "    Other,", r"\g<0>\n/// More.\nMore,", None),
        ("error.rs", "impl Error {", r"\g<0>\n/// More.\npub fn more() {}", None),
    ],
)
def test_the_guard_of_rust(tmp_path, file, old, new, named):
    crate = shutil.copytree(
        ROOT / "bindings/rust/cuseal-abi", tmp_path / "bindings/rust/cuseal-abi"
    )
    shutil.copy(ROOT / "Cargo.toml", tmp_path)
    edit(tmp_path / "Cargo.toml", r"(?s)\nmembers = .*?\n\n", '\nmembers = ["bindings/rust/*"]\n')
    edit(crate / "src" / file, old, new)
    before = [each for each in recorded("rust") if each.startswith("cuseal_abi::")]
    blamed = {fact.split(" | ")[0] for fact in broken(before, rust.names(["cuseal-abi"], tmp_path))}
    assert blamed == ({f"cuseal_abi::{named}"} if named else set())
