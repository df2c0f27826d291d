"""Each method that the kit supplies, beside PyTorch's own, on seeded random tensors."""

import random
import warnings

import pytest

pytestmark = pytest.mark.xdist_group("extension")
CASES = 300
DTYPES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex64 complex128"
FORMATS = ["contiguous_format", "preserve_format", "channels_last", "channels_last_3d"]


class Draw:
    """Two with one seed give equal arguments, in separate memory."""

    def __init__(self, torch, device, seed):
        self.torch, self.device, self.random = torch, device, random.Random(seed)
        self.one_of, self.integer = self.random.choice, self.random.randint

    def maybe(self, value):
        return self.one_of([None, value])

    def dtype(self):
        return getattr(self.torch, self.one_of(DTYPES.split()))

    def format(self):
        return getattr(self.torch, self.one_of(FORMATS))

    def number(self):
        return self.one_of([True, 0, 1, 2, -3, 100, 0.5, -1.25, 2.0])

    def sizes(self):
        rank = self.one_of([0, 1, 1, 2, 2, 3, 3, 4, 4, 5])
        return [self.one_of([0] + [1, 2, 3, 4] * 5) for _ in range(rank)]

    def axis(self, x):
        is_wrong = self.integer(0, 9) == 0
        return self.integer(-x.ndim - is_wrong, max(x.ndim - 1 + is_wrong, 0))

    def axes(self, x):
        return [self.axis(x) for _ in range(self.integer(0, 2))]

    def place(self):
        return self.integer(-5, 5)

    def tensor(self, sizes=None, dtype=None, may_overlap=True):
        """With any order of axes, gaps, an offset, and now and then a stride of 0."""
        sizes = self.sizes() if sizes is None else sizes
        order = list(reversed(range(len(sizes))))
        style = self.one_of(["plain", "plain", "channels", "any", "any"])
        if style == "channels" and len(sizes) >= 4:
            order.insert(0, order.pop(-2))
        if style == "any":
            self.random.shuffle(order)
        strides, span = [0] * len(sizes), 1
        for axis in order:
            step = self.one_of([1, 1, 1, 2] + [0] * may_overlap) if style == "any" else 1
            strides[axis] = span * step
            span *= max(step * sizes[axis], 1)
        offset = self.one_of([0, 0, 1, 4])
        numbers = [self.integer(-4, 9) for _ in range(min(span + offset + 2, 997))]
        whole = self.torch.tensor(numbers).repeat((span + offset) // 997 + 1)
        dtype = dtype or self.dtype()
        whole = (whole * (0.5 + 1j) if dtype.is_complex else whole).to(self.device, dtype)
        return whole.as_strided(sizes, strides, offset)

    def broadcasting_to(self, x):
        sizes = [self.one_of([size] * 12 + [1, 1, 2]) for size in x.shape]
        return self.tensor(sizes[self.one_of([0, 0, 1, 9]) :])

    def same_count(self, x):
        factors = [each for size in x.shape for each in ([2, 2] if size == 4 else [size])]
        sizes = []
        for factor in factors:
            if sizes and self.integer(0, 1):
                sizes[-1] *= factor
            else:
                sizes += [1] * (self.integer(0, 5) == 0) + [factor]
        return [self.one_of([size] * 9 + [-1, 2]) for size in sizes[:8]]

    def parts(self, x):
        sizes = [[self.one_of([size] * 9 + [2]) for size in x.shape] for _ in range(2)]
        return [x, *(self.tensor(each) for each in sizes[: self.integer(0, 2)])]


def operand(draw, x):
    other = draw.number() if draw.integer(0, 3) == 0 else draw.broadcasting_to(x)
    return other.real if draw.torch.result_type(x, other) is draw.torch.complex32 else other


# Of each method, its arguments after the tensor.
METHODS = {
    "size": lambda d, x: [d.axis(x)],
    "stride": lambda d, x: [d.axis(x)],
    "numel": lambda d, x: [],
    "storage_offset": lambda d, x: [],
    "element_size": lambda d, x: [],
    "is_contiguous": lambda d, x: [d.format()],
    "item": lambda d, x: [],
    "ones_like": lambda d, x: [d.maybe(d.dtype()), d.maybe(d.format())],
    "new_full": lambda d, x: [d.sizes(), d.number()],
    "resize_": lambda d, x: [d.one_of([[*x.shape], [], [0, 3], [1, 2]])],
    "detach": lambda d, x: [],
    "view": lambda d, x: [d.one_of([d.same_count(x)] * 3 + [d.dtype()])],
    "reshape": lambda d, x: [d.same_count(x)],
    "flatten": lambda d, x: [d.axis(x), d.axis(x)],
    "expand": lambda d, x: [d.sizes()[:1] + [d.one_of([size, -1, 3]) for size in x.shape]],
    "as_strided": lambda d, x: [[2, d.integer(0, 3)], [d.integer(-1, 4), 1], d.maybe(d.place())],
    "select": lambda d, x: [d.axis(x), d.place()],
    "slice": lambda d, x: [d.axis(x), d.maybe(d.place()), d.maybe(d.place()), d.integer(0, 3)],
    "narrow": lambda d, x: [d.axis(x), d.integer(-3, 3), d.integer(-1, 3)],
    "index": lambda d, x: [d.integer(-2, 2), d.place()],
    "split": lambda d, x: [d.integer(0, 3), d.axis(x)],
    "split_with_sizes": lambda d, x: [[1, d.integer(0, 2)], d.axis(x)],
    "chunk": lambda d, x: [d.integer(0, 3), d.axis(x)],
    "unbind": lambda d, x: [d.axis(x)],
    "permute": lambda d, x: [d.one_of([d.random.sample(range(x.ndim), x.ndim), d.axes(x)])],
    "transpose": lambda d, x: [d.axis(x), d.axis(x)],
    "transpose_": lambda d, x: [d.axis(x), d.axis(x)],
    "t": lambda d, x: [],
    "squeeze": lambda d, x: d.axes(x)[:1],
    "unsqueeze": lambda d, x: [d.axis(x)],
    "contiguous": lambda d, x: [d.one_of([d.format(), d.torch.contiguous_format])],
    "clone": lambda d, x: [d.maybe(d.format())],
    "to": lambda d, x: [d.one_of([d.device, "cpu"]), d.one_of([d.dtype(), x.dtype])],
    "copy_": lambda d, x: [d.broadcasting_to(x).to(d.one_of([d.device, "cpu"]))],
    "fill_": lambda d, x: [d.one_of([d.number(), 300, 1e30 * (x.numel() > 1)])],
    "zero_": lambda d, x: [],
    "repeat": lambda d, x: [[d.integer(0, 3) for _ in range(x.ndim + d.integer(-1, 1))]],
    "neg": lambda d, x: [],
    "add": lambda d, x: [operand(d, x), d.one_of([1, 1, 2, 0.5])],
    "sub": lambda d, x: [operand(d, x)],
    "mul": lambda d, x: [operand(d, x)],
    "div": lambda d, x: [operand(d, x)],
    "add_": lambda d, x: [operand(d, x), d.one_of([1, 1, 2, 0.5])],
    "sub_": lambda d, x: [operand(d, x)],
    "mul_": lambda d, x: [operand(d, x)],
    "div_": lambda d, x: [operand(d, x)],
    "sum": lambda d, x: [d.axes(x), d.one_of([True, False]), d.maybe(d.torch.float64)],
    "mean": lambda d, x: [d.axes(x), d.one_of([True, False]), d.maybe(d.torch.float32)],
    "max": lambda d, x: [],
    "min": lambda d, x: [],
    "cumsum_": lambda d, x: [d.axis(x)],
    "cumsum": lambda d, x: [d.axis(x), d.maybe(d.torch.float64)],
}
FUNCTIONS = {
    "zeros": lambda d: [d.sizes() + [-1] * (d.integer(0, 9) == 0), d.maybe(d.dtype()), d.device],
    "full": lambda d: [d.sizes(), d.number(), d.maybe(d.dtype()), d.device],
    "arange": lambda d: [d.place(), d.place(), d.one_of([1, -2, 0.5]), None, d.device],
    "eye": lambda d: [d.integer(0, 4), d.maybe(d.dtype()), d.device],
    "cat": lambda d: [d.parts(x := d.tensor()), d.axis(x)],
    "stack": lambda d: [d.parts(x := d.tensor()), d.axis(x)],
    "constant_pad_nd": lambda d: [
        d.tensor(),
        [d.integer(-1, 3) for _ in range(d.one_of([1, 2, 2, 4]))],
        2,
    ],
    "promote_types": lambda d: [d.dtype(), d.dtype()],
}


def in_pytorch(torch, name):
    def with_options(function):
        return lambda *given: function(*given[:-2], dtype=given[-2], device=given[-1])

    def reduction(function):
        return lambda *given: function(*given[:-1], dtype=given[-1])

    spelled_otherwise = {
        "is_contiguous": lambda x, order: x.is_contiguous(memory_format=order),
        "contiguous": lambda x, order: x.contiguous(memory_format=order),
        "clone": lambda x, order: x.clone(memory_format=order),
        "ones_like": lambda x, dtype, order: torch.ones_like(x, dtype=dtype, memory_format=order),
        "slice": torch.ops.aten.slice.Tensor,
        "index": lambda x, first, last: x[first, None, ..., last::2],
        "add": lambda x, y, alpha: x.add(y, alpha=alpha),
        "add_": lambda x, y, alpha: x.add_(y, alpha=alpha),
        **{each: reduction(getattr(torch, each)) for each in ("sum", "mean", "cumsum")},
        **{each: with_options(getattr(torch, each)) for each in ("zeros", "full", "arange", "eye")},
    }
    return spelled_otherwise.get(name) or getattr(torch.Tensor if name in METHODS else torch, name)


def outcome(torch, function, arguments):
    """All that a caller can see of the result, and of what became of the first argument."""
    first = arguments[0]

    def seen(value):
        if isinstance(value, list | tuple):
            return [seen(each) for each in value]
        if not isinstance(value, torch.Tensor):
            return value
        is_shared = isinstance(first, torch.Tensor) and torch._C._is_alias_of(value, first)
        # Nothing steps along an axis of one element, or through a tensor of none.
        matters = [is_shared or (size > 1 and value.numel() > 0) for size in value.shape]
        return {
            "is the argument": value is first,
            "is a view of it": is_shared and value._is_view(),
            "offset in it": is_shared and value.storage_offset(),
            "type": (value.dtype, value.device, value.shape),
            "strides": [
                stride * each for stride, each in zip(value.stride(), matters, strict=True)
            ],
            "values": value.view(torch.uint8) if is_shared and value.dtype is torch.bool else value,
        }

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return [seen(function(*arguments)), seen(first)]
    except (RuntimeError, IndexError, ValueError) as error:
        return next(kind for kind in (IndexError, Exception) if isinstance(error, kind))


def assert_same(torch, ours, theirs, case):
    if isinstance(theirs, list) and isinstance(ours, list):
        for each, other in zip(ours, theirs, strict=True):
            assert_same(torch, each, other, case)
    elif isinstance(theirs, dict) and isinstance(ours, dict):
        got, wanted = ours.pop("values"), theirs.pop("values")
        assert ours == theirs, case
        is_finite = wanted.isfinite()
        assert torch.equal(got.isfinite(), is_finite), case
        torch.testing.assert_close(got[is_finite], wanted[is_finite], msg=lambda text: text + case)
    else:
        assert (ours, type(ours)) == (theirs, type(theirs)), case


def outline(value):
    if isinstance(value, list):
        return [outline(each) for each in value]
    return (value.dtype, [*value.shape], value.stride()) if hasattr(value, "stride") else value


def arguments_for(torch, name, device, seed):
    draw = Draw(torch, device, seed)
    if name in FUNCTIONS:
        return FUNCTIONS[name](draw)
    x = draw.tensor()
    return [x, *METHODS[name](draw, x)]


@pytest.mark.parametrize("name", [*METHODS, *FUNCTIONS])
def test_as_pytorch(extension, torch, device, name):
    def sealed(*arguments):
        named = [str(each)[6:] if type(each) is torch.memory_format else each for each in arguments]
        return getattr(extension.methods, name)(*named)

    successes = 0
    for seed in range(CASES):
        ours, theirs = (arguments_for(torch, name, device, seed) for _ in range(2))
        shown = outline(theirs)
        expected = outcome(torch, in_pytorch(torch, name), theirs)
        if name == "item" and ours[0].is_complex():  # No complex number crosses an entry.
            continue
        assert_same(torch, outcome(torch, sealed, ours), expected, f"\nseed {seed}: {shown}")
        successes += isinstance(expected, list)
    assert successes > CASES / 10


@pytest.mark.parametrize("sizes", [(70001,), (3, 40000), (40000, 3), (300, 301), (17, 65, 33)])
def test_work_that_a_gpu_splits_up(extension, torch, device, sizes):
    m, draw = extension.methods, Draw(torch, device, 0)
    dense = torch.rand(sizes, device=device).flatten()[:-1].half()
    assert torch.equal(m.div(m.mul(dense, dense.float()), 4), dense.float() ** 2 / 4)
    torch.testing.assert_close(m.mean(dense, [], False, None), dense.mean())
    for dtype in (torch.int32, torch.float32, torch.complex64) * 3:
        x = draw.tensor(list(sizes), dtype)
        for axis in range(x.ndim):
            assert torch.equal(m.sum(x, [axis], False, None), x.sum(axis))
            assert torch.equal(m.cumsum(x, axis, None), x.cumsum(axis))
        assert torch.equal(m.sum(x, [], False, None), x.sum())
        assert torch.equal(m.add(m.clone(x, "contiguous_format"), x, 2), 3 * x)
        if not x.is_complex():
            x[(-1,) * x.ndim] = 50
            assert (m.max(x), m.min(x)) == (50, x.min())


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_every_narrow_float_and_each_tie_between_two(extension, torch, device, name):
    dtype = getattr(torch, name)
    bits = torch.arange(256**dtype.itemsize).to(torch.int16 if dtype.itemsize == 2 else torch.uint8)
    every = bits.view(dtype).to(device)
    wide = extension.methods.to(every, device, torch.float32)
    torch.testing.assert_close(wide, every.float(), rtol=0, atol=0, equal_nan=True)
    ties = wide[1:] / 2 + wide[:-1] / 2
    for numbers in (wide, ties, ties.nextafter(wide[1:]), ties.nextafter(wide[:-1])):
        ours = extension.methods.to(numbers, device, dtype).float()
        torch.testing.assert_close(ours, numbers.to(dtype).float(), rtol=0, atol=0, equal_nan=True)


def test_growing_keeps_the_elements(extension, torch, device):
    x = torch.arange(6.0, device=device)
    assert extension.methods.resized_clone(x, [5, 4]).flatten()[:6].tolist() == x.tolist()
    assert extension.methods.resize_(x, [100]) is x
    assert (x.shape, x[5]) == ((100,), 5)
