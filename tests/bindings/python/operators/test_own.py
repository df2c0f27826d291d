"""libcuseal's functions give the same inside torch.compile and jax.jit as outside."""

import jax
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import cuseal
from cuseal import fft

CALLS = {
    "sort": lambda x: cuseal.sort(x, 0, descending=True),
    "flat sort": lambda x: cuseal.sort(x, None),
    "argsort": cuseal.argsort,
    "sort_pairs": lambda x: cuseal.sort_pairs(x, -x, 1),
    "topk": lambda x: cuseal.topk(x, 2, 1, largest=False),
    "flat topk": lambda x: cuseal.topk(x, 3, None),
    "cumsum": cuseal.cumsum,
    "scan": lambda x: cuseal.scan(x, "max", 1, exclusive=True),
    "segments": lambda x: cuseal.scan(x[0, 0], offsets=[0, 2, 4]),
    "sum": lambda x: cuseal.sum(x, (0, 2), keepdims=True),
    "sum of integers": lambda x: cuseal.sum(cuseal.argsort(x)),
    "sum of halves": lambda x: cuseal.sum(x, 1, np.float16),
    "max with an initial": lambda x: cuseal.max(x, 0, initial=0.5),
    "argmax": lambda x: cuseal.argmax(x, 1),
    "fft": lambda x: fft.fft(x, 2 * x.shape[0], 0, "ortho"),
    "rfft": lambda x: fft.irfft(fft.rfft(x)),
    "rfft2": lambda x: fft.irfft2(fft.rfft2(x, (4, 6)), axes=(0, 2)),
    "fftn": fft.fftn,
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def random(*shape):
    return np.random.default_rng(0).random(shape, "f4")


@each_call
def test_in_torch_compile(call, device):
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x: call(x * 2), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    for shape in [(3, 5, 4), (7, 6, 9)]:
        x = torch.from_numpy(random(*shape)).to(device)
        with torch.compiler.set_stance("default" if shape[0] == 3 else "fail_on_recompile"):
            torch.testing.assert_close(compiled(x), call(x * 2))


def test_with_inductor_and_export(device):
    class Model(torch.nn.Module):
        def forward(self, x):
            return fft.rfft(cuseal.cumsum(cuseal.sort(x.T), 1)).abs()

    x = torch.from_numpy(random(6, 5)).to(device)
    expected = torch.fft.rfft(x.T.sort().values.cumsum(1)).abs()
    torch.testing.assert_close(torch.compile(Model(), fullgraph=True)(x), expected)
    torch.testing.assert_close(torch.export.export(Model(), (x,)).module()(x), expected)


@each_call
@pytest.mark.parametrize("x64", [False, True])
def test_in_jit_and_vmap(call, device, x64):
    def assert_same(ours, theirs):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5)

    jax.config.update("jax_enable_x64", x64)
    batch = jax.device_put(random(2, 3, 5, 4), jax.devices(device)[0])
    eager = [call(each) for each in batch]
    jax.tree.map(assert_same, jax.jit(call)(batch[0]), eager[0])
    jax.tree.map(
        assert_same,
        jax.vmap(call)(batch),
        jax.tree.map(lambda *rows: jax.numpy.stack(rows), *eager),
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: cuseal.sort(x, 3), "`axis` names axis 3"),
        (lambda x: cuseal.sort(x, device="cpu"), "with no `out`, `stream`, `device`"),
        (cuseal.unique, "can trace only sorts"),
    ],
)
def test_a_mistake_is_named_while_tracing(call, message):
    with pytest.raises(cuseal.Error, match=message):
        jax.jit(call).lower(random(3))
