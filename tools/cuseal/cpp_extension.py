"""In place of torch.utils.cpp_extension. What it builds needs neither libtorch nor one Python."""

import dataclasses
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from cuseal._caller import library
from cuseal._caller.errors import CompileError, InvalidArgumentError, UnsupportedError, public
from cuseal._installation import KIT, cache_folder
from cuseal._toolkit import find_toolkit
from cuseal.building import recipe
from cuseal.building.cache import Cache, digest_of
from cuseal.building.compiling import architectures_here
from cuseal.building.pytorch.request import (
    COMMON_NVCC_FLAGS,
    for_pytorch,
    optimised_if_asked,
    with_link_flags,
)

if TYPE_CHECKING:
    from cuseal.building.pytorch.commands import BuildExtension, CppExtension, CUDAExtension

    CUDA_HOME: str | None

__all__ = [
    "COMMON_NVCC_FLAGS",
    "CUDA_HOME",
    "BuildExtension",
    "CUDAExtension",
    "CppExtension",
    "include_paths",
    "library_paths",
    "load",
    "load_inline",
]

CUDNN_HOME = HIP_HOME = ROCM_HOME = SYCL_HOME = None
IS_HIP_EXTENSION = IS_MACOS = IS_WINDOWS = False

Text = str | os.PathLike[str]
Texts = Sequence[Text] | None


def __getattr__(name: str) -> Any:
    """Only a setup.py needs these, and they take a while."""
    if name in ("BuildExtension", "CUDAExtension", "CppExtension"):
        from cuseal.building.pytorch import commands

        return getattr(commands, name)
    if name == "CUDA_HOME":
        toolkit = find_toolkit()
        return toolkit and str(Path(toolkit["nvcc"]).resolve().parents[1])
    raise AttributeError(f"module 'cuseal.cpp_extension' has no attribute {name!r}")


def include_paths(*_: object, **__: object) -> list[str]:
    """The kit adds it in any case."""
    return [f"{KIT}/torch/include"]


def library_paths(*_: object, **__: object) -> list[str]:
    """There is no libtorch to link."""
    return []


def is_ninja_available() -> bool:
    """The kit needs none, so to a script that asks there is one."""
    return True


verify_ninja_availability = is_ninja_available


def _get_cuda_arch_flags(*_: object) -> list[str]:
    """The kit adds them."""
    return []


@public
def load(
    name: str,
    sources: Text | Sequence[Text],
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_sycl_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Texts = None,
    build_directory: Text | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    is_standalone: bool = False,
    keep_intermediates: bool = True,
) -> ModuleType | str:
    """Builds the sources, unless nothing has changed, and returns their module.

    Without `is_python_module` it returns the library's path, and the operators are in torch.ops.
    It builds for this machine's GPUs, unless TORCH_CUDA_ARCH_LIST or a flag names others.
    """
    if is_standalone or with_sycl:
        raise UnsupportedError("cuseal builds no standalone program, and no SYCL")
    if not (name.isascii() and name.isidentifier()):
        raise InvalidArgumentError(f"`name` must be an identifier in ASCII, not {name!r}")
    paths = [str(Path(each).absolute()) for each in _listed(sources)]
    request = recipe.Request(
        paths,
        include=_listed(extra_include_paths),
        define=[f"TORCH_EXTENSION_NAME={name}"],
        cxx_flag=optimised_if_asked(_listed(extra_cflags), "-O0"),
        nvcc_flag=optimised_if_asked(_listed(extra_cuda_cflags), "-Xcompiler=-O0"),
    )
    request = for_pytorch(with_link_flags(request, _listed(extra_ldflags)))
    if not (request.arch or os.environ.get("CUDAARCHS")):
        request = dataclasses.replace(request, arch=[architectures_here(Cache())])

    lines: list[str] = []
    folder = _folder_for(name, build_directory, paths) / "sealed"
    try:
        path = recipe.build(
            request, f"lib{name}.so", folder, recipe.say if verbose else lines.append
        )
    except CompileError:
        raise CompileError("\n".join([f"Error building extension '{name}'", *lines])) from None
    module = library.load(path, name)
    if not is_python_module:
        return str(path)
    sys.modules[name] = module
    return module


@public
def load_inline(
    name: str,
    cpp_sources: str | Sequence[str],
    cuda_sources: str | Sequence[str] | None = None,
    sycl_sources: str | Sequence[str] | None = None,
    functions: str | Sequence[str] | Mapping[str, str] | None = None,
    extra_cflags: Texts = None,
    extra_cuda_cflags: Texts = None,
    extra_sycl_cflags: Texts = None,
    extra_ldflags: Texts = None,
    extra_include_paths: Texts = None,
    build_directory: Text | None = None,
    verbose: bool = False,
    with_cuda: bool | None = None,
    with_sycl: bool | None = None,
    is_python_module: bool = True,
    with_pytorch_error_handling: bool = True,
    keep_intermediates: bool = True,
    use_pch: bool = False,
    no_implicit_headers: bool = False,
) -> ModuleType | str:
    """As `load`, of source text. `functions` names those to bind, or maps them to their docs."""
    texts = {"main.cpp": _listed(cpp_sources), "cuda.cu": _listed(cuda_sources)}
    if not texts["cuda.cu"]:
        del texts["cuda.cu"]
    if functions is not None:
        docs = (
            functions
            if isinstance(functions, Mapping)
            else {each: each for each in _listed(functions)}
        )
        lines = [f'm.def("{each}", {each}, {_c_string(doc)});' for each, doc in docs.items()]
        texts["main.cpp"] += ["PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {", *lines, "}"]
    headers = {
        "main.cpp": ["torch/extension.h"],
        "cuda.cu": ["torch/types.h", "cuda.h", "cuda_runtime.h"],
    }
    if no_implicit_headers:
        headers = {"main.cpp": [], "cuda.cu": []}

    # Each text has a folder of its own, so that two processes cannot build each other's.
    folder = _folder_for(name, build_directory, texts)
    folder.mkdir(parents=True, exist_ok=True)
    for file, parts in texts.items():
        includes = [f"#include <{each}>" for each in headers[file]]
        _write_if_changed(folder / file, "\n".join([*includes, "#line 1", *parts, ""]))
    return load(
        name,
        [folder / file for file in texts],
        extra_cflags=extra_cflags,
        extra_cuda_cflags=extra_cuda_cflags,
        extra_ldflags=extra_ldflags,
        extra_include_paths=extra_include_paths,
        build_directory=folder,
        verbose=verbose,
        with_sycl=with_sycl or bool(sycl_sources),
        is_python_module=is_python_module,
    )


def _listed(given: Any) -> list[str]:
    return [
        os.fspath(each)
        for each in ([given] if isinstance(given, str | os.PathLike) else given or ())
    ]


def _folder_for(name: str, chosen: Text | None, key: object) -> Path:
    root = os.environ.get("TORCH_EXTENSIONS_DIR") or f"{cache_folder()}/extensions"
    return Path(chosen or f"{root}/{name}-{digest_of(key)[:16]}").absolute()


def _c_string(text: str) -> str:
    return '"{}"'.format("".join(f"\\{byte:03o}" for byte in text.encode()))


def _write_if_changed(path: Path, text: str) -> None:
    content = text.encode(errors="surrogateescape")
    if not path.exists() or path.read_bytes() != content:
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        partial.write_bytes(content)
        partial.replace(path)
