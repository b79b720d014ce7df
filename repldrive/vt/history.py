"""Lines that have scrolled off the top of the screen."""

from __future__ import annotations

import contextlib
import copy

from repldrive.vt.row import Row
from repldrive.vt.styled import pack, plain, unpack

#: The mean length that lines may have, markup included. It bounds memory when lines are long or endless.
CHARACTERS_PER_LINE = 1000


class History:
    """Whole lines of styled text, with soft wraps undone, numbered from the terminal's first line ever.

    A line keeps its number for good, whatever is dropped and however the screen is resized. The line after
    the last whole one may be *open*: its first rows are here, and the rest is still on the screen.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        #: The most rows that are shown.
        self.depth = limit
        #: The number of the oldest line that is kept.
        self.first = 0
        #: Characters dropped from the front of that line.
        self.cut = 0
        #: Lines before this were erased at the program's wish, and not lost to the limit.
        self.cleared_to = 0
        self._lines: list[str] = []
        self._versions: list[int] = []
        self._open: list[str] = []
        self._open_version = 0
        #: Where the open line has got to, in characters.
        self.open_length = 0
        self._size = 0

    @property
    def end(self) -> int:
        """The number of the line that the main screen's top row belongs to."""
        return self.first + len(self._lines)

    @property
    def is_open(self) -> bool:
        return bool(self._open or self.open_length)

    @property
    def size(self) -> int:
        """Characters that are held, markup included."""
        return self._size

    def push(self, row: Row) -> None:
        styled = pack(row)
        self._size += len(styled)
        if row.wrapped or self.open_length or self._open:
            self._open.append(styled)
            self._open_version = max(self._open_version, row.version)
            self.open_length += len(row.text)
            if not row.wrapped:
                self.close()
        else:
            self._lines.append(styled)
            self._versions.append(row.version)

    def close(self) -> None:
        """Ends the open line, if there is one."""
        if self.is_open:
            self._lines.append("".join(self._open))
            self._versions.append(self._open_version)
            self._open = []
            self._open_version = self.open_length = 0

    def insert(self, number: int, lines: list[str], version: int) -> None:
        """Adds lines that were never on the screen, before line `number`."""
        index = number - self.first
        self._lines[index:index] = lines
        self._versions[index:index] = [version] * len(lines)
        self._size += len("".join(lines))  # several times faster than summing

    def pop(self, width: int) -> list[Row]:
        """Takes the last whole line back, as rows."""
        styled = self._lines.pop()
        self._size -= len(styled)
        if not self._lines:
            self.cut = 0
        return unpack(styled, width, self._versions.pop())

    def trim(self) -> None:
        """Applies the limits. It is a step of its own so that a reader can see lines before they go."""
        if len(self._lines) > self.limit:
            self._drop(len(self._lines) - self.limit)
        excess = self._size - self.limit * CHARACTERS_PER_LINE
        count = 0
        while excess > 0 and count < len(self._lines):
            excess -= len(self._lines[count])
            count += 1
        self._drop(count)
        count = 0
        while excess > 0:
            excess -= len(self._open[count])
            count += 1
        self._cut_open(count)

    def clear(self) -> None:
        self._drop(len(self._lines))
        self._cut_open(len(self._open))
        self.cleared_to = self.first

    def _drop(self, count: int) -> None:
        if count:
            self._size -= len("".join(self._lines[:count]))
            del self._lines[:count], self._versions[:count]
            self.first += count
            self.cut = 0

    def _cut_open(self, count: int) -> None:
        gone = "".join(self._open[:count])
        del self._open[:count]
        self._size -= len(gone)
        self.cut += len(plain(gone))

    def version(self, number: int) -> int:
        return self._open_version if number == self.end else self._versions[number - self.first]

    def text(self, start: int, stop: int) -> str:
        """Whole lines `start` to `stop`, each with its newline."""
        lines = self._lines[start - self.first : stop - self.first]
        return plain("\n".join(lines)) + "\n" if lines else ""

    def last(self, count: int) -> list[str]:
        """The last whole lines, as styled text."""
        return self._lines[-count:] if count > 0 else []

    def open_text(self, offset: int = 0) -> str:
        """The open line from `offset` on, at a cost that does not depend on what comes before."""
        wanted = self.open_length - offset
        parts = []
        for styled in reversed(self._open):
            if wanted <= 0:
                break
            parts.append(plain(styled)[-wanted:])
            wanted -= len(parts[-1])
        return "".join(reversed(parts))

    def rows(self, width: int, count: int | None = None) -> list[Row]:
        """The last `count` rows, oldest first, as a screen `width` wide shows them."""
        count = self.depth if count is None else min(count, self.depth)
        rows: list[Row] = []
        if self._open:
            rows = unpack("".join(self._open), width)[::-1]
            rows[0].wrapped = True
        for styled in reversed(self._lines):
            if len(rows) >= count:
                break
            rows += reversed(unpack(styled, width))
        return rows[:count][::-1]

    def count_rows(self, width: int) -> int:
        """How many `rows` would return, without making them all."""
        return min(count_rows(self._lines + ["".join(self._open)] * bool(self._open), width), self.depth)

    def rewrapping(self, width: int) -> contextlib.AbstractContextManager[None]:
        """Around a change of the screen's size."""
        return contextlib.nullcontext()

    def copy(self) -> History:
        other = copy.copy(self)
        other._lines, other._versions, other._open = self._lines[:], self._versions[:], self._open[:]
        return other


def count_rows(lines: list[str], width: int) -> int:
    wide = [line for line in lines if len(line) > (width if line.isascii() else width // 2)]
    count = len(lines) - len(wide)
    for text in map(plain, wide):
        count += max(-(-len(text) // width), 1) if text.isascii() else len(unpack(text, width))
    return count
