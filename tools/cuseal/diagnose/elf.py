"""The facts about one ELF file. pyelftools reads its structure, and NumPy its long tables."""

import itertools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
import numpy.typing as npt
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_DT_FLAGS, ENUM_SH_TYPE_BASE
from elftools.elf.gnuversions import GNUVerNeedSection

from cuseal.diagnose.coverage import DeviceCode, Part, Role
from cuseal.diagnose.fatbin import fat_binaries_in
from cuseal.diagnose.releases import Release
from cuseal.diagnose.relocations import RELOCATIONS

_SECTION = np.dtype(
    [
        *[(name, "<u4") for name in ("name", "type")],
        *[(name, "<u8") for name in ("flags", "address", "offset", "size")],
        *[(name, "<u4") for name in ("link", "info")],
        *[(name, "<u8") for name in ("alignment", "entry_size")],
    ]
)
_SYMBOL = np.dtype(
    [
        ("name", "<u4"),
        ("info", "u1"),
        ("other", "u1"),
        ("section", "<u2"),
        ("value", "<u8"),
        ("size", "<u8"),
    ]
)
_RELOCATION = np.dtype([("offset", "<u8"), ("type", "<u4"), ("symbol", "<u4"), ("addend", "<i8")])
_LOCAL, _WEAK = 0, 2
_UNDEFINED, _ABSOLUTE = 0, 0xFFF1
_LONGEST_NAME = 1 << 16
_MOST_VERSIONS = 1000

# What the runtime is handed for a device link: a magic number and version 2, then a pointer.
_DEVICE_LINK_WRAPPER = re.compile(b"\xb1\x43\x62\x46\x02\0\0\0(.{8})", re.DOTALL)
_NVIDIA_LIBRARY = "(cu(blas|dnn|fft|rand|solver|sparse|tensor)|nccl|npp[is]|nvjpeg)"
_NVIDIA_FUNCTION = re.compile(f"{_NVIDIA_LIBRARY}[A-Z]".encode())
# In GCC's own table of an -flto object: name, group, kind, then visibility, size and slot.
_LTO_SYMBOL = re.compile(rb"([^\0]*)\0[^\0]*\0(.).{13}", re.DOTALL)
_SHARED_NOTE = re.compile(rb"cuseal\.shared\0+([^\0]+)")
_LTO_UNDEFINED = (b"\2", b"\3")
# The static runtime has this message, and the name of every driver function of its release.
_RUNTIME_MESSAGE = b"CUDA driver version is insufficient for CUDA runtime version"
_ADDED_IN = {b"cuMemDiscardBatchAsync": 13, b"cuLibraryLoadData": 12, b"cuGetProcAddress": 11}
_LARGEST_SEARCHED = 1 << 26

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
    rpath: list[str] = field(default_factory=list)  # Searched before LD_LIBRARY_PATH.
    runpath: list[str] = field(default_factory=list)  # Searched after it, and voids `rpath`.
    kept_shared: set[str] = field(default_factory=set)  # What its sealing has declared.
    versions: set[str] = field(default_factory=set)  # Such as GLIBC_2.34.
    device_code: DeviceCode = field(default_factory=DeviceCode)
    runtime: Release | None = None  # Of the CUDA runtime in it, where it has no GPU code to tell.
    hazards: set[str] = field(default_factory=set)
    processor: str = ""  # As uname has it: x86_64 or aarch64.

    @property
    def python_initializers(self) -> set[str]:
        """Those of an extension module. Python finds them by the file, so they never clash."""
        return {name for name in self.defined if name.startswith("PyInit_")}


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
        self._section_names = self._contents(elf.get_shstrndx())

        processor = str(elf["e_machine"]).removeprefix("EM_").lower()
        if elf["e_type"] == "ET_REL":
            self.binary = Binary("object", processor=processor)
            self._read_relocations(self._read_symbols("SHT_SYMTAB", {}))
            self._read_bytecode()
        else:
            is_program = elf["e_type"] == "ET_EXEC" or any(elf.iter_segments("PT_INTERP"))
            self.binary = Binary("program" if is_program else "shared library", processor=processor)
            self._read_symbols("SHT_DYNSYM", self._read_versions())
            self._read_dynamic()
            self._read_kept_shared()
        self._read_device_code()
        if self.binary.kind != "object" and not self.binary.device_code.parts:
            self._read_runtime()

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise ValueError("it is cut short")
        self._file.seek(offset)
        return self._file.read(size)

    def _contents(self, index: int) -> bytes:
        return self._read(int(self._sections[index]["offset"]), int(self._sections[index]["size"]))

    def _indices(self, type: str) -> list[int]:
        return list(map(int, np.flatnonzero(self._sections["type"] == ENUM_SH_TYPE_BASE[type])))

    def _indices_named(self, start: bytes) -> list[int]:
        names = enumerate(self._sections["name"].tolist())
        return [index for index, name in names if self._section_names.startswith(start, name)]

    def _symbol_table(self, type: str) -> tuple[Table, bytes]:
        """The symbols, and the strings that hold their names."""
        for index in self._indices(type):
            names = self._contents(int(self._sections[index]["link"]))
            return np.frombuffer(self._contents(index), _SYMBOL), names
        return np.empty(0, _SYMBOL), b""

    def _definitions(self, name: re.Pattern[bytes]) -> Table:
        """The symbols whose names start so, local ones too."""
        symbols, names = self._symbol_table("SHT_SYMTAB")
        starts = [match.start() for match in name.finditer(names)]
        is_named = np.isin(symbols["name"], starts)
        return np.extract(is_named & (symbols["section"] != _UNDEFINED), symbols)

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
        symbols, names = self._symbol_table(type)
        if len(symbols) == 0:
            return symbols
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
        is_defined &= ~np.isin(section, self._indices_named(b".gnu.debuglto_"))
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
            for tag in tags:
                if tag["d_tag"] == "DT_RPATH":
                    binary.rpath = tag.rpath.split(":")
                elif tag["d_tag"] == "DT_RUNPATH":
                    binary.runpath = tag.runpath.split(":")
            if "DT_RPATH" in values or "DT_RUNPATH" in values:
                binary.hazards.add(RPATH)
            if "DT_TEXTREL" in values or flags & ENUM_DT_FLAGS["DF_TEXTREL"]:
                binary.hazards.add(TEXT_RELOCATIONS)
            has_static_tls = flags & ENUM_DT_FLAGS["DF_STATIC_TLS"] or self._relocates_static_tls()
            if has_static_tls and binary.kind != "program":
                binary.hazards.add(STATIC_TLS)
        # With no such header at all, the loader takes the stack to be executable.
        stack = next(self._elf.iter_segments("PT_GNU_STACK"), None)
        if stack is None or stack["p_flags"] & P_FLAGS.PF_X:
            binary.hazards.add(EXECUTABLE_STACK)

    def _relocates_static_tls(self) -> bool:
        """On Arm the linker may set no flag for it."""
        kinds = RELOCATIONS.get(self.binary.processor)
        tables = map(self._contents, self._indices_named(b".rela.dyn\0"))
        return kinds is not None and any(
            kinds.static_tls in np.frombuffer(table, _RELOCATION)["type"] for table in tables
        )

    def _read_kept_shared(self) -> None:
        for index in self._indices_named(b".note.cuseal\0"):
            names = _SHARED_NOTE.findall(self._contents(index))
            self.binary.kept_shared |= {name.decode(errors="replace") for name in names}

    def _read_relocations(self, symbols: Table) -> None:
        """Looks for those that a linker refuses in a shared library."""
        tables = [
            self._contents(index)
            for index in self._indices("SHT_RELA")
            if self._sections["flags"][self._sections["info"][index]] & SH_FLAGS.SHF_ALLOC
        ]
        kinds = RELOCATIONS.get(self.binary.processor)
        if kinds is None or not tables:
            return
        relocations = np.frombuffer(b"".join(tables), _RELOCATION)
        is_relative = relocations["type"] == kinds.relative
        targets = symbols[relocations["symbol"][is_relative]]
        is_foreign_data = (targets["section"] == _UNDEFINED) & (targets["other"] & 3 == 0)
        if np.isin(relocations["type"], kinds.absolute).any() or is_foreign_data.any():
            self.binary.hazards.add(NOT_PIC)

    def _read_bytecode(self) -> None:
        """GCC links an -flto object by its bytecode's symbols, which objcopy cannot hide."""
        if len(self._definitions(re.compile(rb"__gnu_lto_slim\0"))):
            raise ValueError(ONLY_BYTECODE)
        for index in self._indices_named(b".gnu.lto_.symtab"):
            table, offset = self._contents(index), 0
            while symbol := _LTO_SYMBOL.match(table, offset):
                offset = symbol.end()
                if symbol[2] not in _LTO_UNDEFINED:
                    self.binary.defined.add(symbol[1].decode(errors="replace"))

    def _read_device_code(self) -> None:
        code = self.binary.device_code
        code.is_linked = self.binary.kind != "object"
        code.is_nvidia_library = bool(re.match(f"lib{_NVIDIA_LIBRARY}", self.binary.soname))
        code.has_nvidia_library = len(self._definitions(_NVIDIA_FUNCTION)) > 0
        for index in self._indices_named(b".nv_fatbin\0"):
            code.parts += self._parts_in(index, Role.WHOLE_PROGRAM)
        for index in self._indices_named(b"__nv_relfatbin\0"):
            code.parts += self._parts_in(index, Role.RELOCATABLE)

    def _read_runtime(self) -> None:
        for index in self._indices_named(b".rodata\0")[:1]:
            start, size = self._sections[["offset", "size"]][index].tolist()
            constants = self._read(start, min(size, _LARGEST_SEARCHED))
            if _RUNTIME_MESSAGE in constants:
                known = ((major,) for name, major in _ADDED_IN.items() if name in constants)
                self.binary.runtime = next(known, None)

    def _parts_in(self, index: int, role: Role) -> Iterator[Part]:
        base, start, size = self._sections[["address", "offset", "size"]][index].tolist()
        symbols = self._definitions(re.compile(rb"fatbinData\0"))
        named = set(symbols["value"][symbols["section"] == index].tolist())
        device_links = set(self._device_links()) if role is Role.WHOLE_PROGRAM else set()
        for offset, binary in fat_binaries_in(lambda at, n: self._read(start + at, n), size):
            address = base + offset
            yield Part(
                binary, Role.DEVICE_LINKED if address in device_links else role, address in named
            )

    def _device_links(self) -> Iterator[int]:
        """The addresses of their fat binaries. In an object, those are offsets in a section."""
        is_object = self.binary.kind == "object"
        for index in self._indices_named(b".nvFatBinSegment\0"):
            base = int(self._sections["address"][index])
            pointers = {
                base + wrapper.start(1): int.from_bytes(wrapper[1], "little")
                for wrapper in _DEVICE_LINK_WRAPPER.finditer(self._contents(index))
            }
            for table in self._indices("SHT_RELA") if pointers else ():
                if is_object and self._sections["info"][table] != index:
                    continue
                relocations = np.frombuffer(self._contents(table), _RELOCATION)
                symbols = np.frombuffer(self._contents(self._sections["link"][table]), _SYMBOL)
                for at, _, symbol, addend in relocations[
                    np.isin(relocations["offset"], list(pointers))
                ].tolist():
                    pointers[at] = addend + (int(symbols["value"][symbol]) if symbol else 0)
            yield from pointers.values()
