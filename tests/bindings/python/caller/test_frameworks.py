"""`cuseal.load`, with PyTorch, CuPy and JAX."""

import numpy as np
import pytest

import cuseal
from support.frameworks import A_TENTH_OF_A_SECOND, Home, framework

pytestmark = pytest.mark.xdist_group("zoo")


def test_pytorch_tensors_of_each_layout_and_precision(zoo, torch, device):
    source = torch.arange(24, dtype=torch.int32, device=device).reshape(4, 6)[1:, ::2].T
    out = torch.zeros(3, 5, dtype=torch.int32, device=device)[:, 1:4]
    zoo.assign(source, out)
    assert torch.equal(source, out)

    x = torch.tensor([0.5, -3], device=device)
    zoo.widen(x.half(), x.bfloat16(), x)
    assert x.tolist() == [1, -6]


def test_negative_axes_count_from_the_end(zoo, torch, device):
    x = torch.zeros(2, 3, 10, dtype=torch.int32, device=device)[..., ::2]
    out = torch.zeros(4, dtype=torch.int64, device=device)
    zoo.last_axes(x, out)
    assert out.tolist() == [5, 2, 3, 10]


def test_a_call_that_jax_traces_points_to_the_operator(zoo):
    jax = framework("jax")
    with pytest.raises(ValueError, match=r"`x` is traced by JAX.*jax_op"):
        jax.jit(lambda x: zoo.saxpy(1, x, x))(np.ones(4, "f4"))


def test_what_pytorch_keeps_beside_the_memory_is_never_lost(zoo, torch):
    x, y = torch.ones(4, requires_grad=True), torch.zeros(4)
    with pytest.raises(ValueError, match=r"`x` requires gradients.*backward="):
        zoo.saxpy(1, x, y)
    with torch.no_grad():
        zoo.saxpy(1, x, y)
    assert y.tolist() == [1] * 4

    z = torch.tensor([1j])
    with pytest.raises(ValueError, match="`z` is a conjugated view"):
        zoo.conjugate(torch.tensor([True]), z.conj())
    with pytest.raises(ValueError, match="`x` is a negated view"):
        zoo.saxpy(1, z.conj().imag, torch.zeros(1))


def test_autograd_learns_of_what_is_written_and_of_nothing_else(zoo, torch, device):
    x, y = torch.ones(4, device=device), torch.ones(4, device=device)
    weight = torch.ones(4, device=device, requires_grad=True)
    of_read, of_written = (weight * x).sum(), (weight * y).sum()
    zoo.saxpy(1, x, y)
    of_read.backward()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        of_written.backward()


def test_jax_arrays_are_read_and_never_written(zoo, device):
    jax = framework("jax")
    x = jax.device_put(np.float32([1, 2]), jax.devices(device)[0])
    y = (np if device == "cpu" else framework("cupy")).ones(2, "f4")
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

    def test_two_frameworks_on_two_streams_are_ordered(self, zoo, torch, cupy):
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

    @pytest.mark.parametrize("name", ["torch", "cupy"])
    @pytest.mark.parametrize("as_handle", [False, True])
    def test_an_array_may_be_freed_right_after_a_call_on_a_named_stream(
        self, zoo, torch, name, as_handle
    ):
        home, side = Home(name, "cuda"), torch.cuda.Stream()
        for is_late in (False, True):
            x, y = home.put(np.ones(1000, "f4")), home.put(np.zeros(1000, "f4"))
            with torch.cuda.stream(side):
                torch.cuda._sleep(A_TENTH_OF_A_SECOND * is_late)
            zoo.saxpy(3, x, y, stream=side.cuda_stream if as_handle else side)
            del x
            usurpers = [y + 7 for _ in range(4)]
            torch.cuda.synchronize()
            del usurpers
            assert y.tolist() == [3] * 1000

    def test_a_capturing_stream_need_not_be_the_current_one(self, zoo, cupy):
        x, y = cupy.ones(8, "f4"), cupy.zeros(8, "f4")
        side = cupy.cuda.Stream(non_blocking=True)
        cupy.cuda.Device().synchronize()
        side.begin_capture()
        zoo.saxpy(3, x, y, stream=side)
        graph = side.end_capture()
        graph.launch()
        graph.launch()
        assert y.tolist() == [6] * 8

    @pytest.mark.alone
    def test_reloading_strands_no_scratch(self, zoo_path, torch, tmp_path):
        x, free = torch.zeros(1 << 26, device="cuda"), []
        for version in range(5):
            (tmp_path / "libzoo.so").write_bytes(zoo_path.read_bytes() + bytes(version))
            cuseal.load(tmp_path / "libzoo.so").reverse(x)
            torch.cuda.synchronize()
            free.append(cuseal.devices()[0].free_memory)
        assert free[0] - free[-1] < x.nbytes / 2
        cuseal.trim_memory()
        assert cuseal.devices()[0].free_memory - free[-1] >= x.nbytes

    def test_cupy_views_with_negative_strides(self, zoo, cupy):
        out = cupy.zeros(3, "i4")
        zoo.assign(cupy.arange(9, dtype="i4")[7::-3], out)
        assert out.tolist() == [7, 4, 1]

    def test_host_memory_is_refused_beside_a_gpus(self, zoo, torch):
        with pytest.raises(
            cuseal.InvalidArgumentError, match="`x` is on cpu, but the stream runs on"
        ):
            zoo.saxpy(1, np.ones(2, "f4"), torch.ones(2, device="cuda"))


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_a_tensor_that_is_not_dense_is_refused_in_silence(zoo, torch, capfd):
    dense = torch.ones(2, 2)
    for other in (dense.to_sparse(), dense.to("meta"), torch.nested.nested_tensor(list(dense))):
        with pytest.raises(cuseal.Error, match="`x`"):
            zoo.saxpy(1, other, dense)
    assert capfd.readouterr().err == ""
