"""The options of a build, on a command line."""

import argparse
import dataclasses
from typing import Any

from cuseal.building.pytorch.request import for_pytorch
from cuseal.building.recipe import INPUTS, Request


def add_options(parser: argparse.ArgumentParser) -> None:
    def repeated(*flags: str, metavar: str, help: str) -> None:
        parser.add_argument(*flags, action="append", default=[], metavar=metavar, help=help)

    parser.add_argument("inputs", nargs="+", metavar="FILE", help=", ".join(INPUTS))
    repeated("--export", metavar="PATTERN", help='extern "C" functions to export, such as my_*')
    repeated(
        "--kernel", metavar="PATTERN", help="kernels to export, such as saxpy* or scale<float>"
    )
    parser.add_argument(
        "--export-cxx",
        action="append",
        default=[],
        nargs="?",
        metavar="PATTERN",
        help="C++ functions to export with their signatures; alone, those that match --export",
    )
    parser.add_argument(
        "--prefix",
        default="",
        help="what CUSEAL_EXPORT puts before names; else the my_ of --export my_*, or NAME_",
    )
    repeated("--arch", metavar="LIST", help="such as 90 or sm_86,sm_120; by default every GPU")
    repeated("-I", "--include", metavar="FOLDER", help="where to look for headers")
    repeated("-D", "--define", metavar="NAME[=VALUE]", help="a macro")
    repeated("-l", "--library", metavar="NAME", help="NVIDIA's are absorbed, others stay needed")
    repeated("--shared", metavar="NAME", help="a library to keep shared, such as cublas")
    repeated("-L", "--library-dir", metavar="FOLDER", help="where to look for libraries")
    repeated("--nvcc-flag", metavar="FLAG", help="passed on, as in --nvcc-flag -lineinfo")
    repeated("--cxx-flag", metavar="FLAG", help="the same, for the compiler of C++ files")
    parser.add_argument("--torch", action="store_true", help="the sources are a PyTorch extension")
    parser.add_argument("--no-rdc", action="store_true", help="no relocatable device code")
    parser.add_argument(
        "--portable",
        action="store_true",
        help="for glibc 2.28, with compilers from conda-forge",
    )
    parser.add_argument(
        "--target", default="", metavar="PROCESSOR", help="aarch64, to build for Arm on x86-64"
    )
    parser.add_argument("--build-dir", metavar="FOLDER", help="by default, one in ~/.cache/cuseal")


def joined_flags(arguments: list[str]) -> list[str]:
    """Spells `--nvcc-flag -G` with an equals sign, without which argparse takes -G for its own."""
    words = iter(arguments)
    return [
        f"{word}={next(words, '')}" if word in ("--nvcc-flag", "--cxx-flag") else word
        for word in words
    ]


def fields_in(options: argparse.Namespace) -> dict[str, Any]:
    """Those of a Request that are given, but for its sources."""
    names = [field.name for field in dataclasses.fields(Request)]
    values = {name: value for name, value in vars(options).items() if name in names}
    named = [pattern for pattern in options.export_cxx if pattern is not None]
    values["export_cxx"] = named + options.export * (None in options.export_cxx)
    return {name: value for name, value in values.items() if value}


def request_in(options: argparse.Namespace) -> Request:
    return completed(Request(options.inputs, **fields_in(options)))


def completed(request: Request) -> Request:
    return for_pytorch(request) if request.torch else request
