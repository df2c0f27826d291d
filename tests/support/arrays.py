"""Awkward numbers, and NumPy's answers for the array primitives."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
DTYPES = ["bool", *INTEGERS, "float16", "float32", "float64"]
ACCUMULATE = {"sum": np.add, "min": np.minimum, "max": np.maximum}


def numbers(shape, dtype, seed=0, special=True):
    """Any bits, so NaNs of every kind too, with many ties among the extremes."""
    generator = np.random.default_rng(seed)
    dtype, size = np.dtype(dtype), int(np.prod(shape))
    if dtype.kind == "b":
        return generator.random(shape) < generator.choice([0.01, 0.5, 0.99])
    if dtype.kind == "f" and not special:
        return generator.normal(0.01, 1, shape).astype(dtype)
    array = np.frombuffer(generator.bytes(size * dtype.itemsize), dtype).copy()
    if dtype.kind == "f":
        ties = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 1], dtype)
    else:
        ties = np.array([0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    return np.where(generator.random(size) < 0.3, generator.choice(ties, size), array).reshape(
        shape
    )


def same(ours, theirs):
    assert isinstance(ours, np.ndarray)
    assert_array_equal(ours, np.asarray(theirs), strict=True)


def bits(a):
    return np.ascontiguousarray(a).view(f"u{a.itemsize}")


def stable_order(a, axis, descending):
    if not descending:
        return np.argsort(a, axis, kind="stable")
    return np.flip(a.shape[axis] - 1 - np.argsort(np.flip(a, axis), axis, kind="stable"), axis)


def widened(a):
    return a.astype({"b": "i8"}.get(a.dtype.kind, f"{a.dtype.kind}8"))


def expected_scan(a, operation, exclusive, axis=-1):
    """With sums of floats in float64."""
    with np.errstate(all="ignore"):
        result = ACCUMULATE[operation].accumulate(widened(a) if operation == "sum" else a, axis)
    if exclusive:
        low, high = {"f": (-np.inf, np.inf), "b": (False, True)}.get(a.dtype.kind) or (
            np.iinfo(a.dtype).min,
            np.iinfo(a.dtype).max,
        )
        result = np.roll(result, 1, axis)
        np.moveaxis(result, axis, 0)[:1] = {"sum": 0, "min": high, "max": low}[operation]
    return result


def same_sums(ours, exact, a, axis=-1):
    """Halves are added up in single precision, so they are rounded only once."""
    if a.dtype.kind != "f":
        return same(ours, exact)
    assert (ours.dtype, ours.shape) == (a.dtype, np.shape(exact))
    tolerance = 1e-13 if a.itemsize == 8 else 1e-6
    rounding = 2**-11 if a.itemsize == 2 else 0
    largest = np.abs(widened(a)).sum(axis).max(initial=0)
    return assert_allclose(widened(ours), exact, rounding, tolerance * largest)
