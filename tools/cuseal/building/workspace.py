"""The build folders of `compile`. Each is configured once, and then serves source after source."""

import contextlib
import fcntl
import itertools
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from cuseal._caller.errors import CompileError
from cuseal._installation import cache_folder
from cuseal.building import recipe
from cuseal.building.cache import state_of

_FLAGS_AS_ARGUMENTS = {
    r"--kernel ('.*')": r"kernels=[\1]",
    "--export-cxx": "export_cxx=",
    r"Add --shared (\w+), .*": r"Add shared=['\1'].",
    "--shared": "shared=",
}


def _lock_file(name: str) -> IO[bytes]:
    folder = Path(cache_folder(), "workspaces").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return (folder / f"{name}.held").open("ab")


@contextlib.contextmanager
def turn_of(key: str) -> Iterator[None]:
    """Of the processes that want one library, the first builds it and the others find it."""
    with _lock_file(f"key-{key[:2]}") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _free_workspace() -> IO[bytes]:
    for number in itertools.count():
        lock = _lock_file(str(number))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            lock.close()
    return lock


def build(
    source: str, options: dict[str, Any], toolchain: str
) -> tuple[bytes, dict[str, tuple[int, ...]]]:
    """The library, and the state of each file that could change it."""
    with _free_workspace() as lock:
        folder = Path(lock.name).with_suffix("")
        # It is absent while a build runs, and so after one that was killed.
        stamp = folder / "toolchain"
        if stamp.exists() and stamp.read_text() == toolchain:
            stamp.unlink()
        else:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        (folder / "build/adjustments.txt").unlink(missing_ok=True)  # They were for another source.
        path = folder / "source.cu"
        path.write_text(source, "utf-8", "surrogateescape")
        started = state_of(str(path))[-1]

        is_relocatable = re.search(r"-rdc|-relocatable|-dlto", " ".join(options["nvcc_flag"]))
        request = recipe.Request([str(path)], export_all=True, no_rdc=not is_relocatable, **options)
        lines: list[str] = []
        try:
            built = recipe.build(
                request, "libcompiled.so", folder / "build", lines.append, [lock.fileno()]
            )
        except CompileError:
            stamp.write_text(toolchain)
            raise CompileError(_for_the_caller(lines, folder)) from None
        stamp.write_text(toolchain)
        if lines:
            recipe.say(_for_the_caller(lines, folder))

        states = {each: state_of(each) for each in _files_that_matter(folder, options["include"])}
        # The library may lack a change that was made while it was built. No file has this state.
        changed = {each: (0,) for each, state in states.items() if state and state[-1] > started}
        return built.read_bytes(), states | changed


def _files_that_matter(folder: Path, include_dirs: list[str]) -> list[str]:
    """Those that were read, the compilers, and where a new header would be found first."""
    files = {
        each for each in recipe.files_read_in(folder / "build") if not each.startswith(f"{folder}/")
    }
    for place, searched in enumerate(include_dirs):
        names = [each.removeprefix(searched) for each in files if each.startswith(f"{searched}/")]
        files |= {earlier + name for earlier in include_dirs[:place] for name in names}
    nvcc, compiler = (
        recipe.setting_of(folder / "build", f"CMAKE_{each}_COMPILER") for each in ("CUDA", "CXX")
    )
    tools = Path(os.path.realpath(nvcc)).parent
    return sorted({*files, nvcc, compiler, f"{tools}/ptxas", f"{tools}/../nvvm/bin/cicc"})


def _for_the_caller(lines: list[str], folder: Path) -> str:
    """What the compilers have said, without the build's own commands and paths."""
    noise = re.compile(r"FAILED: |ninja: |g?make(\[\d+\])?: |.*the build failed; ")
    is_command = [False, *(re.match(r"FAILED: .*\.o\s*$", line) for line in lines)]
    kept = [
        line
        for line, skip in zip(lines, is_command, strict=False)
        if not (skip or noise.match(line))
    ]
    message = re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()
    message = re.sub(rf"(CMakeFiles/sealed\.dir)?{re.escape(str(folder))}/", "", message)
    for flag, argument in _FLAGS_AS_ARGUMENTS.items():
        message = re.sub(flag, argument, message)
    return message or "the build failed"
