"""Whether a binary is sealed, as far as the file shows. docs/architecture.md has the properties."""

import enum
import fnmatch
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cuseal.diagnose import elf
from cuseal.diagnose.symbols import is_runtime_internal, provider_of

_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|util)|ld-linux[\w-]*)\.so\.\d+")
_OF_CUDA = re.compile(r"lib(cu(?!rl|rses|ps)|nv(?!me)|npp|nccl)")
_OF_THE_INTERPRETER = re.compile(r"_?Py[A-Z_]|dl(addr|close|error|open|sym)$")
_HAZARD_CAUSES = {
    elf.TEXT_RELOCATIONS: "not-pic",
    elf.NOT_PIC: "not-pic",
    elf.STATIC_TLS: "static-tls",
}
LINKERS_OWN = {"_init", "_fini", "_edata", "_end", "__bss_start"}


class Property(enum.Enum):
    NEEDS_ONLY_GLIBC = "it needs only glibc's own libraries"
    RESOLVED = "it has no undefined symbol that glibc does not provide"
    EXPORTS_ONLY_ITS_API = "it exports its C API and nothing else"
    LOADS_WITHOUT_DRIVER = "it loads with no driver"
    LOADS_ANYWHERE = "it has no RPATH, text relocations, executable stack or initial-exec TLS"


@dataclass(frozen=True)
class Violation:
    of: Property
    cause: str
    evidence: str


def audit(binary: elf.Binary, exports: Sequence[str] = ()) -> list[Violation]:
    """`exports` are the patterns of its API. Without them, any C function may be part of it."""
    hazards = [
        Violation(Property.LOADS_ANYWHERE, _HAZARD_CAUSES.get(hazard, "not-sealed"), hazard)
        for hazard in sorted(binary.hazards)
    ]
    return [*_libraries(binary), *_undefined(binary), *_exports(binary, exports), *hazards]


def kept_shared(binary: elf.Binary) -> list[str]:
    """What it needs because it was sealed with --shared."""
    stems = {name.partition(".so")[0] for name in binary.kept_shared}
    return [name for name in binary.needed if name.partition(".so")[0] in stems]


def foreign_libraries(binary: elf.Binary) -> list[str]:
    """What it needs besides glibc."""
    return [name for name in binary.needed if not _GLIBC.fullmatch(name)]


def _libraries(binary: elf.Binary) -> Iterator[Violation]:
    for name in binary.needed:
        if not _GLIBC.fullmatch(name) and name not in kept_shared(binary):
            is_driver = name.startswith("libcuda.so")
            lacked = Property.LOADS_WITHOUT_DRIVER if is_driver else Property.NEEDS_ONLY_GLIBC
            cause = "library-not-found" if _OF_CUDA.match(name) else "not-sealed"
            yield Violation(lacked, cause, f"needs {name}")


def _undefined(binary: elf.Binary) -> Iterator[Violation]:
    is_linked = binary.kind in ("shared library", "program")
    foreign = foreign_libraries(binary)
    by_cause: dict[str, list[str]] = {}
    # The linker stamps each symbol that it found in a library with one of that library's versions.
    unbound = [name for name, library in binary.undefined.items() if not library]
    if is_linked and binary.python_initializers:
        unbound = [name for name in unbound if not _OF_THE_INTERPRETER.match(name)]
    for name in unbound:
        provider = provider_of(name)
        if provider is None or provider.cause == "missing-system-library":
            if is_linked and not foreign:
                by_cause.setdefault(provider.cause if provider else "not-sealed", []).append(name)
        elif not any(re.match(rf"lib({provider.library})[.-]", needed) for needed in foreign):
            by_cause.setdefault(provider.cause, []).append(name)
    for cause, names in by_cause.items():
        yield Violation(Property.RESOLVED, cause, f"leaves undefined {some_of(names)}")


def _exports(binary: elf.Binary, patterns: Sequence[str]) -> Iterator[Violation]:
    if binary.kind == "program":
        return
    names = binary.defined - LINKERS_OWN
    api = {pattern: fnmatch.filter(names, pattern) for pattern in patterns}
    # The kit's own, for the entries and the kernels.
    others = {
        name
        for name in names.difference(*api.values())
        if not name.endswith(("kit__runtime", "__launch"))
    }
    is_cudart = binary.soname.startswith("libcudart")
    leaked = set() if is_cudart else set(filter(is_runtime_internal, others))
    extra = {name for name in others - leaked if patterns or name.startswith("_Z")}

    for cause, found in (("leaked-symbols", leaked), ("not-sealed", extra)):
        if found:
            yield Violation(Property.EXPORTS_ONLY_ITS_API, cause, f"exports {some_of(list(found))}")
    for pattern in (pattern for pattern, matches in api.items() if not matches):
        evidence = f"exports nothing that matches {pattern}"
        yield Violation(Property.EXPORTS_ONLY_ITS_API, "not-sealed", evidence)


def some_of(names: list[str], most: int = 4) -> str:
    """The shortest, which are the easiest to read."""
    shown = ", ".join(sorted(sorted(names, key=lambda name: (len(name), name))[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
