"""Block and box-drawing characters as shapes. A font's own leave gaps between rows."""

from __future__ import annotations

import unicodedata
from functools import cache

#: Left, top, right and bottom, as fractions of a cell.
Box = tuple[float, float, float, float]

# A light line's thickness, as a fraction of a cell's width and of its height.
_THIN_X, _THIN_Y = 1 / 8, 1 / 17
_EIGHTHS = {"ONE EIGHTH": 1, "ONE QUARTER": 2, "THREE EIGHTHS": 3, "HALF": 4}
_EIGHTHS |= {"FIVE EIGHTHS": 5, "THREE QUARTERS": 6, "SEVEN EIGHTHS": 7}


@cache
def _shape(char: str) -> tuple[Box, ...]:
    name = unicodedata.name(char)
    words = name.split()
    if name == "FULL BLOCK":
        return ((0, 0, 1, 1),)
    if words[0] == "QUADRANT":
        corners = ((("RIGHT" in part) / 2, ("LOWER" in part) / 2) for part in name.split(" AND "))
        return tuple((x, y, x + 0.5, y + 0.5) for x, y in corners)
    if words[-1] == "BLOCK":
        size = _EIGHTHS[" ".join(words[1:-1])] / 8
        sides = {"LEFT": (0, 0, size, 1), "RIGHT": (1 - size, 0, 1, 1), "UPPER": (0, 0, 1, size)}
        return (sides.get(words[0], (0, 1 - size, 1, 1)),)
    if (
        words[0] == "BOX"
        and words[2] in ("LIGHT", "HEAVY")
        and not {"DASH", "DIAGONAL", "LIGHT", "HEAVY"} & {*words[3:]}
    ):
        return _lines(set(words), 1 if words[2] == "HEAVY" else 0.5)
    return ()


def _lines(words: set[str], weight: float) -> tuple[Box, ...]:
    left, right, top, bottom = (
        0.5 - _THIN_X * weight,
        0.5 + _THIN_X * weight,
        0.5 - _THIN_Y * weight,
        0.5 + _THIN_Y * weight,
    )
    across = 0 if words & {"LEFT", "HORIZONTAL"} else left, 1 if words & {"RIGHT", "HORIZONTAL"} else right
    down = 0 if words & {"UP", "VERTICAL"} else top, 1 if words & {"DOWN", "VERTICAL"} else bottom
    boxes = [(across[0], top, across[1], bottom)] * (across != (left, right))
    return (*boxes, *[(left, down[0], right, down[1])] * (down != (top, bottom)))


def shape(text: str) -> tuple[Box, ...]:
    """Empty for anything that is better left to the font."""
    return _shape(text) if len(text) == 1 and "\u2500" <= text <= "\u259f" else ()
