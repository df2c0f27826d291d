"""The packages of a Python environment, by their metadata. None of them is imported."""

import ast
import contextlib
import os
import platform
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from cuseal.diagnose.findings import UnusableInputError
from cuseal.diagnose.requirements import requirements_in

SECONDS_TO_ANSWER = 15
_LONGEST_ANSWER = _LONGEST_FILE = 1 << 20
_MARK = b"cuseal-environment "
# It imports nothing, so that no file in the working folder can stand in for a module.
_QUESTION = (
    "import sys; answer = ('%d.%d.%d' % sys.version_info[:3], sys.prefix, sys.path); "
    f"sys.stdout.write('\\n{_MARK.decode()}%r\\n' % (answer,)); sys.stdout.flush()"
)


@dataclass(frozen=True)
class Package:
    name: str  # Normalised, as in nvidia-cublas-cu12.
    version: str
    metadata: Path

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()

    @cached_property
    def requirements(self) -> list[Requirement]:
        return list(requirements_in(text_of(self.metadata)))


@dataclass(frozen=True)
class CondaPackage:
    version: str
    build: str


@dataclass
class Environment:
    executable: str
    version: str
    prefix: Path
    folders: list[Path]  # Its sys.path.

    @cached_property
    def packages(self) -> dict[str, Package]:
        """Of two with one name, the first on the path."""
        found = [package for folder in self.folders for package in _packages_in(folder)]
        return {package.name: package for package in reversed(found)}

    @cached_property
    def conda_packages(self) -> dict[str, CondaPackage]:
        names = (path.stem.rsplit("-", 2) for path in entries_of(self.prefix / "conda-meta"))
        return {parts[0]: CondaPackage(*parts[1:]) for parts in names if len(parts) == 3}

    def find(self, *patterns: str) -> list[Path]:
        """What matches in each folder of the path, in its order."""
        found: list[Path] = []
        for folder in self.folders:
            for pattern in patterns:
                with contextlib.suppress(OSError):
                    found += sorted(folder.glob(pattern))
        return found

    def pip(self, *arguments: str) -> str:
        """A command for advice."""
        return f"`{shlex.join([self.executable, '-m', 'pip', *arguments])}`"


def environment_of(python: str | None) -> Environment:
    """`python` is an interpreter's path or name, or an environment's folder. None is this one."""
    if python is None:
        folders = [Path(folder) for folder in sys.path if folder]
        return Environment(sys.executable, platform.python_version(), Path(sys.prefix), folders)
    executable = shutil.which(python) or (python and shutil.which(f"{Path(python)}/bin/python"))
    if not executable:
        raise UnusableInputError(f"--python {python}: there is no such interpreter")
    try:
        version, prefix, path = ast.literal_eval(_ask(executable).decode(errors="replace"))
        folders = [Path(folder) for folder in path if folder]
        return Environment(executable, str(version), Path(prefix), folders)
    except OSError as error:
        raise UnusableInputError(f"--python {python}: {error.strerror or error}") from error
    except (SyntaxError, TypeError, ValueError) as error:
        raise UnusableInputError(f"--python {python}: it does not answer as Python does") from error


def _ask(executable: str) -> bytes:
    """The answer, or nothing. Start-up files may print around it, or leave a process behind."""
    deadline = time.monotonic() + SECONDS_TO_ANSWER
    with subprocess.Popen(
        [executable, "-c", _QUESTION],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONIOENCODING": "utf-8", "PYTHONDONTWRITEBYTECODE": "1"},
        start_new_session=True,
    ) as process:
        assert process.stdout is not None
        try:
            output = b""
            while len(output) < _LONGEST_ANSWER:
                remaining = max(deadline - time.monotonic(), 0)
                if not select.select([process.stdout], [], [], remaining)[0]:
                    raise TimeoutError(f"it did not answer in {SECONDS_TO_ANSWER} seconds")
                if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                    break
                output += chunk
                answer, is_whole, _ = output.partition(b"\n" + _MARK)[2].partition(b"\n")
                if is_whole:
                    return answer
            return b""
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def entries_of(folder: Path) -> list[Path]:
    """Nothing, if it cannot be listed."""
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def text_of(path: Path) -> str:
    """Empty, if it cannot be read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(_LONGEST_FILE)
    return ""


def _packages_in(folder: Path) -> Iterator[Package]:
    """The folder's name gives name and version, even where the metadata in it is broken."""
    for entry in entries_of(folder):
        if entry.suffix not in (".dist-info", ".egg-info"):
            continue
        name, *versions = entry.stem.split("-")
        # Old tools kept the dashes in a name.
        while versions and not versions[0][:1].isdigit():
            name += f"-{versions.pop(0)}"
        metadata = entry / ("METADATA" if entry.suffix == ".dist-info" else "PKG-INFO")
        stated = (
            line.partition(":")[2].strip()
            for line in text_of(metadata).split("\n", 20)[:20]
            if line.startswith("Version:")
        )
        version = next(stated, "") or "".join(versions[:1])
        yield Package(canonicalize_name(name), version, metadata)
