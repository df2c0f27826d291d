import pytest

from support import BUILD, run


@pytest.fixture
def prefix(tmp_path):
    """An installation that has been moved since, to a path with a space."""
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "my prefix")
