"""Whether a shared library is sealed. docs/architecture.md lists the five properties."""

import enum
import fnmatch
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import P_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS
from elftools.elf.gnuversions import GNUVerNeedSection, GNUVerSymSection
from elftools.elf.sections import Symbol, SymbolTableSection

_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux[\w-]*)\.so\.\d+")

_PROBE = """
import ctypes, os, sys
try:
    library = ctypes.CDLL(sys.argv[1], os.RTLD_NOW)
    probe, last_error = library[sys.argv[2]], library[sys.argv[3]]
except (OSError, AttributeError) as error:
    sys.exit(str(error))
last_error.restype = ctypes.c_char_p
if probe() == 0 or not last_error():
    sys.exit(sys.argv[2] + " reports no cause")
print("reported")
"""


class Property(enum.Enum):
    NEEDS_ONLY_GLIBC = "it needs only glibc's own libraries"
    RESOLVED = "it has no undefined symbol that glibc does not provide"
    EXPORTS_ONLY_ITS_API = "it exports its C API and nothing else"
    LOADS_WITHOUT_DRIVER = "it loads, and reports the cause, with no driver"
    LOADS_ANYWHERE = "it has no RPATH, text relocations, executable stack or initial-exec TLS"


@dataclass(frozen=True)
class Violation:
    of: Property
    evidence: str


def audit(path: Path, exports: Iterable[str]) -> list[Violation]:
    """Every property that the file itself shows, without loading it. `exports` are patterns."""
    with path.open("rb") as file:
        elf = ELFFile(file)
        findings = {
            Property.NEEDS_ONLY_GLIBC: _foreign_libraries(elf),
            Property.RESOLVED: _unresolved_symbols(elf),
            Property.EXPORTS_ONLY_ITS_API: _wrong_exports(elf, list(exports)),
            Property.LOADS_ANYWHERE: _loading_hazards(elf),
        }
        return [Violation(of, evidence) for of, found in findings.items() for evidence in found]


def audit_without_driver(path: Path, probe: str, last_error: str) -> list[Violation]:
    """The remaining property. This runs the library's code, in a process that has no driver.

    `probe` takes no argument, needs a GPU and returns a status; `last_error` returns the message.
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "libcuda.so.1").touch()  # The loader gives up at a file that is not ELF.
        child = subprocess.run(
            [sys.executable, "-I", "-c", _PROBE, path.absolute(), probe, last_error],
            env=os.environ | {"LD_LIBRARY_PATH": folder},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            check=False,
        )
    if child.returncode == 0 and child.stdout == "reported\n":
        return []
    evidence = child.stderr.strip() or f"the process ended with status {child.returncode}"
    return [Violation(Property.LOADS_WITHOUT_DRIVER, evidence)]


def _dynamic(elf: ELFFile) -> DynamicSection:
    section = elf.get_section_by_name(".dynamic")
    if not isinstance(section, DynamicSection):
        raise ValueError("not a shared library: it has no dynamic section")
    return section


def _dynamic_symbols(elf: ELFFile) -> Iterator[tuple[int, Symbol]]:
    table = elf.get_section_by_name(".dynsym")
    if isinstance(table, SymbolTableSection):
        for index, symbol in enumerate(table.iter_symbols()):
            if symbol["st_info"]["bind"] != "STB_LOCAL":
                yield index, symbol


def _foreign_libraries(elf: ELFFile) -> Iterator[str]:
    for tag in _dynamic(elf).iter_tags("DT_NEEDED"):
        name = tag.needed  # type: ignore[attr-defined]
        if not _GLIBC.fullmatch(name):
            yield f"needs {name}"


def _unresolved_symbols(elf: ELFFile) -> Iterator[str]:
    # The linker stamps each symbol that it found in glibc with one of that library's versions.
    needs = elf.get_section_by_name(".gnu.version_r")
    versions = elf.get_section_by_name(".gnu.version")

    def is_from_glibc(index: int) -> bool:
        if not isinstance(needs, GNUVerNeedSection) or not isinstance(versions, GNUVerSymSection):
            return False
        found = needs.get_version(versions.get_symbol(index)["ndx"])
        return found is not None and _GLIBC.fullmatch(found[0].name or "") is not None

    for index, symbol in _dynamic_symbols(elf):
        is_required = symbol["st_shndx"] == "SHN_UNDEF" and symbol["st_info"]["bind"] != "STB_WEAK"
        if is_required and not is_from_glibc(index):
            yield f"{symbol.name} is undefined"


def _wrong_exports(elf: ELFFile, patterns: list[str]) -> Iterator[str]:
    names = [s.name for _, s in _dynamic_symbols(elf) if s["st_shndx"] != "SHN_UNDEF"]
    for name in names:
        if not any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns):
            yield f"exports {name}"
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            yield f"exports nothing that matches {pattern}"


def _loading_hazards(elf: ELFFile) -> Iterator[str]:
    tags = {tag["d_tag"]: tag["d_val"] for tag in _dynamic(elf).iter_tags()}
    flags = tags.get("DT_FLAGS", 0)
    if "DT_RPATH" in tags or "DT_RUNPATH" in tags:
        yield "has an RPATH"
    if "DT_TEXTREL" in tags or flags & ENUM_DT_FLAGS["DF_TEXTREL"]:
        yield "has text relocations"
    if flags & ENUM_DT_FLAGS["DF_STATIC_TLS"]:
        yield "has initial-exec TLS"
    # With no such header at all, the loader takes the stack to be executable.
    stack = next(elf.iter_segments("PT_GNU_STACK"), None)
    if stack is None or stack["p_flags"] & P_FLAGS.PF_X:
        yield "has an executable stack"
