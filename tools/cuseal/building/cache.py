"""The libraries that `compile` has built.

A key stands for a source and its options. `<key>.files` lists what that build has read, and the
library is named after the key and the state of those files. Each file appears by one rename, and
no two have to agree, so a process may be killed at any moment.
"""

from __future__ import annotations

import hashlib
import os

from cuseal._installation import cache_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# pathlib would take a third of the time that a library in the cache may cost.
# ruff: noqa: PTH100, PTH103, PTH105, PTH116, PTH123

_MOST_BYTES = 512 << 20


def digest_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def state_of(path: str) -> tuple[int, ...]:
    """Empty if there is no such file. Nothing but a write can set the last of its times."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Cache:
    def __init__(self) -> None:
        self.folder = os.path.abspath(f"{cache_folder()}/compiled")

    def read(self, name: str) -> bytes | None:
        try:
            with open(f"{self.folder}/{name}", "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> str:
        os.makedirs(self.folder, exist_ok=True)
        path = f"{self.folder}/{name}"
        partial = f"{path}.{os.urandom(8).hex()}"
        with open(partial, "wb") as file:
            file.write(content)
        os.replace(partial, path)
        return path

    def find(self, key: str, name: str) -> str | None:
        """Where its library is, if one was built of the files as they are now."""
        listing = self.read(f"{key}.files")
        if listing is None:
            return None
        _unless_refused(os.utime, f"{self.folder}/{key}.files")
        files = os.fsdecode(listing).split("\0")
        return f"{self.folder}/{_library_name(key, name, map(state_of, files))}"

    def add(self, key: str, name: str, library: bytes, states: dict[str, tuple[int, ...]]) -> str:
        self._trim(len(library))
        self.write(f"{key}.files", os.fsencode("\0".join(states)))
        return self.write(_library_name(key, name, states.values()), library)

    def _trim(self, needed: int) -> None:
        """Removes what has been unused for longest. A process that has loaded it has a copy."""
        most = os.environ.get("CUSEAL_CACHE_BYTES", "")
        room = (int(most) if most.isdecimal() else _MOST_BYTES) - needed
        os.makedirs(self.folder, exist_ok=True)
        states = {name: state_of(f"{self.folder}/{name}") for name in os.listdir(self.folder)}  # noqa: PTH208

        def last_use(name: str) -> tuple[int, int]:
            listing = states.get(f"{name.partition('.')[2].partition('-')[0]}.files")
            return (listing or states[name])[2], states[name][2]

        for name in sorted(filter(states.get, states), key=last_use, reverse=True):
            room -= states[name][1]
            if room < 0:
                _unless_refused(os.unlink, f"{self.folder}/{name}")


def _unless_refused(change: Callable[[str], None], path: str) -> None:
    """Another process may have removed the file, or the cache may be read-only."""
    try:
        change(path)
    except OSError:
        return


def _library_name(key: str, name: str, states: Iterable[tuple[int, ...]]) -> str:
    return f"lib{name}.{key}-{digest_of(*states)}.so"
