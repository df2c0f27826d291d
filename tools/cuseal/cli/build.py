"""`cuseal build`."""

import argparse
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from cuseal._caller.errors import CompileError, Error
from cuseal.building import recipe
from cuseal.building.options import add_options, request_in


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("build", help="seal sources, objects and archives into one library")
    add_options(parser)
    parser.add_argument(
        "-o", "--output", required=True, type=Path, help="libNAME.so, or libNAME.a for the archive"
    )
    return parser


def run(options: argparse.Namespace) -> int:
    request = request_in(options)
    output: Path = options.output.absolute()
    for path in request.sources:
        if output.exists() and output.samefile(path):
            raise Error(f"{path} is both an input and the output")
    if output.is_dir() or output.suffix in recipe.INPUTS[:-1]:
        raise Error(f"the output must be a library such as libmine.so, not {output}")
    folder = Path(options.build_dir or recipe.build_folder_for(output)).absolute()
    try:
        _publish(recipe.build(request, output.name, folder), output)
    except CompileError:
        return 1
    return 0


def _publish(built: Path, output: Path) -> None:
    """Replaces the output whole, so that a process which has the old one loaded is unharmed."""
    if output.exists() and output.stat().st_mtime_ns == built.stat().st_mtime_ns:
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_name(f".{output.name}.{os.getpid()}")
    try:
        shutil.copy2(built, partial)
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
