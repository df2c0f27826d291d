"""The traps of calling an extension, and what pybind11 and TORCH_LIBRARY make of one."""

import gc
import pickle
import threading
import weakref

import numpy as np
import pytest

from support import needed_libraries, python
from support.frameworks import A_TENTH_OF_A_SECOND, homes

pytestmark = pytest.mark.xdist_group("extension")


def test_it_needs_neither_pytorch_nor_python_and_builds_with_one_warning(extension_path):
    assert {name.partition(".")[0] for name in needed_libraries(extension_path)} <= {
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
        "ld-linux-x86-64",
        "ld-linux-aarch64",
    }
    [line] = extension_path.with_name("log.txt").read_text().splitlines()
    assert "module.cpp:" in line
    assert "`unbound` cannot be called, since nothing binds" in line


@homes("numpy", "cupy", "torch", "cuseal")
def test_results_are_of_the_callers_kind(extension, home):
    x = np.arange(6, dtype="f4").reshape(2, 3)
    assert np.array_equal(home.get(extension.scale(home.put(x), factor=3)), 3 * x)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float64"])
def test_a_kernel_of_each_dtype(extension, torch, device, dtype):
    x = torch.arange(600, device=device).to(getattr(torch, dtype))[::2]
    assert torch.equal(extension.scale(x), 2 * x)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "int64", "float16", "bfloat16"])
def test_atomics_of_each_dtype(extension, torch, device, dtype):
    places = torch.arange(100, device=device) % 7
    sums = extension.histogram(places, torch.ones_like(places, dtype=getattr(torch, dtype)), 7)
    assert sums.tolist() == places.bincount().tolist()


def test_pytorch_sees_each_alias(extension, torch, device):
    x = torch.ones(4, 3, device=device, requires_grad=True)[1:]
    same, row, row_again, detached, fresh, fresh_again, transposed, nothing = extension.aliases(x)
    assert (same is x, row is row_again, fresh is fresh_again, nothing) == (True, True, True, None)
    assert row.data_ptr() == x[1].data_ptr()
    assert torch.autograd.grad(row.sum(), x)[0].sum(1).tolist() == [0, 3, 0]
    assert (detached.data_ptr(), detached.requires_grad) == (x.data_ptr(), False)
    assert transposed._base is fresh
    assert (extension.is_same(x, x), extension.is_same(x, x[:])) == (True, False)


@homes("numpy", "cupy")
def test_other_frameworks_see_them_too(extension, home):
    x = home.put(np.ones((3, 2), "f4"))
    same, row, _, _, fresh, _, transposed, _ = extension.aliases(x)
    row[0], transposed[2, 1] = 5, 7
    assert (same is x, x[1, 0], fresh[1, 2]) == (True, 5, 7)


def test_a_const_argument_may_be_written(extension, torch):
    x = torch.zeros(2, requires_grad=True)
    extension.write_through_const(x)
    assert (x.tolist(), x._version) == ([42, 0], 0)
    with pytest.raises(ValueError, match="read-only"):
        extension.write_through_const(np.broadcast_to(np.float32(1), 2))
    with pytest.raises(ValueError, match="negative stride"):
        extension.write_through_const(np.zeros(2, "f4")[::-1])


def test_a_method_that_writes_tells_autograd(extension, torch):
    x = torch.ones(2)
    product = torch.ones(2, requires_grad=True) * x
    extension.methods.zero_(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_in_an_autograd_function(extension, torch, device, recwarn):
    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(_, x):
            return extension.methods.mul(extension.scale(x), 1.5)

        @staticmethod
        def backward(_, grad):
            return extension.scale(grad, 3)

    x = torch.ones(3, device=device, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(Scale.apply, x)
    assert not [each for each in recwarn if "cuseal" in str(each.message)]
    with pytest.warns(UserWarning, match="cuseal does not record"):
        extension.methods.mul(x, 2)


def test_an_empty_tensor_on_the_cpu_stands_for_none(extension, torch, device):
    x = torch.ones(3, device=device)
    assert extension.bias_or_none(x, torch.Tensor([]), True).tolist() == [1, 1, 1]
    assert extension.bias_or_none(x, x[:1], True).tolist() == [2, 2, 2]


@pytest.mark.gpu
@pytest.mark.parametrize("is_on_current_stream", [True, False])
def test_a_kernel_runs_on_the_stream_that_it_names(extension, torch, is_on_current_stream):
    x, none = torch.ones(3, device="cuda"), torch.Tensor([])
    with torch.cuda.stream(torch.cuda.Stream()):
        extension.bias_or_none(x, none, is_on_current_stream)
        x.fill_(1)
        torch.cuda.synchronize()
        torch.cuda._sleep(A_TENTH_OF_A_SECOND)
        x.fill_(2)
        y = extension.bias_or_none(x, none, is_on_current_stream)
        assert not torch.cuda.current_stream().query()
    torch.cuda.synchronize()
    assert y.tolist() == [2 if is_on_current_stream else 1] * 3


@pytest.mark.gpu
@homes("torch", "cupy")
def test_a_stream_of_its_own(extension, home):
    if home.device == "cuda":
        assert home.get(extension.on_side_stream(home.put(np.ones(2, "f4")))).tolist() == [32, 32]


@pytest.mark.gpu
def test_memory_is_pytorchs_and_a_graph_captures_the_call(extension, torch):
    x, graph = torch.ones(4, 2, device="cuda").t(), torch.cuda.CUDAGraph()
    before = torch.cuda.memory_allocated()
    buffer = extension.growing(x, 1 << 25)
    assert torch.cuda.memory_allocated() - before == buffer.numel() == buffer.sum()
    with torch.cuda.graph(graph):
        y = extension.methods.sum(extension.scale(x), [], False, None)
    x.fill_(3)
    graph.replay()
    assert y == 48


@pytest.mark.parametrize(
    ("how", "kind", "message"),
    [
        ("check", RuntimeError, r"^x has sizes \[2, 3\] and dtype float!{2000}$"),
        ("value", ValueError, "^a value$"),
        ("assert", RuntimeError, r"module\.cpp:\d+\. an old spelling"),
        ("axis", IndexError, r"range of \[-2, 1\], but got 5"),
        ("dtype", RuntimeError, "expected scalar type Int but found Float"),
        ("dispatch", NotImplementedError, "\"fail\" not implemented for 'Float'"),
        ("standard", IndexError, "the standard library's"),
        ("foreign", RuntimeError, "unknown exception"),
        ("memory", RuntimeError, "alloc"),
    ],
)
def test_a_failure_raises_what_callers_expect(extension, torch, device, how, kind, message):
    with pytest.raises(kind, match=message):
        extension.fail(how, torch.ones(2, 3, device=device))


def test_warnings_and_the_callers_settings(extension, torch):
    x = torch.ones(1)
    with pytest.warns(UserWarning, match="only a warning"):
        extension.fail("warn", x)
    extension.fail("determinism", x)
    torch.use_deterministic_algorithms(True)
    torch.set_default_dtype(torch.float64)
    try:
        assert extension.methods.zeros([1], None, "cpu").dtype is torch.float64
        with pytest.raises(RuntimeError, match="fail does not have a deterministic"):
            extension.fail("determinism", x)
    finally:
        torch.use_deterministic_algorithms(False)
        torch.set_default_dtype(torch.float32)


def test_an_argument_that_is_stored_stays_alive(extension):
    x = np.arange(4.0)
    watched = weakref.ref(x)
    extension.remember(x)
    del x
    assert watched() is not None
    assert extension.remember(None).tolist() == [1, 2, 3]
    gc.collect()
    assert watched() is None


def test_a_kept_tensor_follows_its_memory(extension, torch):
    kept = extension.cached(False)
    kept.data = torch.ones(4)
    assert extension.cached(True) == 4
    kept.resize_(100000).fill_(2)
    assert extension.cached(True) == 8
    kept.data = torch.ones(2)
    with pytest.raises(RuntimeError, match="has been made smaller"):
        extension.cached(True)
    x = torch.zeros(64)
    assert extension.resize_first(x, x[:32]) == 32


def test_an_object_that_comes_back_by_its_address_has_one_owner(extension):
    counter = extension.Counter(3)
    extension.swap_kept(counter)
    again = extension.swap_kept(None)
    del counter
    assert again.add().count == 4


def test_a_conjugated_view_is_refused(extension, torch):
    with pytest.raises(ValueError, match="resolve_conj"):
        extension.methods.clone(torch.tensor([1j]).conj(), None)


def test_a_blob_is_freed_with_its_last_view(extension, torch):
    alive, blob = extension.owned_blob(5)
    part = blob[1:]
    del blob
    assert (extension.owned_blob(0)[0], part.tolist()) == (alive + 1, [3] * 4)
    del part
    assert extension.owned_blob(0)[0] == alive


def test_names_defaults_and_overloads(extension, torch):
    assert extension.__doc__ == "An extension of the tests."
    assert extension.scale.__doc__.startswith("Multiplies.")
    assert extension.limits == (3, 0.5, 'a "b"\n', [True, False])
    assert extension.defaults() == ([1, 2], 1, "sum", None, 3, (4, 5), False)
    given = {"alpha": 0.5, "lambda": "max", "limit": 2, "stream": [6, 7], "flag": 1}
    assert extension.defaults((), extra=torch.ones(0), **given) == (
        [],
        0.5,
        "max",
        2,
        0,
        (6, 7),
        True,
    )
    assert [extension.kind(each) for each in (1, 1.0, torch.ones(2))] == [
        "integer",
        "real",
        "tensor",
    ]
    with pytest.raises(TypeError, match="no overload of kind"):
        extension.kind("1")
    with pytest.raises(NotImplementedError, match="no py::class_ or py::enum_ binds"):
        extension.unbound(None)
    assert torch.equal(extension.literal(), torch.tensor([[1, 2, 3], [4, 5, 6]]))
    assert extension.narrow_literal().dtype is torch.uint8
    assert (extension.items([1]), extension.items([1.5])) == ("integer", "real")
    assert pickle.loads(pickle.dumps(extension.scale)) is extension.scale


def test_enums_and_classes(extension, torch):
    class Mine(extension.Counter):
        def __init__(self):
            super().__init__("5")
            self.note = "mine"

    assert extension.other_side() is extension.Side.right
    assert (extension.seven, extension.seven.name) == (7, "seven")
    counter = extension.Counter(start=2)
    counter.add().add(amount=4)
    counter.count += 1
    assert (len(counter), len(Mine()), extension.Counter.ten().count) == (8, 5, 10)
    assert (extension.count_of(None), extension.count_of(Mine())) == (-1, 5)
    assert extension.Counter.__doc__ == "It counts."

    x = torch.ones(2)
    accumulator = extension.Accumulator(x)
    accumulator.take(x)
    assert (accumulator.total is x, x.tolist(), accumulator.add().count) == (True, [2, 2], 2)
    with pytest.raises(TypeError, match="must be a Accumulator"):
        extension.Accumulator.take(counter, x)


def test_threads(extension, torch):
    places, results = torch.arange(2000) % 2, []

    def work():
        results.append(extension.histogram(places, torch.ones(2000), 2).tolist())

    threads = [threading.Thread(target=work) for _ in range(4)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert results == [[1000, 1000]] * 4


def test_operators_have_their_schemas(extension, torch, device):
    ops, x = torch.ops.sealed_tests, torch.ones(3, device=device)
    assert str(ops.scale.default._schema).endswith("(Tensor x, float factor=2.5) -> Tensor")
    assert torch.Tag.pt2_compliant_tag in ops.scale.default.tags
    assert ops.scale(x).tolist() == [2.5] * 3
    out = torch.zeros_like(x)
    ops.add_into(x, out)
    ops.add_into(x, out, [5], alpha=2)
    assert out.tolist() == [13] * 3
    assert ops.inferred(x, None) == (3, device == "cuda")
    assert ops.twice(x.to("meta")).shape == ops.twice(x.cpu()).shape == (2, 3)
    with pytest.raises(NotImplementedError, match="CPU"):
        ops.only_on_gpu(x.cpu())


def test_a_projects_own_registrations_work(extension, torch, device):
    scale = torch.ops.sealed_tests.scale.default

    def keep(ctx, inputs, output):
        ctx.factor = inputs[1]

    with torch.library._scoped_library("sealed_tests", "FRAGMENT") as library:
        torch.library.register_fake(scale, lambda x, factor=2.5: x.new_empty(x.shape), lib=library)
        torch.library.register_autograd(
            scale,
            lambda ctx, grad: (scale(grad, ctx.factor), None),
            setup_context=keep,
            lib=library,
        )
        torch.library.opcheck(scale, (torch.ones(3, device=device, requires_grad=True), 3.0))


def test_on_numpy_alone(extension_path):
    program = """
import sys; sys.modules["torch"] = None
import cuseal, numpy as np
extension = cuseal.load(sys.argv[1])
print(extension.twice(np.ones(1, "i2")).tolist(), type(extension.literal()).__name__)
"""
    assert python(program, extension_path) == "[[1], [1]] ndarray\n"
