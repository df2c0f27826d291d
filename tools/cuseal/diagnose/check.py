"""The audit of files: each by itself, and what would clash between them."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from cuseal.diagnose.coverage import GPUS, listed
from cuseal.diagnose.elf import Binary
from cuseal.diagnose.fatbin import Code, Kind
from cuseal.diagnose.files import binaries_in
from cuseal.diagnose.findings import Findings, UnusableInputError
from cuseal.diagnose.releases import dotted
from cuseal.diagnose.requirements import release_required_by_wheel
from cuseal.diagnose.seal import LINKERS_OWN, audit, kept_shared, some_of
from cuseal.diagnose.will_run import cuda_of


class FileReport(TypedDict):
    path: str
    kind: str
    processor: str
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
    cuda: str | None


class Clash(TypedDict):
    between: list[str]
    symbols: list[str]


def check(
    paths: Sequence[Path], exports: Sequence[str], gpus: Sequence[int]
) -> tuple[list[FileReport], list[Clash], Findings]:
    """`exports` are the patterns of the API, and `gpus` the capabilities that must be served."""
    return check_files(read_files(paths), exports, gpus)


def read_files(paths: Sequence[Path]) -> list[dict[str, Binary]]:
    """The binaries of each distinct file, by name."""
    return [_named_binaries(path) for path in _distinct(paths)]


def with_metadata(
    paths: Sequence[Path], files: Sequence[dict[str, Binary]]
) -> list[dict[str, Binary]]:
    """Where no binary of a wheel shows a CUDA release, its requirements stand in for one."""
    completed = []
    for path, file in zip(_distinct(paths), files, strict=True):
        is_silent = all(binary.member and not cuda_of(binary) for binary in file.values())
        cuda = release_required_by_wheel(path) if is_silent else None
        stand_in = {f"{path}(METADATA)": Binary("metadata", "METADATA", runtime=cuda)}
        completed.append(file | stand_in if cuda else file)
    return completed


def _distinct(paths: Sequence[Path]) -> list[Path]:
    distinct = {path.resolve(): path for path in reversed(paths)}
    return [path for path in paths if path in distinct.values()]


def check_files(
    files: Sequence[dict[str, Binary]], exports: Sequence[str], gpus: Sequence[int]
) -> tuple[list[FileReport], list[Clash], Findings]:
    findings = Findings()
    binaries = {name: binary for file in files for name, binary in file.items()}
    loaders = {name for file in files for name in _loaders_in(file)}
    reports = [
        _report(name, binary, () if name in loaders else exports, findings)
        for name, binary in binaries.items()
    ]

    for (name, binary), gpu in itertools.product(binaries.items(), gpus):
        for gap in binary.device_code.gaps_for(gpu):
            evidence = f"{name} cannot serve sm_{gpu}: {gap.owner} has {listed(gap.code)}"
            findings.add("no-kernel-image", evidence)

    clashes: list[Clash] = []
    for first, second in itertools.combinations(files, 2):
        for one, other in itertools.product(first, second):
            if one != other and (shared := _clashing(first[one], second[other])):
                clashes.append({"between": [one, other], "symbols": shared})
                findings.add("leaked-symbols", f"{one} and {other} both export {some_of(shared)}")
    return reports, clashes, findings


def _loaders_in(file: dict[str, Binary]) -> list[str]:
    """A wheel's modules of Python, where the API is that of a library beside them."""
    modules = [name for name, binary in file.items() if binary.python_initializers]
    return modules if len(modules) < len(file) else []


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
    code, cuda = binary.device_code, cuda_of(binary)
    return {
        "path": name,
        "kind": binary.kind,
        "processor": binary.processor,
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
        "cuda": dotted(cuda) if cuda else None,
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
    return sorted((first.defined & second.defined) - LINKERS_OWN - first.python_initializers)
