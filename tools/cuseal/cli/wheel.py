"""`cuseal wheel`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from cuseal._caller.errors import CompileError
from cuseal._terminal import printable
from cuseal.building.options import add_options, request_in


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("wheel", help="seal sources into one wheel for every CPython from 3.11 on")
    parser.add_argument("--name", required=True, help="what users install and import")
    parser.add_argument("--version", default="0.1.0", help="by default 0.1.0")
    parser.add_argument(
        "-o", "--output", type=Path, default="dist", help="a folder; by default dist"
    )
    add_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from cuseal.building.wheel import Project, make_wheel

    project = Project(options.name, options.version)
    try:
        wheel = make_wheel(project, request_in(options), options.output, options.build_dir)
    except CompileError:
        return 1
    print(printable(str(wheel)))
    return 0
