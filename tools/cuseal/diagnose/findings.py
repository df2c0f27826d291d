"""What the commands find."""

from dataclasses import dataclass, field

from cuseal.diagnose.causes import CAUSES

MOST_EVIDENCE = 6


class UnusableInputError(Exception):
    """A log or a file is corrupt, of another kind, or past a limit. The message is one line."""


@dataclass
class Finding:
    id: str
    is_likely: bool  # Else it is confirmed.
    evidence: list[str] = field(default_factory=list)
    command: str | None = None  # The corrected link command.
    advice: str | None = None  # For this reader, in place of the cause's usual fix and recipes.

    def fix(self, build_system: str) -> str:
        cause = CAUSES[self.id]
        corrected = self.command and f"The corrected command: {self.command}"
        usual = [cause.fix, cause.recipes.get(build_system)]
        return "\n".join(filter(None, [*([self.advice] if self.advice else usual), corrected]))


@dataclass
class LoggedError:
    line: str
    context: list[str]  # The line among its neighbours.


class Findings:
    """Each cause once."""

    def __init__(self, build_system: str = "command") -> None:
        self.build_system = build_system
        self.first_error: LoggedError | None = None
        self._by_id: dict[str, Finding] = {}

    def add(
        self, id: str, *evidence: str, is_likely: bool = False, advice: str | None = None
    ) -> Finding:
        finding = self._by_id.setdefault(id, Finding(id, is_likely))
        finding.is_likely &= is_likely
        finding.advice = finding.advice or advice
        finding.evidence = list(dict.fromkeys([*finding.evidence, *evidence]))[:MOST_EVIDENCE]
        return finding

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def is_confirmed(self, id: str) -> bool:
        return id in self._by_id and not self._by_id[id].is_likely

    def drop(self, id: str) -> None:
        self._by_id.pop(id, None)

    def drop_if_likely(self, id: str) -> None:
        if not self.is_confirmed(id):
            self.drop(id)

    def root_first(self) -> list[Finding]:
        return [self._by_id[id] for id in CAUSES if id in self._by_id]
