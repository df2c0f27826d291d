"""The kit's table of causes, and of the situations that a log may show."""

import sys
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cuseal._installation import KIT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass(frozen=True, kw_only=True, eq=False)
class Conditional:
    when: Sequence[str] = ()
    unless: Sequence[str] = ()

    def holds_in(self, situations: Set[str]) -> bool:
        return situations >= set(self.when) and situations.isdisjoint(self.unless)


@dataclass(frozen=True, kw_only=True, eq=False)
class Sign(Conditional):
    text: str = ""
    error: str = ""
    likely: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Advice(Conditional):
    fix: str


@dataclass(frozen=True)
class Cause:
    id: str
    symptom: str
    reason: str
    fix: str
    recipes: Mapping[str, str] = field(default_factory=dict)
    status: str | None = None
    signs: Sequence[Sign] = ()
    hides: Sequence[str] = ()
    advice: Sequence[Advice] = ()


@dataclass(frozen=True)
class Situation:
    title: str
    signs: Sequence[str]


@dataclass(frozen=True)
class Situations:
    by_name: Mapping[str, Situation]
    routine: Sequence[Sign]
    errors: Sequence[str]
    relayed_errors: Sequence[str]


def _cause(id: str, fields: dict[str, Any]) -> Cause:
    signs = [
        Sign(text=each) if isinstance(each, str) else Sign(**each)
        for each in fields.pop("signs", ())
    ]
    advice = [Advice(**each) for each in fields.pop("advice", ())]
    return Cause(id, **fields, signs=signs, advice=advice)


def read_causes(path: Path) -> dict[str, Cause]:
    return {id: _cause(id, fields) for id, fields in tomllib.loads(path.read_text("utf-8")).items()}


def read_situations(path: Path) -> Situations:
    table = tomllib.loads(path.read_text("utf-8"))
    by_name = {name: Situation(**fields) for name, fields in table.pop("situations").items()}
    routine = [Sign(**fields) for fields in table.pop("routine")]
    return Situations(by_name, routine, **table)


CAUSES = read_causes(Path(KIT, "causes.toml"))
SITUATIONS = read_situations(Path(KIT, "situations.toml"))
