"""Where each motion takes the cursor. As in tmux, it can stand just past the end of a row."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, dropwhile, takewhile

from repldrive.console.copying.text import Point, Text
from repldrive.vt.cells import TAIL

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}


def left(text: Text, at: Point) -> Point:
    col = at.col - (text.cell(at) == TAIL)
    if col == 0:
        return Point(at.row - 1, text.length(at.row - 1)) if at.row else at
    return Point(at.row, col - 1)


def right(text: Text, at: Point, end: int) -> Point:
    """`end` is the last column that it may reach in this row."""
    if at.col >= end:
        return Point(at.row + 1, 0) if at.row < text.last else at
    return Point(at.row, at.col + 1 + (text.cell(Point(at.row, at.col + 1)) == TAIL))


def start_of_line(text: Text, at: Point) -> Point:
    return Point(text.line(at.row)[0], 0)


def end_of_line(text: Text, at: Point) -> Point:
    return Point(row := text.line(at.row)[-1], text.length(row))


def indentation(text: Text, at: Point) -> Point:
    line = text.line(at.row)
    points = (Point(y, x) for y in line for x in range(text.length(y)))
    return next((point for point in points if text.cell(point) != " "), at)


def _last_col(text: Text, y: int) -> int:
    """A line's end counts as a space."""
    return text.cols - 1 if text.wraps(y) else text.length(y)


def _onward(text: Text, at: Point) -> Iterator[Point]:
    """From there on."""
    for y in range(at.row, text.last + 1):
        yield from (Point(y, x) for x in range(at.col if y == at.row else 0, _last_col(text, y) + 1))


def _backward(text: Text, at: Point) -> Iterator[Point]:
    """From just before there."""
    for y in range(at.row, -1, -1):
        yield from (Point(y, x) for x in reversed(range(at.col if y == at.row else _last_col(text, y) + 1)))


def _kind(text: Text, at: Point, separators: str) -> str:
    cell = text.cell(at)
    return "space" if cell == " " else "separator" if cell in separators else "letter"


def _past(text: Text, at: Point, kind: str, separators: str) -> Point:
    """Past the run of that kind that begins there, if one does."""
    end = Point(text.last, max(_last_col(text, text.last) + 1, at.col if at.row == text.last else 0))
    return next(dropwhile(lambda point: _kind(text, point, separators) == kind, _onward(text, at)), end)


def next_word(text: Text, at: Point, separators: str) -> Point:
    at = next(_onward(text, at), at)
    return _past(text, _past(text, at, _kind(text, at, separators), separators), "space", separators)


def past_word(text: Text, at: Point, separators: str) -> Point:
    at = _past(text, at, "space", separators)
    return _past(text, at, _kind(text, at, separators), separators)


def word_end(text: Text, at: Point, separators: str) -> Point:
    """vi's, which stops on the last letter."""
    if text.cell(at) != " " and at.col < text.length(at.row):
        at = right(text, at, text.cols)
    return left(text, past_word(text, at, separators))


def previous_word(text: Text, at: Point, separators: str) -> Point:
    last = next(dropwhile(lambda point: text.cell(point) == " ", _backward(text, at)), Point(0, 0))
    return word_around(text, last, separators)[0]


def word_around(text: Text, at: Point, separators: str) -> tuple[Point, Point]:
    """Its first cell, and its last."""
    kind = _kind(text, at, separators)

    def last_of(points: Iterator[Point]) -> Point:
        return [at, *takewhile(lambda point: kind != "space" and _kind(text, point, separators) == kind, points)][-1]

    return last_of(_backward(text, at)), last_of(_onward(text, at))


def paragraph(text: Text, at: Point, step: int) -> Point:
    """The blank row after the next text, in that direction."""
    rows = iter(range(at.row, text.last, 1) if step > 0 else range(at.row, 0, -1))
    past_text = dropwhile(text.length, dropwhile(lambda y: not text.length(y), rows))
    row = next(past_text, text.last if step > 0 else 0)
    return Point(row, text.length(row) if step > 0 else 0)


def jump(text: Text, at: Point, char: str, *, is_forward: bool, stops_short: bool) -> Point:
    """To that character, within the line."""
    line = text.line(at.row)
    points = _onward(text, Point(at.row, at.col + 1)) if is_forward else _backward(text, at)
    before = next(points, at) if stops_short else at
    for point in takewhile(lambda point: point.row in line, points):
        if text.cell(point) == char and point.col < text.length(point.row):
            return before if stops_short else point
        before = point
    return at


def matching_bracket(text: Text, at: Point, *, is_forward: bool) -> Point:
    """That of the bracket under the cursor, or else of the nearest in the line in that direction."""
    line = text.line(at.row)
    near = _onward(text, at) if is_forward else chain([at], _backward(text, at))
    on_line = takewhile(lambda point: point.row in line, near)
    start = next((point for point in on_line if text.cell(point) in _CLOSERS | _OPENERS), None)
    if start is None:
        return at
    bracket, depth = text.cell(start), 0
    partner = _CLOSERS.get(bracket) or _OPENERS[bracket]
    for point in _onward(text, start) if bracket in _CLOSERS else chain([start], _backward(text, start)):
        depth += (text.cell(point) == bracket) - (text.cell(point) == partner)
        if not depth:
            return point
    return at
