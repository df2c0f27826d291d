"""`cuseal.compile`. What only a build needs is imported only for one."""

from __future__ import annotations

import os

import cuseal
from cuseal._caller.errors import (
    InvalidArgumentError,
    LibraryError,
    NotFoundError,
    WrongTypeError,
    public,
)
from cuseal._caller.library import load
from cuseal._installation import BINDINGS_PROGRAM
from cuseal.building.cache import Cache, digest_of, state_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from types import ModuleType
    from typing import Any

    Text = str | os.PathLike[str]
    Texts = Text | Iterable[Text]

# ruff: noqa: PTH100, PTH109, PTH123, PTH208

_COMPILER_VARIABLES = ("CUDACXX", "CUDAHOSTCXX", "CXX", "NVCC_CCBIN")
_VARIABLES = (
    *_COMPILER_VARIABLES,
    *("CMAKE_TOOLCHAIN_FILE", "CPATH", "CPLUS_INCLUDE_PATH", "CUDAFLAGS", "CUDA_HOME", "CUDA_PATH"),
    *("CXXFLAGS", "LDFLAGS", "LIBRARY_PATH", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS"),
)
_SOURCE_SUFFIXES = (".cu", ".cuh", ".cpp", ".cc", ".cxx", ".c")
_WITHOUT_A_GPU = "90"
_NO_LIBRARIES = ("-ldir", "-lib", "-lineinfo", "-link", "-lto", "-ltoir")


@public
def compile(
    source: Text,
    *,
    include_dirs: Texts = (),
    defines: Mapping[str, object] | Texts = (),
    flags: Texts = (),
    kernels: Texts = (),
    export_cxx: Texts = (),
    shared: Texts = (),
    libraries: Texts = (),
    library_dirs: Texts = (),
    name: str = "compiled",
) -> ModuleType:
    """Compiles CUDA source text, or the file at a `Path`, and loads it as `load` does.

    The module has every CUSEAL_EXPORT, every extern "C" function and every kernel. `kernels` adds
    instances of templates, such as "scale<float>", and `export_cxx` the C++ functions that match.
    `flags` go to nvcc. `shared` names libraries such as "cublas", and `libraries` those to absorb.

    It builds for this machine's GPUs, unless CUDAARCHS names others. The result is cached until a
    header, an option or the compiler changes. Raises CompileError, with the compiler's message.
    """
    if isinstance(source, os.PathLike):
        source = f'#include "{os.path.abspath(source)}"\n'
    if not isinstance(source, str):
        raise WrongTypeError(f"`source` must be a str or a Path, not {type(source).__name__}")
    if source.endswith(_SOURCE_SUFFIXES) and set(source).isdisjoint("\n;}"):
        raise InvalidArgumentError(f"a str is source code: for a file, pass Path({source!r})")
    if not (name.isascii() and name.isidentifier()):
        raise InvalidArgumentError(f"`name` must be an identifier in ASCII, not {name!r}")
    source = source.removeprefix("\ufeff")
    # As a file's own folder would be, the current one is searched for a header in quotes.
    here = [os.getcwd()] * ('include"' in source.replace(" ", ""))
    flags = flags.split() if isinstance(flags, str) else _listed(flags)
    # nvcc runs in another folder, and does not link.
    include_dirs = [*_listed(include_dirs), *_taken_from(flags, "-I")]
    library_dirs = [*_listed(library_dirs), *_taken_from(flags, "-L")]
    libraries = [*_listed(libraries), *_taken_from(flags, "-l")]
    cache = Cache()
    options: dict[str, Any] = {
        "arch": [os.environ.get("CUDAARCHS") or architectures_here(cache)],
        "include": [*map(os.path.abspath, include_dirs), *here],
        "define": _definitions(defines),
        "nvcc_flag": flags,
        "kernel": _listed(kernels),
        "export_cxx": _listed(export_cxx),
        "shared": _listed(shared),
        "library": [os.path.abspath(each) if "/" in each else each for each in libraries],
        "library_dir": [*map(os.path.abspath, library_dirs)],
    }
    toolchain = _toolchain()
    key = digest_of(source, name, options, toolchain)

    def cached() -> ModuleType | None:
        path = cache.find(key, name)
        try:
            return None if path is None else load(path)
        except (NotFoundError, LibraryError):  # A header has changed, or the machine lost power.
            return None

    if library := cached():
        return library
    from cuseal.building import workspace

    with workspace.turn_of(key):
        return cached() or load(cache.add(key, name, *workspace.build(source, options, toolchain)))


def _listed(given: Any) -> list[str]:
    listed: Any = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(each) for each in listed]


def _taken_from(flags: list[str], option: str) -> list[str]:
    """Removes each -Ifolder or -I folder, and returns the values."""
    kept: list[str] = []
    values, words = [], iter(flags)
    for word in words:
        if word.startswith(option) and word not in _NO_LIBRARIES and kept[-1:] != ["-Xcompiler"]:
            values.append(word.removeprefix(option) or next(words, ""))
        else:
            kept.append(word)
    flags[:] = kept
    return values


def _definitions(given: Any) -> list[str]:
    if not hasattr(given, "items"):
        return _listed(given)
    values = {name: int(value) if type(value) is bool else value for name, value in given.items()}
    return [name if value is None else f"{name}={value}" for name, value in values.items()]


def architectures_here(cache: Cache) -> str:
    """Starting the driver takes far longer than a cached library may, so it is asked once."""
    with open("/proc/sys/kernel/random/boot_id") as boot:
        machine = boot.read(), os.uname().nodename, os.environ.get("CUDA_VISIBLE_DEVICES")
    nodes = sorted(each for each in os.listdir("/dev") if each.removeprefix("nvidia").isdecimal())
    record = f"{digest_of(machine, nodes)}.gpus"
    if known := cache.read(record):
        return known.decode()
    found = ",".join(
        sorted({"{}{}-real".format(*gpu.compute_capability) for gpu in cuseal.devices()})
    )
    if found:
        cache.write(record, found.encode())
    return found or _WITHOUT_A_GPU


def _toolchain() -> str:
    """Changes with whatever would make the recipe choose other compilers."""
    named = [word for each in _COMPILER_VARIABLES for word in os.environ.get(each, "").split()]
    named += filter(None, map(os.environ.get, _COMPILER_VARIABLES))
    folders = os.get_exec_path()

    def found(program: str) -> tuple[int, ...]:
        places = [program] if "/" in program else (f"{folder}/{program}" for folder in folders)
        return next(filter(None, map(state_of, places)), ())

    programs = [*named, "nvcc", "c++", "gcc", "/usr/local/cuda/bin/nvcc", BINDINGS_PROGRAM]
    return digest_of(*map(os.environ.get, _VARIABLES), *map(found, programs))
