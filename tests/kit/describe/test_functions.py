"""Plain functions from Python, by the types that the compiler has recorded."""

import ctypes
import inspect
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cuseal
from support import python
from support.frameworks import Home, framework
from support.toolchain import on

pytestmark = pytest.mark.xdist_group("plain")
OPTIONS = {"scale": 1.5, "steps": [3, -4], "mode": "slow"}


def test_numbers_keep_their_widths_and_signs(plain):
    assert (
        plain.my_numbers(-128, 65535, -(2**40), 2**50, 0.5, 0.25, True) == 65408.75 - 2**40 + 2**50
    )
    assert plain.my_negated(5) == -5
    assert (plain.maths_twice_int(2), plain["maths::twice(double)"](0.25)) == (4, 0.5)


@given(st.floats() | st.floats(width=16) | st.integers(-4096, 4096).map(lambda n: n / 2**25))
def test_a_half_is_rounded_as_numpy_does(plain, number):
    with np.errstate(over="ignore"):
        assert repr(plain.my_half(number)) == repr(float(np.float16(number)))


@given(st.floats(width=32))
def test_a_bfloat16_is_rounded_as_pytorch_does(plain, number):
    torch = framework("torch")
    assert_array_equal(plain.my_bfloat(number), torch.tensor(number).bfloat16().item())


def test_a_pointer_takes_an_array_none_or_an_address(plain):
    x, out = np.float32([1, 2, 3]), np.zeros(3, "f4")
    plain.my_scale(out, x, 2, 3)
    assert out.tolist() == [2, 4, 6]
    plain.my_scale(count=2, out=out.ctypes.data, x=out, factor=10)
    assert out.tolist() == [20, 40, 6]
    assert [plain.my_address(each) for each in (None, 7, x)] == [0, 7, x.ctypes.data]
    assert plain.my_second(x) == x[1:].ctypes.data
    total = ctypes.c_double(1)
    plain.my_accumulate(np.ones(4), total, 4)
    assert total.value == 5


def test_a_pointer_to_vectors_takes_their_lanes(plain):
    lanes = cuseal.empty([2, 4], "float32", "cpu").numpy()
    lanes[...] = np.arange(8).reshape(2, 4)
    assert plain.my_last_lane(lanes, 1) == plain.my_last_lane(lanes.ravel(), 1) == 7
    assert plain.my_imaginary(np.complex64([1 + 2j])) == 2
    with pytest.raises(ValueError, match="`x` must hold whole vectors of 4"):
        plain.my_last_lane(lanes[0, :3], 0)
    with pytest.raises(ValueError, match="`x` must start at a multiple of 16"):
        plain.my_last_lane(lanes.ravel()[1:5], 0)


def test_strings(plain):
    assert [plain.my_length(each) for each in ("größe", b"ab", None, np.int8([1, 0]))] == [
        7,
        2,
        99,
        1,
    ]
    assert (plain.my_name("fast"), plain.my_name("exact")) == ("fast", None)


def test_an_enum_may_hold_any_number(plain):
    assert plain.my_next("slow") is plain.Mode.fast
    assert plain.my_next(3) is plain.Mode.exact
    assert plain.my_next(plain.Mode.exact) == 5


def test_structs_by_value(plain):
    assert plain.my_doubled(OPTIONS) == plain.Options(3, (6, -8), plain.Mode.slow)
    moved = plain.my_moved(0, {"origin": (1, 2, 3), "length": 0.1}, plain.float3(1, 1, 1))
    assert moved == plain.Ray(plain.float3(2, 3, 4), 0.1)
    assert [plain.my_threads(each) for each in (5, (2, 3), {"x": 2, "y": 3, "z": 4})] == [5, 6, 24]
    data = np.zeros(3, "f4")
    plain.my_fill({"data": data, "count": 2}, 7)
    assert data.tolist() == [7, 7, 0]


def test_structs_by_address(plain):
    assert [plain.my_scale_of(each) for each in (OPTIONS, None, np.float32([9, 0, 0, 0]))] == [
        1.5,
        -1,
        9,
    ]
    assert plain.my_scale_in(OPTIONS) == 1.5
    as_dict, as_struct = dict(OPTIONS), plain.Options(**OPTIONS)
    for each in (as_dict, as_struct):
        plain.my_defaults(each)
    assert as_struct == plain.Options(**as_dict) == plain.Options(0.5, (1, 2), plain.Mode.exact)
    span = plain.Span(data := np.zeros(3, "f4"), 3)
    plain.my_shorten(span)
    assert span.count == 2
    assert span.data is data


def test_handles(plain):
    counter = plain.my_counter(10)
    assert plain.my_count(counter) == 11
    plain.my_close(counter)
    assert not counter

    assert plain.my_open(counter, 20) == 0
    status, returned = plain.my_open(30)
    by_name = plain.my_open(start=40)[1]
    assert [status, *map(plain.my_count, (counter, returned, by_name))] == [0, 21, 31, 41]
    assert plain.my_open(-1) == (1, None)
    assert plain.my_opaque() == plain.Opaque(8) != plain.Counter(8)


def test_a_pointer_into_an_array_of_structs_is_no_handle(plain):
    spans, options = np.uint64([[0, 1], [0, 2]]), np.float32([9, 0, 0, 0])
    assert plain.my_longer(spans) == spans[1].ctypes.data
    assert plain.my_first_scale(np.uint64([options.ctypes.data])) == 9
    assert plain.my_address(plain.my_opaque()) == 8


def test_the_stream_is_left_out(plain):
    assert list(inspect.signature(plain.my_stream).parameters) == ["before", "after", "stream"]
    assert plain.my_stream(2, 3, stream=plain.my_no_stream()) == 6


def test_a_cuda_status_is_an_exception(plain):
    assert plain.my_status(0) is None
    with pytest.raises(cuseal.Error) as raised:
        plain.my_status(1)
    if cuseal.devices():
        assert re.fullmatch("my_status: .*cudaErrorInvalidValue.*", str(raised.value))
    else:
        assert raised.value.cause in ("no-driver", "no-device")


X = np.ones(2, "f4")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.my_negated(128), "my_negated: `x` must be from -128 to 127, not 128"),
        (lambda p: p.my_scale(X, np.ones(2), 1, 2), "`x` must have dtype float32, not float64"),
        (lambda p: p.my_scale(X, np.ones(4, "f4")[::2], 1, 2), "`x` must be contiguous"),
        (lambda p: p.my_scale(np.frombuffer(bytes(8), "f4"), X, 1, 2), "`out` is written, but"),
        (
            lambda p: p.my_scale(X, [1.0], 1, 1),
            "`x` must be an array, an address or None, not list",
        ),
        (lambda p: p.my_scale(X, True, 1, 1), "`x` must be an array, an address or None, not bool"),
        (lambda p: p.my_scale_in(None), "`options` must not be NULL"),
        (lambda p: p.my_fill({"data": np.ones(1), "count": 1}, 0), "`span.data` must have dtype"),
        (lambda p: p.my_doubled((1, 2)), "`options` must have 3 items, not 2"),
        (lambda p: p.my_count(p.my_opaque()), "`counter` must be a Counter or None, not Opaque"),
        (lambda p: p.my_count(8), "`counter` must be a Counter or None, not int"),
        (lambda p: p.my_length("a\0b"), "`text` must have no NUL"),
    ],
)
def test_a_mistake_is_named(plain, call, message):
    with pytest.raises(cuseal.Error, match=re.escape(message)):
        call(plain)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("my_union", "`either` has the type Either, which is a union"),
        ("my_bits", "has a bit-field"),
        ("my_variadic", "a variable number of arguments"),
        ("my_string", "has its own copy constructor or destructor"),
        ("my_text", r"which only C\+\+ can make"),
        ("my_wide", "its result has the type long double"),
    ],
)
def test_what_cannot_be_described_is_exported_and_listed(plain, plain_path, name, reason):
    assert re.search(
        f"warning: {name} is exported.*{reason}", plain_path.with_name("log.txt").read_text()
    )
    assert hasattr(ctypes.CDLL(str(plain_path)), name)
    with pytest.raises(cuseal.UnsupportedError, match=reason):
        getattr(plain, name)(1)


def test_functions_and_kernels_are_pickled(plain):
    for each in (plain.my_scale, plain.my_open, plain.saxpy):
        assert pickle.loads(pickle.dumps(each)) is each


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["torch", "cupy", "cuseal"])
def test_a_launcher_runs_on_the_gpu(plain, name):
    home = Home(name, "cuda")
    x, out = home.put(np.arange(1000, dtype="f4")), home.put(np.zeros(1000, "f4"))
    plain.my_square(out, x, 1000)
    plain.my_saxpy(2, x, out, 1000, 128)
    assert_array_equal(home.get(out), np.arange(1000) ** 2 + 2 * np.arange(1000))
    with pytest.raises(cuseal.CudaError, match=r"my_saxpy: .*cudaErrorInvalid"):
        plain.my_saxpy(2, x, out, 1000, 4096)
    plain.my_square(out, x, 1000)


def test_a_launcher_that_returns_nothing_says_that_there_is_no_gpu(plain_path):
    program = """import cuseal, sys
lib = cuseal.load(sys.argv[1])
lib.my_fill({"data": None, "count": 0}, 1)
print("libcuda" in open("/proc/self/maps").read())
for _ in range(2):
    try:
        lib.my_saxpy(2, None, None, 1, 32)
    except cuseal.NoDeviceError as error:
        print(str(error).partition(":")[0])
print(lib.my_fill({"data": None, "count": 0}, 1))"""
    lines = python(program, plain_path, env=on("cpu")).split()
    assert lines == ["False", "my_saxpy", "my_saxpy", "None"]


@pytest.mark.gpu
def test_a_failed_launch_is_reported_where_no_array_is_on_the_gpu(plain, torch):
    x, y = torch.ones(2, 100).pin_memory()
    for _ in range(2):
        with pytest.raises(cuseal.CudaError, match=r"my_saxpy: .*cudaErrorInvalid"):
            plain.my_saxpy(2, x.numpy(), y.numpy(), 100, 4096)
    plain.my_saxpy(2, x.numpy(), y.numpy(), 100, 32)
    torch.cuda.synchronize()
    assert y.tolist() == [3] * 100


@pytest.mark.gpu
def test_a_launcher_is_in_order_on_the_current_stream(plain, torch):
    x, out = torch.zeros(2, 1000, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        assert plain.my_stream(0, 0, stream=stream) == stream.cuda_stream
        torch.cuda._sleep(20_000_000)
        x += 3
        plain.my_square(out, x, 1000)
        plain.my_saxpy(2, x, out, 1000, 128)  # It launches on the default stream.
        assert out.sum().item() == 15000
