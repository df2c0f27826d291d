"""Logs as people paste them, and logs that mean harm."""

import gettext
import gzip
import html
import os
import random
import re
import subprocess
import time
from pathlib import Path

import pytest

from cuseal.cli import main
from cuseal.diagnose import log as log_module
from support import attempt, fails, mistakes, run
from support.diagnosis import diagnose, explain, ids
from support.toolchain import CUSEAL, NVCC, TOOLKIT_LIBRARIES

EXPECTED = ["link-order", "missing-device-link", "missing-libstdcxx"]
PASTES = {
    "CRLF": lambda log: log.replace("\n", "\r\n"),
    "UTF-16": lambda log: log.encode("utf-16"),
    "byte order mark": lambda log: "\ufeff" + log,
    "colour": lambda log: re.sub("(undefined|cc )", "\x1b[01;31m\x1b[K\\1\x1b[m\x1b[K", log),
    "lost escapes": lambda log: log.replace("undefined", "[1;31mundefined[0m"),
    "curly quotes": lambda log: log.replace("`", "\u2018").replace("'", "\u2019"),
    "lost backticks": lambda log: log.replace("`", ""),
    "lost quotes": lambda log: log.replace("`", "").replace("'", ""),
    "lost underscores": lambda log: log.replace("__", ""),
    "entities": html.escape,
    "a long entity": lambda log: log + "&#" + "1" * 5000 + ";",
    "Markdown": lambda log: log.replace("`", "\\`").replace("__", "\\_\\_"),
    "bold": lambda log: re.sub(r"`(\w+)'", r"`**\1**'", log),
    "wrapped": lambda log: log.replace("reference to ", "reference to\n"),
    "in a sentence": lambda log: "I ran " + log.replace("-o out", "-o out and got this:", 1),
    "in a script": lambda log: log.replace("-o out", "-o out; ./out", 1),
    "repeated": lambda log: log + log.partition("\n")[2],
    "GitHub": lambda log: re.sub("(?m)^", "2026-01-02T03:04:05.6789012Z ", log),
    "Docker": lambda log: re.sub("(?m)^", "#12 3.456 ", log),
    "quoted mail": lambda log: re.sub("(?m)^", "> ", log),
    "prose": lambda log: log.replace("\n", "\nI don't see why, can't cc or ld find it?\n"),
    "a shell's prompt": lambda log: "me@here:~/a$ " + log.replace(" -o", " \\\n  -o", 1),
    "cut short": lambda log: log[: log.index("collect2") - 4],
}


@pytest.fixture(scope="module")
def log(compiled):
    command = f"cc -fuse-ld=bfd -L{TOOLKIT_LIBRARIES} -lcudart_static main.o relocatable.o -o out"
    return f"{command}\n{mistakes.failing(compiled, *command.split()).output}"


@pytest.mark.parametrize("paste", PASTES)
def test_a_paste_gives_what_the_clean_log_gives(log, paste):
    clean, pasted = explain(log), explain(PASTES[paste](log))
    assert ids(pasted) == ids(clean) == EXPECTED
    assert pasted["causes"][0]["command"] == clean["causes"][0]["command"]


def test_every_translation_of_the_linkers(log):
    catalogues = sorted(Path("/usr/share/locale").glob("*/LC_MESSAGES/[lg]*[ld].mo"))
    forms = {
        (path.parts[-3], form)
        for path in catalogues
        if path.stem in ("ld", "gold")
        for message in (
            "%X%P: %C: undefined reference to `%pT'\n",
            "%s: %s: undefined reference to '%s'\n",
        )
        for form in [
            gettext.translation(path.stem, path.parents[2], [path.parts[-3]]).gettext(message)
        ]
    }
    if len(forms) < 3:
        pytest.skip("binutils' translations are not installed")
    for language, form in forms:
        line = re.sub("%pT|%s(?!.*%s)", "cudaMalloc", form)
        assert ids(explain(line)) == ["missing-cudart"], language


@pytest.mark.parametrize(
    "line",
    [
        "/usr/bin/ld: a.o: Nicht definierter Verweis auf »cuInit«",
        "/usr/bin/ld\xa0: a.c:(.text+0x5)\xa0: référence indéfinie vers «\xa0cuInit\xa0»",
        "a.c:(.text+0x5)\uff1a对\u2018cuInit\u2019未定义的引用",
        "a.c:(.text+0x5): `cuInit' に対する定義されていない参照です",
    ],
)
def test_another_language(line):
    not_found = "/usr/bin/ld: невозможно найти -lcudart"
    assert ids(explain(f"{line}\n{not_found}")) == ["library-not-found", "missing-driver-library"]


def test_logs_with_no_cause(folder):
    (folder / "a.cu").write_text("int f(int e) { int unused; return e == cudaErrorNoDevice; }")
    clean = run(
        NVCC, "-v", "-shared", "-Xcompiler=-fPIC", f"-L{TOOLKIT_LIBRARIES}", "a.cu", cwd=folder
    )
    unrelated = fails("cc", "-xc", "-", input="int helper(); int main() { helper(); }", cwd=folder)
    for text in ("", clean, unrelated, "make: *** [cuda] Error 100", "CUDA error 350"):
        assert ids(explain(text)) == [], text


def test_the_report_for_people_through_a_pipe(log):
    result = attempt(*CUSEAL, "explain", input=log)
    assert result.returncode == 1
    assert re.findall(r"(?m)^\d\. ([\w-]+)", result.stdout) == EXPECTED
    assert run(*CUSEAL, "explain", input="fine") == "Causes: none found.\n"


def test_text_stays_text(tmp_path, capsys):
    (tmp_path / "log").write_text(
        "cc -lcuda 'a;touch hit.o' $(touch) `hit`.o\n"
        "\x07\x9b2J\u202e\x1b]0;title\x07\x1bc undefined reference to `cuInit'"
    )
    assert main(["explain", str(tmp_path / "log")]) == 1
    assert all(line.isprintable() for line in capsys.readouterr().out.split("\n"))
    command = diagnose("explain", "log", cwd=tmp_path)["causes"][0]["command"]
    words = run("sh", "-c", f"printf '%s\\n' {command}", cwd=tmp_path).splitlines()
    assert sorted(words) == ["$(touch)", "-lcuda", "`hit`.o", "a;touch hit.o", "cc"]


def test_a_named_pipe_in_a_log_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "a.o")
    assert ids(explain("cc a.o\nundefined reference to `mine'", tmp_path)) == []


def test_what_is_not_text_is_refused(compiled, log):
    assert diagnose("explain", compiled / "kernel.o") is None
    assert explain(gzip.compress(log.encode())) is None
    assert attempt("sh", "-c", '"$@" <&-', "sh", *CUSEAL, "explain").returncode == 2


def test_many_folders_and_libraries_take_no_time():
    flags = " ".join(f"-L/absent{i} -lmine{i}" for i in range(2000))
    started = time.process_time()
    assert ids(explain(f"c++ {flags} a.o\nundefined reference to `mine'")) == []
    assert time.process_time() - started < 2


def test_a_command_in_an_earlier_block_counts(log, monkeypatch):
    monkeypatch.setattr(log_module, "_BLOCK", 10)
    assert ids(explain(log)) == EXPECTED


def test_what_is_past_the_limits_is_refused(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(log_module.LONGEST_LOG + 1)
    for name, message in {"huge": "longer than 1 GiB", "none": "No such", ".": "directory"}.items():
        result = attempt(*CUSEAL, "explain", name, cwd=tmp_path)
        assert (result.returncode, result.stdout.count("\n")) == (2, 1)
        assert message in result.stdout
    endless = subprocess.run([*CUSEAL, "explain", "/dev/zero"], capture_output=True, check=False)
    assert b"a line of more than 16 MiB" in endless.stderr


def test_fuzzed_logs_give_a_report(log, compiled):
    generator = random.Random(4)
    pieces = [*b"\"'`\\ \n(@&#;[\0\xff", *b"-l -o -L .a .o && cc _Z9 @GLIBC_".split()]
    found = set()
    for _ in range(200):
        text = bytearray(log.encode()[: generator.randrange(1, 1500)])
        for piece in generator.choices(pieces, k=8):
            at = generator.randrange(min(len(text), generator.choice([120, 1500])))
            text[at : at + 1] = [piece] if isinstance(piece, int) else piece
        found.update(ids(explain(bytes(text), compiled)))
    assert found >= {"link-order", "missing-cudart"}


def test_a_terminal_of_ascii_gets_other_letters_spelled_out():
    log = "/home/zo\xeb/build.sh: nvcc: command not found"
    result = attempt(*CUSEAL, "explain", input=log, env={"PYTHONIOENCODING": "ascii"})
    assert "| /home/zo\\xeb/build.sh" in result.stdout
