"""`cuseal wheel`."""

import argparse
from collections.abc import Callable
from pathlib import Path

from cuseal._caller.errors import CompileError, Error
from cuseal._terminal import printable
from cuseal.building.options import add_options, fields_in, request_in


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("wheel", help="seal sources, or a project with a setup.py, into one wheel")
    parser.add_argument("--name", help="what users install and import; a project has its own")
    parser.add_argument("--version", default="0.1.0", help="by default 0.1.0")
    parser.add_argument(
        "-o", "--output", type=Path, default="dist", help="a folder; by default dist"
    )
    add_options(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from cuseal.building.pytorch import setup_py
    from cuseal.building.wheel import Project, make_wheel

    first = Path(options.inputs[0])
    try:
        if first.is_dir() or first.name == "setup.py":
            if options.name or options.inputs[1:]:
                raise Error(
                    "a project's setup.py gives its name and its sources, so leave those out"
                )
            fields = fields_in(options)
            for name in {"include", "library_dir"} & fields.keys():
                fields[name] = [str(Path(each).absolute()) for each in fields[name]]
            wheel = setup_py.make_wheel(
                first if first.is_dir() else first.parent, fields, options.output, options.build_dir
            )
        elif not first.exists():
            raise Error(f"{first} does not exist")
        elif options.name is None:
            raise Error("a wheel of sources needs --name")
        else:
            wheel = make_wheel(
                Project(options.name, options.version),
                request_in(options),
                options.output,
                options.build_dir,
            )
    except CompileError:
        return 1
    print(printable(str(wheel)))
    return 0
