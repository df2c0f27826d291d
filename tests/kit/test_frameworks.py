"""`cuseal.load`, with PyTorch, CuPy and JAX, where they are installed."""

import numpy as np
import pytest

import cuseal

pytestmark = pytest.mark.xdist_group("zoo")
A_TENTH_OF_A_SECOND = 200_000_000  # In cycles of a GPU.


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_pytorch_tensors_of_each_layout_and_precision(zoo, torch, device):
    source = torch.arange(24, dtype=torch.int32, device=device).reshape(4, 6)[1:, ::2].T
    out = torch.zeros(3, 5, dtype=torch.int32, device=device)[:, 1:4]
    zoo.assign(source, out)
    assert torch.equal(source, out)

    x = torch.tensor([0.5, -3], device=device)
    zoo.widen(x.half(), x.bfloat16(), x)
    assert x.tolist() == [1, -6]


def test_what_pytorch_keeps_beside_the_memory_is_never_lost(zoo, torch):
    x, y = torch.ones(4, requires_grad=True), torch.zeros(4)
    with pytest.raises(ValueError, match="`x` requires gradients"):
        zoo.saxpy(1, x, y)
    with torch.no_grad():
        zoo.saxpy(1, x, y)
    assert y.tolist() == [1] * 4

    z = torch.tensor([1j])
    with pytest.raises(ValueError, match="`z` is a conjugated view"):
        zoo.conjugate(torch.tensor([True]), z.conj())
    with pytest.raises(ValueError, match="`x` is a negated view"):
        zoo.saxpy(1, z.conj().imag, torch.zeros(1))


def test_jax_arrays_are_read_and_never_written(zoo, device):
    jax = pytest.importorskip("jax")
    x = jax.device_put(np.float32([1, 2]), jax.devices(device)[0])
    y = (np if device == "cpu" else pytest.importorskip("cupy")).ones(2, "f4")
    zoo.saxpy(3, x, y)
    assert y.tolist() == [4, 7]
    with pytest.raises(ValueError, match="`y` is written, but the array is immutable"):
        zoo.saxpy(1, y, x)


@pytest.mark.gpu
class TestOnAGpu:
    @pytest.mark.parametrize("named", [False, True])
    def test_work_follows_a_side_stream_that_is_still_writing(self, zoo, torch, named):
        x, y = torch.zeros(1000, device="cuda"), torch.zeros(1000, device="cuda")
        zoo.saxpy(1, x, y)
        side = torch.cuda.Stream()
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(A_TENTH_OF_A_SECOND)
            x.fill_(2)
            if not named:
                zoo.saxpy(3, x, y)
        if named:
            zoo.saxpy(3, x, y, stream=side)
        side.synchronize()
        assert y.tolist() == [6] * 1000

    def test_two_frameworks_on_two_streams_are_ordered(self, zoo, torch):
        cupy = pytest.importorskip("cupy")
        x, y = torch.zeros(8, device="cuda"), cupy.ones(8, "f4")
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
            torch.cuda._sleep(A_TENTH_OF_A_SECOND)
            x.fill_(2)
            zoo.saxpy(3, x, y)
            assert y.tolist() == [7] * 8

    def test_a_call_with_scratch_memory_is_captured_and_replayed(self, zoo, torch):
        x = torch.arange(3.0, device="cuda")
        zoo.reverse(x)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            zoo.reverse(x)
        assert x.tolist() == [2, 1, 0]
        graph.replay()
        assert x.tolist() == [0, 1, 2]

    def test_cupy_views_with_negative_strides(self, zoo):
        cupy = pytest.importorskip("cupy")
        out = cupy.zeros(3, "i4")
        zoo.assign(cupy.arange(9, dtype="i4")[7::-3], out)
        assert out.tolist() == [7, 4, 1]

    def test_host_memory_is_refused_beside_a_gpus(self, zoo, torch):
        with pytest.raises(
            cuseal.InvalidArgumentError, match="`x` is on cpu, but the stream runs on"
        ):
            zoo.saxpy(1, np.ones(2, "f4"), torch.ones(2, device="cuda"))
