"""Lines of any length and number, with a cursor that can go back and write over them.

Nothing scrolls away or wraps. The terminal's width counts only for moving up and down, since a program that redraws
its lines counts the rows that they took there.
"""

from __future__ import annotations

from collections.abc import Callable

from wcwidth import wcwidth

from repldrive.vt.spool import LINE_REACH, Spool

#: Lines that the cursor can go back over: more than any terminal shows.
REACH = 1000
TAB_WIDTH = 8

#: One item for each column. A tab or a wide character is followed by empty ones.
Line = list[str]

_BLANKS = {" ", "\t", ""}


class Sheet:
    def __init__(self, columns: Callable[[], int]) -> None:
        self._columns = columns
        self._spool = Spool()
        #: The last lines, taken from the spool to be edited. With none, the cursor is at the spool's end.
        self._lines: list[Line] = []
        self._y = self._x = 0
        #: Which row of its line the cursor would be on.
        self._row = 0
        #: It has just gone to the start of a row that continues a line.
        self._has_returned = False
        #: The cursor's line, counted from the first.
        self.line_number = 0

    @property
    def has_gap(self) -> bool:
        return self._spool.has_gap

    @property
    def x(self) -> int:
        self._edit()
        return self._x

    def text(self) -> str:
        lines = [*map("".join, self._lines)]
        while len(lines) > self._y + 1 and not lines[-1].strip():
            lines.pop()
        return self._spool.text() + "\n".join(lines)

    def before_cursor(self) -> str:
        return "".join(self._edit()[: self._x])

    # Writing

    def write(self, text: str) -> None:
        """Of the controls in it, only a newline and a tab move the cursor. The rest are data."""
        is_appending = len(self._lines) == 1 and self._x == len(self._lines[0]) and not self._has_returned
        if is_appending and self._x + len(text) > 2 * LINE_REACH:
            self._spool.add("".join(self._lines.pop()))  # where an endless line takes less memory
        start = 0
        while self._lines and (end := text.find("\n", start)) >= 0:
            self._overwrite(text[start:end])
            self._next_line()
            start = end + 1
        if self._lines:
            self._overwrite(text[start:])
        else:
            self._spool.add(text[start:])
            self.line_number += text.count("\n", start)

    def _next_line(self) -> None:
        self.line_number += 1
        self._y, self._x, self._row, self._has_returned = self._y + 1, 0, 0, False
        if self._y == len(self._lines):
            self._spool.add("".join("".join(line) + "\n" for line in self._lines))
            self._lines, self._y = [], 0

    def _overwrite(self, text: str) -> None:
        if not text:
            return
        line = self._lines[self._y]
        if self._has_returned:  # a progress bar that is wider than the terminal means the start of its line
            if len(line) <= self._x:
                line.clear()
            self._x, self._has_returned = 0, False
        while text and _combines(text[0]) and 0 < self._x <= len(line) and line[self._x - 1]:
            line[self._x - 1], text = line[self._x - 1] + text[0], text[1:]
        for index, run in enumerate(text.split("\t")):
            if index:
                width = TAB_WIDTH - self._x % TAB_WIDTH
                if _BLANKS.issuperset(line[self._x : self._x + width]):
                    _put(line, self._x, ["\t"] + [""] * (width - 1))
                self._x += width
            if cells := _cells(run):
                _put(line, self._x, cells)
                self._x += len(cells)
        self._row = max(self._x - 1, 0) // self._columns()

    def start_afresh(self) -> None:
        """Goes to an empty line below all the text."""
        self._edit()
        while len(self._lines) > 1 and _BLANKS.issuperset(self._lines[-1]):
            if self._y == len(self._lines) - 1:
                break
            self._lines.pop()
        self.go_to(self.line_number - self._y + len(self._lines) - 1, 0)
        if _BLANKS.issuperset(self._lines[-1]):
            self._lines[-1].clear()
        else:
            self._next_line()

    # Moving

    def go_to(self, line_number: int, x: int) -> None:
        self._edit()
        near = max(-self._y, min(line_number - self.line_number, len(self._lines) - 1 - self._y))
        self._y, self.line_number = self._y + near, self.line_number + near
        while self.line_number > line_number and self._step_up():
            pass
        for _ in range(min(line_number - self.line_number, REACH)):
            self._step_down()
        self._x, self._row, self._has_returned = x, x // self._columns(), False

    def to_column(self, column: int) -> None:
        line, columns = self._edit(), self._columns()
        start = self._row * columns
        # An editor forces a wrap with a space and a return.
        self._has_returned = self._row > 0 and column == 0 and line[start:] != [" "]
        self._x = start + min(column, columns - 1)

    def move_along(self, count: int) -> None:
        columns = self._columns()
        self._x = max(min(self.x + count, (self._row + 1) * columns - (count > 0)), 0)
        self._row, self._has_returned = min(self._row, self._x // columns), False

    def move_rows(self, count: int, screen_rows: int) -> None:
        """Below the text, it stops where a screen would."""
        columns = self._columns()
        column = min(self.x - self._row * columns, columns - 1)
        last = max(len(self._lines) - 1, self._y + screen_rows - 1)
        for _ in range(min(abs(count), REACH)):
            if 0 <= self._row + (step := 1 if count > 0 else -1) < self._height():
                self._row += step
            elif count > 0 and self._y < last:
                self._step_down()
                self._row = 0
            elif count < 0 and self._step_up():
                self._row = self._height() - 1
            else:
                break
        self._x, self._has_returned = self._row * columns + column, False

    def _height(self) -> int:
        return max(-(-len(self._lines[self._y]) // self._columns()), self._row + 1)

    def _step_up(self) -> bool:
        if self._y:
            self._y -= 1
        elif len(self._lines) < REACH and self._spool.take_newline():
            self._lines.insert(0, _laid_out(self._spool.take_last_line()))
        else:
            return False
        self.line_number, self._row = self.line_number - 1, 0
        return True

    def _step_down(self) -> None:
        self._y, self.line_number = self._y + 1, self.line_number + 1
        if self._y == len(self._lines):
            self._lines.append([])
        if self._y >= REACH:
            self._spool.add("".join(self._lines.pop(0)) + "\n")
            self._y -= 1

    def _edit(self) -> Line:
        """The cursor's line."""
        if not self._lines:
            self._lines = [_laid_out(self._spool.take_last_line())]
            self._x = len(self._lines[0])
            self._row = max(self._x - 1, 0) // self._columns()
        return self._lines[self._y]

    # Erasing

    def erase_in_row(self, how: int) -> None:
        """As EL counts: 0 after the cursor, 1 before it, 2 both."""
        if not (how or self._lines):
            return  # as grep does after each colour
        line, start = self._edit(), self._row * self._columns()
        self._blank(line, start if how else self._x, self._x + 1 if how == 1 else start + self._columns())

    def erase_characters(self, count: int) -> None:
        self._blank(self._edit(), self._x, self._x + count)

    def erase_below(self) -> None:
        line = self._edit()
        self._blank(line, self._x, len(line))
        del self._lines[self._y + 1 :]

    def shift_characters(self, count: int) -> None:
        """Inserts blanks at the cursor, or with a negative count deletes what is there."""
        line = self._edit()
        if self._x < len(line):
            line[self._x : self._x + max(-count, 0)] = " " * min(count, self._columns())

    def shift_lines(self, count: int) -> None:
        """Likewise for whole lines."""
        self.to_column(0)
        self._lines[self._y : self._y + max(-count, 0)] = [[] for _ in range(min(count, REACH - len(self._lines)))]
        if self._y == len(self._lines):
            self._lines.append([])

    @staticmethod
    def _blank(line: Line, start: int, end: int) -> None:
        if start < len(line):
            _put(line, start, [" "] * (min(end, len(line)) - start))
            if end >= len(line):
                del line[start:]


def _put(line: Line, x: int, cells: Line) -> None:
    """What is left of a tab or a wide character that is partly covered becomes spaces."""
    line += " " * (x - len(line))
    start, end = x, x + len(cells)
    while 0 < start < len(line) and not line[start]:
        start -= 1
    while end < len(line) and not line[end]:
        end += 1
    line[start:end] = [*" " * (x - start), *cells, *" " * (end - x - len(cells))]


def _cells(text: str) -> Line:
    if text.isascii():
        return list(text)
    cells: Line = []
    for character in text:  # unlike the screen, this keeps every one, however they combine
        if cells and _combines(character):
            cells[-1 if cells[-1] else -2] += character
        else:
            cells += [character, ""][: max(wcwidth(character), 1)]
    return cells


def _combines(character: str) -> bool:
    return not character.isascii() and wcwidth(character) == 0


def _laid_out(text: str) -> Line:
    line: Line = []
    for index, run in enumerate(text.split("\t")):
        line += ["\t", *[""] * (TAB_WIDTH - 1 - len(line) % TAB_WIDTH)] if index else []
        line += _cells(run)
    return line
