"""Applies the signs of causes.toml to a log, and chooses the advice for its reader."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from cuseal.diagnose import signs
from cuseal.diagnose.block import Block
from cuseal.diagnose.causes import CAUSES, SITUATIONS, Cause, Sign
from cuseal.diagnose.findings import MOST_EVIDENCE, Findings

_MOST_MATCHES = 200  # Of one pattern in one block.
_ROUTINE = [(re.compile(sign.text, re.IGNORECASE), sign) for sign in SITUATIONS.routine]
# Someone in these situations has no link command to change.
_WITHOUT_RECIPES = {"installed", "python-install", "windows"}


def _signs_of(cause: Cause) -> Iterator[Sign]:
    yield from cause.signs
    if cause.status:  # What cuseal's own runtime says ends with the fix.
        yield Sign(text=re.escape(f". {cause.fix[:60].lower()}"))


_SIGNS = [(cause.id, sign) for cause in CAUSES.values() for sign in _signs_of(cause)]


def routine_signs_in(line: str) -> list[Sign]:
    return [sign for pattern, sign in _ROUTINE if pattern.search(line)]


@dataclass
class _Sighting:
    line: str
    captured: dict[str, str]
    routine: list[Sign]


class Rules:
    def __init__(self) -> None:
        self.situations: set[str] = set()
        self._sightings: dict[Sign, list[_Sighting]] = {}

    def read(self, block: Block) -> None:
        for name, situation in SITUATIONS.by_name.items():
            if name not in self.situations and any(
                any(block.matches_in_any_case(pattern)) for pattern in situation.signs
            ):
                self.situations.add(name)
        errors = dict(_cuda_errors(block))
        for _, sign in _SIGNS:
            seen = self._sightings.get(sign, [])
            if sum(not each.routine for each in seen) >= MOST_EVIDENCE:
                continue
            found = self._sightings_of(sign, block, errors)
            if new := [each for each in found if each not in seen]:
                # Routine lines may yet count, but must not crowd out the others.
                ranked = sorted(seen + new, key=lambda each: bool(each.routine))
                self._sightings[sign] = ranked[:MOST_EVIDENCE]

    def conclude(self, findings: Findings) -> None:
        """Adds to what has been found already, and drops what only follows from something else."""
        captured: dict[str, dict[str, str]] = {}
        for id, sign in _SIGNS:
            for sighting in self._sightings.get(sign, []) if sign.holds_in(self.situations) else []:
                if not any(each.holds_in(self.situations) for each in sighting.routine):
                    findings.add(id, sighting.line, is_likely=sign.likely)
                    captured[id] = sighting.captured | captured.get(id, {})
        for finding in findings.root_first():
            for hidden in CAUSES[finding.id].hides if finding.id in findings else ():
                if finding.is_likely:
                    findings.drop_if_likely(hidden)
                else:
                    findings.drop(hidden)
        for finding in findings.root_first():
            finding.advice = self._advice(CAUSES[finding.id], captured.get(finding.id, {}))
            if self.situations & _WITHOUT_RECIPES:
                finding.advice = finding.advice or CAUSES[finding.id].fix

    def _advice(self, cause: Cause, captured: dict[str, str]) -> str | None:
        for advice in cause.advice:
            if advice.holds_in(self.situations):
                with contextlib.suppress(KeyError):
                    return advice.fix.format_map(captured)
        return None

    @staticmethod
    def _sightings_of(sign: Sign, block: Block, errors: dict[str, str]) -> Iterator[_Sighting]:
        for line in (errors[each] for each in sign.error.split() if each in errors):
            yield _Sighting(line, {}, routine_signs_in(line))
        lines = set()
        matches = block.matches_in_any_case(sign.text) if sign.text else iter(())
        for match in itertools.islice(matches, _MOST_MATCHES):
            line = block.line_at(match.start())
            if line not in lines and not signs.QUOTED_SOURCE.search(line):
                lines.add(line)
                names = (name for name, value in match.groupdict().items() if value)
                captured = {name: block.text[slice(*match.span(name))] for name in names}
                yield _Sighting(line, captured, routine_signs_in(line))


def _cuda_errors(block: Block) -> Iterator[tuple[str, str]]:
    """Each number or name of one of CUDA's errors, with a line that reports it."""
    seen: dict[str, int] = {}
    for words, pattern in signs.ERROR_CODES:
        for match in block.matches(pattern) if any(map(block.may_have, words)) else ():
            error = match[match.lastindex or 0]
            if seen.setdefault(error, 0) >= _MOST_MATCHES:
                continue
            line = block.line_at(match.start())
            is_report = not signs.SOURCE_CODE.search(line)
            seen[error] += _MOST_MATCHES if is_report else 1
            if is_report:
                yield error, line
