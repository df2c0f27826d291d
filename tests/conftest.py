import os

import pytest
from hypothesis import settings

import cuseal
from support import ARCHITECTURES, BUILD, ROOT, libraries, run
from support.frameworks import framework
from support.toolchain import ARCHITECTURE, NVCC, TOOLKIT_INCLUDES

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        try:
            cuseal.require_gpu()
        except cuseal.NoDeviceError as error:
            if os.environ.get("CUSEAL_REQUIRE_GPU") == "1":
                raise
            pytest.skip(f"no GPU: {error.cause}")


@pytest.fixture(scope="session", autouse=True)
def _one_toolchain(tmp_path_factory):
    """What the tests build uses the library's own nvcc and architectures, and no user's cache."""
    cache = tmp_path_factory.mktemp("cache")
    os.environ.update(CUDACXX=str(NVCC), CUDAARCHS=ARCHITECTURES)
    os.environ.update(XDG_CACHE_HOME=str(cache), MYPY_CACHE_DIR=str(cache / "mypy"))
    libraries.RUNTIMES.mkdir(parents=True, exist_ok=True)
    (cache / "cuseal").mkdir()
    (cache / "cuseal/runtimes").symlink_to(libraries.RUNTIMES)


@pytest.fixture
def prefix(tmp_path):
    """An installation that has been moved since, to a path with a space."""
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "my prefix")


@pytest.fixture(scope="session", params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture
def torch():
    return framework("torch")


@pytest.fixture
def cupy():
    return framework("cupy")


@pytest.fixture(scope="session")
def mock(tmp_path_factory):
    """The environment of a process whose driver is a healthy mock. See its model.hpp."""
    folder = tmp_path_factory.mktemp("driver")
    # As one unit, which is several times quicker.
    unit = "".join(
        f'#include "{path}"\n' for path in sorted(ROOT.glob("tests/support/mock_driver/*.cpp"))
    )
    flags = ["-std=c++20", "-shared", "-fPIC", "-Wl,-znodelete", f"-I{TOOLKIT_INCLUDES}"]
    run("c++", *flags, "-xc++", "-", "-o", folder / "libcuda.so.1", input=unit)
    return {
        "MOCK_VERSION": "{}0{}0".format(*cuseal.build_info()["cuda_version"]),
        "MOCK_GPU0": ARCHITECTURE,
        "LD_LIBRARY_PATH": folder,
        "CUDA_VISIBLE_DEVICES": None,
    }


@pytest.fixture(scope="session")
def zoo_path():
    return libraries.built("zoo")


@pytest.fixture(scope="session")
def zoo(zoo_path):
    return cuseal.load(zoo_path)


@pytest.fixture(scope="session")
def kinds_path():
    return libraries.built("kinds")


@pytest.fixture(scope="session")
def kinds(kinds_path):
    return cuseal.load(kinds_path)


@pytest.fixture(scope="session")
def plain_path():
    return libraries.built("plain")


@pytest.fixture(scope="session")
def plain(plain_path):
    return cuseal.load(plain_path)
