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
    for cause in dict.fromkeys(problem.cause for problem in problems):
        of_cause = [problem for problem in problems if problem.cause == cause]
        advice = "\n".join(dict.fromkeys(each.advice for each in of_cause if each.advice))
        findings.add(
            cause,
            *(each.evidence for each in of_cause),
            is_likely=all(each.is_likely for each in of_cause),
            advice=advice or None,
        )
