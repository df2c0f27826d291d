"""The one thing to do next, of all that `doctor` found."""

from collections.abc import Sequence

from cuseal.diagnose.findings import Findings
from cuseal.diagnose.machine import has_nvidia_hardware
from cuseal.diagnose.problems import Problem

# While one of these holds, nothing can use a GPU.
_OF_THE_DRIVER = (
    "driver-library-mismatch",
    "forward-compat-unsupported",
    "stub-driver",
    "no-driver",
    "fabric-manager-not-running",
    "driver-unknown-error",
    "no-device",
)


def next_step(findings: Findings, of_python: Sequence[Problem]) -> str:
    """The driver comes first, then the environment, then what concerns cuseal alone."""
    fixes = {each.id: each.fix("").replace("\n", " ") for each in findings.root_first()}
    of_driver = next(filter(findings.is_confirmed, _OF_THE_DRIVER), None)
    has_no_gpu = of_driver == "no-driver" and not has_nvidia_hardware()
    if of_driver and not has_no_gpu:
        return fixes[of_driver]
    if of_python:
        problem = min(of_python, key=lambda each: each.is_likely)
        return problem.advice or fixes[problem.cause]
    if has_no_gpu:
        return f"No NVIDIA GPU shows on this machine. If it has one: {fixes['no-driver']}"
    return next(iter(fixes.values()), "Nothing: no problem was found.")
