"""A block of a log, which hundreds of patterns can search in the time of a few."""

import functools
import re
from collections.abc import Iterator

import numpy as np

from cuseal.diagnose.log import line_at

_GRAM = 4
_SLOT_BITS = 20
_PIECE = 1 << 15  # Its hashes stay in the cache.
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}|.", re.DOTALL)


def _slots(text: bytes) -> np.ndarray:
    """A hash of every four bytes in a row."""
    grams = np.ndarray(max(len(text) - _GRAM + 1, 0), np.uint32, text, strides=(1,))
    return np.asarray(grams * np.uint32(0x9E3779B1) >> np.uint32(32 - _SLOT_BITS), np.intp)


@functools.cache
def _slots_of_words(*words: str) -> np.ndarray:
    return np.concatenate([_slots(word.encode().lower()) for word in {"", *words}])


@functools.cache
def plain_parts(pattern: str) -> tuple[str, ...]:
    """The runs of plain text that every match of a regular expression has."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        if token == "|" and depth == 0:
            return ()
        depth += {"(": 1, ")": -1}.get(token, 0)
        is_escaped = token[0] == "\\" and not token[1].isalnum()
        if depth == 0 and (is_escaped or (len(token) == 1 and token not in ".^$?*+)")):
            parts[-1] += token[-1]
            continue
        if token[0] in "?*{":
            parts[-1] = parts[-1][:-1]
        parts.append("")
    return tuple(filter(None, parts))


_compiled = functools.cache(re.compile)


class Block:
    def __init__(self, text: str) -> None:
        self.text = text
        # Only ASCII is lowered, which keeps every position.
        lowered = text.encode().lower()
        self.lowered = lowered.decode()
        self._present = np.zeros(1 << _SLOT_BITS, bool)
        for start in range(0, len(lowered), _PIECE):
            self._present[_slots(lowered[start : start + _PIECE + _GRAM - 1])] = True

    def may_have(self, *words: str) -> bool:
        """False if it lacks any of them, in any case of letters."""
        return bool(self._present[_slots_of_words(*words)].all())

    def has(self, word: str) -> bool:
        return self.may_have(word) and word in self.text

    def matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        parts = plain_parts(pattern.pattern)
        may_match = self.may_have(*parts) and all(part in self.text for part in parts)
        return pattern.finditer(self.text if may_match else "")

    def matches_in_any_case(self, pattern: str) -> Iterator[re.Match[str]]:
        """`pattern` is in lower case."""
        if not self.may_have(*plain_parts(pattern)):
            return iter(())
        return _compiled(pattern).finditer(self.lowered)

    def line_at(self, position: int) -> str:
        return line_at(self.text, position)
