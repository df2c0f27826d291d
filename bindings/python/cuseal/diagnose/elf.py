"""The facts about one ELF file. pyelftools reads its structure, and NumPy its long tables."""

import itertools
import os
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
import numpy.typing as npt
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS, ENUM_SH_TYPE_BASE, ENUM_RELOC_TYPE_x64
from elftools.elf.gnuversions import GNUVerNeedSection

from cuseal.diagnose import fatbin

_SECTION = np.dtype(
    [
        *[(name, "<u4") for name in ("name", "type")],
        *[(name, "<u8") for name in ("flags", "address", "offset", "size")],
        *[(name, "<u4") for name in ("link", "info")],
        *[(name, "<u8") for name in ("alignment", "entry_size")],
    ]
)
_SYMBOL = np.dtype(
    [("name", "<u4"), ("info", "u1"), ("other", "u1"), ("section", "<u2"), ("", "V16")]
)
_RELOCATION = np.dtype([("offset", "<u8"), ("type", "<u4"), ("symbol", "<u4"), ("addend", "<i8")])
_LOCAL, _WEAK = 0, 2
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_LONGEST_NAME = 1 << 16
_MOST_VERSIONS = 1000

Table = npt.NDArray[Any]


@dataclass
class Binary:
    kind: str  # "shared library", "program", "object" or "archive".
    member: str = ""  # Its path inside a wheel.
    defined: set[str] = field(default_factory=set)  # For others to link to.
    # Weak ones aside, each with the library that its version names, or "".
    undefined: dict[str, str] = field(default_factory=dict)
    soname: str = ""
    needed: list[str] = field(default_factory=list)
    versions: set[str] = field(default_factory=set)  # Such as GLIBC_2.34.
    code: set[fatbin.Code] = field(default_factory=set)
    hazards: set[str] = field(default_factory=set)


RPATH = "has an RPATH"
TEXT_RELOCATIONS = "has text relocations"
NOT_PIC = "was built without -fPIC"
EXECUTABLE_STACK = "has an executable stack"
STATIC_TLS = "has initial-exec TLS"

ONLY_BYTECODE = "-flto has left its code uncompiled, so check what is linked from it"


def read_elf(file: IO[bytes]) -> Binary:
    return _Reader(file).binary


class _Reader:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)
        self._elf = elf = ELFFile(file)
        if elf.elfclass != 64 or not elf.little_endian or elf["e_machine"] == "EM_CUDA":
            raise ValueError("it is not for a 64-bit little-endian processor")
        if elf["e_shoff"] == 0:
            raise ValueError("its section headers were stripped")
        headers = self._read(elf["e_shoff"], elf.num_sections() * _SECTION.itemsize)
        self._sections = np.frombuffer(headers, _SECTION)

        if elf["e_type"] == "ET_REL":
            self.binary = Binary("object")
            self._read_relocations(self._read_symbols("SHT_SYMTAB", {}))
            if "__gnu_lto_slim" in self.binary.defined:
                raise ValueError(ONLY_BYTECODE)
        else:
            is_program = elf["e_type"] == "ET_EXEC" or any(elf.iter_segments("PT_INTERP"))
            self.binary = Binary("program" if is_program else "shared library")
            self._read_symbols("SHT_DYNSYM", self._read_versions())
            self._read_dynamic()
        self._read_code()

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise ValueError("it is cut short")
        self._file.seek(offset)
        return self._file.read(size)

    def _contents(self, index: int) -> bytes:
        return self._read(int(self._sections[index]["offset"]), int(self._sections[index]["size"]))

    def _indices(self, type: str) -> list[int]:
        return list(map(int, np.flatnonzero(self._sections["type"] == ENUM_SH_TYPE_BASE[type])))

    def _read_versions(self) -> dict[int, str]:
        """Returns the library of each index of a version."""
        libraries = {}
        for index in self._indices("SHT_GNU_verneed")[:1]:
            section = self._elf.get_section(index)
            assert isinstance(section, GNUVerNeedSection)
            pairs = ((need, version) for need, of in section.iter_versions() for version in of)
            for need, version in itertools.islice(pairs, _MOST_VERSIONS):
                libraries[version["vna_other"]] = need.name or ""
                self.binary.versions.add(version.name)
        return libraries

    def _read_symbols(self, type: str, libraries: dict[int, str]) -> Table:
        indices = self._indices(type)
        if not indices:
            return np.empty(0, _SYMBOL)
        symbols = np.frombuffer(self._contents(indices[0]), _SYMBOL)
        names = self._contents(int(self._sections[indices[0]]["link"]))
        versions = np.zeros(len(symbols), "<u2")
        for index in self._indices("SHT_GNU_versym")[:1]:
            versions = np.frombuffer(self._contents(index), "<u2") & 0x7FFF

        def names_of(chosen: Table) -> list[str]:
            return [
                names[start : names.index(0, start, start + _LONGEST_NAME)].decode(errors="replace")
                for start in symbols["name"][chosen].tolist()
            ]

        binding, section = symbols["info"] >> 4, symbols["section"]
        # The absolute ones are the names of versions.
        is_defined = (binding != _LOCAL) & (section != _UNDEFINED) & (section != _ABSOLUTE)
        is_required = (binding != _LOCAL) & (binding != _WEAK) & (section == _UNDEFINED)
        self.binary.defined = set(names_of(is_defined))
        sources = [libraries.get(version, "") for version in versions[is_required].tolist()]
        self.binary.undefined = dict(zip(names_of(is_required), sources, strict=True))
        return symbols

    def _read_dynamic(self) -> None:
        binary = self.binary
        for index in self._indices("SHT_DYNAMIC")[:1]:
            section = self._elf.get_section(index)
            assert isinstance(section, DynamicSection)
            tags: list[Any] = list(section.iter_tags())
            values = {tag["d_tag"]: tag["d_val"] for tag in tags}
            flags = values.get("DT_FLAGS", 0)
            binary.needed = [tag.needed for tag in tags if tag["d_tag"] == "DT_NEEDED"]
            binary.soname = "".join(tag.soname for tag in tags if tag["d_tag"] == "DT_SONAME")
            if "DT_RPATH" in values or "DT_RUNPATH" in values:
                binary.hazards.add(RPATH)
            if "DT_TEXTREL" in values or flags & ENUM_DT_FLAGS["DF_TEXTREL"]:
                binary.hazards.add(TEXT_RELOCATIONS)
            if flags & ENUM_DT_FLAGS["DF_STATIC_TLS"] and binary.kind != "program":
                binary.hazards.add(STATIC_TLS)
        # With no such header at all, the loader takes the stack to be executable.
        stack = next(self._elf.iter_segments("PT_GNU_STACK"), None)
        if stack is None or stack["p_flags"] & P_FLAGS.PF_X:
            binary.hazards.add(EXECUTABLE_STACK)

    def _read_relocations(self, symbols: Table) -> None:
        """Looks for those that a linker refuses in a shared library."""
        tables = [
            self._contents(index)
            for index in self._indices("SHT_RELA")
            if self._sections["flags"][self._sections["info"][index]] & SH_FLAGS.SHF_ALLOC
        ]
        if self._elf["e_machine"] != "EM_X86_64" or not tables:
            return
        relocations = np.frombuffer(b"".join(tables), _RELOCATION)
        absolute = [ENUM_RELOC_TYPE_x64[f"R_X86_64_{name}"] for name in ("32", "32S", "TPOFF32")]
        is_relative = relocations["type"] == ENUM_RELOC_TYPE_x64["R_X86_64_PC32"]
        targets = symbols[relocations["symbol"][is_relative]]
        is_foreign_data = (targets["section"] == _UNDEFINED) & (targets["other"] & 3 == 0)
        if np.isin(relocations["type"], absolute).any() or is_foreign_data.any():
            self.binary.hazards.add(NOT_PIC)

    def _read_code(self) -> None:
        names = self._contents(self._elf.get_shstrndx())
        wanted = tuple(f"{name}\0".encode() for name in fatbin.SECTIONS)
        for name, start, size in self._sections[["name", "offset", "size"]].tolist():
            if names.startswith(wanted, name):
                self.binary.code.update(self._code_at(start, size))

    def _code_at(self, start: int, size: int) -> set[fatbin.Code]:
        return set(fatbin.code_in(lambda offset, count: self._read(start + offset, count), size))
