"""What users built against a release still runs, and its sources still build."""

import platform

import numpy as np
import pytest

import cuseal
from support import BUILD, ROOT, run
from support.plots import assert_holds_only, name_of
from support.toolchain import CUSEAL, on

pytestmark = pytest.mark.xdist_group("frozen")
FROZEN = ROOT / "tests/abi/frozen"
PRINTED = """structs 7 7 1
refusal 1
sort 1 2 3 4
fft 10 -2 2
interleave 6 4 2
plot 1 1337 1
"""
PRINTED_1_1 = """sums 4.0 6.0 13.0
top 9.0 5.0
unique 1.0 3.0 4.0
filtered 14.0 33.0 40.0
ramp 0.0 2.0 4.0
"""
WAYS = ["as it was built", "built again"]


def binaries_of(release, way, tmp_path_factory):
    if way == "as it was built":
        if platform.machine() != "x86_64":
            pytest.skip("it was built for x86-64")
        return FROZEN / release
    folder, package = tmp_path_factory.mktemp("frozen"), run(*CUSEAL, "--cmake-prefix").strip()
    run("cmake", "-S", FROZEN / release, "-B", folder, f"-DCMAKE_PREFIX_PATH={package}")
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module", params=WAYS)
def binaries(request, tmp_path_factory):
    return binaries_of("1.0", request.param, tmp_path_factory)


@pytest.fixture(scope="module", params=WAYS)
def binaries_1_1(request, tmp_path_factory):
    return binaries_of("1.1", request.param, tmp_path_factory)


def test_the_c_client(binaries, tmp_path, device):
    assert (
        run(binaries / "client", cwd=tmp_path, env=on(device) | {"LD_LIBRARY_PATH": BUILD})
        == PRINTED
    )
    assert_holds_only(tmp_path, name_of(1))


def test_the_sealed_library(binaries):
    library = cuseal.load(binaries / "libfrozen.so")
    y, out = np.ones(3, "f4"), np.zeros(())
    library.saxpy(2, np.float32([1, 2, 3]), y=y)
    assert y.tolist() == [3, 5, 7]

    matrix = np.arange(16, dtype="i4").reshape(4, 4)[::-2, ::2]
    library.trace(matrix, None, -3, False, out)
    assert out == -3 * matrix.trace()
    library.trace(matrix.astype(float), np.int64([5]), 1, True, out)
    assert out == matrix.trace() + 105
    with pytest.raises(cuseal.InvalidArgumentError, match="old_saxpy: `y` must have shape"):
        library.saxpy(2, y[:2].copy(), y)


@pytest.mark.parametrize(
    ("language", "declaration"),
    [("c", "cuseal_status old_trace("), ("rust", "pub unsafe fn trace("), ("pyi", "def trace(")],
)
def test_its_bindings(binaries, language, declaration):
    assert declaration in run(*CUSEAL, "bindings", binaries / "libfrozen.so", "--lang", language)


def test_the_c_client_of_1_1(binaries_1_1, device):
    env = on(device) | {"LD_LIBRARY_PATH": f"{BUILD}:{binaries_1_1}"}
    assert run(binaries_1_1 / "client", env=env) == PRINTED_1_1


def test_the_sealed_library_of_1_1(binaries_1_1):
    library = cuseal.load(binaries_1_1 / "libfrozen.so")
    ramp = library.ramp(library.Ramp(sign=library.Sign.minus), stream=cuseal.Stream("cpu"))
    assert ramp.numpy().tolist() == [0, -0.5, -1]
    assert library.tally(4).add([1, 2]) == (7, "odd")
    assert library.plain_mean(np.float32([1, 2]), 2) == 1.5
    for language, declaration in [("c", "old_ramp("), ("rust", "fn ramp("), ("pyi", "class Tally")]:
        assert declaration in run(*CUSEAL, "bindings", library.__file__, "--lang", language)
