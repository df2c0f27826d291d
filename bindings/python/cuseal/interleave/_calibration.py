"""A Looking Glass's visual.json."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cuseal._errors import InvalidArgumentError
from cuseal.interleave._pattern import LONGEST_SIDE

_MOST_BYTES = 1 << 20
_MOST_CELLS = 16


@dataclass(frozen=True)
class Calibration:
    """One Looking Glass's lens. `cells` has the (x, y) of red, green and blue in each cell."""

    width: int
    height: int
    pitch: float
    slope: float
    center: float
    dpi: float
    is_forward: bool = False
    flip_x: bool = False
    flip_subpixels: bool = False
    cell_mode: int = 0
    cells: tuple[tuple[tuple[float, float], ...], ...] = ()

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Calibration:
        """From the file LKG_calibration/visual.json on the display's drive."""
        with Path(path).open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise InvalidArgumentError(f"{path} is over 1 MiB, so it is no calibration")
        try:
            return cls.from_json(json.loads(content, parse_int=float))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"{path}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise InvalidArgumentError(f"{path} is not JSON: {error}") from None

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Calibration:
        """From that file's parsed content. Numbers may be bare, or wrapped as {"value": 1}."""
        if not isinstance(fields, Mapping):
            raise InvalidArgumentError("a calibration must be a JSON object")
        if _flag(fields, "flipImageY"):
            raise InvalidArgumentError("`flipImageY` is set, and what that means is not known")
        pitch, slope, dpi = (_number(fields, name) for name in ("pitch", "slope", "DPI"))
        if slope == 0:
            raise InvalidArgumentError("`slope` must not be zero")
        if min(pitch, dpi) <= 0:
            raise InvalidArgumentError(f"`{'pitch' if pitch <= 0 else 'DPI'}` must be positive")
        cells = _cells(fields.get("subpixelCells"))
        mode = "cellPatternMode" if "cellPatternMode" in fields else "CellPatternMode"
        return cls(
            width=_whole(fields, "screenW", range(1, LONGEST_SIDE + 1)),
            height=_whole(fields, "screenH", range(1, LONGEST_SIDE + 1)),
            pitch=pitch,
            slope=slope,
            center=_number(fields, "center"),
            dpi=dpi,
            is_forward=not cells and not _flag(fields, "invView", 1),
            flip_x=_flag(fields, "flipImageX"),
            flip_subpixels=_flag(fields, "flipSubp"),
            cell_mode=_whole(fields, mode, range(5), 0),
            cells=cells,
        )


def _number(fields: Mapping[str, Any], name: str, default: float | None = None) -> float:
    value = fields.get(name)
    if isinstance(value, Mapping):
        value = value.get("value")
    if value is None and default is not None:
        return default
    if value is None:
        raise InvalidArgumentError(f"`{name}` is missing")
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise InvalidArgumentError(f"`{name}` must be a finite number, not {value!r:.40}")
    return float(value)


def _flag(fields: Mapping[str, Any], name: str, default: float = 0) -> bool:
    return _number(fields, name, default) >= 0.5


def _whole(fields: Mapping[str, Any], name: str, allowed: range, default: int | None = None) -> int:
    value = _number(fields, name, default)
    if value != int(value) or int(value) not in allowed:
        raise InvalidArgumentError(
            f"`{name}` must be a whole number from {allowed[0]} to {allowed[-1]}, not {value:g}"
        )
    return int(value)


def _cells(cells: object) -> tuple[tuple[tuple[float, float], ...], ...]:
    if cells is None:
        return ()
    is_list = isinstance(cells, list) and all(isinstance(cell, Mapping) for cell in cells)
    if not isinstance(cells, list) or not is_list or len(cells) > _MOST_CELLS:
        raise InvalidArgumentError(f"`subpixelCells` must be a list of up to {_MOST_CELLS} objects")
    return tuple(
        tuple((_number(cell, f"{c}OffsetX"), _number(cell, f"{c}OffsetY")) for c in "RGB")
        for cell in cells
    )
