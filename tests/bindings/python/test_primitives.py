"""Every array primitive against NumPy, on each back end."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_allclose

import cuseal
from support.arrays import DTYPES, bits, expected_scan, numbers, same, same_sums, stable_order

each_dtype = pytest.mark.parametrize("dtype", DTYPES)
# On either side of where a back end changes its method.
SHAPES = [(1,), (96,), (1025,), (4096,), (4097,), (300, 33), (5, 2049), (3, 9001), (2, 600_001)]


def small_arrays(min_side=0):
    shapes = arrays.array_shapes(max_dims=3, min_side=min_side, max_side=6)
    return arrays.arrays(st.sampled_from(DTYPES), shapes)


def check_sorts(a, axis, descending, device):
    options = {"axis": axis, "descending": descending, "device": device}
    order = stable_order(a, axis, descending)
    expected = bits(np.take_along_axis(a, order, axis))
    same(cuseal.argsort(a, **options), order)
    same(bits(cuseal.sort(a, **options)), expected)
    for values in (numbers(a.shape, "i4", 1), numbers(a.shape, "u8", 2)):
        keys, moved = cuseal.sort_pairs(a, values, **options)
        same(bits(keys), expected)
        same(moved, np.take_along_axis(values, order, axis))


@each_dtype
@pytest.mark.parametrize("descending", [False, True])
def test_sorts_at_each_size(dtype, descending, device):
    for shape in SHAPES[: None if descending else -1] + [(1, 600_001)] * (not descending):
        check_sorts(numbers(shape, dtype), -1, descending, device)


@given(small_arrays(), st.integers(0, 2), st.booleans())
def test_sorts_along_any_axis(device, a, axis, descending):
    check_sorts(a, axis % a.ndim, descending, device)
    same(cuseal.sort(a, axis=None, device=device), np.sort(a, axis=None))


@pytest.mark.parametrize("scale", [1, 1 << 8, 1 << 24, 0])
def test_keys_that_share_digits(scale, device):
    check_sorts(np.random.default_rng(0).integers(0, 100, 9000, "i4") * scale, -1, False, device)


@each_dtype
def test_scans_and_reductions_at_each_size(dtype, device):
    for shape in SHAPES:
        a, tame = numbers(shape, dtype), numbers(shape, dtype, special=False)
        for exclusive in (False, True):
            options = {"exclusive": exclusive, "device": device}
            same_sums(cuseal.scan(tame, **options), expected_scan(tame, "sum", exclusive), tame)
            for operation, each in itertools.product(("min", "max"), (a, tame)):
                same(
                    cuseal.scan(each, operation, **options),
                    expected_scan(each, operation, exclusive),
                )
        same_sums(
            cuseal.sum(tame, -1, device=device), expected_scan(tame, "sum", False)[..., -1], tame
        )
        for name, each, axis in itertools.product(
            ("min", "max", "argmin", "argmax"), (a, tame), (-1, None)
        ):
            same(getattr(cuseal, name)(each, axis, device=device), getattr(np, name)(each, axis))


@given(small_arrays(min_side=1), st.sampled_from([None, 0, -1]), st.booleans())
def test_extremes_along_any_axis(device, a, axis, keepdims):
    for name in ("min", "max", "argmin", "argmax"):
        ours = getattr(cuseal, name)(a, axis, keepdims=keepdims, device=device)
        same(ours, getattr(np, name)(a, axis, keepdims=keepdims))


@given(small_arrays(), st.sampled_from([None, 0, -1, (), (0, 2)]), st.booleans())
def test_sums_along_any_axis(device, a, axis, keepdims):
    if a.dtype.kind == "f":
        a = np.nan_to_num(a).clip(-9, 9).round()
    if axis != (0, 2) or a.ndim == 3:
        same(
            cuseal.sum(a, axis, keepdims=keepdims, device=device),
            np.sum(a, axis, keepdims=keepdims),
        )
    if not isinstance(axis, tuple):
        same(cuseal.cumsum(a, axis, device=device), np.cumsum(a, axis))
        same(cuseal.cumsum(a, axis, a.dtype, device=device), np.cumsum(a, axis, a.dtype))


def test_a_float_sum_does_not_stall(device):
    ones = np.ones(2**24 + 2**20, "f4")
    assert cuseal.sum(ones, device=device) == ones.size
    assert_allclose(cuseal.cumsum(ones, device=device)[-1], ones.size, 1e-5)


def test_float_sums_do_not_depend_on_the_threads():
    a = numbers(10**6, "f8", special=False)
    for function in (cuseal.sum, cuseal.cumsum):
        same(function(a, threads=1), function(a, threads=3))


@each_dtype
@pytest.mark.parametrize(
    ("size", "cuts"), [(0, 2), (50, 0), (50, 30), (200_000, 70_000), (1_200_000, 1)]
)
def test_segments(dtype, size, cuts, device):
    a, generator = numbers(size, dtype), np.random.default_rng(size)
    offsets = np.sort(generator.integers(0, size + 1, cuts))
    segment = np.searchsorted(offsets, np.arange(size), "right")
    order = np.argsort(a, kind="stable")
    order = order[np.argsort(segment[order], kind="stable")]
    options = {"offsets": offsets, "device": device}
    same(cuseal.argsort(a, **options), order)
    same(bits(cuseal.sort(a, **options)), bits(a[order]))
    same(cuseal.sort_pairs(a, segment + order, **options)[1], (segment + order)[order])

    pieces = np.split(a, offsets)[:2000]
    operations = ["min", "max"] + ["sum"] * (a.dtype.kind != "f")
    for operation, exclusive in itertools.product(operations, (False, True)):
        expected = np.concatenate([expected_scan(piece, operation, exclusive) for piece in pieces])
        same(cuseal.scan(a, operation, exclusive=exclusive, **options)[: expected.size], expected)


@each_dtype
@pytest.mark.parametrize("size", [0, 1, 100, 600_001])
def test_compress_and_unique(dtype, size, device):
    a = numbers(size, dtype)
    for share in (0, 0.1, 1):
        mask = np.random.default_rng(0).random(size) < share
        same(bits(cuseal.compress(mask, a, device=device)), bits(np.compress(mask, a)))
    with np.errstate(invalid="ignore"):
        values, counts = np.unique(a, return_counts=True)
    ours = cuseal.unique(a, return_counts=True, device=device)
    same(ours[0], values)
    same(ours[1], counts)


@given(small_arrays(), st.lists(st.integers(-1, 1)))
def test_a_condition_may_be_short_and_of_any_type(device, a, condition):
    condition = condition[: a.size]
    same(cuseal.compress(condition, a, device=device), np.compress(condition, a))
    same(cuseal.unique(a, device=device), np.unique(a))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cuseal.min(np.zeros((3, 0)), 1), "no elements"),
        (lambda: cuseal.argmax([]), "no elements"),
        (lambda: cuseal.sort(np.zeros(2, "c8")), "must have dtype bool, .*, not complex64"),
        (lambda: cuseal.sort(["a"]), "`a` must hold plain numbers"),
        (lambda: cuseal.sort(np.zeros(2), 1), "axis 1 is out of bounds"),
        (lambda: cuseal.sum(np.zeros((2, 2)), (0, -2)), "repeats an axis"),
        (lambda: cuseal.sort([1, 2], offsets=[2, 1]), "`offsets` must not fall"),
        (lambda: cuseal.sort([1, 2], offsets=[3]), "from 0 to 2"),
        (lambda: cuseal.scan([1], "product"), "`operation`"),
        (lambda: cuseal.cumsum([1], dtype="c8"), "`dtype` must be bool, .*, not complex64"),
        (lambda: cuseal.topk([1, 2], 3), "`k` must be from 0 to the axis's length of 2, not 3"),
        (lambda: cuseal.topk([1, 2], -1), "`k` must be from 0"),
        (lambda: cuseal.sort([1], kind="bubble"), "`kind` must be one of"),
        (lambda: cuseal.argsort([1], kind="stable", stable=True), "cannot both"),
        (lambda: cuseal.sort(np.array(1)), "axis -1 is out of bounds"),
        (
            lambda: cuseal.max(np.ones(2, "u1"), initial=-1),
            "`initial` is outside the range of uint8",
        ),
        (lambda: cuseal.min([1], initial=np.inf), "outside the range of int64"),
        (lambda: cuseal.sum([1], initial=[1, 2]), "`initial` must have 0 dimensions"),
        (lambda: cuseal.argmax([1], initial=1), "`initial` has no index"),
        (lambda: cuseal.compress([1, 1], [[1], [2]], 1), "the axis only 1"),
        (lambda: cuseal.sort([1, 2], out=np.zeros(3, int)), r"`out` must have shape \(2,\)"),
        (lambda: cuseal.sum(np.ones((2, 2)), out=np.zeros(2)), r"`out` must have shape \(\)"),
        (lambda: cuseal.compress([1, 1], [1]), "has 2 elements"),
        (lambda: cuseal.sort(np.ma.array([2, 1], mask=[0, 1])), "mask would be ignored"),
        (lambda: cuseal.sort([1], device="gpu"), "`device`"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: cuseal.sum(x, 1, out=cuseal.empty(())), r"`out` must have shape \(2,\)"),
        (lambda x: cuseal.fft.Filter([1.0], 3)(x, cuseal.empty((2, 2))), "`out` must have shape"),
        (lambda x: cuseal.sum(x, None, "f4", np.zeros(())), "`dtype` is float32, but `out` has"),
    ],
)
def test_a_result_that_cannot_be_given_names_its_argument(call, message):
    with pytest.raises(cuseal.InvalidArgumentError, match=message):
        call(np.ones((2, 3)))
