"""The causes that a build or run log shows."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cuseal.diagnose import signs
from cuseal.diagnose.command import LONGEST_COMMAND, LinkCommand
from cuseal.diagnose.findings import MOST_EVIDENCE, Findings
from cuseal.diagnose.log import blocks_of, line_at
from cuseal.diagnose.symbols import OF_KNOWN_LIBRARY
from cuseal.diagnose.undefined import Failure, Judge

_MOST_FAILURES = 20
_MOST_SYMBOLS = 50_000  # After so many, only those of known libraries are looked at.
_MOST_LINES_BACK = 2000
_CUDA_LIBRARY = re.compile(r"cu(?!rl|rses|ps|nit)|nv(?!me)|npp|nccl|.*(cuda|gpu|kernel)", re.I)
_WORKING_FOLDERS = [
    re.compile(r"Entering directory [`']([^\n']{1,400})'"),
    re.compile(r"\ncd ([^\s]{1,400}) && "),
]
_VERSIONS = {"GLIBC_": "glibc-too-old", "GLIBCXX_": "libstdcxx-too-old"}


def explain(log: BinaryIO, folders: list[Path]) -> Findings:
    """The files that the log names are looked for in `folders`, and where it says it ran."""
    reader = _Reader()
    for block in blocks_of(log):
        reader.read(block)
    return reader.conclude(folders)


class _Reader:
    def __init__(self) -> None:
        self._findings = Findings()
        self._failures: list[Failure] = []
        self._seen_symbols: set[str] = set()
        self._build_systems: set[str] = set()
        self._folders: dict[str, None] = {}
        self._mentions_cuda = False
        self._unsearched = ""  # The text since the last undefined symbol, as far as it is kept.

    def read(self, block: str) -> None:
        self._read_signs(block)
        self._read_error_codes(block)
        self._read_libraries(block)
        self._read_undefined(block)
        self._mentions_cuda = self._mentions_cuda or any(m in block for m in signs.MENTIONS_OF_CUDA)
        for name, marks in signs.BUILD_SYSTEMS.items():
            if name not in self._build_systems and any(mark in block for mark in marks):
                self._build_systems.add(name)

    def conclude(self, folders: list[Path]) -> Findings:
        findings = self._findings
        findings.build_system = next(
            (name for name in signs.BUILD_SYSTEMS if name in self._build_systems), "command"
        )
        folders = [*map(Path, reversed(self._folders)), *folders]
        for failure in self._failures:
            Judge(failure, folders, findings).run(self._mentions_cuda)
        # The runtime has one error for these two, but another line may have told them apart.
        for known, other in itertools.permutations(["no-driver", "driver-too-old"]):
            if findings.is_confirmed(known):
                findings.drop_if_likely(other)
        return findings

    def _read_signs(self, block: str) -> None:
        for sign in signs.SIGNS:
            for _, line in _first_lines(sign.pattern, block):
                for cause in sign.causes:
                    self._findings.add(cause, line, is_likely=sign.is_likely)
        for _, line in _first_lines(signs.LLD_HINT, block):
            self._findings.add("name-mangling", line)

    def _read_error_codes(self, block: str) -> None:
        for pattern in signs.ERROR_CODES:
            known = (m for m in pattern.finditer(block) if (m[1] or m[2]) in signs.ERROR_CAUSES)
            for match in itertools.islice(known, 1000):
                line = line_at(block, match.start())
                if not signs.SOURCE_CODE.search(line):
                    for cause in signs.ERROR_CAUSES[match[1] or match[2]]:
                        self._findings.add(cause, line, is_likely=cause in signs.AMBIGUOUS_ERRORS)

    def _read_libraries(self, block: str) -> None:
        for pattern in signs.MISSING_LIBRARY:
            for match, line in _first_lines(pattern, block, most=100):
                if _CUDA_LIBRARY.match(match[1]):
                    self._findings.add("library-not-found", line)
        for match, line in _first_lines(signs.UNOPENED_LIBRARY, block, most=100):
            name = re.split(r"[\s/(:'\"]", block[max(match.start() - 80, 0) : match.start()])[-1]
            # A system's library has a version in its name, and a user's own seldom does.
            is_relevant = _CUDA_LIBRARY.match(name.removeprefix("lib")) or match[0][3] == ":"
            if is_relevant and "NVIDIA's driver did not load" not in line:
                self._findings.add("library-not-found", line)

    def _read_undefined(self, block: str) -> None:
        searched_to = 0
        for symbol, position in self._new_symbols(block):
            symbol, _, version = symbol.partition("@")
            too_old = [id for prefix, id in _VERSIONS.items() if version.startswith(prefix)]
            if too_old:
                self._findings.add(too_old[0], line_at(block, position))
            elif version.startswith("lib") and self._findings.is_confirmed("library-not-found"):
                continue
            elif failure := self._failure_for(symbol, block, searched_to, position):
                searched_to = position
                around = block[max(position - 400, 0) : position + 600]
                failure.add(symbol, line_at(block, position), around)
        self._unsearched = self._unsearched[-2 * LONGEST_COMMAND :] + block[searched_to:]

    def _new_symbols(self, block: str) -> list[tuple[str, int]]:
        positions: dict[str, int] = {}
        for pattern in (pattern for word, pattern in signs.UNDEFINED if word in block):
            new = set(pattern.findall(block)) - self._seen_symbols
            if len(self._seen_symbols) < _MOST_SYMBOLS:
                self._seen_symbols |= new
            else:
                new = set(filter(OF_KNOWN_LIBRARY.match, new))
            for match in pattern.finditer(block) if new else ():
                if match[1] in new:
                    positions.setdefault(match[1], match.start())
        return sorted(positions.items(), key=lambda item: item[1])

    def _failure_for(self, symbol: str, block: str, start: int, end: int) -> Failure | None:
        """The failure that a symbol belongs to, unless that has enough like it already."""
        if self._failures and not self._failures[-1].wants(symbol):
            return None
        text = self._unsearched + block[start:end]
        self._unsearched = ""
        if len(self._failures) < _MOST_FAILURES:
            command = _last_command(text)
            if command or not self._failures:
                self._failures.append(Failure(command))
                for pattern in _WORKING_FOLDERS:
                    self._folders |= dict.fromkeys(pattern.findall(text)[-2:])
        return self._failures[-1]


def _first_lines(
    pattern: re.Pattern[str], block: str, most: int = MOST_EVIDENCE
) -> Iterator[tuple[re.Match[str], str]]:
    for match in itertools.islice(pattern.finditer(block), most):
        yield match, line_at(block, match.start())


def _last_command(text: str) -> LinkCommand | None:
    lines = text.rsplit("\n", _MOST_LINES_BACK)[-_MOST_LINES_BACK:-1]
    return next(filter(None, map(LinkCommand.in_line, reversed(lines))), None)
