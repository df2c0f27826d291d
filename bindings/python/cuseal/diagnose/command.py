"""A link command in a log: what it links, in which order, and how it should read."""

import itertools
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

LONGEST_COMMAND = 1 << 18

_DRIVER = re.compile(
    r"""(?<![^\s"'`])(?:(?<=")/[^"\n]{0,300}/|[^\s"'`]{0,300}[/-])?"""
    r"""(?:g?cc|[cg]\+\+|clang(?:\+\+)?|nvcc|mpi(?:cc|cxx|c\+\+)|gfortran|ld(?:\.\w{1,5})?)"""
    r"""(?:-[\d.]{1,6})?(?="? )"""
)
_DOES_NOT_LINK = re.compile(r' "?-(?:c|dc|dw|dlink|lib|E|S|M|ptx|cubin|fatbin)"?(?: |$)')
_OBJECT = re.compile(r"@.+|[^-].*\.(?:o|obj|c|cc|cpp|cxx|cu)")
_LIBRARY_FILE = re.compile(r"[^-].*\.(?:a|rlib|so[.\d]*)")
_TAKES_A_VALUE = {"-o", "-Xlinker", "-Xcompiler", "-include", "-T", "-soname", "-plugin", "-rpath"}
# Each of these uses only those after it. Any other library may use them all.
_RUNTIMES = ["culibos", "cudadevrt", "cudart", "cuda", "stdc++", "rt", "dl", "pthread"]
_SYSTEM = {"m", "c", "gcc", "gcc_s", "gcc_eh", "util"}


@dataclass(frozen=True)
class Word:
    text: str
    is_object: bool = False
    library: str | None = None  # NAME, of -lNAME or libNAME.a.

    @property
    def rank(self) -> int:
        name = (self.library or "").removesuffix("_static")
        if name in _SYSTEM:
            return len(_RUNTIMES)
        return _RUNTIMES.index(name) if name in _RUNTIMES else -1


def _word(text: str) -> Word:
    if text.startswith("-l") and text != "-lineinfo":
        return Word(text, library=re.sub(r"^:lib|\.(a|so[.\d]*)$", "", text[2:]))
    if _LIBRARY_FILE.fullmatch(text):
        return Word(text, library=re.sub(r"^lib|\.(a|rlib|so[.\d]*)$", "", PurePath(text).name))
    return Word(text, is_object=_OBJECT.fullmatch(text) is not None)


class LinkCommand:
    def __init__(self, arguments: list[str]) -> None:
        self.words = [Word(arguments[0])]
        rest = iter(arguments[1:])
        for text in rest:
            if text in _TAKES_A_VALUE:
                self.words += [Word(text), *map(Word, itertools.islice(rest, 1))]
            else:
                self.words.append(_word(text + next(rest, "") if text in ("-l", "-L") else text))
        self.driver = PurePath(arguments[0]).name
        # rustc shortens its commands.
        self.is_whole = not any("omitted>" in text or "/{" in text for text in arguments)

    @staticmethod
    def in_line(line: str) -> "LinkCommand | None":
        if len(line) > LONGEST_COMMAND or not re.search(r'\.(o|a|so|cu?|cpp)\b| "?-l', line):
            return None
        for part in reversed(line.split(" && ")):
            driver = None if _DOES_NOT_LINK.search(part) else _DRIVER.search(part)
            if driver is None:
                continue
            start = driver.start() - part.startswith('"', driver.end())
            try:
                arguments = shlex.split(part[max(start, 0) :].rstrip("` "))
            except ValueError:
                continue
            command = LinkCommand(list(itertools.takewhile(_is_argument, arguments)))
            if any(word.is_object or word.library for word in command.words):
                return command
        return None

    def library_folders(self) -> list[str]:
        return [word.text[2:] for word in self.words if word.text.startswith("-L")]

    def inputs(self) -> list[Word]:
        return [word for word in self.words if word.is_object or word.library]

    def find(self, library: str) -> Word | None:
        """`library` is a pattern."""
        return next((w for w in self.words if w.library and re.fullmatch(library, w.library)), None)

    def links_by_itself(self, cause: str) -> bool:
        is_nvcc = self.driver == "nvcc"
        if cause == "missing-cudart":
            return is_nvcc and not any(word.text.endswith("none") for word in self.words)
        return cause == "missing-libstdcxx" and (is_nvcc or "++" in self.driver)

    def is_before_a_user(self, library: Word) -> bool:
        return _has_user_after(self.words, library)

    def corrected(self, misplaced: Iterable[Word], missing_flags: Iterable[str]) -> str:
        """Objects move forward, which leaves flags such as -Bstatic beside their libraries."""
        first = next((i for i, word in enumerate(self.words) if word.library), len(self.words))
        words = self.words[:first] + sorted(self.words[first:], key=lambda w: not w.is_object)

        added = [_word(flag) for flag in dict.fromkeys(missing_flags)]
        folders = [w for w in added if not w.library and w.text[2:] not in self.library_folders()]
        last = [w for w in added if w.library]
        last += [w for w in misplaced if _has_user_after(words, w)]
        # What they use has to follow them again.
        lowest = min((word.rank for word in last), default=len(_RUNTIMES))
        last += [w for w in words if w.library and lowest < w.rank < len(_RUNTIMES)]
        in_order = sorted(dict.fromkeys(last), key=lambda word: word.rank)
        return shlex.join(word.text for word in words + folders + in_order)


def _is_argument(text: str) -> bool:
    return text not in (";", "|", "||") and not re.match(r"\d?>|#", text)


def _has_user_after(words: list[Word], library: Word) -> bool:
    later = itertools.takewhile(lambda word: word != library, reversed(words))
    return any(w.is_object or (w.library and w.rank < max(library.rank, 0)) for w in later)
