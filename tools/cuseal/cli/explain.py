"""`cuseal explain`."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from cuseal.cli.report import add_json_flag, refuse, report
from cuseal.diagnose.findings import LoggedError, UnusableInputError


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("explain", help="name the causes of a failure, from a build or run log")
    parser.add_argument("log", nargs="?", default="-", help="by default, standard input")
    add_json_flag(parser)
    return parser


def run(options: argparse.Namespace) -> int:
    from cuseal.diagnose.explain import explain
    from cuseal.diagnose.log import require_short_enough

    is_piped, path = options.log == "-", Path(options.log)
    if is_piped and (not sys.stdin or sys.stdin.isatty()):
        return refuse("name a log, or pipe one in: `make 2>&1 | cuseal explain`")
    try:
        with sys.stdin.buffer if is_piped else path.open("rb") as log:
            require_short_enough(os.fstat(log.fileno()).st_size)
            findings = explain(log, list(dict.fromkeys([Path(), path.parent])))
    except UnusableInputError as error:
        return refuse(f"{'the log' if is_piped else path} {error}")
    except OSError as error:
        return refuse(f"{path}: {error.strerror}")
    unknown = None if findings.root_first() else findings.first_error
    facts = {"build_system": findings.build_system, "unknown_error": unknown and asdict(unknown)}
    return report(options, findings, facts, [], _excerpt(unknown) if unknown else [])


def _excerpt(error: LoggedError) -> list[str]:
    lines = [f"{'>' if line == error.line else ' '} | {line}" for line in error.context]
    return ["", "The cause is unknown. The first error is:", "", *lines]
