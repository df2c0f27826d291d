"""An extension's code counts on the GIL, also on a Python that has none."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytestmark = pytest.mark.xdist_group("extension")


def test_calls_take_turns_with_a_static(extension):
    def work(number):
        for _ in range(3000):
            extension.remember(np.full(3, number))
            kept = extension.remember(None)  # Or another thread has taken it.
            assert kept is None or kept.tolist() in [[each] * 2 for each in range(8)]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_an_object_loses_no_step_and_is_constructed_once(extension):
    counter = extension.Counter(0)

    def work(_):
        for _ in range(2000):
            counter.add()
            counter.__init__(0)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert counter.count == 16000
