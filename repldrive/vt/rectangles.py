"""Filling, erasing and copying a rectangle of the screen. Its corners count from 1, and 0 stands for the edge."""

from __future__ import annotations

from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen
from repldrive.vt.style import erased


def _area(screen: Screen, top: int = 0, left: int = 0, bottom: int = 0, right: int = 0) -> tuple[range, range]:
    """Its rows and its columns."""
    rows, columns = range(screen.lines), range(screen.columns)
    if Mode.ORIGIN in screen.mode:
        rows = rows[screen.region[0] : screen.region[1] + 1]
        columns = columns[screen.sides.left : screen.sides.right + 1] if screen.sides else columns
    rows, columns = rows[max(top - 1, 0) : bottom or None], columns[max(left - 1, 0) : right or None]
    return rows if columns else range(0), columns


def fill(screen: Screen, code: int = 0, *corners: int) -> None:
    rows, columns = _area(screen, *corners)
    if 0x20 <= code < 0x7F or (0xA0 <= code <= 0xFF and code != 0xAD):
        for y in rows:
            screen.rows[y].put(columns.start, chr(code) * len(columns), screen.cursor.pen)
            screen.rows[y].version = screen.version


def erase(screen: Screen, selective: bool, *corners: int) -> None:
    rows, columns = _area(screen, *corners)
    for y in rows:
        row = screen.rows[y]
        for x in reversed(columns):
            if not (selective and row.style(x).protected):
                row.erase(x, x + 1, erased(screen.cursor.pen))
        row.version = screen.version


def copy(screen: Screen, *numbers: int) -> None:
    """The source's corners and page, and then the top left corner of the copy."""
    numbers = (*numbers, *[0] * 7)
    (rows, columns), (new_rows, new_columns) = _area(screen, *numbers[:4]), _area(screen, *numbers[5:7])
    width = min(len(columns), len(new_columns))
    parts = [screen.rows[y].part(columns.start, columns.start + width) for y in rows]
    for y, part in zip(new_rows, parts, strict=False):
        screen.rows[y].paste(new_columns.start, part, width)
        screen.rows[y].version = screen.version
