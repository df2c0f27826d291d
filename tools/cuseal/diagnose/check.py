"""The audit of files: each by itself, and what would clash between them."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from cuseal.diagnose.elf import Binary
from cuseal.diagnose.fatbin import Code, Kind
from cuseal.diagnose.files import binaries_in
from cuseal.diagnose.findings import Findings, UnusableInputError
from cuseal.diagnose.seal import LINKERS_OWN, audit, kept_shared, some_of

GPUS = (50, 52, 60, 61, 70, 75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121)
_KINDS = (Kind.MACHINE_CODE, Kind.PTX, Kind.LTO_IR)


class FileReport(TypedDict):
    path: str
    kind: str
    sealed: bool
    why_not: list[str]
    exports: list[str]
    needed: list[str]
    shared: list[str]
    glibc: str | None
    architectures: list[str]
    ptx: list[str]
    lto_ir: list[str]
    serves: list[str]


class Clash(TypedDict):
    between: list[str]
    symbols: list[str]


def check(
    paths: Sequence[Path], exports: Sequence[str], gpus: Sequence[int]
) -> tuple[list[FileReport], list[Clash], Findings]:
    """`exports` are the patterns of the API, and `gpus` the capabilities that must be served."""
    findings = Findings()
    distinct = {path.resolve(): path for path in reversed(paths)}
    files = [_named_binaries(path) for path in paths if path in distinct.values()]
    binaries = {name: binary for file in files for name, binary in file.items()}
    reports = [_report(name, binary, exports, findings) for name, binary in binaries.items()]

    for (name, binary), gpu in itertools.product(binaries.items(), gpus):
        for gap in binary.device_code.gaps_for(gpu):
            has = ", ".join(each for kind in _KINDS for each in _names(gap.code, kind))
            findings.add("no-kernel-image", f"{name} cannot serve sm_{gpu}: {gap.owner} has {has}")

    clashes: list[Clash] = []
    for first, second in itertools.combinations(files, 2):
        for one, other in itertools.product(first, second):
            if one != other and (shared := _clashing(first[one], second[other])):
                clashes.append({"between": [one, other], "symbols": shared})
                findings.add("leaked-symbols", f"{one} and {other} both export {some_of(shared)}")
    return reports, clashes, findings


def _named_binaries(path: Path) -> dict[str, Binary]:
    try:
        binaries = binaries_in(path)
    except UnusableInputError as error:
        raise UnusableInputError(f"{path} {error}") from error
    return {f"{path}({each.member})" if each.member else str(path): each for each in binaries}


def _report(name: str, binary: Binary, exports: Sequence[str], findings: Findings) -> FileReport:
    violations = audit(binary, exports)
    for violation in violations:
        # Whether a needed library is there depends on the machine.
        is_likely = violation.cause == "library-not-found"
        findings.add(violation.cause, f"{name} {violation.evidence}", is_likely=is_likely)
    code = binary.device_code
    return {
        "path": name,
        "kind": binary.kind,
        "sealed": not violations,
        "why_not": [violation.evidence for violation in violations],
        "exports": sorted(binary.defined - LINKERS_OWN),
        "needed": binary.needed,
        "shared": kept_shared(binary),
        "glibc": _oldest_glibc(binary),
        "architectures": _names(code.union, Kind.MACHINE_CODE),
        "ptx": _names(code.union, Kind.PTX),
        "lto_ir": _names(code.union, Kind.LTO_IR),
        "serves": [f"sm_{gpu}" for gpu in GPUS if code.parts and not code.gaps_for(gpu)],
    }


def _names(code: Iterable[Code], kind: Kind) -> list[str]:
    return [str(each) for each in sorted(code) if each.kind is kind]


def _oldest_glibc(binary: Binary) -> str | None:
    # Packed relocations are marked by a version with a name.
    versions = {version.replace("ABI_DT_RELR", "2.36") for version in binary.versions}
    releases = [
        [int(part) for part in parts]
        for parts in (version.removeprefix("GLIBC_").split(".") for version in versions)
        if all(part.isdecimal() and len(part) < 9 for part in parts)
    ]
    return ".".join(map(str, max(releases))) if releases else None


def _clashing(first: Binary, second: Binary) -> list[str]:
    if "program" in (first.kind, second.kind) and first.kind == second.kind:
        return []
    return sorted((first.defined & second.defined) - LINKERS_OWN)
