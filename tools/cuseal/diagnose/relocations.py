"""The relocations that keep code out of a shared library, for each processor."""

from dataclasses import dataclass

from elftools.elf.enums import ENUM_RELOC_TYPE_AARCH64, ENUM_RELOC_TYPE_x64


@dataclass(frozen=True)
class Relocations:
    absolute: list[int]  # They fix an address, or a place in the program's own TLS.
    relative: int  # It cannot reach another library's data.
    static_tls: int  # In a linked library.


RELOCATIONS = {
    "x86_64": Relocations(
        [ENUM_RELOC_TYPE_x64[f"R_X86_64_{name}"] for name in ("32", "32S", "TPOFF32")],
        ENUM_RELOC_TYPE_x64["R_X86_64_PC32"],
        ENUM_RELOC_TYPE_x64["R_X86_64_TPOFF64"],
    ),
    "aarch64": Relocations(
        [
            number
            for name, number in ENUM_RELOC_TYPE_AARCH64.items()
            if name.startswith(("R_AARCH64_ABS32", "R_AARCH64_MOVW_UABS", "R_AARCH64_TLSLE"))
        ],
        ENUM_RELOC_TYPE_AARCH64["R_AARCH64_ADR_PREL_PG_HI21"],
        ENUM_RELOC_TYPE_AARCH64["R_AARCH64_TLS_TPREL64"],
    ),
}
