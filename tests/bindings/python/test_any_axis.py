"""The array primitives against NumPy on seeded shapes, axes and layouts that nobody chose."""

import itertools
import math

import numpy as np
import pytest

import cuseal
from support.arrays import (
    DTYPES,
    bits,
    expected_scan,
    numbers,
    same,
    same_sums,
    stable_order,
    widened,
)

each_dtype = pytest.mark.parametrize("dtype", DTYPES)


def between(generator, low, high):
    return min(int(math.exp(generator.uniform(math.log(low), math.log(high + 1)))), high)


def cases(dtype, device, special=None):
    """Gives arrays with one of their axes. A GPU has more ways to choose from, and gets more."""
    generator = np.random.default_rng(DTYPES.index(dtype))
    count, largest = (24, 40_000) if device == "cpu" else (40, 1_000_000)
    for seed in range(count):
        shape, size = [], between(generator, largest // 10 if seed % 2 else 1, largest)
        for _ in range(generator.integers(0, 4)):
            shape.append(between(generator, 1, size))
            size //= shape[-1]
        shape = list(generator.permutation([*shape, size]))
        if seed % 12 == 11:
            shape[generator.integers(len(shape))] = 0
        a = numbers(shape, dtype, seed, seed % 3 == 0 if special is None else special)
        layouts = [a, a, a.transpose(generator.permutation(a.ndim)), a[..., ::-2], a[1:]]
        a = layouts[generator.integers(len(layouts))]
        yield a, int(generator.integers(-a.ndim, a.ndim)), generator


@each_dtype
def test_sorts_and_their_first_k(dtype, device):
    for a, axis, generator in cases(dtype, device):
        descending = bool(generator.integers(2))
        options = {"axis": axis, "descending": descending, "device": device}
        order = stable_order(a, axis, descending)
        expected = np.take_along_axis(a, order, axis)
        same(cuseal.argsort(a, **options), order)
        same(bits(cuseal.sort(a, **options)), bits(expected))
        values = numbers(a.shape, generator.choice(["u1", "u2", "u4", "u8"]))
        same(cuseal.sort_pairs(a, values, **options)[1], np.take_along_axis(values, order, axis))

        length = a.shape[axis]
        for k in {0, length, between(generator, 1, length + 1) - 1, generator.integers(length + 1)}:
            top, indices = cuseal.topk(a, k, axis, descending, device=device)
            same(indices, order.take(range(k), axis))
            same(bits(top), bits(expected.take(range(k), axis)))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", "i8"])
def test_the_first_k_of_many_short_lines(dtype):
    """Fewer would be sorted whole."""
    for length, axis in itertools.product((230, 513, 4096), (0, 1)):
        a = np.moveaxis(numbers((length, 2**20 // length + 1), dtype, length), 0, axis).copy()
        order = stable_order(a, axis, True)
        for k in (1, 2, length // 4):
            same(cuseal.topk(a, k, axis, device="cuda")[1], order.take(range(k), axis))


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("span", [1, 100, 2**16 - 1, 2**16, 2**32 - 1, 2**32])
def test_sorts_of_wide_integers_that_lie_close(dtype, span, device):
    generator, limits = np.random.default_rng(span), np.iinfo(dtype)
    span = min(span, limits.max - limits.min)
    for lowest in (limits.min, max(-span // 2, limits.min), limits.max - span):
        for shape in ((20_000,), (20_000, 2), (300, 40)):
            a = generator.integers(lowest, lowest + span, shape, dtype, endpoint=True)
            a[:2] = np.array([lowest + span, lowest], dtype).reshape(2, *[1] * (a.ndim - 1))
            for descending in (False, True):
                options = {"axis": 0, "descending": descending, "device": device}
                order = stable_order(a, 0, descending)
                same(cuseal.argsort(a, **options), order)
                same(cuseal.sort(a, **options), np.take_along_axis(a, order, 0))


@pytest.mark.parametrize("odd_one", [1e9, np.nan, -np.inf, -0.0])
def test_sorts_of_doubles_that_lie_close(odd_one, device):
    a = 1e9 + np.random.default_rng(0).integers(0, 1000, (3, 9000)) * 2.0**-23
    a[1, 5000] = odd_one
    for descending in (False, True):
        order = stable_order(a, 1, descending)
        same(cuseal.argsort(a, descending=descending, device=device), order)
        keys = a.copy()
        cuseal.sort(keys, descending=descending, device=device, out=keys)
        same(bits(keys), bits(np.take_along_axis(a, order, 1)))


@pytest.mark.parametrize("dtype", ["i1", "f2", "i4", "f4", "u8"])
@pytest.mark.parametrize("width", ["128", "256", "512"])
def test_every_short_length_with_each_width_of_vectors(dtype, width, monkeypatch):
    monkeypatch.setenv("CUSEAL_MAX_VECTOR_BITS", width)
    rows = numbers((3, 9000), dtype, special=False)
    for length in (*range(1, 600), 4096, 4097, 9000):
        a = rows[:, -length:].copy()
        same(cuseal.sort(a), np.sort(a))
        same(cuseal.argmax(a, 1), a.argmax(1))


@each_dtype
def test_extremes(dtype, device):
    for a, axis, generator in cases(dtype, device):
        for operation in ("min", "max"):
            exclusive = bool(generator.integers(2))
            ours = cuseal.scan(a, operation, axis, exclusive=exclusive, device=device)
            same(ours, expected_scan(a, operation, exclusive, axis))
        for name, along in itertools.product(("min", "max", "argmin", "argmax"), (axis, None)):
            if a.size if along is None else a.shape[along]:
                same(getattr(cuseal, name)(a, along, device=device), getattr(np, name)(a, along))


@each_dtype
def test_sums(dtype, device):
    for a, axis, generator in cases(dtype, device, special=False):
        exclusive = bool(generator.integers(2))
        ours = cuseal.scan(a, "sum", axis, exclusive=exclusive, device=device)
        same_sums(ours, expected_scan(a, "sum", exclusive, axis), a, axis)
        several = tuple(np.flatnonzero(generator.integers(2, size=a.ndim)).tolist())
        for along, keepdims in ((axis, False), (None, True), (several, exclusive)):
            ours = cuseal.sum(a, along, keepdims=keepdims, device=device)
            same_sums(ours, widened(a).sum(along, keepdims=keepdims), a, along)


@each_dtype
def test_compress_and_unique(dtype, device):
    for a, axis, generator in itertools.islice(cases(dtype, device), 12):
        condition = generator.random(generator.integers(a.shape[axis] + 1)) < 0.7
        ours = cuseal.compress(condition, a, axis, device=device)
        same(bits(ours), bits(np.compress(condition, a, axis)))
        with np.errstate(invalid="ignore"):
            expected = np.unique(a, True, True, True)
        for ours, theirs in zip(
            cuseal.unique(a, True, True, True, device=device), expected, strict=True
        ):
            same(ours, theirs)


def test_axes_that_are_not_neighbours(device):
    a = numbers((7, 5, 1, 6, 4, 3), "f2", special=False).transpose(1, 0, 2, 5, 3, 4)
    for count in range(a.ndim + 1):
        for axes in itertools.combinations(range(a.ndim), count):
            same_sums(
                cuseal.sum(a, axes, initial=2, device=device), widened(a).sum(axes) + 2, a, axes
            )
            same(cuseal.max(a, axes, initial=1, device=device), a.max(axes, initial=1))


def test_bfloat16_as_pytorch_has_it(torch, device):
    torch.manual_seed(0)
    for shape, axis in itertools.product([(5, 7), (3, 20_000), (300, 70)], (0, 1)):
        x = torch.randn(shape, device=device).bfloat16()
        for name in ("sum", "cumsum"):
            exact = getattr(torch, name)(x.double(), axis).bfloat16()
            torch.testing.assert_close(getattr(cuseal, name)(x, axis), exact, rtol=2**-7, atol=1e-3)
        x[0, :3] = torch.tensor([math.nan, -math.inf, -0.0])
        values, order = torch.sort(x.cpu(), dim=axis, stable=True)
        pairs = [
            (cuseal.sort(x, axis), values),
            (cuseal.argsort(x, axis), order),
            (cuseal.topk(x, 2, axis, largest=False)[1], order.narrow(axis, 0, 2)),
            (cuseal.max(x, axis), x.amax(axis)),
            (cuseal.argmin(x, axis), x.argmin(axis)),
        ]
        for ours, theirs in pairs:
            torch.testing.assert_close(ours.cpu(), theirs.cpu(), rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("shape", [(1, 3_000_001), (700, 4001), (100_000, 33), (5, 300_000)])
def test_sums_of_floats_repeat(shape, device):
    a = numbers(shape, "f4", special=False)
    for function, axis in itertools.product((cuseal.sum, cuseal.cumsum), (0, 1)):
        same(function(a, axis, device=device), function(a, axis, device=device))


@each_dtype
@pytest.mark.parametrize("width", ["128", "256"])
def test_the_width_of_vectors_changes_no_bit(dtype, width, monkeypatch):
    works = [cuseal.sort, cuseal.argsort, cuseal.cumsum, cuseal.sum, cuseal.min, cuseal.argmax]
    arrays = [(a, axis) for a, axis, _ in cases(dtype, "cpu", special=False) if a.size]
    widest = [work(*each) for work in works for each in arrays]
    monkeypatch.setenv("CUSEAL_MAX_VECTOR_BITS", width)
    for ours, theirs in zip(
        (work(*each) for work in works for each in arrays), widest, strict=True
    ):
        assert ours.tobytes() == theirs.tobytes()


@pytest.mark.gpu
def test_every_way_can_be_captured_and_replayed(torch):
    works = [cuseal.sum, cuseal.argmax, cuseal.cumsum, cuseal.sort, cuseal.argsort]
    works += [
        lambda x, axis, n=n: cuseal.topk(x, -(-x.shape[axis] // n), axis)[1] for n in (3, 999)
    ]
    for shape, axis in itertools.product([(3, 70_000), (70_000, 3), (300, 200)], (0, 1)):
        x = torch.randn(shape, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            captured = [work(x, axis) for work in works]
        for _ in range(2):
            x.normal_()
            graph.replay()
            for work, result in zip(works, captured, strict=True):
                assert torch.equal(result, work(x, axis))


@pytest.mark.gpu
def test_streams_keep_their_messages_apart(torch):
    streams = [torch.cuda.Stream() for _ in range(12)]
    arrays = [torch.randint(0, 9, [1 << 21], device="cuda") for _ in streams]
    torch.cuda.synchronize()
    results = []
    for _, (stream, x) in itertools.product(range(10), zip(streams, arrays, strict=True)):
        with torch.cuda.stream(stream):
            results.append((x, cuseal.sum(x), cuseal.cumsum(x)))
    torch.cuda.synchronize()
    for x, total, running in results:
        assert total == x.sum()
        assert torch.equal(running, x.cumsum(0))


@pytest.mark.parametrize(
    "where",
    [pytest.param("cpu", marks=pytest.mark.dist), pytest.param("cuda", marks=pytest.mark.gpu)],
)
@pytest.mark.parametrize("columns", [1, 3, 1 << 12])
def test_more_than_two_billion_elements(torch, where, columns):
    rows = (1 << 31) // columns + 9
    x = torch.zeros(rows, columns, dtype=torch.int8, device=where)
    x[1], x[-3], x[-2] = 2, 5, -1
    assert cuseal.sum(x) == 6 * columns
    assert cuseal.argmax(x) == (rows - 3) * columns
    assert cuseal.argmin(x, 0).tolist() == [rows - 2] * columns
    assert cuseal.topk(x, 2, 0)[1].tolist() == [[rows - 3] * columns, [1] * columns]
    assert cuseal.cumsum(x, 0, "i1")[-4:, -1].tolist() == [2, 7, 6, 6]
    assert cuseal.max(x, 1)[-3:].tolist() == [5, -1, 0]
    assert cuseal.sort(x, 0)[[0, 1, -3, -2, -1], -1].tolist() == [-1, 0, 0, 2, 5]
    assert cuseal.compress(x, x).tolist() == [2] * columns + [5] * columns + [-1] * columns
    if where == "cuda" and columns == 1:
        assert cuseal.argsort(x, 0)[[0, -2, -1], 0].tolist() == [rows - 2, 1, rows - 3]
        assert cuseal.topk(x, 5000, 0)[1][[0, 1, 2, -1], 0].tolist() == [rows - 3, 1, 0, 4998]
