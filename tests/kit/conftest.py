import pytest

import cuseal
from toolchain import seal


@pytest.fixture(scope="session")
def zoo_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("zoo") / "libzoo.so"
    return seal(path, "zoo.cu", "--nvcc-flag", "--extended-lambda", "--no-rdc")


@pytest.fixture(scope="session")
def zoo(zoo_path):
    return cuseal.load(zoo_path)
