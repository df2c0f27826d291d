import os

import pytest
from hypothesis import settings

import cuseal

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


@pytest.fixture(scope="session", params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param
