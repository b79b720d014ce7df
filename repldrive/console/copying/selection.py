"""What is selected, and its text."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.console.copying.text import Point, Text
from repldrive.vt.cells import to_text

#: The first and last place of the word or row at a place.
Unit = Callable[[Point], tuple[Point, Point]]


class Selection:
    def __init__(self, at: Point, unit: Unit = lambda at: (at, at), line: tuple[Point, Point] | None = None) -> None:
        """It begins as that line, or else as the unit at that place, and grows by units."""
        self.is_of_lines = line is not None
        self._unit, self._origin = unit, unit(at)[0]
        self._first = line or unit(at)
        #: Where it was begun, and the end that the cursor moves.
        self.anchor, self.head = self._first
        self.follows_cursor = True

    def extend(self, cursor: Point) -> None:
        if self.follows_cursor:
            (start, end), (first_start, first_end) = self._unit(cursor), self._first
            self.anchor, self.head = (first_end, start) if start < self._origin else (first_start, max(end, first_end))

    def turn_round(self) -> Point:
        """Returns where the cursor is to go."""
        self.anchor, self.head, self.follows_cursor = self.head, self.anchor, True
        self._first = self._unit(self.anchor)
        self._origin = self._first[0]
        return self.head

    @property
    def rows(self) -> range:
        return range(min(self.anchor, self.head).row, max(self.anchor, self.head).row + 1)

    def columns(self, text: Text, y: int, *, is_rectangle: bool, is_vi: bool) -> range:
        """With vi's keys the last cell is a part of it; with emacs's it is not."""
        anchor, head = self.anchor, self.head
        if is_rectangle:
            return range(anchor.col, head.col + is_vi) if anchor.col < head.col else range(head.col, anchor.col + 1)
        start, end = sorted((anchor, head))
        stop = min(end.col, text.length(y)) + is_vi if y == end.row else text.cols
        return range(start.col if y == start.row else 0, stop)

    def text(self, text: Text, *, is_rectangle: bool, is_vi: bool) -> str:
        parts = []
        for y in self.rows:
            columns, cells = self.columns(text, y, is_rectangle=is_rectangle, is_vi=is_vi), text.row(y).cells
            length = len(cells) if text.wraps(y) else text.length(y)
            goes_on = text.wraps(y) and columns.stop >= length
            if columns.start > columns.stop:
                continue
            ends_line = not goes_on and (y < self.rows[-1] or (is_vi and columns.stop > text.length(y)))
            parts.append(to_text(cells[columns.start : min(columns.stop, length)]) + "\n" * ends_line)
        return "".join(parts)
