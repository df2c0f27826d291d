"""Loading a user's sealed library."""

from __future__ import annotations

import os
from types import ModuleType

from cuseal import _native
from cuseal._errors import LibraryError

_loaded: dict[tuple[int, ...], ModuleType] = {}


def load(path: str | os.PathLike[str]) -> ModuleType:
    """The functions that a sealed library exports with CUSEAL_EXPORT, as a module.

    Each takes PyTorch, CuPy, JAX and NumPy arrays without a copy, and runs where they live, on
    their framework's current stream unless `stream=` names another.

    A file that has changed since it was last loaded gives a new module that runs the new code.
    Earlier modules keep working, since no library is ever unloaded.
    """
    path = os.fsdecode(path)
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib would double the import time)
        status = os.fstat(file.fileno())
        version = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if version not in _loaded:
            _loaded[version] = _module_of(path, file.fileno())
    return _loaded[version]


def _module_of(path: str, file: int) -> ModuleType:
    stem = path.rpartition("/")[2].partition(".")[0].removeprefix("lib")
    name = stem if stem.isidentifier() else "sealed"
    try:
        functions = _native.load(file, name)
    except _native.BadLibrary as error:
        raise LibraryError(f"{path} {error}") from None
    module = ModuleType(name, "Kernels from a library sealed with cuseal.")
    vars(module).update(functions, __all__=list(functions), __file__=path)
    return module
