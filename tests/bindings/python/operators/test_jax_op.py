"""Sealed functions under JAX's transformations, against JAX's own arithmetic."""

import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import cuseal
from support import python
from support.toolchain import on

pytestmark = pytest.mark.xdist_group("plain")


@pytest.fixture
def rand(device):
    generator = np.random.default_rng(0)
    with jax.default_device(jax.devices(device)[0]):
        yield lambda *shape: jnp.asarray(generator.random(shape, "f4"))


def with_gradients(function, *arguments):
    loss = lambda *values: jnp.sin(function(*values)).sum()  # noqa: E731
    return jax.jit(jax.value_and_grad(loss, range(len(arguments))))(*arguments)


def assert_same(ours, theirs):
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=1e-5), ours, theirs)


@pytest.mark.parametrize("backward", ["sealed", "python"])
def test_jit_grad_and_vmap(lib, rand, backward):
    backwards = {"sealed": lib.times_backward, "python": lambda grad, x, y: (grad * y, grad * x)}
    op = cuseal.jax_op(lib.times, backward=backwards[backward])
    x, y = rand(3, 4), rand(3, 4)
    assert_same(op(x, y=y), x * y)
    assert_same(
        *(with_gradients(lambda x, y, f=f: f(x.T, y.T + 1), x, y) for f in (op, jnp.multiply))
    )
    assert_same(*(with_gradients(jax.vmap(f, (1, None)), x, y[:, 0]) for f in (op, jnp.multiply)))
    assert op(rand(0, 2), rand(0, 2)).shape == (0, 2)


def test_written_arrays_become_results(lib, rand):
    op, x = cuseal.jax_op(lib.affine), rand(5)
    assert_same(jax.jit(op)(x), 2 * x + 1)
    assert_same(op(x, "minus", {"offset": 4}), -2 * x - 4)
    assert_same(op(x, line=lib.Line(3, 0), sign=lib.Sign.minus), -3 * x)


def test_a_written_array_that_is_passed_is_copied(lib, rand):
    a, b, total = rand(3), rand(3), rand(3)
    before = np.array(total)
    assert_same(jax.jit(cuseal.jax_op(lib.add_all))([a, b], total, a), before + 2 * a + b)
    assert_same(total, before)
    op = cuseal.jax_op(lib.add_all, updated=["total"], backward=lambda grad: (grad, None))
    assert_same(with_gradients(lambda x: op([a], x), total), with_gradients(lambda x: a + x, total))
    summed = cuseal.jax_op(lib.add_all, results=lambda terms, _: terms[0], zeroed=True)
    assert_same(summed([a, b]), a + b)


def test_results_of_another_shape(lib, rand):
    x = rand(3, 4)
    for results in (lambda x: (x.shape[0], "float32"), jax.ShapeDtypeStruct([3], "f4")):
        assert_same(cuseal.jax_op(lib.row_sums, results=results)(x), x.sum(1))
    with pytest.raises(
        Exception,
        match=re.escape("float32 of shape (3,), but `results` says float32 of shape (3, 4)"),
    ):
        cuseal.jax_op(lib.row_sums)(x).block_until_ready()
    with pytest.raises(Exception, match="`y` must have shape"):
        cuseal.jax_op(lib.times)(x, x.T).block_until_ready()


def test_a_gradient_is_like_its_argument(lib, rand):
    op = cuseal.jax_op(lib.row_sums, results=lambda x: x[:, 0], backward=lib.row_sums_backward)
    x = rand(3, 4)
    assert_same(with_gradients(op, x), with_gradients(lambda x: x.sum(1), x))


def test_a_plain_function(plain):
    op = cuseal.jax_op(plain.my_scale, backward=plain.my_scale_backward)
    with jax.default_device(jax.devices("cpu")[0]):
        x = jnp.arange(5, dtype="f4")
        assert_same(
            with_gradients(lambda x: op(x, 3, x.size), x), with_gradients(lambda x: 3 * x, x)
        )
        with pytest.raises(TypeError, match="`factor` must be known while tracing"):
            jax.jit(op)(x, 3.0, 5)
        with pytest.raises(TypeError, match="XLA calls no Python"):
            cuseal.jax_op(lambda x: x)


@pytest.mark.gpu
def test_a_kernel_and_launchers_with_and_without_a_stream(plain):
    kernel = cuseal.jax_op(
        plain["power<float, 2>"], launch=lambda x, count: ((count + 63) // 64, 64)
    )
    square, saxpy = cuseal.jax_op(plain.my_square), cuseal.jax_op(plain.my_saxpy)

    @jax.jit
    def chain(x):
        slow = jax.lax.fori_loop(0, 200, lambda _, x: x[::-1], x)
        return saxpy(2, kernel(slow, x.size), square(slow + 1, x.size), x.size, 128) + 1

    x = jnp.linspace(0, 1, 1 << 22, dtype="f4")
    assert_same(chain(x), 2 * x**2 + (x + 1) ** 2 + 1)


def test_two_libraries_may_have_one_name(plain_path, tmp_path):
    (tmp_path / "libplain.so").write_bytes(plain_path.read_bytes())
    with jax.default_device(jax.devices("cpu")[0]):
        texts = {
            jax.jit(lambda x, path=path: cuseal.jax_op(cuseal.load(path).my_scale)(x, 2, 1))
            .lower(jnp.float32([1]))
            .as_text()
            for path in (plain_path, tmp_path / "libplain.so")
        }
    assert len(texts) == 2


def test_a_cached_executable_serves_another_process(lib, tmp_path, device):
    program = """import cuseal, jax, sys
hits = []
jax.monitoring.register_event_listener(lambda event, **_: hits.append(event.endswith("cache_hits")))
op = cuseal.jax_op(cuseal.load(sys.argv[1]).times)
print(jax.jit(op)(*[__import__("numpy").float32([3])] * 2), sum(hits))"""
    env = on(device) | {
        "JAX_PLATFORMS": device,
        "JAX_COMPILATION_CACHE_DIR": tmp_path,
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": 0,
    }
    assert [python(program, lib.__file__, env=env).splitlines()[-1] for _ in "12"] == [
        "[9.] 0",
        "[9.] 1",
    ]
