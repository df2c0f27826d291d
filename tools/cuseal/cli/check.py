"""`cuseal check`."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cuseal.cli.report import add_json_flag, refuse, report
from cuseal.diagnose.coverage import in_ranges
from cuseal.diagnose.fatbin import capability_named
from cuseal.diagnose.findings import Findings, UnusableInputError
from cuseal.diagnose.problems import add_problems
from cuseal.diagnose.releases import Driver, dotted, driver_named, drivers_from

if TYPE_CHECKING:
    from cuseal.diagnose.check import FileReport
    from cuseal.diagnose.will_run import Verdict


def add_parser(add: Callable[..., argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = add("check", help="audit libraries, archives, objects, programs or wheels")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="read, never loaded")
    parser.add_argument(
        "--arch", action="append", default=[], help="a GPU that must be served, such as sm_120"
    )
    parser.add_argument(
        "--driver", help="the driver there, such as 535 or 550.54.14, or its CUDA, such as 12.2"
    )
    parser.add_argument(
        "--will-run",
        action="store_true",
        help="judge only whether it runs on --arch with --driver, sealed or not",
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
    from cuseal.diagnose.check import check_files, read_files, with_metadata
    from cuseal.diagnose.will_run import judge

    if options.will_run and not options.arch and options.driver is None:
        return refuse("--will-run needs --arch, --driver or both, as in --arch sm_89 --driver 550")
    try:
        gpus = [capability_named(name) for names in options.arch for name in names.split(",")]
        driver = None if options.driver is None else driver_named(options.driver)
        binaries = read_files(options.files)
    except (UnusableInputError, ValueError) as error:
        return refuse(str(error))
    except OSError as error:
        return refuse(f"{error.filename}: {error.strerror}")

    files, clashes, findings = check_files(binaries, options.export, gpus)
    verdict = judge(with_metadata(options.files, binaries), gpus, driver)
    if options.will_run:
        findings = Findings()
    if options.will_run or driver:
        add_problems(findings, verdict.problems)
    is_asked = bool(gpus or driver)
    subject = str(options.files[0]) if len(options.files) == 1 else f"{len(options.files)} files"
    if options.will_run:
        headline = f"{subject} {_answer(verdict, gpus, driver)}."
        details = [*(f"  {note}" for note in verdict.notes), ""]
    else:
        answer = _answer(verdict, gpus, driver) if is_asked else _reach(verdict)
        if not verdict.problems and findings.is_confirmed("no-kernel-image"):
            answer += ", though some of its GPU code is for other GPUs"
        headline = f"{subject}: {_sealing(files)}; {answer}."
        details = ["", *(line for file in files for line in _summary(file))]
    if not files:
        details.append("No native code inside.")
    facts = {
        "summary": headline,
        "will_run": not verdict.problems if is_asked else None,
        "oldest_driver": dotted(verdict.oldest_driver) or None,
        "notes": verdict.notes,
        "files": files,
        "clashes": clashes,
    }
    return report(options, findings, facts, [headline, *details])


def _answer(verdict: Verdict, gpus: list[int], driver: Driver | None) -> str:
    where = f" on {', '.join(f'sm_{gpu}' for gpu in gpus)}" if gpus else ""
    where += f" with {driver}" if driver else ""
    if verdict.problems:
        problem = min(verdict.problems, key=lambda each: each.is_likely)
        return f"{'may' if problem.is_likely else 'will'} not run{where}: {problem.brief}"
    if not verdict.uses_cuda:
        return f"will run{where}, but has no GPU code"
    if driver is None and verdict.oldest_driver:
        where += f", given {drivers_from(verdict.oldest_driver)}"
    return f"will run{where}"


def _sealing(files: list[FileReport]) -> str:
    sealed = sum(file["sealed"] for file in files)
    if not files:
        return "no native code"
    if len(files) == 1:
        return "sealed" if sealed else "not sealed"
    if sealed == len(files):
        return f"all {sealed} binaries sealed"
    return f"{len(files) - sealed} of {len(files)} binaries not sealed"


def _reach(verdict: Verdict) -> str:
    """Where the files run, for a reader who named no machine."""
    if verdict.gpus is None:
        reach = "no GPU code"
    else:
        reach = f"serves {in_ranges(verdict.gpus) or 'no GPU'}"
    if verdict.oldest_driver:
        reach += f"; needs {drivers_from(verdict.oldest_driver)}"
    return reach


def _summary(file: FileReport) -> Iterator[str]:
    from cuseal.diagnose.seal import some_of

    yield f"{file['path']}: {file['kind']}, {'sealed' if file['sealed'] else 'not sealed'}"
    code = " ".join(file["architectures"] + file["ptx"] + file["lto_ir"])
    rows = {
        "processor": file["processor"],
        "exports": some_of(file["exports"]) or "nothing",
        "needs": " ".join(file["needed"]),
        "shared": " ".join(file["shared"]),
        "glibc": file["glibc"] and f"{file['glibc']} or later",
        "CUDA": file["cuda"],
        "GPU code": code or "none",
        "serves": code and (" ".join(file["serves"]) or "no GPU with all of its parts"),
    }
    yield from (f"  {label:<9} {value}" for label, value in rows.items() if value)
    yield ""
