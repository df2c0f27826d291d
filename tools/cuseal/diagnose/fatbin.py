"""The GPU code in fat binaries. Their headers say what it is for, and are never compressed."""

import copy
import enum
import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from cuseal.diagnose.releases import Release, release_of_ptx

_MAGIC = 0xBA55ED50
_HEADER = struct.Struct("<IHHQ")  # Magic, version, its own size, the size of the entries.
# Kind, its own size, the code's with padding, and compressed; the format's minor and major version,
# sm, flags, the code's size unpacked.
_ENTRY = struct.Struct("<H2xIQI4xHHI8xQ8xQ")
_SUFFIXES = {1 << 20: "a", 1 << 21: "f"}
_LZ4, _ZSTD = 1 << 13, 1 << 15
_LARGEST_WITHOUT_KERNELS = 1 << 20
_FIRST_DRIVER_WITH_ZSTD = (12, 4)
_TOOLKIT_NOTE = re.compile(rb"Cuda compilation tools, release (\d\d)\.(\d)")

Read = Callable[[int, int], bytes]


class Kind(enum.IntEnum):
    PTX = 1
    MACHINE_CODE = 2
    LTO_IR = 8


_PREFIXES = {Kind.PTX: "compute", Kind.MACHINE_CODE: "sm", Kind.LTO_IR: "lto"}


@dataclass(frozen=True, order=True)
class Code:
    capability: int  # 10 * major + minor.
    suffix: str
    kind: Kind

    def __str__(self) -> str:
        return f"{_PREFIXES[self.kind]}_{self.capability}{self.suffix}"

    def serves(self, gpu: int) -> bool:
        if self.suffix == "a":
            return gpu == self.capability
        crosses_majors = self.kind is not Kind.MACHINE_CODE and not self.suffix
        return gpu >= self.capability and (crosses_majors or gpu // 10 == self.capability // 10)


@dataclass(frozen=True)
class _Entry:
    code: Code
    flags: int
    offset: int
    stored_size: int
    size: int
    version: Release  # Of PTX, or of the cubin's format.

    @property
    def oldest_driver(self) -> Release:
        """That can unpack it and, if it is PTX, compile it."""
        compiler = release_of_ptx(self.version) if self.code.kind is Kind.PTX else ()
        return max(compiler, _FIRST_DRIVER_WITH_ZSTD if self.flags & _ZSTD else ())


class FatBinary:
    """One source file's code, for each architecture that it was compiled for."""

    def __init__(self, entries: list[_Entry], read: Read) -> None:
        self.code = frozenset(entry.code for entry in entries)
        self._entries = entries
        # Every entry has the same kernels, so the smallest will do.
        self._entry = entry = min(
            entries, key=lambda each: (each.code.kind is Kind.LTO_IR, each.size)
        )
        is_small = max(entry.size, entry.stored_size) <= _LARGEST_WITHOUT_KERNELS
        is_readable = is_small and entry.code.kind is not Kind.LTO_IR
        self._stored = read(entry.offset, entry.stored_size) if is_readable else None

    @cached_property
    def has_kernels(self) -> bool:
        """True where that cannot be told."""
        contents = self._stored and _unpacked(self._stored, self._entry)
        if not contents:
            return True
        if self._entry.code.kind is Kind.PTX:
            return b".entry" in contents or b".version" not in contents
        return b".text." in contents or not contents.startswith(b"\x7fELF")

    @property
    def oldest_drivers(self) -> dict[Code, Release]:
        return {entry.code: entry.oldest_driver for entry in self._entries}

    def limited_to(self, keeps: Callable[[Code, Release], bool]) -> "FatBinary":
        """A copy with less code. `keeps` is given each code and the oldest driver that loads it."""
        limited = copy.copy(self)
        limited.has_kernels = self.has_kernels  # So that no copy unpacks the code again.
        limited.code = frozenset(
            entry.code for entry in self._entries if keeps(entry.code, entry.oldest_driver)
        )
        return limited

    def toolkit(self) -> Release | None:
        """The CUDA that compiled it, where that shows."""
        for entry in self._entries:
            if entry.code.kind is Kind.PTX:
                return release_of_ptx(entry.version)
        cubin = self._stored and _unpacked(self._stored, self._entry)
        if cubin and (release := _toolkit_of(cubin)):
            return release
        # CUDA 12 writes the later format only for Blackwell.
        is_of_cuda_13 = any(
            entry.code.kind is Kind.MACHINE_CODE
            and entry.code.capability < 100
            and entry.version >= (1, 8)
            for entry in self._entries
        )
        return (13,) if is_of_cuda_13 else None


def _toolkit_of(cubin: bytes) -> Release | None:
    if note := _TOOLKIT_NOTE.search(cubin):
        return int(note[1]), int(note[2])
    # The earlier format has it in place of ELF's version: 126 for CUDA 12.6.
    version = int.from_bytes(cubin[20:24], "little")
    return divmod(version, 10) if cubin.startswith(b"\x7fELF") and 80 <= version < 130 else None


def _unpacked(stored: bytes, entry: _Entry) -> bytes | None:
    if not entry.flags & (_LZ4 | _ZSTD):
        return stored
    import cramjam

    contents = bytearray(entry.size)
    try:
        if entry.flags & _ZSTD:
            cramjam.zstd.decompress_into(stored, contents)
        else:
            cramjam.lz4.decompress_block_into(stored, contents, output_len=entry.size)
    except cramjam.DecompressionError:
        return None
    return bytes(contents)


def capability_named(name: str) -> int:
    """From sm_120, compute_90, 86 or 8.6."""
    match = re.fullmatch(r"(?:sm_?|compute_)?([1-9]\d?)\.?(\d)[af]?", name, re.ASCII)
    if match is None:
        raise ValueError(f"{name!r} is not an architecture such as sm_120")
    return int(match[1] + match[2])


def fat_binaries_in(read: Read, size: int) -> Iterator[tuple[int, FatBinary]]:
    """Each with its offset. `read(offset, count)` reads from a section of `size` bytes."""
    offset = 0
    while offset + _HEADER.size <= size:
        magic, _, header_size, entries_size = _HEADER.unpack(read(offset, _HEADER.size))
        if magic != _MAGIC:
            # The linker pads between fat binaries.
            gap = read(offset, min(4096, size - offset))
            padding = len(gap) - len(gap.lstrip(b"\0"))
            if padding == 0:
                raise ValueError("its GPU code has a bad header")
            offset += padding
            continue
        end = offset + header_size + entries_size
        if header_size < _HEADER.size or end > size:
            raise ValueError("its GPU code is cut short")
        if entries := list(_entries_in(read, offset + header_size, end)):
            yield offset, FatBinary(entries, read)
        offset = end


def _entries_in(read: Read, offset: int, end: int) -> Iterator[_Entry]:
    while offset + _ENTRY.size <= end:
        fields = _ENTRY.unpack(read(offset, _ENTRY.size))
        kind, header_size, padded_size, packed_size, minor, major = fields[:6]
        capability, flags, unpacked_size = fields[6:]
        start = offset + header_size
        offset = start + padded_size
        if header_size < _ENTRY.size or offset > end:
            raise ValueError("its GPU code is cut short")
        if kind in _PREFIXES:
            suffix = "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
            sizes = min(packed_size or padded_size, padded_size), unpacked_size or padded_size
            yield _Entry(Code(capability, suffix, Kind(kind)), flags, start, *sizes, (major, minor))
