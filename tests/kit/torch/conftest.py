import pytest

import cuseal
from support import libraries


@pytest.fixture(scope="session")
def extension_path():
    return libraries.built("ext")


@pytest.fixture(scope="session")
def extension(extension_path):
    return cuseal.load(extension_path)
