import numpy as np
import pytest

import cuseal
from plots import ACCOUNT, START, marker, name_of
from support import ROOT, run


@pytest.fixture(scope="session")
def faulty_disk(tmp_path_factory):
    library = tmp_path_factory.mktemp("disk") / "faulty_disk.so"
    run("cc", "-shared", "-fPIC", ROOT / "tests/plot/faulty_disk.c", "-o", library, "-ldl")
    return {"LD_PRELOAD": library}


@pytest.fixture(scope="session")
def nonces():
    return cuseal.plot.nonces(ACCOUNT, START, 129, "cpu").numpy()


@pytest.fixture
def plot_file(tmp_path, nonces):
    """Makes a file as another plotter would leave it."""

    def make(count, done=None, name=None):
        content = np.zeros((4096, count, 64), np.uint8)
        content[:, :done] = nonces[:, :count][:, :done]
        ending = content.tobytes()[-8:] if done is None else marker(done)
        path = tmp_path / (name or name_of(count))
        path.write_bytes(content.tobytes()[:-8] + ending)
        return path

    return make
