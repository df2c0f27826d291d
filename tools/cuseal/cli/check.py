"""`cuseal check`."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cuseal.cli.report import add_json_flag, refuse, report
from cuseal.diagnose.fatbin import capability_named
from cuseal.diagnose.findings import UnusableInputError

if TYPE_CHECKING:
    from cuseal.diagnose.check import FileReport


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("check", help="audit libraries, archives, objects, programs or wheels")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="read, never loaded")
    parser.add_argument(
        "--arch", action="append", default=[], help="a GPU that must be served, such as sm_120"
    )
    parser.add_argument(
        "--export",
        action="append",
        default=[],
        metavar="PATTERN",
        help="the API, such as my_*; by default any C function may be part of it",
    )
    add_json_flag(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from cuseal.diagnose.check import check

    try:
        gpus = [capability_named(name) for names in options.arch for name in names.split(",")]
        files, clashes, findings = check(options.files, options.export, gpus)
    except (UnusableInputError, ValueError) as error:
        return refuse(str(error))
    except OSError as error:
        return refuse(f"{error.filename}: {error.strerror}")
    summary = [line for file in files for line in _summary(file)] or ["No native code inside."]
    return report(options, findings, {"files": files, "clashes": clashes}, summary)


def _summary(file: FileReport) -> Iterator[str]:
    from cuseal.diagnose.seal import some_of

    yield f"{file['path']}: {file['kind']}, {'sealed' if file['sealed'] else 'not sealed'}"
    code = " ".join(file["architectures"] + file["ptx"] + file["lto_ir"])
    rows = {
        "exports": some_of(file["exports"]) or "nothing",
        "needs": " ".join(file["needed"]),
        "shared": " ".join(file["shared"]),
        "glibc": file["glibc"] and f"{file['glibc']} or later",
        "GPU code": code or "none",
        "serves": code and (" ".join(file["serves"]) or "no GPU with all of its parts"),
    }
    yield from (f"  {label:<9} {value}" for label, value in rows.items() if value)
    yield ""
