"""The transforms against NumPy in higher precision, on each back end."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import cuseal
from support.frameworks import homes
from support.signals import assert_close, exact, signal

each_precision = pytest.mark.parametrize("real", ["f4", "f8"])
each_name = st.sampled_from(["fft", "ifft", "rfft", "irfft"])
norms = st.sampled_from([None, "backward", "ortho", "forward"])


def check(name, x, device, **options):
    before = x.copy()
    assert_close(
        getattr(cuseal.fft, name)(x, **options, device=device), exact(name, x, **options), x
    )
    assert_array_equal(x, before)


def check_length(length, real, device, batch=2):
    check("fft", signal((batch, length), real, is_complex=True), device)
    check("rfft", signal((batch, length), real), device)
    check("irfft", signal((batch, length // 2 + 1), real, is_complex=True), device, n=length)


@each_precision
@pytest.mark.parametrize("first", range(1, 5))
def test_every_length_to_4200(real, first, device):
    for length in range(first, 4201, 4):
        # The CPU takes another way with few rows.
        check_length(length, real, device, batch=5 if length < 600 and length % 3 else 1)


@each_precision
def test_long_lengths(real, device):
    chosen = [8192, 13**4, 2**14, 27000, 2**16, 65537, 3**11, 2 * 100003, 2**20 + 2**19, 1000003]
    for length in chosen + np.random.default_rng(6).integers(4201, 300_000, 6).tolist():
        check_length(length, real, device, batch=3 if length < 50_000 else 1)


@each_precision
def test_long_lengths_with_large_primes_or_no_even_factor(real, device):
    for length in (17**4, 127**2, 31 * 37 * 41, 19 * 2**12, 2 * 83 * 625, 3**5 * 7**3, 2 * 3**10):
        check_length(length, real, device)


@pytest.mark.parametrize("length", [45, 121, 3371, 15**4])
def test_a_small_row_keeps_its_accuracy_beside_a_large_one(length, device):
    x = signal((4, length), "f4") * np.float32([1e15, 1e-15, 1, 1e10])[:, None]
    for ours, row in zip(cuseal.fft.rfft(x, device=device), x, strict=True):
        assert_close(ours, exact("rfft", row), row)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(51,), (6, 10), (3, 4, 5)])
def test_a_plan_of_ones_own(dtype, shape, device):
    is_complex = dtype[0] == "c"
    x = signal((2, *shape), np.finfo(dtype).dtype, is_complex)
    plan = cuseal.fft.Plan(shape, dtype, device=device)
    cuseal.fft.clear_plans()
    axes = tuple(range(1, x.ndim))
    for norm in (None, "ortho", "forward"):
        spectrum = plan.forward(x, norm)
        assert_close(spectrum, exact("fftn" if is_complex else "rfftn", x, axes=axes, norm=norm), x)
        assert_close(plan.inverse(spectrum, norm), x, x)


@homes()
def test_a_plan_follows_its_arrays(home):
    x = signal((3, 20), "f4", is_complex=True)
    assert_close(home.get(cuseal.fft.Plan(20).forward(home.put(x))), exact("fft", x), x)


@each_precision
@pytest.mark.parametrize(
    "shape", [(4096, 3), (2, 5000, 9), (1031, 17), (64, 48, 30), (3, 2048, 40)]
)
def test_long_and_prime_axes_that_are_not_last(real, shape, device):
    check("ifftn", signal(shape, real, is_complex=True), device)
    check("rfftn", signal(shape, real), device)
    check("irfftn", signal(shape, real, is_complex=True), device)


@given(
    each_name,
    st.lists(st.integers(2, 40), min_size=1, max_size=3),
    st.none() | st.integers(1, 70),
    st.data(),
    norms,
)
def test_numpys_arguments_for_one_axis(device, name, shape, n, data, norm):
    x = signal(shape, "f4", is_complex=name != "rfft" and data.draw(st.booleans()))
    check(name, x, device, n=n, axis=data.draw(st.integers(-len(shape), len(shape) - 1)), norm=norm)


@given(each_name, st.lists(st.integers(2, 12), min_size=2, max_size=4), st.data(), norms)
def test_numpys_arguments_for_several_axes(device, name, shape, data, norm):
    x = signal(shape, "f8", is_complex=name != "rfft")
    axes = data.draw(st.permutations(range(len(shape))))[: data.draw(st.integers(1, len(shape)))]
    s = data.draw(st.none() | st.lists(st.integers(1, 19), min_size=len(axes), max_size=len(axes)))
    check(f"{name}n", x, device, s=s, axes=axes, norm=norm)
    check(f"{name}n", x, device, norm=norm)
    check(f"{name}2", x, device)


@pytest.mark.parametrize("length", [100, 101, 70_000, 70_001])
def test_padding_cutting_and_in_place(length, device):
    x = signal((2, length), "f4", is_complex=True)
    for n in (length - 30, length + 20):
        check("ifft", x, device, n=n)
        check("irfft", x, device, n=2 * n)
        check("rfft", x.real.copy(), device, n=n)
    expected = exact("fft", x)
    assert cuseal.fft.fft(x, out=x, device=device) is x
    assert_close(x, expected, x)


def test_result_dtypes_are_numpys():
    for dtype in ("?", "i2", "u8", "f2", "f4", ">f8"):
        x = np.arange(6).astype(dtype)
        assert cuseal.fft.fft(x).dtype == ("c8" if dtype in ("f2", "f4") else "c16")
        np.testing.assert_allclose(cuseal.fft.irfft(cuseal.fft.rfft(x)), x, atol=1e-6)
    assert cuseal.fft.fft(np.zeros((0, 4))).shape == (0, 4)
    assert cuseal.fft.fft([], 2).tolist() == [0, 0]


@pytest.mark.parametrize("length", [8, 15, 51, 1000, 4099, 40_000, 15**4])
def test_a_nan_stays_in_its_row(length, device):
    x = signal((9, length), "f4")
    x[4, 1] = np.nan
    for name in ("fft", "rfft", "irfft"):
        result = getattr(cuseal.fft, name)(x, device=device)
        assert np.isnan(result).any(-1).tolist() == [row == 4 for row in range(9)]


@homes()
def test_each_framework_gets_its_own_kind(home):
    x = signal((6, 20), "f4")
    spectrum = cuseal.fft.rfft2(home.put(x))
    assert_close(home.get(spectrum), exact("rfft2", x), x)
    assert_close(home.get(cuseal.fft.irfft2(spectrum)), x, x)
    assert_close(home.get(cuseal.fft.fft(home.put(x), axis=0)), exact("fft", x, axis=0), x)


@homes("torch", "cupy")
def test_a_real_view_at_an_odd_offset(home):
    x = signal(65, "f4")
    assert_close(home.get(cuseal.fft.rfft(home.put(x)[1:])), exact("rfft", x[1:]), x)
    out = home.put(np.zeros(65, "f4"))
    cuseal.fft.irfft(cuseal.fft.rfft(home.put(x[1:])), out=out[1:])
    assert_close(home.get(out)[1:], x[1:], x)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cuseal.fft.fft([]), ValueError, "`a` gives a length of 0"),
        (lambda: cuseal.fft.irfft([1]), ValueError, "length of 0"),
        (lambda: cuseal.fft.fft([1], 2**28 + 1), ValueError, "`n` gives"),
        (lambda: cuseal.fft.fftn([[1]], axes=[1, -1]), ValueError, "repeat an axis"),
        (lambda: cuseal.fft.fftn([[1]], [1], [0, 1]), ValueError, "differ in length"),
        (lambda: cuseal.fft.fft2([1]), ValueError, "out of bounds"),
        (lambda: cuseal.fft.fft([1], norm="both"), ValueError, "`norm`"),
        (lambda: cuseal.fft.Plan(4).forward(np.ones(5)), ValueError, r"must end in \(4"),
        (lambda: cuseal.fft.Plan(4, "f4").inverse(np.ones(4)), ValueError, r"must end in \(3"),
        (lambda: cuseal.fft.Plan(4, "i4"), ValueError, "`dtype` must be one of"),
        (lambda: cuseal.fft.Plan([2] * 4), ValueError, "one to three"),
        (lambda: cuseal.fft.rfft([1j]), TypeError, "real numbers"),
        (lambda: cuseal.fft.fft(["a"]), TypeError, "must hold plain numbers"),
        (
            lambda: cuseal.fft.fft([1], out=np.zeros(1)),
            ValueError,
            "`out` must have dtype complex128",
        ),
        (lambda: cuseal.fft.fft(np.zeros((2**20, 1)), 2**28), MemoryError, "allocate"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_as_a_back_end_of_scipy():
    import scipy.fft

    x = signal((4, 6), "f8")
    with scipy.fft.set_backend(cuseal.fft, only=True):
        assert_close(
            scipy.fft.rfft(x, 8, 0, "ortho", True, -1),
            exact("rfft", x, n=8, axis=0, norm="ortho"),
            x,
        )
        assert_close(scipy.fft.ifftn(x=x, axes=1, workers=2), exact("ifft", x), x)
        with pytest.raises(NotImplementedError):
            scipy.fft.dct(x)


@settings(max_examples=500)
@given(
    each_name, st.sampled_from(["", "2", "n"]), st.lists(st.integers(0, 3), max_size=3), st.data()
)
def test_the_back_end_answers_whatever_scipy_does_on_tiny_shapes(kind, suffix, shape, data):
    import scipy.fft

    x = signal(shape, "f8", is_complex=kind != "rfft")
    lengths, axes = st.integers(1, 4), st.integers(-len(shape), max(len(shape) - 1, 0))
    if suffix:
        lengths, axes = (st.lists(each, min_size=1, max_size=2) for each in (lengths, axes))
    arguments = (x, data.draw(st.none() | lengths), *data.draw(st.lists(axes, max_size=1)))
    transform = getattr(scipy.fft, kind + suffix)
    try:
        expected = transform(*arguments)
    except (ValueError, IndexError):
        return
    with scipy.fft.set_backend(cuseal.fft, only=True):
        np.testing.assert_allclose(transform(*arguments), expected, atol=1e-12, strict=True)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.parametrize("shape", [(4, 0), (0, 4), (0, 0), (3, 4, 0), (0, 4, 0)])
def test_an_empty_axis_is_padded_with_zeros(name, shape, device):
    result = getattr(cuseal.fft, name)(np.ones(shape), (4, 4), (-2, -1), device=device)
    assert_array_equal(result, np.zeros((*shape[:-2], 4, 3 if name == "rfftn" else 4)))


@pytest.mark.gpu
def test_transforms_are_captured_in_a_graph(torch):
    x = torch.zeros(3, 100_003, dtype=torch.complex64, device="cuda")
    cuseal.fft.fft2(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        spectrum = cuseal.fft.fft2(x)
    x.normal_()
    graph.replay()
    assert_close(spectrum.cpu().numpy(), exact("fft2", x.cpu().numpy()), np.float32())


@pytest.mark.gpu
@pytest.mark.alone
@pytest.mark.parametrize(("rows", "length"), [(2**21 + 7, 1024), (17, 2**27), (1, 2**27 - 39)])
def test_the_far_end_of_a_huge_batch(rows, length, torch):
    if cuseal.devices()[0].free_memory < 40 * 2**30:
        pytest.skip("this GPU is too small")
    x = torch.randn(rows, length, dtype=torch.complex64, device="cuda")
    expected = torch.fft.fft(x[-1].to(torch.complex128))
    cuseal.fft.fft(x, out=x)
    assert ((x[-1] - expected).norm() / expected.norm()).item() < 1e-6
    del x, expected
    torch.backends.cuda.cufft_plan_cache.clear()
    torch.cuda.empty_cache()


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize("real", ["f4", "f8", ">f8"])
def test_a_small_call_that_repeats_gives_its_own_result(name, real):
    for turn, axis, norm in itertools.product(range(3), (0, -1), (None, "forward")):
        x = signal((6, 6), "f8", start=turn).astype(real)
        x = x.T if turn == 2 else x
        ours = getattr(cuseal.fft, name)(x, axis=axis, norm=norm)
        assert_close(ours, exact(name, x, axis=axis, norm=norm), x)
