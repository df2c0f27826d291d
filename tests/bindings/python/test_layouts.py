"""Any strides, axis and dtype that a function takes give NumPy's result."""

import array

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cuseal
from support.frameworks import homes

NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
# Around the sides of the tiles that transpose.
SHAPES = st.lists(st.sampled_from([1, 2, 7, 8, 17, 33]), min_size=1, max_size=3)


@st.composite
def layouts(draw, shape):
    """The shape of some memory, and a function that gives a view of `shape` into it."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1])) for _ in shape]
    start = draw(st.integers(0, 1))
    whole = [start + shape[axis] * abs(steps[axis]) for axis in order]
    cuts = [slice(None, None, step) for step in steps]
    kept = [slice(start, start + extent) for extent in shape]
    return whole, lambda memory: memory.transpose(*np.argsort(order).tolist())[tuple(cuts)][
        tuple(kept)
    ]


@homes("numpy", "cupy")
@settings(max_examples=150)
@given(data=st.data(), shape=SHAPES, dtype=st.sampled_from(NUMBERS))
def test_a_copy_between_any_layouts_converts_as_numpy_does(home, data, shape, dtype):
    (whole, view), (out_whole, out_view) = data.draw(layouts(shape)), data.draw(layouts(shape))
    source = np.random.default_rng(0).integers(-999, 999, whole).astype(dtype)
    result_type = {"f2": "f4"}.get(dtype, dtype if dtype[0] in "fc" else "f8")
    expected = np.zeros(out_whole, result_type)
    memory = home.put(expected.copy())
    out_view(expected)[...] = view(source)
    cuseal.fft.fftn(view(home.put(source)), axes=(), out=out_view(memory))
    assert_array_equal(home.get(memory), expected)


@homes("numpy", "cupy")
@settings(max_examples=60)
@given(data=st.data(), shape=SHAPES, dtype=st.sampled_from(["i4", "f8"]))
def test_any_axis_of_any_layout(home, data, shape, dtype):
    whole, view = data.draw(layouts(shape))
    axis = data.draw(st.sampled_from([None, *range(-len(shape), len(shape))]))
    source = np.random.default_rng(0).permutation(np.prod(whole)).reshape(whole).astype(dtype)
    for name in ("sort", "argsort", "cumsum", "sum", "argmax"):
        result = getattr(cuseal, name)(view(home.put(source)), axis)
        assert_array_equal(home.get(result), getattr(np, name)(view(source), axis), strict=True)


@homes("numpy", "cupy")
@given(data=st.data(), rows=st.integers(1, 40), columns=st.integers(1, 40))
def test_bytes_in_any_layout(home, data, rows, columns):
    whole, view = data.draw(layouts([rows, columns, 64]))
    source = np.random.default_rng(0).integers(0, 256, whole, "u1")
    result = cuseal.plot.transpose(view(home.put(source)))
    assert_array_equal(home.get(result), view(source).swapaxes(0, 1))


@homes("numpy", "cupy")
def test_scoops_at_odd_addresses(home):
    memory = np.random.default_rng(0).integers(0, 256, 1 + 6 * 64, "u1")
    scoops, out = (home.put(memory.copy())[1:].reshape(*shape, 64) for shape in [(2, 3), (3, 2)])
    cuseal.plot.transpose(scoops, out=out)
    assert_array_equal(home.get(out), memory[1:].reshape(2, 3, 64).swapaxes(0, 1))


def test_doubles_are_rounded_once_to_halves(device):
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype("f8")
    ties = np.append((halves[1:] + halves[:-1]) / 2, [65520, 1e300, 1e-300])
    near = np.outer(ties, [1, 1 + 2**-30, 1 - 2**-30, -1 - 2**-30, -1 + 2**-30]).reshape(-1, 1)
    with np.errstate(over="ignore"):
        assert_array_equal(cuseal.sum(near, 1, "f2", device=device), near[:, 0].astype("f2"))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_every_float_of_16_bits_is_converted_exactly(torch, device, dtype):
    every = torch.arange(-(2**15), 2**15, dtype=torch.int16, device=device).view(
        getattr(torch, dtype)
    )
    converted = cuseal.fft.fftn(every, axes=())
    assert_array_equal(converted.cpu(), every.float().cpu(), strict=True)
    assert converted.signbit().equal(every.view(torch.int16) < 0)


@homes("numpy", "cupy")
@pytest.mark.parametrize("dtype", NUMBERS)
def test_a_condition_of_any_numbers(home, dtype):
    condition = np.array([0, 1, 0, 64]).astype(dtype) * (1j if dtype[0] == "c" else True)
    chosen = cuseal.compress(home.put(condition.astype(dtype)), home.put(np.arange(4)))
    assert home.get(chosen).tolist() == [1, 3]


def test_what_no_tensor_can_describe_is_copied_in_and_out():
    records = np.zeros(3, [("flag", "u1"), ("key", "f4"), ("rank", ">f4")])
    records["key"] = [3, 1, 2]
    cuseal.sort(records["key"], out=records["rank"])
    assert records.tolist() == [(0, 3, 1), (0, 1, 2), (0, 2, 3)]


def test_a_plain_buffer_gives_a_numpy_array():
    assert_array_equal(cuseal.sort(array.array("d", [2, 1])), np.array([1.0, 2.0]), strict=True)


@homes()
@pytest.mark.parametrize("other", ["numpy", "torch", "jax", "cuseal"])
def test_keys_and_values_each_keep_their_kind(home, other):
    second = type(home)(other, "cpu")
    keys, values = cuseal.sort_pairs(home.put(np.int32([2, 1])), second.put(np.float32([5, 6])))
    assert (home.get(keys).tolist(), second.get(values).tolist()) == ([1, 2], [6, 5])


def test_what_is_flattened_may_have_any_number_of_dimensions():
    deep = np.arange(512)[::-1].reshape([2] * 9)
    for name in ("sort", "argsort", "cumsum"):
        assert_array_equal(getattr(cuseal, name)(deep, None), getattr(np, name)(deep, None))
    assert_array_equal(cuseal.unique(deep), np.unique(deep))
    assert_array_equal(cuseal.sort_pairs(deep, -deep, None)[1], -np.arange(512))
