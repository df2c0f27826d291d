"""Turns the options that an extension gives to PyTorch into those of the kit."""

import dataclasses
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from cuseal.building.pytorch import architectures
from cuseal.building.recipe import Request

_WITHOUT_HALF = ("HALF_OPERATORS", "HALF_CONVERSIONS", "BFLOAT16_CONVERSIONS", "HALF2_OPERATORS")
_DEFINED_BY_KIT = [f"-D__CUDA_NO_{each}__" for each in _WITHOUT_HALF]
# Some projects take flags out of PyTorch's list of this name.
COMMON_NVCC_FLAGS = [*_DEFINED_BY_KIT, "--expt-relaxed-constexpr"]

_OF_PYTORCH = re.compile(r"torch(_.*)?|c10(_.*)?|python[.\d]*m?|cuda(rt|devrt)?(_static)?|stdc\+\+")
# PyTorch loads these, so an extension may call them without naming them.
_OF_NVIDIA = ("cublas", "cublasLt", "cudnn", "cufft", "curand", "cusolver", "cusparse", "nvrtc")
_CALLS = re.compile(
    rb"\b(cublas|cudnn|cufft|curand|cusolver|cusparse|nvrtc)[A-Z]\w+\s*\(|CUDABlasHandle"
)
_DROPPED = re.compile(
    r"--?std=(c|gnu)\+\+(0x|1[14y])|-D_GLIBCXX_USE_CXX11_ABI.*|-fdiagnostics-color.*"
)
_WITH_PATH = re.compile(r"(-I|-isystem=?|-iquote|-include=?|--include-path=?|--pre-include=?)(.*)")


def for_pytorch(request: Request, is_any_gpu: bool = False) -> Request:
    """With `is_any_gpu`, the architectures in its flags come from a guess, and do not count."""
    values: list[str] = []
    nvcc_flags = [f"-U{each[2:]}" for each in _DEFINED_BY_KIT if each not in COMMON_NVCC_FLAGS]
    nvcc_flags += _cleaned(request.nvcc_flag, values)
    of_flags = architectures.in_flags(values)
    wanted = [*request.arch] or architectures.in_environment()
    if not (wanted or is_any_gpu or os.environ.get("CUDAARCHS")):
        wanted = of_flags
    wanted = re.findall(r"[^,;\s]+", " ".join(wanted))
    libraries = [each for each in request.library if not _OF_PYTORCH.fullmatch(each)]
    shared = [*request.shared, *(each for each in libraries if each in _OF_NVIDIA)]
    return dataclasses.replace(
        request,
        torch=True,
        arch=architectures.buildable(wanted, of_flags),
        nvcc_flag=nvcc_flags,
        cxx_flag=list(_cleaned(request.cxx_flag, [])),
        library=[each for each in libraries if each not in _OF_NVIDIA],
        shared=sorted({*shared, *_called_in(request.sources)}),
    )


def optimised_if_asked(flags: Sequence[str], unoptimised: str) -> list[str]:
    """As PyTorch does. Some code only runs so, such as a function that forgets its `return`."""
    return [*flags] if re.search(r"(^|[ =,])-O", " ".join(flags)) else [*flags, unoptimised]


def with_link_flags(request: Request, flags: Sequence[str]) -> Request:
    folders, libraries = [*request.library_dir], [*request.library]
    words = _words(flags)
    for word in words:
        if word[:2] in ("-L", "-l"):
            (folders if word[1] == "L" else libraries).append(word[2:] or next(words, ""))
        elif not re.fullmatch(r"-O.?|-g|-s|-shared|-fPIC", word):
            libraries.append(word)
    return dataclasses.replace(request, library_dir=folders, library=libraries)


def _words(flags: Sequence[str]) -> Iterator[str]:
    """PyTorch hands them to a shell, so one flag may be several words."""
    for flag in map(os.fspath, flags):
        yield from [flag] if re.match(r"-[DIL]\S", flag) else shlex.split(flag)


def _cleaned(flags: Sequence[str], architecture_values: list[str]) -> Iterator[str]:
    """The compilers run in another folder, and the kit chooses the architectures."""
    words = _words(flags)
    for word in words:
        if found := architectures.FLAG.fullmatch(word):
            architecture_values.append(found[2] or next(words, ""))
        elif word in ("-Xcompiler", "--compiler-options"):
            yield from (word, next(words, ""))
        elif found := _WITH_PATH.fullmatch(word):
            path = Path(found[2] or next(words, ""))
            yield from (found[1].rstrip("="), str(path.absolute() if path.exists() else path))
        elif not _DROPPED.fullmatch(word):
            yield word


def _called_in(sources: Sequence[str]) -> set[str]:
    """NVIDIA's libraries whose functions the sources call, or the headers that they name."""
    texts = {
        Path(each): Path(each).read_bytes() for each in sources if not each.endswith((".o", ".a"))
    }
    for path, text in list(texts.items()):
        headers = (
            path.parent / os.fsdecode(name) for name in re.findall(rb'#\s*include\s*"(.+?)"', text)
        )
        texts |= {header: header.read_bytes() for header in headers if header.is_file()}
    code = re.sub(rb"(?s)//[^\n]*|/\*.*?\*/", b"", b"\n".join(texts.values()))
    return {name.decode() or "cublas" for name in _CALLS.findall(code)}
