"""What this machine and a Python environment offer, and whether a kernel runs right here."""

from __future__ import annotations

import io
import resource
import shutil
from pathlib import Path
from typing import Any

import cuseal
from cuseal._toolkit import find_toolkit
from cuseal.diagnose.causes import CAUSES
from cuseal.diagnose.environment import environment_of
from cuseal.diagnose.explain import explain
from cuseal.diagnose.findings import Findings
from cuseal.diagnose.machine import this_machine, version_problems
from cuseal.diagnose.next_step import next_step
from cuseal.diagnose.problems import add_problems
from cuseal.diagnose.python_health import examine_python

# Shabal-256 of nothing, as published with the algorithm.
_ANSWER = bytes.fromhex("aec750d11feee9f16271922fbaf5a9be142f62019ef8d720f858940070889014")


def examine(python: str | None = None) -> tuple[dict[str, Any], Findings]:
    """`python` is the interpreter whose environment is examined, by default this one."""
    environment = environment_of(python)
    machine = this_machine()
    facts: dict[str, Any] = {"library": None}
    try:
        cuseal.library_path()
    except ImportError as error:
        findings = _explain_failure_to_load(str(error.__cause__ or error))
    else:
        findings = Findings()
        facts = _examine_cuseal(findings)

    facts["driver"] = machine.library and {
        "path": machine.library,
        "cuda_version": machine.driver and machine.driver.cuda,
    }
    facts["driver_versions"] = {
        "libcuda": machine.library_version,
        "module": machine.module_version,
    }
    facts["gpus"] = [f"sm_{gpu}" for gpu in machine.gpus]
    facts["python"], problems = examine_python(environment, machine)
    if python is None and not _wants_gpu_builds(facts):
        problems = [problem for problem in problems if problem.cause != "cpu-only-build"]
    add_problems(findings, [*version_problems(machine), *problems])
    facts["next"] = next_step(findings, problems)
    return facts, findings


def _wants_gpu_builds(facts: dict[str, Any]) -> bool:
    """A CPU build is beside the point if cuseal has no GPU, and a choice beside a CUDA build."""
    has_gpu = any(device["has_code"] for device in facts.get("devices", []))
    return has_gpu and not any(each["runs_on_gpu"] for each in facts["python"]["frameworks"])


def _explain_failure_to_load(reason: str) -> Findings:
    """The loader's message is all that there is to go by."""
    findings = explain(io.BytesIO(reason.encode(errors="replace")), [])
    if not findings.root_first():
        findings.add("library-not-found", reason, is_likely=True)
    return findings


def _examine_cuseal(findings: Findings) -> dict[str, Any]:
    try:
        cuseal.require_gpu()
    except cuseal.Error as error:
        _add(findings, error)
    return {
        "library": {"path": cuseal.library_path(), **cuseal.build_info()},
        "toolkit": find_toolkit(),
        "devices": [_device(device, findings) for device in cuseal.devices()],
        "cpu": {**cuseal.cpu_info(), "works": _works("cpu", findings)},
        "shared_memory_free": shutil.disk_usage("/dev/shm").free
        if Path("/dev/shm").is_dir()
        else 0,
        "locked_memory_limit": _locked_memory_limit(),
    }


def _add(findings: Findings, error: cuseal.Error) -> None:
    cause = error.cause or "test-kernel-failed"
    findings.add(cause, str(error).removesuffix(CAUSES[cause].fix).strip())


def _digest_on(device: str) -> bytes:
    if "plot" in cuseal.build_info()["modules"]:
        return cuseal.shabal256(b"", device=device)
    # This build has no hash, so the answer only makes a trip through the device.
    there = cuseal.empty(len(_ANSWER), "uint8", device)
    cuseal.copy(_ANSWER, there)
    return there.numpy().tobytes()


def _works(device: str, findings: Findings) -> bool:
    try:
        digest = _digest_on(device)
    except cuseal.Error as error:
        _add(findings, error)
        return False
    if digest != _ANSWER:
        findings.add("test-kernel-failed", f"{device} gave {digest.hex()}, not {_ANSWER.hex()}")
    return digest == _ANSWER


def _device(device: cuseal.DeviceInfo, findings: Findings) -> dict[str, Any]:
    return {
        "id": device.id,
        "name": device.name,
        "compute_capability": device.compute_capability,
        "total_memory": device.total_memory,
        "has_code": device.usable,
        "works": _works(f"cuda:{device.id}", findings),
    }


def _locked_memory_limit() -> int | None:
    limit = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0]
    return None if limit == resource.RLIM_INFINITY else limit
