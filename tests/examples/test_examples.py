"""The examples, run as a user runs them: the programs themselves, with an empty environment."""

import hashlib
import re
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.io import wavfile

import cuseal
from support import BUILD, INCLUDES, LIBRARY, LOADER, ROOT, fails, needed_libraries, run, vectors
from support.toolchain import on

RUST = BUILD / "cargo/release"
EXAMPLES = {
    "safe": [RUST / "example-safe"],
    "bare": [RUST / "example-bare"],
    "plugin": [BUILD / "plugin_host", LIBRARY],
    "ctypes": [sys.executable, ROOT / "examples/python/with_ctypes.py", LIBRARY],
    "python": [sys.executable, ROOT / "examples/python/nonces.py"],
}


@pytest.mark.xdist_group("examples")
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_matches_the_published_plot(name, device):
    empty = [] if name == "python" else ["-i"]
    hidden = ["CUDA_VISIBLE_DEVICES="] if device == "cpu" else []
    output = run("env", *empty, *hidden, *EXAMPLES[name])
    used = re.search(r" on (.+): \d+ nonces at \d+ nonces/s; equals the published plot", output)[1]
    assert used.startswith("CPU") == (device == "cpu")


def test_the_rust_example_writes_the_published_plot(tmp_path):
    digest, *plot = vectors("plots.txt")[0]
    run("env", "-i", RUST / "example-safe", *plot, tmp_path)
    assert hashlib.sha256((tmp_path / "_".join(plot)).read_bytes()).hexdigest() == digest


def test_no_example_links_anything_of_cuda():
    system = {"libc.so.6", "libdl.so.2", "libgcc_s.so.1", "libm.so.6", LOADER}
    soname = f"libcuseal.so.{cuseal.build_info()['abi_version'][0]}"
    assert needed_libraries(RUST / "example-safe") - system == set()
    assert needed_libraries(RUST / "example-bare") - system == {soname}
    assert needed_libraries(BUILD / "plugin_host") <= {"libc.so.6", "libdl.so.2"}


def test_the_plugin_host_refuses_another_abi(tmp_path):
    source = "void cuseal_abi_version(int* major, int* minor) { *major = 99; *minor = 0; }"
    run("cc", "-shared", "-x", "c", *INCLUDES, "-", "-o", tmp_path / "later.so", input=source)
    assert "has 99.0" in fails(BUILD / "plugin_host", tmp_path / "later.so")


def test_own_kernels_from_rust(device):
    hidden = ["CUDA_VISIBLE_DEVICES="] if device == "cpu" else []
    output = run("env", "-i", *hidden, RUST / "example-swiglu")
    assert re.fullmatch(
        rf"SwiGLU from Rust on {device}(:0)?: \[-0.8068, 0.0000, 5.2848\]\n", output
    )


@pytest.mark.parametrize(
    "command",
    [
        [sys.executable, ROOT / "examples/neighbours/call.py", BUILD / "libneighbours.so"],
        [RUST / "example-neighbours"],
        [BUILD / "neighbours/main"],
    ],
    ids=["python", "rust", "c"],
)
def test_neighbours_from_each_language(command, device):
    assert run(*command, env=on(device)) == f"on {device}: 0-0 0-1 2-3\n"


def test_the_lenticular_example_draws_the_picture_in_the_docs(tmp_path):
    run(sys.executable, ROOT / "examples/python/lenticular.py", tmp_path / "out.png")
    drawn, shown = (
        np.asarray(Image.open(path))
        for path in (tmp_path / "out.png", ROOT / "docs/lenticular.png")
    )
    assert (drawn != shown).mean() < 0.01  # Versions of Pillow may round a disc's edge differently.


def test_the_low_pass_filter_keeps_the_low_tone(tmp_path):
    low, high = (8000 * np.sin(2 * np.pi * hertz * np.arange(8000) / 8000) for hertz in (200, 3000))
    wavfile.write(tmp_path / "in.wav", 8000, np.stack([low + high, high], 1).round().astype("i2"))
    run(
        sys.executable, ROOT / "examples/python/low_pass.py", "in.wav", "out.wav", 900, cwd=tmp_path
    )
    left, right = wavfile.read(tmp_path / "out.wav")[1][200:-200].T
    assert max(abs(left - low[200:-200]).max(), abs(right).max()) < 3
