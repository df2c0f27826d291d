"""Loading a user's sealed library."""

from __future__ import annotations

import _thread
import os
import sys
from types import ModuleType

from . import extension
from .errors import BadLibrary, LibraryError, NotFoundError, public

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# pathlib would double the import time.
# ruff: noqa: PTH100, PTH108, PTH113, PTH115, PTH118, PTH119, PTH120, PTH123, PTH208, PTH211

_loaded: dict[tuple[int, ...], ModuleType] = {}
# By device and inode, the size and the time of writing of each file that is loaded without a copy.
_mapped_directly: dict[tuple[int, int], tuple[int, int]] = {}
# So that a file gives one module. Importing threading would slow `import cuseal`.
_loading = _thread.RLock()


def _unlock_after_fork() -> None:
    """The thread that was loading is not in the child."""
    global _loading
    _loading = _thread.RLock()


os.register_at_fork(after_in_child=_unlock_after_fork)


class Library(ModuleType):
    """It is pickled as its path, which the other process loads."""

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.__file__,)

    def __getitem__(self, name: str) -> Any:
        """By its name in C++, such as "ns::scale<float, 4>", however that is spaced."""
        for each, value in vars(self).items():
            if each.replace(" ", "") == name.replace(" ", ""):
                return value
        raise NotFoundError(f"{self.__name__} has no {name}")

    __iter__ = None


@public
def load(path: str | os.PathLike[str], name: str | None = None) -> ModuleType:
    """The functions and types that a sealed library exports, and its kernels, as a module.

    A function takes PyTorch, CuPy, JAX and NumPy arrays without a copy, and runs where they live,
    on their framework's current stream unless `stream=` names another. The arrays that it returns
    are of the kind of the first that it took.

    The module is named after the file, unless `name` says otherwise.

    A file that has changed since it was last loaded gives a new module that runs the new code.
    Earlier modules keep working, since no library is ever unloaded, but give up their idle scratch.
    """
    path = os.fsdecode(path)
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        version = (status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
        if version not in _loaded:
            with _loading:
                if version not in _loaded:
                    extension.trim_libraries(None)
                    _loaded[version] = _module_of(path, file.fileno(), name)
    return _loaded[version]


def _module_of(path: str, file: int, name: str | None) -> ModuleType:
    stem = path.rpartition("/")[2].partition(".")[0].removeprefix("lib")
    name = name or (stem if stem.isidentifier() else "sealed")
    module = Library(name, "Kernels from a library sealed with cuseal.")
    try:
        _require_this_processor(file)
        for needed in extension.shared_libraries_of(file):
            _open_from_wheel(needed)
        contents = extension.contents_of(*_opened(path, file, name), module, False)
    except BadLibrary as error:
        raise LibraryError(f"{path} {error}") from None
    contents.setdefault("__all__", list(filter(str.isidentifier, contents)))
    vars(module).update(contents, __file__=os.path.abspath(path))
    return module


def _require_this_processor(file: int) -> None:
    """The loader would say that there is no such file."""
    header, ours = os.pread(file, 20, 0), os.uname().machine
    theirs = {b">\0": "x86_64", b"\xb7\0": "aarch64"}.get(header[18:], ours)
    if header.startswith(b"\x7fELF") and theirs != ours:
        raise BadLibrary(f"is for {theirs}, and this machine is {ours}")


def _open_from_wheel(name: str) -> None:
    """The loader does not look in NVIDIA's wheels, but takes a library that is already open.

    They come before the system's, since a framework that is imported later needs the same one.
    """
    for folder in filter(os.path.isdir, (os.path.join(each, "nvidia") for each in sys.path)):
        for wheel in sorted(os.listdir(folder)):
            path = os.path.join(folder, wheel, "lib", os.path.basename(name))
            if os.path.isfile(path):
                extension.open_library(os.fsencode(path))
                return


def _opened(path: str, file: int, name: str) -> tuple[int, int]:
    """The loader's handle, and the file that it has loaded.

    The loader answers a path that it knows with the old code, and a file that is overwritten in
    place crashes whoever has it mapped. A loaded copy stays open, so that its path stays its own.
    """
    copy, library = extension.private_copy_of(file, name), None
    try:
        library = _open_copy(copy, os.path.dirname(path) or ".")
    finally:
        if library is None:
            os.close(copy)
    return (_open_directly(path, file), file) if library is None else (library, copy)


def _open_copy(copy: int, folder: str) -> int | None:
    """None if it needs a link in the folder, and none can be made."""
    process = os.readlink("/proc/self")  # A debugger would read "self" as itself, and hang.
    path = f"/proc/{process}/fd/{copy}"
    if not _looks_beside_itself(copy):
        return extension.open_library(os.fsencode(path))
    link = os.path.join(folder, f".cuseal-{os.urandom(8).hex()}.so")
    try:
        os.symlink(path, link)
    except OSError:
        return None
    try:
        return extension.open_library(os.fsencode(link))
    finally:
        os.unlink(link)


def _looks_beside_itself(file: int) -> bool:
    """Then the loader must be given a path in the library's own folder."""
    import mmap

    with mmap.mmap(file, 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(sign) >= 0 for sign in (b"$ORIGIN", b"${ORIGIN}", b"\0dladdr"))


def _open_directly(path: str, file: int) -> int:
    status = os.fstat(file)
    identity, content = (status.st_dev, status.st_ino), (status.st_size, status.st_mtime_ns)
    if _mapped_directly.get(identity, content) != content:
        raise BadLibrary(
            "was overwritten while it was loaded from a folder that cannot be written: restart the"
            " process, and replace such a file by renaming another over it"
        )
    folder, base = os.path.split(path)
    fresh_spelling = os.path.join(folder, "./" * (len(_loaded) + len(_mapped_directly) + 1), base)
    library = extension.open_library(os.fsencode(fresh_spelling))
    _mapped_directly[identity] = content
    return library
