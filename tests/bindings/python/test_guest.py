"""How the array functions behave in someone else's process."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cuseal
from support import python
from support.frameworks import Home

START = "import os, sys, time, cuseal, numpy as np\ndevice = sys.argv[1]\n"


def test_sixteen_threads_call_at_once(device):
    def check(seed):
        for size in (100, 5000, 300_000):
            a = np.random.default_rng(seed).integers(0, 1000, size)
            assert_array_equal(
                cuseal.cumsum(cuseal.sort(a, device=device), device=device), np.sort(a).cumsum()
            )

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(check, range(16)))


def test_a_result_outlives_its_stream_and_its_input(device):
    home = Home("cuseal", device)
    result = cuseal.sort(home.put(np.arange(9000)[::-1]))[1:]
    gc.collect()
    home.put(np.zeros(9000, int))  # Would reuse the memory, had it been freed.
    assert_array_equal(home.get(result), np.arange(1, 9000))


@pytest.mark.gpu
def test_a_clean_exit_with_buffers_alive_and_work_in_flight():
    program = """
import torch
kept = cuseal.empty(1 << 20, device="cuda"), cuseal.pinned_empty(1000)
pinned = cuseal.pin(bytearray(9999))
shared = torch.from_dlpack(cuseal.empty(1 << 26, "i4", "cuda"))
for _ in range(100):
    cuseal.sort(shared, out=shared)
"""
    assert python(START + program, "cuda") == ""


@pytest.mark.parametrize(
    "work",
    [
        "cuseal.sort(a[:50], out=out[:50])",
        "cuseal.sort(a, device=device)",
        "cuseal.fft.fft(a[: 5000 + int(time.time_ns()) % 99], device=device)",
        "cuseal.empty(1000, device=device).numpy(), cuseal.devices()",
        "cuseal.plot.nonces(1, 0, 1, device)",
    ],
)
def test_a_clean_exit_while_daemon_threads_are_in_calls(work, device):
    program = f"""
import threading
a, out = np.random.default_rng(0).random((2, 1 << 20))
ready = threading.Barrier(4)
def work():
    {work}
    ready.wait()
    while True:
        {work}
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
ready.wait()
class SlowExit:  # Lets the threads return while Python finalises.
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
sys.modules["slow_exit"] = SlowExit()
"""
    assert python(START + program, device) == ""


@pytest.mark.alone
def test_100_000_calls_leave_memory_flat(device):
    home = Home("torch" if device == "cuda" else "numpy", device)
    a, out = (home.put(np.arange(5000 if device == "cuda" else 50)) for _ in range(2))

    def used_after(rounds):
        for _ in range(rounds):
            cuseal.sum(a)
            cuseal.sort(a, out=out)
            cuseal.cumsum(a, out=out)
            cuseal.scan(a, "max", out=out)
        home.get(out)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096
        return np.array([resident, -cuseal.devices()[0].free_memory if device == "cuda" else 0])

    before = used_after(2000)
    assert (used_after(25_000) - before < 1 << 20).all()


def test_a_forked_child_keeps_the_cpu_and_is_told_about_the_gpu(device):
    program = """
a = np.arange(1 << 20)[::-1].copy()
cuseal.sort(a, device=device)
if os.fork() == 0:
    print((cuseal.sort(a, threads=4) == a[::-1]).all(), flush=True)
    try:
        cuseal.sort(a, device=device)
    except cuseal.NoDeviceError as error:
        print(error.cause, "spawn" in str(error), flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    expected = "True\n" + "fork-after-init True\n" * (device == "cuda")
    assert python(START + program, device, env={"PYTHONWARNINGS": "ignore"}) == expected


@pytest.mark.gpu
def test_after_someone_elses_fault_the_device_is_lost(cupy):
    program = """
import cupy
a = cupy.arange(5000)
out = cuseal.sort(a)
cupy.RawKernel('extern "C" __global__ void f(int* p) { *p = 1; }', "f")((1,), (1,), (np.uint64(8),))
try:
    cupy.cuda.runtime.deviceSynchronize()
except Exception:
    pass
for call in (lambda: cuseal.sort(a, out=out), lambda: cuseal.sum([1], device="cuda")):
    try:
        call()
    except cuseal.DeviceLostError as error:
        print(error.cause, flush=True)
os._exit(0)
"""
    assert python(START + program, "cuda") == "device-lost\n" * 2


def test_ctrl_c_stops_a_long_call_before_it_has_finished_its_output():
    program = """
import signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
a = np.random.default_rng(0).random(1 << 25)
out = np.zeros(a.size, "i8")
signal.setitimer(signal.ITIMER_REAL, 0.01)
try:
    cuseal.argsort(a, out=out, threads=1)
except KeyboardInterrupt:
    print(out[-1] == a.argmax(), cuseal.sum([1, 2]))
"""
    assert python(START + program, "cpu") == "False 3\n"


@pytest.mark.gpu
@pytest.mark.alone
class TestWithTheWholeGpu:
    @pytest.fixture
    def torch(self, torch):
        yield torch
        torch.cuda.synchronize()
        torch.cuda.empty_cache()
        cuseal.trim_memory()

    def test_running_out_of_memory_is_recoverable(self, torch):
        cuseal.trim_memory()
        a = torch.zeros(cuseal.devices()[0].free_memory // 6, dtype=torch.int32, device="cuda")
        with pytest.raises(cuseal.OutOfMemoryError, match="needed for sorting"):
            cuseal.sort(a, out=a)
        assert cuseal.cumsum(a[:5000] + 1)[-1].item() == 5000

    def test_more_than_2_to_the_32_elements(self, torch):
        size = 2**32 + 2**20
        if cuseal.devices()[0].free_memory < 14 * size:
            pytest.skip("this GPU is too small")
        a = torch.ones(size, dtype=torch.int32, device="cuda")
        a[-5], a[3] = -7, 9
        assert (cuseal.sum(a).item(), cuseal.argmin(a).item()) == (size, size - 5)
        assert cuseal.compress(a != 1, a).tolist() == [9, -7]
        most = cuseal.compress(a != 9, a)
        assert (len(most), most[-5].item(), cuseal.sum(most).item()) == (size - 1, -7, size - 9)
        del most
        torch.cuda.empty_cache()

        # The running sum wraps, so that the first 2^20 numbers come twice.
        a.fill_(1)
        cuseal.cumsum(a, out=a)
        assert a[-1].item() == 2**20
        cuseal.sort(a, out=a)
        assert (a[0].item(), a[-1].item()) == (-(2**31), 2**31 - 1)
        assert a[2**31 : 2**31 + 5].tolist() == [0, 1, 1, 2, 2]
        steps = ((a[i : i + 2**28 + 1].diff() > 0).sum().item() for i in range(0, size, 2**28))
        assert sum(steps) == 2**32 - 1

        values, counts = cuseal.unique(a[2**30 + 2**29 :][: 2**30 + 2**21], return_counts=True)
        assert (len(values), cuseal.max(counts).item()) == (2**30 + 2**20, 2)
        assert values[-1].item() == 2**29 + 2**20 - 1


def test_a_long_call_while_python_exits():
    program = """import os, numpy, cuseal
class Last:
    def __del__(self, a=numpy.ones(1 << 21), total=cuseal.sum, write=os.write):
        write(1, b"%d" % total(a))
cuseal.sum(numpy.ones(1))
last = Last()"""
    assert python(program, timeout=60) == str(1 << 21)
