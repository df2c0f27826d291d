"""Launching plain kernels from Python."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cuseal
from support import python, run
from support.frameworks import Home
from support.toolchain import CUSEAL, SOURCES

pytestmark = pytest.mark.xdist_group("plain")


def test_a_kernel_has_its_name_in_cxx_too(plain):
    assert plain.power_size_t_3 is plain["power<size_t,3>"] is getattr(plain, "power<size_t, 3>")
    assert plain.reverse is plain["tiles::reverse"]
    assert "out: may be written, float32" in plain["power<float, 2>"].__doc__
    assert all(name.isidentifier() for name in plain.__all__)
    with pytest.raises(cuseal.NotFoundError):
        plain["power<int, 2>"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda k: k(None), "shape is a kernel: launch it as shape[grid, block](...)"),
        (lambda k: k[1], "shape is a kernel"),
        (lambda k: k[1, 1](None, None), "takes 1 positional arguments, but 2 were given"),
        (lambda k: k[1.5, 1](None), "`grid` must be an integer, not float"),
        (lambda k: k[1, (1, 1, 1, 1)](None), "`block` must have 1 to 3 items, not 4"),
        (lambda k: k[1, 1, -1](None), "`shared_bytes` must be from 0"),
        (lambda k: k[1, 1](np.zeros(6, "u4")), "`arg0` is in pageable host memory"),
    ],
)
def test_a_mistake_is_named(plain, call, message):
    with pytest.raises(cuseal.Error, match=re.escape(message)):
        call(plain.shape)


@pytest.mark.skipif(bool(cuseal.devices()), reason="there is a GPU")
def test_with_no_gpu_a_launch_names_the_cause(plain):
    with pytest.raises(cuseal.NoDeviceError):
        plain.shape[1, 1](None)


def test_the_runtime_is_given_the_kernel_and_its_arguments(tmp_path, mock):
    library = tmp_path / "liblaunches.so"
    build = ["build", SOURCES / "launches.cu", "--kernel", "mixed", "--kernel", "typed<float>"]
    run(*CUSEAL, *build, "-o", library, env={"LDFLAGS": "-Wl,--wrap=cudaLaunchKernel"})
    program = """import ctypes, cuseal, sys
lib = cuseal.load(sys.argv[1])
lib.mixed[(2, 3), 4, 5](-6, {"letter": ord("p"), "number": 0.25}, 0x1000, 1.5)
lib.typed_float[0, 1](1)
lib.typed_float[1, (7, 8, 9)](2.5)
x = cuseal.empty(4, "f4", "cuda")
lib.mixed[1, 1](0, (48, 0), x, 0)
class Stream(ctypes.Structure):
    _fields_ = [("type", ctypes.c_int), ("id", ctypes.c_int), ("handle", ctypes.c_void_p)]
ones = (ctypes.c_uint * 3)(1, 1, 1)
launch = ctypes.CDLL(sys.argv[1]).launches_typed_float__launch
assert launch(Stream(2, 0, None), ones, ones, 8, ctypes.c_float(3.5)) == 0"""
    first, second, of_array, from_c = python(program, library, env=mock).splitlines()
    assert first == "2,3,1 4,1,1 5 mixed -6 p 0.25 0x1000 1.5"
    assert (second, from_c) == ("1,1,1 7,8,9 0 typed 2.5", "1,1,1 1,1,1 8 typed 3.5")
    assert re.fullmatch(r"1,1,1 1,1,1 0 mixed 0 0 0 0x\w+ 0", of_array)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["torch", "cupy", "cuseal"])
def test_each_kind_of_kernel(plain, name):
    home, numbers = Home(name, "cuda"), np.arange(1000, dtype="f4")
    x, y = home.put(numbers), home.put(np.ones(1000, "f4"))
    plain.saxpy[4, 256](2, x, y, 1000)
    plain.saxpy[0, 256](2, x, y, 1000)
    assert_array_equal(home.get(y), 2 * numbers + 1)

    plain.fill_span[1, 2]({"data": y, "count": 2}, 0.5, {"origin": (0, 0, 2), "length": 4})
    assert home.get(y)[:3].tolist() == [6.5, 6.5, 5]

    extents = home.put(np.zeros(6, "u4"))
    plain.shape[(2, 3), [4, 5, 6]](extents)
    assert home.get(extents).tolist() == [2, 3, 1, 4, 5, 6]

    wide = home.put(np.uint64([2**20]))
    plain["power<size_t, 3>"][1, 1](out=wide, x=wide, count=1)
    assert home.get(wide).tolist() == [2**60]


@pytest.mark.gpu
def test_it_asks_for_much_shared_memory(plain, torch):
    x = torch.arange(15000, dtype=torch.int32, device="cuda")
    plain.reverse[1, 256, 4 * len(x)](x, len(x))
    assert x.tolist() == list(range(15000))[::-1]
    for shape in [(1, 2048), (1, 1, 1 << 20), ((1, 1 << 20), 1)]:
        with pytest.raises(ValueError, match=r"the GPU refuses .* up to 1024 threads"):
            plain.reverse[shape](x, 1)
    plain.reverse[1, 1, 8](x, 2)
    assert x[:2].tolist() == [14998, 14999]


@pytest.mark.gpu
def test_it_reaches_pinned_memory(plain, torch):
    x, y = torch.ones(4).pin_memory(), cuseal.pinned_empty(4, "f4")
    y.numpy()[...] = 1
    plain.saxpy[1, 4](2, x, y, 4)
    assert y.numpy().tolist() == [3] * 4


@pytest.mark.gpu
def test_a_graph_captures_it(plain, torch):
    x, y = torch.ones(2, 4, device="cuda")
    plain.saxpy[1, 4](1, x, y, 4)
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        plain.saxpy[1, 4](1, x, y, 4)
    graph.replay()
    graph.replay()
    assert y.tolist() == [4] * 4
