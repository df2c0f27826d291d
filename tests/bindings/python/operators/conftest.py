import pytest

import cuseal
from support.toolchain import seal


@pytest.fixture(scope="session")
def lib(tmp_path_factory):
    path = tmp_path_factory.mktemp("operators") / "liboperators.so"
    return cuseal.load(seal(path, "operators.cu", "--nvcc-flag", "--extended-lambda", "--no-rdc"))
