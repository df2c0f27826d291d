"""Single problems, each with its own advice, and their merging into one finding for each cause."""

from collections.abc import Sequence
from dataclasses import dataclass

from cuseal.diagnose.findings import Findings


@dataclass(frozen=True)
class Problem:
    cause: str
    evidence: str
    advice: str  # Empty for the cause's usual fix.
    is_likely: bool = False
    brief: str = ""  # For a summary in one line.


def add_problems(findings: Findings, problems: Sequence[Problem]) -> None:
    for problem in problems:
        of_cause = (each.advice for each in problems if each.cause == problem.cause)
        advice = "\n".join(dict.fromkeys(filter(None, of_cause)))
        findings.add(
            problem.cause, problem.evidence, is_likely=problem.is_likely, advice=advice or None
        )
