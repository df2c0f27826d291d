"""A library goes to other processes, and the caller into other packages."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cuseal
from support import global_symbols, needed_libraries, python, run

pytestmark = pytest.mark.xdist_group("kinds")
CALLER = Path(cuseal._caller.__file__).parent


def test_a_library_and_all_its_parts_are_pickled(kinds):
    parts = [kinds, kinds.scaled, kinds.greet, kinds.Mode.fast, kinds.Box(is_open=False)]
    parts += [kinds.Mode, kinds.Options, kinds.Counter]
    assert pickle.loads(pickle.dumps(parts)) == parts


def test_with_multiprocessing(kinds):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(kinds.scaled, np.float32([1, 2])).result().tolist() == [2, 4]
        assert pool.submit(kinds.moved, kinds.Box()).result() == kinds.Box(low=(1, 2, 3))
        with pytest.raises(cuseal.InvalidArgumentError, match="`mode` must be one of"):
            pool.submit(kinds.other_mode, "slow").result()


def test_with_dask(kinds):
    dask = pytest.importorskip("dask")
    tasks = [dask.delayed(kinds.halved)(8), dask.delayed(lambda: kinds.other_mode("fast"))()]
    assert dask.compute(*tasks, scheduler="processes", num_workers=1) == (4, kinds.Mode.exact)


def test_the_caller_needs_only_the_stable_abi():
    extension = CALLER / "extension.abi3.so"
    assert global_symbols(extension) == {"PyInit_extension"}
    assert not any("cuseal" in name or "python" in name for name in needed_libraries(extension))
    private = {name for name in run("nm", "-Du", "-j", extension).split() if name.startswith("_Py")}
    stable = {
        "_Py_Dealloc",
        "_Py_EllipsisObject",
        "_Py_FalseStruct",
        "_Py_NoneStruct",
        "_Py_TrueStruct",
        "_Py_BuildValue_SizeT",
        "_Py_IncRef",
        "_Py_DecRef",
    }
    assert private <= stable


def test_private_copies_of_the_caller_share_a_process_without_cuseal(kinds_path, tmp_path, device):
    for package in ("first", "second"):
        shutil.copytree(CALLER, tmp_path / package / "_caller")
    program = """import sys, torch
sys.modules["cuseal"] = None
from first._caller.library import load as first
from second._caller.library import load as second
one, two = first(sys.argv[1]), second(sys.argv[1])
x = torch.ones(2, device=sys.argv[2])
kept = one.memo(one.scaled(x)).recall()
has_libcuseal = "libcuseal" in open("/proc/self/maps").read()
print(two.scaled(kept, 5).numpy(), type(kept).__module__, has_libcuseal)"""
    assert python(program, kinds_path, device, cwd=tmp_path) == "[10. 10.] first False\n"
