"""Reading a log as people paste it, a block of whole lines at a time."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from cuseal.diagnose.findings import UnusableInputError

LONGEST_LOG = 1 << 30
LONGEST_LINE = 1 << 24
_BLOCK = 1 << 21
_LONGEST_EVIDENCE = 400

# With the escape itself, or with what a paste has left of it.
_COLOUR = re.compile(r"\x1b(?:\[[0-9;?]{0,30}[A-Za-z]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)?)")
_PASTED_COLOUR = re.compile(r"(?:\^\[|\\033|\\x1[bB]|\\e|\u241b)?\[(?:[0-9;]{0,12}m|K)")
# What a forum makes of a name that looks like an address, such as libcuda.so.
_LINKED_NAME = re.compile(r"\[([^\s\]]{1,200})\]\(https?://[^\s)]{1,300}\)")
_SPELLINGS = {
    "\0": "",
    "\ufeff": "",
    "\u200b": "",
    "\\\n": " ",
    "reference to\n": "reference to ",
    "\uff1a": ": ",
    **dict.fromkeys("\xa0\u202f\t", " "),
    **dict.fromkeys("\u2018\u2019\xab\xbb\xb4", "'"),
    **dict.fromkeys("\u201c\u201d\u201e", '"'),
}
# HTML's and Markdown's.
_ESCAPES = {
    "&": {
        **dict.fromkeys(["&#39;", "&#039;", "&#x27;", "&apos;"], "'"),
        **dict.fromkeys(["&#34;", "&quot;"], '"'),
        "&#96;": "`",
        "&#x60;": "`",
        "&lt;": "<",
        "&gt;": ">",
        "&amp;": "&",
    },
    "\\": {"\\_": "_", "\\`": "`"},
}
_NOT_TEXT = {
    "is a binary, not a log: `cuseal check` reads those": ("\x7fELF", "!<arch>\n"),
    "is compressed: unpack it first": ("PK\x03\x04", "\x1f\x08"),  # gzip's 0x8b is not UTF-8.
}
_STAMP = re.compile(r"^[\s>]*(\[?[\d:.,TZ+-]{8,40}\]?\s+|#\d+ [\d.]+ )*")


def blocks_of(file: BinaryIO) -> Iterator[str]:
    text = io.TextIOWrapper(file, encoding="utf-8", errors="ignore")
    total = 0
    while block := text.read(_BLOCK):
        for reason, starts in _NOT_TEXT.items():
            if total == 0 and block.startswith(starts):
                raise UnusableInputError(reason)
        rest = text.readline(LONGEST_LINE)
        if len(rest) + len(block) - block.rfind("\n") - 1 > LONGEST_LINE:
            raise UnusableInputError(f"has a line of more than {LONGEST_LINE >> 20} MiB")
        total += len(block) + len(rest)
        require_short_enough(total)
        yield _plain(block + rest)


def require_short_enough(size: int) -> None:
    if size > LONGEST_LOG:
        raise UnusableInputError(f"is longer than {LONGEST_LOG >> 30} GiB: pass its last part")


def _plain(block: str) -> str:
    # One character is looked for many times as fast as two.
    for spelling, plain in _SPELLINGS.items():
        if spelling[0] in block:
            block = block.replace(spelling, plain)
    if "\x1b" in block:
        block = _COLOUR.sub("", block)
    if "[" in block and ("[0m" in block or "[m" in block):
        block = _PASTED_COLOUR.sub("", block)
    if "]" in block and "](http" in block:
        block = _LINKED_NAME.sub(r"\1", block)
    for mark, escapes in _ESCAPES.items():
        for escape, plain in escapes.items() if mark in block else ():
            block = block.replace(escape, plain)
    return block


def line_at(block: str, position: int) -> str:
    """The line around a position, without its timestamp, and cut down to what a person reads."""
    earliest = max(position - _LONGEST_EVIDENCE // 2, 0)
    start = max(block.rfind("\n", earliest, position) + 1, earliest)
    line = block[start : start + _LONGEST_EVIDENCE].partition("\n")[0]
    return _STAMP.sub("", line).strip()
