"""The first error of a log that is more than a tool passing one on."""

import itertools
import re

from cuseal.diagnose.block import Block
from cuseal.diagnose.causes import SITUATIONS
from cuseal.diagnose.findings import LoggedError
from cuseal.diagnose.rules import routine_signs_in

_RELAYED = re.compile("|".join(SITUATIONS.relayed_errors), re.IGNORECASE)
_MOST_CANDIDATES = 200  # Of one pattern in one block.
_LINES_BEFORE, _LINES_AFTER = 3, 4


def first_error(block: Block) -> LoggedError | None:
    positions = sorted(
        match.start()
        for pattern in SITUATIONS.errors
        for match in itertools.islice(block.matches_in_any_case(pattern), _MOST_CANDIDATES)
    )
    for position in positions:
        line = block.line_at(position)
        if not _RELAYED.search(line) and not routine_signs_in(line):
            return LoggedError(line, _context(block, position))
    return None


def _context(block: Block, position: int) -> list[str]:
    before, after = [position], [position]
    while len(before) <= _LINES_BEFORE and (end := block.text.rfind("\n", 0, before[-1])) > 0:
        before.append(end)
    while len(after) <= _LINES_AFTER and (end := block.text.find("\n", after[-1])) >= 0:
        after.append(end + 1)
    return [line for each in before[::-1] + after[1:] if (line := block.line_at(each))]
