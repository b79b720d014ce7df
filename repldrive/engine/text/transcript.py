"""History and screen as one run of numbered lines, and marks that name a place and a moment in it."""

from __future__ import annotations

import zlib
from operator import attrgetter
from typing import NamedTuple

from repldrive.errors import InputError
from repldrive.protocol.results import Chunk
from repldrive.vt.screen import Screen

#: Characters before a mark that its checksum covers.
CHECKED = 64
#: Lines taken from history at a time, so that a read with a small limit costs little.
BLOCK = 1024

_BITS = (40, 40, 16)  # of the line, the offset and the checksum; the version takes the rest
_is_wrapped = attrgetter("wrapped")


class Line(NamedTuple):
    """A line with soft wraps undone."""

    number: int
    text: str
    #: The screen's version when any of it last changed.
    version: int
    #: Characters of the line that come before `text`.
    start: int = 0


class Mark(NamedTuple):
    """Callers get it as one integer that holds all four fields, so it never expires and later ones are greater."""

    version: int = 0
    line: int = 0
    offset: int = 0
    #: Of the text just before the offset. If that has changed, the line was redrawn and not merely continued.
    checksum: int = 0

    @classmethod
    def at(cls, screen: Screen, line: Line, offset: int) -> Mark:
        return cls(screen.version, line.number, offset, _checksum(line, offset))

    @classmethod
    def decode(cls, token: int, screen: Screen) -> Mark:
        fields = []
        version = token
        for bits in reversed(_BITS):
            version, field = divmod(version, 1 << bits)
            fields.append(field)
        if version > screen.version or (version == 0 and token):
            raise InputError(f"since={token} is not a mark or a cursor that this session returned")
        return cls(version, *reversed(fields))

    def encode(self) -> int:
        token = self.version
        for field, bits in zip(self[1:], _BITS, strict=True):
            token = token << bits | field
        return token

    def old_part(self, line: Line) -> int:
        """How much of `line.text` was already there, before the mark."""
        if line.number != self.line or self.offset <= line.start:
            return 0
        is_checkable = line.start == 0 or self.offset - line.start >= CHECKED
        return 0 if is_checkable and _checksum(line, self.offset) != self.checksum else self.offset - line.start


def _checksum(line: Line, offset: int) -> int:
    end = offset - line.start
    start = max(end - CHECKED, 0)
    return zlib.crc32(line.text[start:end].ljust(end - start).encode()) & 0xFFFF


def mark_cursor(screen: Screen) -> tuple[Mark, str]:
    """A mark where the cursor is, and the text to its left, back to the start of the screen's part of the line."""
    screen.version += 1  # so that no two marks are equal
    number, offset = screen.position()
    y = screen.cursor.y
    text = screen.rows[y].text_before(screen.cursor.x)
    while y > 0 and screen.rows[y - 1].wrapped:
        y -= 1
        text = screen.rows[y].text + text
    if len(text) < min(offset, CHECKED):
        text = screen.history.open_text(max(offset - CHECKED, 0)) + text
    return Mark.at(screen, Line(number, text, 0, offset - len(text)), offset), text


def main_cursor_line(screen: Screen) -> int:
    """The number of the line that the cursor is on, or will be once the alternate screen has gone."""
    if not screen.on_alternate:
        return screen.position().line
    return screen.history.end + sum(not row.wrapped for row in screen.covered_rows[: screen.covered_cursor[0]])


def live_lines(screen: Screen, open_from: int = 0, since: Mark | None = None) -> list[Line]:
    """The lines that can still change, down to the cursor's or the last with text.

    The first may have begun in history; `open_from` is the offset in it before which nothing is wanted.
    With `since`, lines at the top that are above that mark and older than it are left out.
    """
    history = screen.history
    rows = screen.live_rows
    cursor_y = len(rows) - screen.lines + screen.cursor.y
    last = len(rows) - 1
    while last > cursor_y and not rows[last].cells:
        last -= 1
    text = history.open_text(open_from)
    start = history.open_length - len(text)
    version = history.version(history.end)
    lines: list[Line] = []
    first = 0
    if since and not history.is_open:
        first = max(min(since.line - history.end, last), 0)
        above = rows[:first]
        if any(map(_is_wrapped, above)) or since.version < screen.version:
            first = next((y for y, row in enumerate(above) if row.wrapped or row.version > since.version), first)
    number = history.end + first
    for y in range(first, last + 1):
        row = rows[y]
        text += row.text_before(max(screen.cursor.x, len(row.cells))) if y == cursor_y else row.text
        if row.version > version:
            version = row.version
        if not row.wrapped or y == last:
            lines.append(Line(number + len(lines), text, version, start))
            text, version, start = "", 0, 0
    return lines


def past_lines(screen: Screen, start: int, stop: int) -> list[Line]:
    """Those of lines `start` to `stop` that are whole in history."""
    history = screen.history
    start, stop = max(start, history.first), min(stop, history.end)
    if start >= stop:
        return []
    return [
        Line(number, text, history.version(number), history.cut if number == history.first else 0)
        for number, text in enumerate(history.text(start, stop).split("\n")[:-1], start)
    ]


def read(screen: Screen, since: Mark, limit: int | None) -> Chunk:
    """What follows `since`. A line at or above it that has been redrawn comes again, whole."""
    history = screen.history
    live = live_lines(screen, since.offset - CHECKED if since.line == history.end else 0)
    if since.line == history.end and live[0].start and not since.old_part(live[0]):
        live = live_lines(screen)
    above = past_lines(screen, since.line - screen.lines, since.line) + live
    number = next((line.number for line in above if line.version > since.version and line.number < since.line), None)
    number = min(since.line if number is None else number, live[-1].number)
    dropped = max(history.first - number, 0)
    if number <= history.first and history.cut > (since.offset if since.line == history.first else 0):
        dropped += 1
    number = max(number, history.first)

    parts: list[str] = []
    room = limit if limit is not None else float("inf")
    while True:
        block = past_lines(screen, number, number + BLOCK) or live[number - history.end :]
        for line in block:
            skip = since.old_part(line) if not parts else 0
            if not parts and line.number < since.line and line.version <= since.version:
                skip = len(line.text)  # the mark was on a screen that has since been left
            text = line.text[skip:] + "\n" * (line is not live[-1])
            if len(text) > room or line is live[-1]:
                parts.append(text[: int(min(room, len(text)))])
                cursor = Mark.at(screen, line, line.start + skip + len(parts[-1]))
                return Chunk("".join(parts), cursor.encode(), dropped)
            parts.append(text)
            room -= len(text)
        number = block[-1].number + 1
