"""Sealed functions as operators of PyTorch, against PyTorch's own arithmetic and its opcheck."""

import re

import pytest
import torch
from torch.testing import assert_close

import cuseal

pytestmark = pytest.mark.xdist_group("plain")


@pytest.fixture
def rand(device):
    torch.manual_seed(0)
    torch.compiler.reset()
    return lambda *shape, grad=False: torch.rand(shape, device=device, requires_grad=grad)


def compiled(function, backend="aot_eager"):
    return torch.compile(function, fullgraph=True, dynamic=True, backend=backend)


def with_gradients(function, *arguments):
    result = function(*arguments)
    return result, torch.autograd.grad(result.sin().sum(), arguments)


@pytest.mark.parametrize("backward", ["sealed", "python"])
def test_a_function_that_returns_its_array(lib, rand, backward):
    backwards = {"sealed": lib.times_backward, "python": lambda grad, x, y: (grad * y, grad * x)}
    op = cuseal.torch_op(lib.times, backward=backwards[backward])
    torch.library.opcheck(op, (rand(3, 4, grad=True), rand(3, 4, grad=True)))
    graph = compiled(
        lambda x, y: op(x.T, y.T + 1) * 2, "inductor" if backward == "sealed" else "aot_eager"
    )
    for shape in [(3, 4), (5, 7)]:
        x, y = rand(*shape, grad=True), rand(*shape, grad=True)
        assert_close(with_gradients(op, x, y), with_gradients(torch.mul, x, y))
        with torch.compiler.set_stance("default" if shape == (3, 4) else "fail_on_recompile"):
            assert_close(
                with_gradients(graph, x, y), with_gradients(lambda x, y: x.T * (y.T + 1) * 2, x, y)
            )


def test_vmap(lib, rand):
    op = cuseal.torch_op(lib.times, backward=lib.times_backward)
    x, y = rand(3, 4, grad=True), rand(3, grad=True)
    assert_close(*(with_gradients(torch.vmap(f, (1, None)), x, y) for f in (op, torch.mul)))
    assert torch.vmap(op)(rand(0, 3), rand(0, 3)).shape == (0, 3)
    rows = cuseal.torch_op(lib.row_sums, results=lambda x: x.shape[:1])
    assert_close(torch.vmap(torch.vmap(rows))(cube := rand(2, 3, 4, 5)), cube.sum(-1))


def test_written_arrays_become_results(lib, rand):
    op = cuseal.torch_op(
        lib.affine,
        results=lambda x, *_: x,
        backward=lambda grad, x, sign, line: grad * line["slope"],
    )
    x = rand(5, grad=True)
    assert_close(with_gradients(op, x), with_gradients(lambda x: 2 * x + 1, x))
    assert_close(compiled(lambda x: op(x, "minus", line_offset=4.0))(x), -2 * x - 4)
    torch.library.opcheck(op, (x, "plus", 3.0))


def test_with_neither_results_nor_backward_it_writes_in_place(lib, rand):
    op = cuseal.torch_op(lib.add_all)
    a, b, total = rand(3), rand(3), rand(3)
    torch.library.opcheck(op, ([a, b], total, a))
    expected = total + a + b
    compiled(lambda total: op([a, b], total))(total)
    assert_close(total, expected)
    summed = cuseal.torch_op(lib.add_all, results=lambda terms, more: terms[0], zeroed=True)
    assert_close(summed([a, b], a), 2 * a + b)


def test_a_gradient_is_like_its_argument(lib, rand):
    op = cuseal.torch_op(lib.row_sums, results=lambda x: x[:, 0], backward=lib.row_sums_backward)
    x = rand(3, 4, grad=True)
    assert_close(with_gradients(op, x), with_gradients(lambda x: x.sum(1), x))


def test_names_say_which_array_is_a_gradient_and_of_what(lib, rand):
    op = cuseal.torch_op(lambda x: 3 * lib.times(x, x), backward=lib.square_backward)
    x, y = rand(3, grad=True), rand(3)
    assert_close(with_gradients(op, x), with_gradients(lambda x: 3 * x * x, x))
    op = cuseal.torch_op(lib.times, backward=lib.y_backward)
    assert_close(with_gradients(lambda x: op(y, x), x), with_gradients(lambda x: y * x, x))
    with pytest.raises(cuseal.Error, match="`backward` gives no gradient for `x`"):
        op(x, y).sum().backward()


def test_an_updated_array_is_an_argument_and_a_result(lib, rand):
    op = cuseal.torch_op(lib.add_all, updated=["total"], backward=lambda grad: (grad, grad))
    a, total, more = rand(3), rand(3, grad=True), rand(3, grad=True)
    torch.library.opcheck(op, ([a], total, more))
    assert_close(
        with_gradients(lambda *x: op([a], *x), total, more),
        with_gradients(lambda x, y: a + x + y, total, more),
    )


def test_a_backward_may_take_the_results(lib, rand):
    op = cuseal.torch_op(
        lib.times, backward=lambda grad, x, y, out: (grad * out / x, grad * out / y)
    )
    x, y = rand(3, grad=True), rand(3, grad=True)
    assert_close(with_gradients(op, x, y), with_gradients(torch.mul, x, y))


def test_a_python_function(lib, rand):
    def powers(x, cubed: bool = False) -> tuple[torch.Tensor, torch.Tensor]:
        square = lib.times(x, x)
        return square, lib.times(square, x if cubed else square)

    op = cuseal.torch_op(powers, results=lambda x, _: (x, x), name="tests::powers")
    x = rand(4)
    torch.library.opcheck(op, (x, True))
    assert_close(compiled(lambda x: torch.ops.tests.powers(x))(x), (x**2, x**4))
    assert_close(cuseal.torch_op(lambda x: lib.times(x, x), name="tests::powers")(x), x**2)


def test_a_plain_function(plain):
    op = cuseal.torch_op(plain.my_scale, backward=plain.my_scale_backward)
    x = torch.rand(5, requires_grad=True)
    torch.library.opcheck(op, (x, 3.0, 5))
    assert_close(
        *(
            with_gradients(f, x)
            for f in (compiled(lambda x: op(x, 3.0, x.numel())), lambda x: 3 * x)
        )
    )
    with pytest.raises(cuseal.Error, match="my_scale_backward returned 1"):
        op(torch.rand(13, requires_grad=True), 1, 13).sum().backward()


def test_an_array_that_is_not_const_may_be_only_read(plain):
    op = cuseal.torch_op(plain.my_copy, outputs=["out"], backward=lambda grad: grad)
    x = torch.rand(5, requires_grad=True)
    assert_close(with_gradients(lambda x: op(x.exp(), 5), x), with_gradients(torch.exp, x))


@pytest.mark.gpu
def test_a_kernel(plain):
    op = cuseal.torch_op(
        plain["power<float, 2>"],
        launch=lambda x, count: ((count + 63) // 64, 64),
        backward=lambda grad, x: 2 * grad * x,
    )
    x = torch.rand(1000, device="cuda", requires_grad=True)
    torch.library.opcheck(op, (x, 1000))
    graph = compiled(lambda x: op(x + 1, x.numel()), "inductor")
    assert_close(with_gradients(graph, x), with_gradients(lambda x: (x + 1) ** 2, x))
    x, y = torch.ones(2, 8, device="cuda")
    cuseal.torch_op(plain.saxpy[1, 8])(2, x, y, 8)
    assert y.tolist() == [3] * 8


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda lib, p: cuseal.torch_op(p.saxpy), "saxpy is a kernel, so it needs `launch`"),
        (
            lambda lib, p: cuseal.torch_op(lib.rank),
            "returns only arrays, and rank returns a number",
        ),
        (lambda lib, p: cuseal.torch_op(p.my_negated), "neither returns an array nor writes one"),
        (lambda lib, p: cuseal.torch_op(p.my_union), "which is a union"),
        (lambda lib, p: cuseal.torch_op(p.my_scale, outputs=["x"]), "may write are: out"),
        (lambda lib, p: cuseal.torch_op(p.my_scale, backward=p.saxpy), "make an operator of it"),
        (lambda lib, p: cuseal.torch_op(lib.times, name="times"), "`name` must be such as"),
        (
            lambda lib, p: cuseal.torch_op(lib.times, backward=lib.unclear_backward),
            "which of b, c is a gradient",
        ),
        (
            lambda lib, p: torch.func.jvp(cuseal.torch_op(lib.times), *[(torch.ones(1),) * 2] * 2),
            "no derivative in forward mode",
        ),
        (lambda lib, p: cuseal.torch_op(7), "`f` must be a function or a kernel, not int"),
        (
            lambda lib, p: cuseal.torch_op(lib.affine, results=lambda x, *_: [x, x])(torch.ones(1)),
            "`results` gives 2",
        ),
        (
            lambda lib, p: cuseal.torch_op(lib.times, backward=lambda grad: (grad, None))(
                *torch.ones(2, 1, requires_grad=True)
            ).backward(),
            "`backward` gives no gradient for `y`",
        ),
    ],
)
def test_a_mistake_is_named(lib, plain, make, message):
    with pytest.raises(cuseal.Error, match=re.escape(message)):
        make(lib, plain)
