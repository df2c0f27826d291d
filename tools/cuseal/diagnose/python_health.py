"""The examination of a Python environment, on a given machine."""

from typing import Any

from cuseal.diagnose import library_path, nvidia_wheels
from cuseal.diagnose.environment import Environment
from cuseal.diagnose.framework_fit import fit_problems
from cuseal.diagnose.frameworks import PYTORCH, Framework, frameworks_in
from cuseal.diagnose.machine import Machine
from cuseal.diagnose.problems import Problem
from cuseal.diagnose.releases import dotted


def examine_python(
    environment: Environment, machine: Machine
) -> tuple[dict[str, Any], list[Problem]]:
    """The facts, and the problems in the order in which to solve them."""
    frameworks = frameworks_in(environment)
    wheels = nvidia_wheels.nvidia_wheels_in(environment)
    finder = library_path.LibraryFinder(environment)
    shadows = list(library_path.shadows_in(environment, frameworks))
    misfits: list[Problem] = []
    lacks: list[Problem] = []
    reports = []
    for framework in frameworks:
        misfit = list(fit_problems(framework, environment, machine))
        # Libraries for a build that has to be replaced would be of no use.
        lack = (
            [] if misfit else [*nvidia_wheels.need_problems(framework, wheels, environment, finder)]
        )
        if not machine.gpus and framework.name != PYTORCH:
            # The others run on the CPU without NVIDIA's libraries.
            lack = [each for each in lack if each.cause != "wheel-needs-cuda-library"]
        reports.append(_report(framework, machine, misfit + lack))
        misfits += misfit
        lacks += lack
    facts = {
        "executable": environment.executable,
        "version": environment.version,
        "frameworks": reports,
        "nvidia_wheels": [
            {"name": wheel.package.name, "version": wheel.package.version, "cuda": str(wheel.cuda)}
            for wheel in wheels
        ],
        "shadowed": [
            {"library": str(each.library), "of_wheel": str(each.of_wheel), "wins": each.wins}
            for each in shadows
        ],
    }
    return facts, [
        *misfits,
        *nvidia_wheels.companion_problems(frameworks, environment),
        *lacks,
        *nvidia_wheels.mixture_problems(wheels, frameworks, environment),
        *library_path.shadow_problems(shadows),
    ]


def _report(framework: Framework, machine: Machine, problems: list[Problem]) -> dict[str, Any]:
    could_run = bool(machine.gpus) and framework.build in ("cuda", "unknown")
    runs: bool | None = could_run and all(problem.is_likely for problem in problems)
    if runs and (problems or not framework.cuda):
        runs = None  # It cannot be told.
    return {
        "name": framework.name,
        "version": framework.version,
        "build": framework.build,
        "cuda": dotted(framework.cuda) if framework.cuda else None,
        "runs_on_gpu": runs,
        "causes": list(dict.fromkeys(problem.cause for problem in problems)),
    }
