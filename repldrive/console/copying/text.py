"""The rows that copy mode moves over."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from repldrive.vt.row import Row
from repldrive.vt.styled import plain, unpack

#: Rows that are kept taken apart into cells: a few screens.
CACHED_ROWS = 4096


class Point(NamedTuple):
    """The oldest row of the history is row 0."""

    row: int
    col: int


class Text:
    def __init__(self, rows: Sequence[tuple[str, bool]], cols: int) -> None:
        """Each row is styled text, and whether its line goes on in the next."""
        self._rows, self.cols = rows, cols
        self.last = len(rows) - 1
        self.row = lru_cache(CACHED_ROWS)(self._unpacked)

    def _unpacked(self, y: int) -> Row:
        return unpack(self._rows[y][0], 2 * len(self._rows[y][0]) + 1)[0]

    def plain(self, y: int) -> str:
        return plain(self._rows[y][0])

    def cell(self, point: Point) -> str:
        return self.row(point.row).cell(point.col)

    def wraps(self, y: int) -> bool:
        return 0 <= y < self.last and self._rows[y][1]

    def length(self, y: int) -> int:
        """Columns, less the spaces at its end."""
        cells = self.row(y).cells
        return next((x + 1 for x in reversed(range(len(cells))) if cells[x] != " "), 0)

    def line(self, y: int) -> range:
        """The rows of the line that this row is a part of."""
        first = last = y
        while self.wraps(first - 1):
            first -= 1
        while self.wraps(last):
            last += 1
        return range(first, last + 1)
