"""Users' libraries under many threads, with the GIL or without."""

import gc
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cuseal

pytestmark = pytest.mark.xdist_group("kinds")
THREADS = 8
X = np.arange(4, dtype="f4")


def test_each_file_gives_one_module_while_others_are_loaded(kinds_path, tmp_path):
    paths = [shutil.copy(kinds_path, tmp_path / f"lib{name}.so") for name in "abc"]

    def load_and_call(path):
        module = cuseal.load(path)
        assert module.scaled(X, 3).tolist() == [0, 3, 6, 9]
        assert module.other_mode("fast") is module.Mode.exact
        return module

    with ThreadPoolExecutor(THREADS) as pool:
        modules = list(pool.map(load_and_call, paths * THREADS))
    assert modules == [cuseal.load(path) for path in paths] * THREADS


def test_objects_are_made_used_and_dropped_on_different_threads(kinds):
    gc.collect()
    before, latest, memo = kinds.counters(), [kinds.counter(7)], kinds.memo(X)

    def work(number):
        for _ in range(300):
            assert latest[0].count() == 7
            latest[0] = kinds.counter(7)
            memo.replace(X + number)
            assert np.diff(memo.recall().numpy()).tolist() == [1, 1, 1]

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))
    gc.collect()
    assert kinds.counters() == before + 1


def test_a_list_may_change_while_it_is_passed(kinds):
    parts = [X.copy() for _ in range(10)]

    def work(number):
        for _ in range(300):
            total = np.zeros_like(X)
            kinds.add_all(parts, total)
            parts[number] = X.copy()
            assert total.tolist() == [0, 10, 20, 30]

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))


def test_one_source_is_compiled_once_and_then_found():
    source = 'extern "C" int for_every_thread() { return 42; }'
    with ThreadPoolExecutor(THREADS) as pool:
        modules = list(pool.map(cuseal.compile, [source] * THREADS * 10))
    assert {(id(each), each.for_every_thread()) for each in modules} == {(id(modules[0]), 42)}


def test_one_array_is_queued_on_many_streams(device):
    source = cuseal.pinned_empty(4, "float32", device)
    source.numpy()[:] = X

    def work(_):
        stream, target = cuseal.Stream(device), cuseal.empty(4, "float32", device)
        for _ in range(300):
            cuseal.copy(source, target, stream=stream)
            assert source.numpy()[3] == 3  # Which waits for every stream that has it.
        return target.numpy().tolist()

    with ThreadPoolExecutor(THREADS) as pool:
        assert list(pool.map(work, range(THREADS))) == [X.tolist()] * THREADS
