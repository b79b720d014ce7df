"""Finds a pattern in whole lines, wherever they wrap."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

import regex

from repldrive.console.copying.text import Point, Text
from repldrive.errors import InputError
from repldrive.vt.cells import TAIL

#: Seconds of work for one search, which runs on the engine's loop.
MAX_SECONDS = 2.0


class Match(NamedTuple):
    start: Point
    #: Just past its last cell.
    end: Point
    text: str


class Search:
    def __init__(self, pattern: str, *, is_regex: bool, is_forward: bool) -> None:
        """Case counts only if the pattern has a capital."""
        self.pattern, self.is_forward = pattern, is_forward
        flags = regex.IGNORECASE if pattern == pattern.lower() else 0
        try:
            self._compiled = regex.compile(pattern if is_regex else regex.escape(pattern), flags)
        except (regex.error, RecursionError) as error:
            raise InputError(f"invalid pattern {pattern[:80]!r}: {error}") from None

    def find(self, text: Text, at: Point, *, is_forward: bool, wraps: bool) -> Match | None:
        """The first that starts there or later; backward, the last that starts before there."""
        deadline, edge = time.thread_time() + MAX_SECONDS, Point(0, 0) if is_forward else Point(text.last + 1, 0)
        for start in (at, edge)[: 1 + wraps]:
            for line in _lines(text, min(start.row, text.last), is_forward):
                found = [each for each in self.in_line(text, line, deadline) if (each.start >= start) == is_forward]
                if found:
                    return found[0 if is_forward else -1]
        return None

    def in_line(self, text: Text, line: range, deadline: float | None = None) -> list[Match]:
        seconds = MAX_SECONDS if deadline is None else max(deadline - time.thread_time(), 0)
        whole = "".join(map(text.plain, line)).rstrip(" ")
        try:
            spans = [found.span() for found in self._compiled.finditer(whole, timeout=seconds) if found[0]]
        except TimeoutError:
            seconds = 0
        if not seconds:
            raise InputError(f"the search for {self.pattern[:80]!r} took more than {MAX_SECONDS:g} s")
        cells = [cell for y in line for cell in _cells(text, y)] if spans else []
        return [Match(cells[start][0], cells[end - 1][1], whole[start:end]) for start, end in spans]


def _cells(text: Text, y: int) -> Iterator[tuple[Point, Point]]:
    """For each character of the row, where its cell starts and ends."""
    row = text.row(y)
    for x, cell in enumerate(row.cells):
        if cell != TAIL:
            yield from [(Point(y, x), Point(y, x + 1 + (row.cell(x + 1) == TAIL)))] * len(cell)


def _lines(text: Text, y: int, is_forward: bool) -> Iterator[range]:
    while 0 <= y <= text.last:
        yield (line := text.line(y))
        y = line.stop if is_forward else line.start - 1
