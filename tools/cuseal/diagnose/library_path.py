"""Where the loader finds NVIDIA's libraries, and which of them shadow a wheel's."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from cuseal.diagnose.environment import Environment, entries_of
from cuseal.diagnose.frameworks import CUPY, Framework
from cuseal.diagnose.problems import Problem

_SONAME = re.compile(r"lib(cu(?!da\.)\w+|nccl|nvrtc|nvJitLink|nvshmem_host)\.so\.\d+(\.\d)?")
_WHEEL_LIBRARIES = ("nvidia/*/lib/lib*.so.*", "torch/lib/lib*.so.*")
# NVIDIA's other libraries load these, and their RUNPATH voids the framework's RPATH.
_LOADED_INDIRECTLY = ("libnvJitLink", "libcudnn_")


@dataclass(frozen=True)
class Shadow:
    """A library on LD_LIBRARY_PATH with the name of a wheel's."""

    library: Path
    of_wheel: Path
    wins: bool | None  # None where the frameworks' search paths are not known.


def library_path() -> list[Path]:
    """As for the loader, an empty entry is the working folder."""
    value = os.environ.get("LD_LIBRARY_PATH")
    return [Path(folder) for folder in re.split("[:;]", value)] if value else []


class LibraryFinder:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def finds(self, soname: str, framework: Framework) -> bool:
        folders = [*library_path(), self._environment.prefix / "lib", *_own_folders(framework)]
        if framework.name == CUPY:  # It looks for a toolkit by itself.
            homes = map(os.environ.get, ("CUDA_PATH", "CUDA_HOME"))
            folders += [Path(home, "lib64") for home in (*homes, "/usr/local/cuda") if home]
        names = [*self._cached, *(path.name for folder in folders for path in entries_of(folder))]
        # A bundled library has a hash in its name.
        pattern = re.escape(soname).replace(r"\.so", r"(-[0-9a-f]+)?\.so", 1) + r"(\.\d+)*"
        return any(re.fullmatch(pattern, name) for name in names)

    @cached_property
    def _cached(self) -> list[str]:
        """The names in the loader's cache."""
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            command = [shutil.which("ldconfig") or "/sbin/ldconfig", "-p"]
            listing = subprocess.run(command, capture_output=True, check=False, timeout=10).stdout
            return re.findall(r"^\s+(\S+) ", listing.decode(errors="replace"), re.MULTILINE)
        return []


def shadows_in(environment: Environment, frameworks: Sequence[Framework]) -> Iterator[Shadow]:
    on_path = {
        path.name: path
        for folder in reversed(library_path())
        for path in entries_of(folder)
        if _SONAME.fullmatch(path.name) and os.path.isfile(path)  # noqa: PTH113
    }
    of_wheels = [path for path in environment.find(*_WHEEL_LIBRARIES) if path.name in on_path]
    for own in of_wheels:
        library = on_path[own.name]
        real = os.path.realpath(library)
        is_a_wheels = any(real == os.path.realpath(path) for path in of_wheels)
        if not is_a_wheels and not _is_same_version(Path(real), own, environment):
            yield Shadow(library, own, _wins(own, frameworks))


def shadow_problems(shadows: Sequence[Shadow]) -> Iterator[Problem]:
    winning = [shadow for shadow in shadows if shadow.wins is not False]
    folders = " and ".join(dict.fromkeys(str(shadow.library.parent) for shadow in winning))
    for shadow in winning:
        yield Problem(
            "cudnn-mismatch" if "cudnn" in shadow.library.name else "toolkit-mismatch",
            f"{shadow.library}, on LD_LIBRARY_PATH, shadows the wheel's {shadow.of_wheel}",
            f"Take {folders} off LD_LIBRARY_PATH, so that the wheels' own libraries load.",
            is_likely=shadow.wins is None,
        )


def _is_same_version(library: Path, of_wheel: Path, environment: Environment) -> bool:
    """A toolkit's file has the full version in its name, as in libcublas.so.12.4.5.8."""
    stem, _, version = library.name.removeprefix("lib").partition(".so.")
    component = {"cudart": "runtime"}.get(stem, stem.partition("_")[0].removesuffix("Lt").lower())
    return of_wheel.parents[2].name == "nvidia" and any(
        name.startswith("nvidia-")
        and component in name.split("-")
        and version.count(".") >= 2
        and f"{package.version}.".startswith(f"{version}.")
        for name, package in environment.packages.items()
    )


def _wins(of_wheel: Path, frameworks: Sequence[Framework]) -> bool | None:
    """The loader tries RPATH, then LD_LIBRARY_PATH, then RUNPATH."""
    users = [framework for framework in frameworks if framework.build == "cuda"]
    folder = Path(os.path.realpath(of_wheel.parent))
    reaching = [each.binary for each in users if each.binary and folder in _own_folders(each)]
    if any(binary.runpath for binary in reaching):
        return True
    is_protected = bool(users) and len(reaching) == len(users)
    return False if is_protected and not of_wheel.name.startswith(_LOADED_INDIRECTLY) else None


def _own_folders(framework: Framework) -> list[Path]:
    """Those of its RUNPATH, or else of its RPATH."""
    if framework.library is None or framework.binary is None:
        return []
    origin = str(framework.library.parent)
    return [
        Path(os.path.realpath(entry.replace("${ORIGIN}", origin).replace("$ORIGIN", origin)))
        for entry in framework.binary.runpath or framework.binary.rpath
    ]
