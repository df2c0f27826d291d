"""The binaries in a file: an ELF file, an archive or a wheel."""

import dataclasses
import io
import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from cuseal.diagnose.elf import ONLY_BYTECODE, Binary, read_elf
from cuseal.diagnose.findings import UnusableInputError

LARGEST_FILE = 1 << 33  # For a wheel, unpacked.

_ELF, _ARCHIVE, _ZIP = b"\x7fELF", b"!<arch>\n", b"PK\x03\x04"
_BITCODE = b"BC\xc0\xde"
_CUBIN_MACHINE = (190).to_bytes(2, "little")
_MEMBER_HEADER_BYTES = 60
_LONGEST_NAME = 4096


def binaries_in(path: Path) -> list[Binary]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnusableInputError("is not a regular file")
    _require_small_enough(status.st_size)
    with path.open("rb") as file:
        start = file.read(len(_ARCHIVE))
        if not start.startswith((_ELF, _ARCHIVE, _ZIP)):
            kind = "a thin archive: check its objects" if start == b"!<thin>\n" else None
            raise UnusableInputError(f"is {kind or 'not an ELF file, an archive or a wheel'}")
        try:
            return list(_in_wheel(file)) if start.startswith(_ZIP) else [_read(file)]
        except (UnusableInputError, MemoryError):
            raise
        except Exception as error:  # On a corrupt file, the parsers raise errors of every kind.
            reason = str(error).partition("\n")[0][:100] or type(error).__name__
            raise UnusableInputError(f"cannot be read: {reason}") from error


def _require_small_enough(size: int) -> None:
    if size > LARGEST_FILE:
        raise UnusableInputError(f"holds more than {LARGEST_FILE >> 30} GiB")


def _is_host_elf(start: bytes) -> bool:
    return start.startswith(_ELF) and start[18:20] != _CUBIN_MACHINE


def _read(file: IO[bytes]) -> Binary:
    file.seek(0)
    return _read_archive(file) if file.read(len(_ARCHIVE)) == _ARCHIVE else read_elf(file)


def _read_archive(file: IO[bytes]) -> Binary:
    whole = Binary("archive")
    for name, member in _members(file):
        if member.startswith(_BITCODE):
            raise ValueError(ONLY_BYTECODE)
        if _is_host_elf(member):
            part = read_elf(io.BytesIO(member))
            whole.defined |= part.defined
            whole.undefined |= part.undefined
            for each in part.device_code.parts:
                whole.device_code.parts.append(dataclasses.replace(each, member=name))
            whole.device_code.has_nvidia_library |= part.device_code.has_nvidia_library
            whole.hazards |= part.hazards
            whole.processor = part.processor
    whole.undefined = {name: "" for name in whole.undefined if name not in whole.defined}
    return whole


def _members(file: IO[bytes]) -> Iterator[tuple[str, bytes]]:
    long_names = io.BytesIO()
    end = file.seek(0, os.SEEK_END)
    file.seek(len(_ARCHIVE))
    while header := file.read(_MEMBER_HEADER_BYTES):
        digits = header[48:58].strip()
        if not (header[58:] == b"`\n" and digits.isdigit() and file.tell() + int(digits) <= end):
            raise ValueError("it is cut short, or a member's header is corrupt")
        member = file.read(int(digits))
        file.read(len(member) % 2)
        # The index of symbols ends with the offset of the last member that it knows.
        if header.startswith(b"/ ") and (count := int.from_bytes(member[:4], "big")):
            if int.from_bytes(member[4 * count : 4 * count + 4], "big") >= end:
                raise ValueError("it is cut short")
        elif header.startswith(b"// "):
            long_names = io.BytesIO(member)
        else:
            name = header[:16]
            if name.startswith(b"/") and name[1:].strip().isdigit():
                long_names.seek(int(name[1:]))
                name = long_names.readline(_LONGEST_NAME)
            yield name.rstrip(b"/ \n").decode(errors="backslashreplace"), member


def _in_wheel(file: IO[bytes]) -> Iterator[Binary]:
    with zipfile.ZipFile(file) as wheel:
        _require_small_enough(sum(entry.file_size for entry in wheel.infolist()))
        for entry in wheel.infolist():
            with wheel.open(entry) as member:
                start = member.read(20)
                if not (start.startswith(_ARCHIVE) or _is_host_elf(start)):
                    continue
                with tempfile.TemporaryFile() as unpacked:
                    unpacked.write(start)
                    shutil.copyfileobj(member, unpacked)
                    binary = _read(unpacked)
            binary.member = entry.filename
            yield binary
