"""What `explain`, `check` and `doctor` print, and their exit status."""

import argparse
import io
import json
import sys
from collections.abc import Iterable, Mapping

from cuseal._terminal import printable
from cuseal.diagnose.causes import CAUSES
from cuseal.diagnose.findings import Finding, Findings

NOTHING_FOUND, CAUSES_FOUND, UNUSABLE_INPUT = 0, 1, 2


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def report(
    options: argparse.Namespace,
    findings: Findings,
    facts: Mapping[str, object],
    summary: Iterable[str],
    closing: Iterable[str] = (),
) -> int:
    """`facts` go into the JSON. For people, `summary` precedes the causes and `closing` follows."""
    found = findings.root_first()
    if options.json:
        causes = [_as_json(finding, findings.build_system) for finding in found]
        print(json.dumps({**facts, "causes": causes}, indent=2))
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        lines = list(summary)
        for number, finding in enumerate(found, start=1):
            lines += _as_lines(number, finding, findings.build_system)
        if not found:
            lines.append("Causes: none found.")
        print("\n".join(map(printable, [*lines, *closing])).strip())
    return CAUSES_FOUND if found else NOTHING_FOUND


def refuse(message: str) -> int:
    print(printable(f"cuseal: {message}"), file=sys.stderr)
    return UNUSABLE_INPUT


def warn(message: str) -> None:
    print(printable(f"cuseal: warning: {message}"), file=sys.stderr)


def _as_json(finding: Finding, build_system: str) -> dict[str, object]:
    return {
        "id": finding.id,
        "likely": finding.is_likely,
        "reason": CAUSES[finding.id].reason,
        "evidence": finding.evidence,
        "fix": finding.fix(build_system),
        "command": finding.command,
    }


def _as_lines(number: int, finding: Finding, build_system: str) -> list[str]:
    first, *rest = finding.fix(build_system).split("\n")
    return [
        f"{number}. {finding.id}{' (likely)' * finding.is_likely}: {CAUSES[finding.id].reason}",
        *(f"     | {line}" for line in finding.evidence),
        f"   Fix: {first}",
        *(f"        {line}" for line in rest),
        "",
    ]
