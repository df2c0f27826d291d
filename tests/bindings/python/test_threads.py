"""Many threads at once, with the GIL or without. It needs only cuseal, NumPy and pytest:

pytest --noconftest tests/bindings/python/test_threads.py
"""

import os
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cuseal

THREADS = 8
DTYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
KEYS = np.random.default_rng(0).permutation(100)


def at_once(work: Callable[[int], Any]) -> list[Any]:
    """What `work` gives for each thread's number."""
    start = threading.Barrier(THREADS)

    def run(number: int) -> Any:
        start.wait()
        return work(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def use_everything(number: int) -> None:
    for dtype in DTYPES[number:] + DTYPES[:number]:
        assert_array_equal(cuseal.sort(KEYS.astype(dtype)), np.arange(100, dtype=dtype))
        assert cuseal.empty(3, dtype).numpy().dtype == dtype
    assert 0 <= cuseal.plot.scoop_number(bytes(32), 1) < 4096
    assert cuseal.interleave.Pattern.__name__ == "Pattern"
    assert_allclose(cuseal.fft.fft(KEYS), np.fft.fft(KEYS), atol=1e-9)
    with pytest.raises(np.exceptions.AxisError, match="axis 3"):
        cuseal.sort(KEYS, axis=3)


def test_a_new_process_starts_on_every_thread_and_leaves_the_gil_as_it_was():
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_GIL"}
    command = [sys.executable, __file__]
    printed = subprocess.check_output(command, env=environment, text=True, timeout=120)
    assert printed == ("no GIL\n" if sysconfig.get_config_var("Py_GIL_DISABLED") else "GIL\n")


def test_types_of_array_that_are_new_to_every_thread():
    arrays = [KEYS.view(type(f"Kind{i}", (np.ndarray,), {})) for i in range(300)]
    sums = at_once(lambda number: {int(cuseal.sum(each)) for each in arrays[:: (-1) ** number]})
    assert sums == [{4950}] * THREADS


def test_cached_plans_while_one_thread_clears_them():
    def transform(number: int) -> None:
        for length in range(2, 100):
            if number == 0:
                cuseal.fft.clear_plans()
            assert_allclose(cuseal.fft.fft(KEYS[:length]), np.fft.fft(KEYS[:length]), atol=1e-9)

    at_once(transform)


def test_one_plan_and_one_stream_serve_every_thread():
    plan, stream = cuseal.fft.Plan(100, "complex128"), cuseal.Stream("cpu")

    def transform(number: int) -> None:
        signal = KEYS + 1j * number
        for _ in range(50):
            assert_allclose(plan.forward(signal, stream=stream), np.fft.fft(signal), atol=1e-9)
            stream.synchronize()

    at_once(transform)


def test_views_of_one_array_are_written_and_exported():
    whole = cuseal.empty((THREADS, 100), "int64")

    def fill(number: int) -> None:
        for step in range(100):
            cuseal.sort(KEYS + number + step, out=whole[number])
            assert np.from_dlpack(whole[number])[0] == number + step

    at_once(fill)
    assert_array_equal(whole.numpy()[:, 0], np.arange(THREADS) + 99)


def test_a_pin_is_closed_while_the_thread_that_made_it_waits():
    memory = bytearray(4096)
    pinned, closed = cuseal.pin(memory), threading.Barrier(THREADS)

    def close_and_resize(_: int) -> None:
        pinned.close()
        if closed.wait(timeout=60) == 0:
            memory.append(1)  # Which an open pin would forbid.

    at_once(close_and_resize)
    assert len(memory) == 4097


def test_a_segment_is_read_or_refused_while_it_is_closed():
    segment = cuseal.SharedMemory(f"cuseal-threads-{os.getpid()}", True, 64, "cpu")
    segment.unlink()
    segment.buf[0] = 7

    def read_until_closed(number: int) -> str:
        try:
            for step in range(sys.maxsize):
                if (number, step) == (0, 200):
                    segment.close()
                assert segment.buf[0] == 7
        except cuseal.InvalidArgumentError as error:
            return str(error)
        return ""

    assert all(each.endswith("is closed") for each in at_once(read_until_closed))


def test_a_library_that_every_thread_loads_gives_one_module():
    modules = at_once(lambda _: cuseal.load(cuseal.library_path()))
    assert len(set(map(id, modules))) == 1


if __name__ == "__main__":
    at_once(use_everything)
    print("GIL" if getattr(sys, "_is_gil_enabled", lambda: True)() else "no GIL")
