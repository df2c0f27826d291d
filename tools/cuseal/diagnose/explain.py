"""The causes that a build or run log shows."""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cuseal.diagnose import signs
from cuseal.diagnose.block import Block
from cuseal.diagnose.command import LONGEST_COMMAND, LinkCommand
from cuseal.diagnose.findings import Findings
from cuseal.diagnose.first_error import first_error
from cuseal.diagnose.log import blocks_of, line_at
from cuseal.diagnose.rules import Rules, routine_signs_in
from cuseal.diagnose.symbols import OF_KNOWN_LIBRARY, provider_of
from cuseal.diagnose.undefined import FILE_IN_LINE, Failure, Judge

_MOST_FAILURES = 20
_MOST_SYMBOLS = 5000  # After so many, only those of known libraries are looked at.
_MOST_REMEMBERED = 100_000
_MOST_LINES_BACK = 2000
_MOST_COMMANDS_BACK = 16
_CUDA_LIBRARY = re.compile(r"cu(?!rl|rses|ps|nit)|nv(?!me)|npp|nccl|.*(cuda|gpu|kernel)", re.I)
_WORKING_FOLDERS = [
    re.compile(r"Entering directory [`']([^\n']{1,400})'"),
    re.compile(r"\ncd ([^\s]{1,400}) && "),
]
_VERSIONS = {
    "GLIBC_": "glibc-too-old",
    **dict.fromkeys(["GLIBCXX_", "CXXABI_"], "libstdcxx-too-old"),
}
_PROBE = re.compile(r"cmTC_|conftest\.[co]\b")


def explain(log: BinaryIO, folders: list[Path]) -> Findings:
    """The files that the log names are looked for in `folders`, and where it says it ran."""
    reader = _Reader()
    for block in blocks_of(log):
        reader.read(Block(block))
    return reader.conclude(folders)


class _Reader:
    def __init__(self) -> None:
        self._findings = Findings()
        self._rules = Rules()
        self._failures: list[Failure] = []
        self._seen_symbols: set[str] = set()
        self._ended_links = 0
        self._is_in_failure = False
        self._build_systems: set[str] = set()
        self._folders: dict[str, None] = {}
        self._mentions_cuda = False
        self._unsearched = ""  # The text since the last undefined symbol, as far as it is kept.

    def read(self, block: Block) -> None:
        self._rules.read(block)
        self._read_libraries(block)
        self._read_links(block)
        self._findings.first_error = self._findings.first_error or first_error(block)
        self._mentions_cuda = self._mentions_cuda or any(map(block.has, signs.MENTIONS_OF_CUDA))
        for name, marks in signs.BUILD_SYSTEMS.items():
            if name not in self._build_systems and any(map(block.has, marks)):
                self._build_systems.add(name)

    def conclude(self, folders: list[Path]) -> Findings:
        findings = self._findings
        findings.build_system = next(
            (name for name in signs.BUILD_SYSTEMS if name in self._build_systems), "command"
        )
        folders = [*map(Path, reversed(self._folders)), *folders]
        for failure in self._failures:
            Judge(failure, folders, findings).run(self._mentions_cuda)
        self._rules.conclude(findings)
        # The runtime has one error for these two, but another line may have told them apart.
        for known, other in itertools.permutations(["no-driver", "driver-too-old"]):
            if findings.is_confirmed(known):
                findings.drop_if_likely(other)
        return findings

    def _read_libraries(self, block: Block) -> None:
        built_here = functools.cache(lambda: set(signs.BUILT_LIBRARY.findall(block.text)))
        for pattern in signs.MISSING_LIBRARY:
            for match, line in _first_lines(pattern, block):
                if _CUDA_LIBRARY.match(match[1]) or match[1] in built_here():
                    self._findings.add("library-not-found", line)
        for match, line in _first_lines(signs.UNOPENED_LIBRARY, block):
            before = block.text[max(match.start() - 80, 0) : match.start()]
            name = re.split(r"[\s/(:'\"]", before)[-1].removeprefix("lib")
            # A system's library has a version in its name, and a user's own seldom does.
            is_relevant = _CUDA_LIBRARY.match(name) or match[0][3] == ":" or name in built_here()
            if (
                is_relevant
                and "NVIDIA's driver did not load" not in line
                and not routine_signs_in(line)
            ):
                self._findings.add("library-not-found", line)

    def _read_links(self, block: Block) -> None:
        for match, line in _first_lines(signs.UNRESOLVED_EXTERNAL, block):
            if provider := provider_of(match[1]) or provider_of(match[1][1:]):
                self._findings.add(provider.cause, line)
        forms = [form for form, word in signs.UNDEFINED.items() if block.has(word)]
        start = 0
        ends = signs.END_OF_LINK.finditer(
            block.text if any(map(block.may_have, ("ld returned", "command failed"))) else ""
        )
        for end in itertools.islice(ends, _MOST_FAILURES - self._ended_links):
            self._read_undefined(block.text[start : end.end()], forms)
            self._ended_links += 1
            self._is_in_failure = False
            start = end.end()
        self._read_undefined(block.text[start:], forms)

    def _read_undefined(self, block: str, forms: list[str]) -> None:
        # Another command may miss the same symbols for another reason. With none, it is a repeat.
        if not self._is_in_failure and (" -o " in block or '"-o"' in block):
            self._seen_symbols.clear()
        searched_to = 0
        for symbol, position in self._new_symbols(block, forms):
            symbol, _, version = symbol.replace(", version ", "@").partition("@")
            too_old = [id for prefix, id in _VERSIONS.items() if version.startswith(prefix)]
            if too_old:
                self._findings.add(too_old[0], line_at(block, position))
            elif version.startswith("lib") and self._findings.is_confirmed("library-not-found"):
                continue
            elif version.startswith("lib") and _CUDA_LIBRARY.match(version[3:]):
                # It was linked with a library that has the symbol, and has now met another.
                self._findings.add("toolkit-mismatch", line_at(block, position), is_likely=True)
            elif not self._is_in_failure or self._failures[-1].wants(symbol):
                self._add_undefined(symbol, block, searched_to, position)
                searched_to = position
        self._unsearched = self._unsearched[-2 * LONGEST_COMMAND :] + block[searched_to:]

    def _new_symbols(self, block: str, forms: list[str]) -> list[tuple[str, int]]:
        positions: dict[str, int] = {}
        is_flood = len(self._seen_symbols) >= _MOST_SYMBOLS
        for form in forms:
            pattern = signs.undefined_symbol(form, OF_KNOWN_LIBRARY if is_flood else "")
            new = set(pattern.findall(block)) - self._seen_symbols
            if len(self._seen_symbols) < _MOST_REMEMBERED:
                self._seen_symbols |= new
            matches = pattern.finditer(block)
            while new:
                match = next(matches)
                if match[1] in new:
                    new.remove(match[1])
                    positions.setdefault(match[1], match.start())
        return sorted(positions.items(), key=lambda item: item[1])

    def _add_undefined(self, symbol: str, block: str, start: int, position: int) -> None:
        text = self._unsearched + block[start:position]
        self._unsearched = ""
        line = line_at(block, position)
        after = block[position : position + 600]
        if len(self._failures) < _MOST_FAILURES:
            loaded = signs.UNLOADED_FILE.search(line)
            command = _failed_command(text, line + "\n" + after, loaded[1] if loaded else None)
            if command or not self._is_in_failure or bool(loaded) != self._failures[-1].is_at_load:
                self._failures.append(Failure(command, is_at_load=bool(loaded)))
                for pattern in _WORKING_FOLDERS:
                    self._folders |= dict.fromkeys(pattern.findall(text)[-2:])
        self._is_in_failure = True
        around = block[max(position - 400, 0) : position] + after
        # A configure step tries links that are meant to fail, such as threads with no -lpthread.
        is_probe = _PROBE.search(around) and not symbol.lstrip("_").startswith(("cu", "fatbin"))
        if not is_probe:
            self._failures[-1].add(symbol, line, around)


def _first_lines(pattern: re.Pattern[str], block: Block) -> Iterator[tuple[re.Match[str], str]]:
    for match in itertools.islice(block.matches(pattern), 100):
        yield match, block.line_at(match.start())


def _failed_command(text: str, error: str, unloaded_file: str | None) -> LinkCommand | None:
    """In a parallel build, the last command before an error need not be the one that failed."""
    *lines, _ = text.rsplit("\n", _MOST_LINES_BACK)[-_MOST_LINES_BACK:]
    commands = filter(None, map(LinkCommand.in_line, reversed(lines)))
    recent = itertools.islice(commands, _MOST_COMMANDS_BACK)
    if unloaded_file:
        return next((command for command in recent if command.writes(unloaded_file)), None)
    # bfd names the file above the error, and lld and mold below it.
    line, *below = error.split("\n")
    naming = [line, *(each[-400:] for each in lines[-1:] if "n function" in each)]
    naming += [each for each in below if ">>>" in each]
    files = {Path(file).name for each in naming for file in FILE_IN_LINE.findall(each)}
    last = next(recent, None)
    if last is None or not files or last.may_read(files):
        return last
    return next((command for command in recent if command.may_read(files)), last)
