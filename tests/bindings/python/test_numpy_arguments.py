"""What else NumPy's functions take."""

import itertools

import numpy as np
import pytest

import cuseal
from support.arrays import DTYPES, bits, same


@pytest.mark.parametrize("name", ["argsort", "cumsum", "sum", "min", "max", "argmin", "argmax"])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_an_array_with_no_dimensions(name, axis, device):
    a = np.array(7, "i2")
    same(getattr(cuseal, name)(a, axis, device=device), getattr(np, name)(a, axis))


def test_the_rest_with_no_dimensions(device):
    same(cuseal.sort(2.5, None, device=device), np.sort(2.5, None))
    same(cuseal.compress([1], 2.5, device=device), np.compress([1], 2.5))
    for ours, theirs in zip(
        cuseal.unique(3, True, True, True), np.unique(3, True, True, True), strict=True
    ):
        same(ours, theirs)


@pytest.mark.parametrize("options", [{"kind": "heapsort"}, {"stable": False}, {"stable": True}])
def test_every_kind_of_sort_is_stable(options):
    a = np.arange(100) % 3
    same(cuseal.argsort(a, **options), np.argsort(a, kind="stable"))
    same(cuseal.sort(a, **options), np.sort(a, **options))


@pytest.mark.parametrize("given", DTYPES)
def test_the_elements_are_converted_to_dtype(given, device):
    a = (np.arange(24).reshape(4, 6) * 5.25).astype(given)
    a = -a if a.dtype.kind == "i" else a
    for dtype, axis in itertools.product(DTYPES, (0, 1)):
        # NumPy would round each partial sum of halves.
        total = "f4" if dtype == "float16" else dtype
        converted = a.astype(dtype)
        same(cuseal.sum(a, axis, dtype, device=device), converted.sum(axis, total).astype(dtype))
        same(
            cuseal.cumsum(a, axis, dtype, device=device),
            converted.cumsum(axis, total).astype(dtype),
        )


@pytest.mark.parametrize("dtype", DTYPES)
def test_an_initial_number(dtype, device):
    a = (np.arange(12).reshape(3, 4) % 5).astype(dtype)
    for name, each, axis in itertools.product(("sum", "min", "max"), (a, a[:0]), (None, 0, 1)):
        initial = 1 if dtype == "bool" else 3
        ours = getattr(cuseal, name)(each, axis, initial=initial, device=device)
        same(ours, getattr(np, name)(each, axis, initial=initial))


@pytest.mark.parametrize("initial", [2**63 - 1, -(2**63), 2**53 + 1, 2.9, np.int8(-3)])
def test_an_initial_number_keeps_its_digits(initial):
    same(cuseal.max(np.zeros(0, "i8"), initial=initial), np.zeros(0, "i8").max(initial=initial))


def test_an_initial_number_beside_a_tensor(torch, device):
    x = torch.arange(4.0, device=device)
    for initial in (9, np.float16(9), torch.tensor(9, device=device)):
        assert torch.equal(cuseal.max(x, initial=initial), x.new_tensor(9))
    assert cuseal.min(x, initial=float("nan")).isnan()


@pytest.mark.parametrize("asked", list(itertools.product([False, True], repeat=3))[1:])
def test_unique_gives_what_is_asked(asked, device):
    a = np.array([[3, np.nan, 1], [-0.0, np.nan, 3], [0, 1, 1]])
    for ours, theirs in zip(
        cuseal.unique(a, *asked, device=device), np.unique(a, *asked), strict=True
    ):
        same(ours, theirs)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_zero_keeps_its_sign(dtype, zero, device):
    a = np.full((300, 70), zero, dtype)
    for name, axis in itertools.product(("min", "max", "cumsum"), (None, 0, 1)):
        same(bits(getattr(cuseal, name)(a, axis, device=device)), bits(getattr(np, name)(a, axis)))
    assert cuseal.argmax(np.array([-0.0, 0.0], dtype), device=device) == 0


def test_more_dimensions_than_a_tensor_has():
    a = np.arange(1024).reshape([2] * 10)
    assert (cuseal.sum(a), cuseal.argmax(a)) == (a.sum(), a.argmax())
