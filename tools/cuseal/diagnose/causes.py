"""The kit's table of causes."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cuseal._installation import KIT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass(frozen=True)
class Cause:
    id: str
    symptom: str
    reason: str
    fix: str
    recipes: Mapping[str, str] = field(default_factory=dict)
    status: str | None = None


def read_causes(path: Path) -> dict[str, Cause]:
    table = tomllib.loads(path.read_text("utf-8"))
    return {id: Cause(id, **fields) for id, fields in table.items()}


CAUSES = read_causes(Path(KIT, "causes.toml"))
