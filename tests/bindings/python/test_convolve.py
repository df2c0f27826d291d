"""Convolution against SciPy's direct sums."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import cuseal
from support.frameworks import Home, homes
from support.signals import assert_close, exact, signal

modes = st.sampled_from(["full", "same", "valid"])


def close_to(ours, expected, like):
    # A few of the sums can cancel, so their error is judged beside a typical one.
    assert (ours.shape, ours.dtype.kind) == (expected.shape, expected.dtype.kind)
    assert ours.real.itemsize == like.real.itemsize
    assert abs(ours - expected).max() < 30 * np.finfo(like.dtype).eps * max(abs(expected).max(), 2)


@given(
    st.integers(1, 300),
    st.integers(1, 300),
    modes,
    st.booleans(),
    st.booleans(),
    st.sampled_from(["f4", "f8"]),
)
def test_rows(device, length, count, mode, complex_rows, complex_taps, real):
    rows, taps = signal((3, length), real, complex_rows), signal(count, "f4", complex_taps, 999)
    expected = [scipy.signal.convolve(row + np.float64(0), taps, mode, "direct") for row in rows]
    close_to(cuseal.fft.convolve(rows, taps, mode, device=device), np.array(expected), rows)


@pytest.mark.parametrize("real", ["f4", "f8"])
@pytest.mark.parametrize("length", [1, 7, 64, 101, 256, 1000, 4096, 4099, 8192, 60_000, 60_001])
def test_a_prepared_circular_filter_in_place(length, real, device):
    rows, taps = signal((5, length), real, True), signal(length // 2 + 1, real, True, 999)
    expected = np.fft.ifft(exact("fft", rows) * exact("fft", taps, n=length))
    prepared = cuseal.fft.Filter(taps, length, "circular", device=device)
    assert prepared(rows, out=rows) is rows
    assert_close(rows, expected, rows)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize(
    ("shape", "taps_shape"),
    [
        ((100_000,), (77,)),
        ((3, 200_001), (9001,)),
        ((40,), (30_000,)),
        ((700, 301), (13, 8)),
        ((90, 9, 20), (4, 3, 5)),
    ],
)
def test_long_signals_go_in_blocks(shape, taps_shape, is_complex, mode, device):
    x, taps = signal(shape, "f4", is_complex), signal(taps_shape, "f4", start=5)
    lifted = taps.reshape((1,) * (x.ndim - taps.ndim) + taps_shape).astype("f8")
    expected = scipy.signal.fftconvolve(x + np.float64([0]), lifted, mode)
    assert_close(cuseal.fft.convolve(x, taps, mode, device=device), expected, x)
    if taps.ndim == 1:
        assert_close(cuseal.fft.Filter(taps, shape[-1], mode, device=device)(x), expected, x)


def test_blocks_keep_a_nan_in_its_row_and_may_overwrite_their_input(device):
    x, taps = signal((3, 5000), "f4"), signal(9, "f4", start=5)
    expected = scipy.signal.fftconvolve(x.astype("f8"), taps[None], "same")
    x[1, 100] = np.nan
    copy = x.copy()
    assert cuseal.fft.convolve(x, taps, "same", out=x, device=device) is x
    assert cuseal.fft.Filter(taps, 5000, "same", device=device)(copy, out=copy) is copy
    for result in (x, copy):
        assert np.isnan(result[1, 100])
        assert_close(result[::2], expected[::2], x)


@given(
    st.lists(
        st.tuples(st.integers(1, 5), st.integers(1, 5), st.booleans()), min_size=1, max_size=3
    ),
    modes,
)
def test_any_axes_with_the_others_broadcast(device, extents, mode):
    axes = [axis for axis, (*_, is_convolved) in enumerate(extents) if is_convolved] or [0]
    first, second = (signal([each[i] for each in extents], "f8", start=99 * i) for i in (0, 1))
    try:
        expected = scipy.signal.fftconvolve(first, second, mode, axes)
    except ValueError:
        with pytest.raises(ValueError, match=r"must broadcast|every axis"):
            cuseal.fft.convolve(first, second, mode, axes, device=device)
    else:
        close_to(cuseal.fft.convolve(first, second, mode, axes, device=device), expected, first)


def test_a_circular_image(device):
    image, kernel = signal((37, 51), "f8"), signal((5, 4), "f8", start=999)
    expected = np.fft.ifft2(np.fft.fft2(image) * np.fft.fft2(kernel, image.shape)).real
    close_to(cuseal.fft.convolve(image, kernel, "circular", device=device), expected, image)


@given(
    st.tuples(st.integers(5, 20), st.integers(5, 20)),
    st.tuples(st.integers(2, 5), st.integers(2, 5)),
    modes,
    st.booleans(),
    st.booleans(),
)
def test_images(device, shape, kernel_shape, mode, is_complex, is_swapped):
    pair = [signal(shape, "f8", is_complex), signal(kernel_shape, "f8", start=999)][
        :: -1 if is_swapped else 1
    ]
    close_to(
        cuseal.fft.convolve(*pair, mode, device=device),
        scipy.signal.convolve(*pair, mode, "direct"),
        pair[0],
    )


@homes()
def test_each_framework_gets_its_own_kind(home):
    result = cuseal.fft.convolve(home.put(np.float32([1, 2, 3])), home.put(np.float32([1, -1])))
    np.testing.assert_allclose(home.get(result), [1, 1, 1, -3], atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cuseal.fft.convolve([1], [1], "wrap"), "`mode`"),
        (lambda: cuseal.fft.Filter([], 1), "`taps` gives a length of 0"),
        (lambda: cuseal.fft.convolve([1], [1, 2], "circular"), "cannot be longer"),
        (lambda: cuseal.fft.convolve(np.ones((2, 3)), np.ones((3, 2)), "valid"), "every axis"),
        (lambda: cuseal.fft.convolve(np.ones((2, 2, 2)), np.ones((2, 2))), "`in2` must have"),
        (lambda: cuseal.fft.convolve(np.ones((2, 2)), np.ones((2, 3)), axes=0), "must broadcast"),
        (lambda: cuseal.fft.Filter([1], 5)([1, 2]), "rows of 5"),
        (
            lambda: cuseal.fft.Filter([1j], 1)([1], out=np.zeros(1)),
            "`out` must have dtype complex128",
        ),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@homes()
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_empty_input_and_single_numbers_are_as_in_scipy(home, mode):
    for shapes in ([0, 3], [3, 0], [0, 0], [(0, 3), (2, 2)], [(2, 2), (1, 0)], [(), ()]):
        pair = [np.full(shape, 3.0) for shape in shapes]
        result = cuseal.fft.convolve(*map(home.put, pair), mode)
        on_host = result if home.framework == "numpy" else home.get(result)
        np.testing.assert_array_equal(on_host, scipy.signal.fftconvolve(*pair, mode), strict=True)


@homes()
@pytest.mark.parametrize("kind_of_taps", ["numpy", "torch", "jax", "cuseal"])
def test_taps_on_the_host_serve_a_signal_anywhere(home, kind_of_taps):
    image, taps = np.random.default_rng(0).random((2, 6, 7))
    for each in (taps, taps[:1], taps[0]):
        expected = scipy.signal.convolve(image, np.atleast_2d(each), "same")
        result = cuseal.fft.convolve(home.put(image), Home(kind_of_taps, "cpu").put(each), "same")
        close_to(home.get(result), expected, image)


def test_same_keeps_the_first_shape_where_that_is_broadcast():
    a, b = np.arange(4.0)[None], np.arange(8.0).reshape(4, 2)
    close_to(cuseal.fft.convolve(a, b, "same", 1), scipy.signal.fftconvolve(a, b, "same", 1), a)
