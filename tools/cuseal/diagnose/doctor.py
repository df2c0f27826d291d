"""What this machine offers, and whether a kernel gives the right answer on it."""

import contextlib
import re
import resource
import shutil
from pathlib import Path
from typing import Any

import cuseal
from cuseal import _native
from cuseal._toolkit import find_toolkit
from cuseal.diagnose.causes import CAUSES
from cuseal.diagnose.findings import Findings

# Shabal-256 of nothing, as published with the algorithm.
_ANSWER = bytes.fromhex("aec750d11feee9f16271922fbaf5a9be142f62019ef8d720f858940070889014")


def examine() -> tuple[dict[str, Any], Findings]:
    findings = Findings()
    try:
        cuseal.require_gpu()
    except cuseal.Error as error:
        _add(findings, error)
    facts = {
        "library": {"path": cuseal.library_path(), **cuseal.build_info()},
        "driver": _driver(),
        "toolkit": find_toolkit(),
        "devices": [_device(device, findings) for device in cuseal.devices()],
        "cpu": {**cuseal.cpu_info(), "works": _works("cpu", findings)},
        "shared_memory_free": shutil.disk_usage("/dev/shm").free
        if Path("/dev/shm").is_dir()
        else 0,
        "locked_memory_limit": _locked_memory_limit(),
    }
    return facts, findings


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


def _driver() -> dict[str, Any] | None:
    """The library that the loader chose when the runtime asked for it."""
    version = None
    with contextlib.suppress(cuseal.Error):
        version = _native.driver_version()
    maps = Path("/proc/self/maps").read_text(errors="replace")
    path = re.search(r"/.*/libcuda\.so[.\d]*$", maps, re.MULTILINE)
    return path and {"path": path[0], "cuda_version": version}


def _locked_memory_limit() -> int | None:
    limit = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0]
    return None if limit == resource.RLIM_INFINITY else limit
