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
_OBJECT = re.compile(r"@.+|[^-].*\.(?:(?:c|cu|cu_|l|pic_)?o|os|obj|c|cc|cpp|cxx|cu)")
_LIBRARY_FILE = re.compile(r"[^-].*\.(?:a|rlib|so[.\d]*)")
_TAKES_A_VALUE = {"-o", "-Xlinker", "-Xcompiler", "-include", "-T", "-soname", "-plugin", "-rpath"}
# What a shell expands without running anything. $ORIGIN is meant for the loader.
_EXPANDED = re.compile(r"(?:[\w/.,:=+*~-]|\$(?!ORIGIN)\w|\$\{(?!ORIGIN)\w+\})+", re.ASCII)
# Each of these uses only those after it. Any other library may use them all.
_RUNTIMES = ["culibos", "cudadevrt", "cudart", "cuda", "stdc++", "rt", "dl", "pthread"]
_SYSTEM = {"m", "c", "gcc", "gcc_s", "gcc_eh", "util"}


@dataclass(frozen=True, slots=True)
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


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _word(text: str) -> Word:
    if text != "-lineinfo" and (flag := re.fullmatch(r"(?:-Wl,)?-l([^,]*)", text)):
        return Word(text, library=re.sub(r"^:lib|\.(a|so[.\d]*)$", "", flag[1]))
    if _LIBRARY_FILE.fullmatch(text):
        return Word(text, library=re.sub(r"^lib|\.(a|rlib|so[.\d]*)$", "", PurePath(text).name))
    return Word(text, is_object=_OBJECT.fullmatch(text) is not None)


class LinkCommand:
    def __init__(self, arguments: list[str], unquoted: set[str]) -> None:
        self._expanded = {text for text in unquoted if re.search(r"[$*~]", text)}
        self.words = [Word(arguments[0])]
        rest = iter(arguments[1:])
        for text in rest:
            if text in _TAKES_A_VALUE:
                self.words += [Word(text), *map(Word, itertools.islice(rest, 1))]
            else:
                self.words.append(_word(text + next(rest, "") if text in ("-l", "-L") else text))
        self.driver = PurePath(arguments[0]).name
        self.is_whole = not any(map(_stands_for_others, arguments))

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
            command = LinkCommand(_up_to_its_end(arguments), set(part.split()))
            if any(word.is_object or word.library for word in command.words):
                return command
        return None

    def library_folders(self) -> list[str]:
        return [word.text[2:] for word in self.words if word.text.startswith("-L")]

    def inputs(self) -> list[Word]:
        return [word for word in self.words if word.is_object or word.library]

    def may_read(self, files: set[str]) -> bool:
        libraries = {_word(file).library for file in files} - {None}
        return any(
            word.text.startswith("@") or word.library in libraries or _name(word.text) in files
            for word in self.inputs()
        )

    def writes(self, file: str) -> bool:
        pairs = itertools.pairwise(word.text for word in self.words)
        return _name(next((path for flag, path in pairs if flag == "-o"), "a.out")) == file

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
        if any(word.text.startswith("-x") for word in self.words):
            first = len(self.words)  # A source has to stay after the flag that gives its language.
        words = self.words[:first] + sorted(self.words[first:], key=lambda w: not w.is_object)

        added = [_word(flag) for flag in dict.fromkeys(missing_flags)]
        folders = [w for w in added if not w.library and w.text[2:] not in self.library_folders()]
        last = [w for w in added if w.library]
        last += [w for w in misplaced if _has_user_after(words, w)]
        # What they use has to follow them again.
        lowest = min((word.rank for word in last), default=len(_RUNTIMES))
        last += [w for w in words if w.library and lowest < w.rank < len(_RUNTIMES)]
        in_order = sorted(dict.fromkeys(last), key=lambda word: word.rank)
        return " ".join(self._quoted(word.text) for word in words + folders + in_order)

    def _quoted(self, text: str) -> str:
        return text if text in self._expanded and _EXPANDED.fullmatch(text) else shlex.quote(text)


def _stands_for_others(text: str) -> bool:
    """rustc shortens its commands, and the output of `pkg-config --libs` is not in the log."""
    is_substitution = text.count("`") % 2 == 1 or ("$(" in text and ")" not in text)
    return is_substitution or "omitted>" in text or "/{" in text


def _up_to_its_end(words: list[str]) -> list[str]:
    """A redirection, another command or the rest of a sentence may follow."""
    arguments = words[:1]
    for previous, text in itertools.pairwise(words):
        is_prose = not previous.startswith("-") and re.fullmatch(r"[A-Za-z]+[,:]?", text)
        if is_prose or text in (";", "|", "||", "&") or re.match(r"[\d&]?>|#", text):
            break
        arguments.append(text.removesuffix(";"))
        if text.endswith(";"):
            break
    return arguments


def _has_user_after(words: list[Word], library: Word) -> bool:
    later = itertools.takewhile(lambda word: word != library, reversed(words))
    return any(w.is_object or (w.library and w.rank < max(library.rank, 0)) for w in later)
