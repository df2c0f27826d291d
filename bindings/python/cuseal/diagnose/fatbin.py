"""The GPU code in a fat binary. Its headers are never compressed, so nothing is unpacked."""

import re
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

SECTIONS = (".nv_fatbin", "__nv_relfatbin")

_MAGIC = 0xBA55ED50
_HEADER = struct.Struct("<IHHQ")  # Magic, version, its own size, the size of the entries.
_ENTRY = struct.Struct("<HHIQ12xI8xQ")  # Kind, version, its own size, the code's, sm, flags.
_PTX, _MACHINE_CODE = 1, 2
_SUFFIXES = {1 << 20: "a", 1 << 21: "f"}


@dataclass(frozen=True, order=True)
class Code:
    is_ptx: bool
    capability: int  # 10 * major + minor.
    suffix: str = ""

    def __str__(self) -> str:
        return f"{'compute' if self.is_ptx else 'sm'}_{self.capability}{self.suffix}"

    def serves(self, gpu: int) -> bool:
        if self.suffix == "a":
            return gpu == self.capability
        crosses_majors = self.is_ptx and not self.suffix
        return gpu >= self.capability and (crosses_majors or gpu // 10 == self.capability // 10)


def capability_named(name: str) -> int:
    """From sm_120, compute_90, 86 or 8.6."""
    match = re.fullmatch(r"(?:sm_?|compute_)?([1-9]\d?)\.?(\d)[af]?", name, re.ASCII)
    if match is None:
        raise ValueError(f"{name!r} is not an architecture such as sm_120")
    return int(match[1] + match[2])


def code_in(read: Callable[[int, int], bytes], size: int) -> Iterator[Code]:
    """`read(offset, count)` reads from a section of `size` bytes."""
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
        offset += header_size
        while offset + _ENTRY.size <= end:
            kind, _, entry_size, code_size, sm, flags = _ENTRY.unpack(read(offset, _ENTRY.size))
            offset += entry_size + code_size
            if entry_size < _ENTRY.size or offset > end:
                raise ValueError("its GPU code is cut short")
            if kind in (_PTX, _MACHINE_CODE):
                suffix = "".join(letter for bit, letter in _SUFFIXES.items() if flags & bit)
                yield Code(kind == _PTX, sm, suffix)
        offset = end
