"""The rows of a screen: drawing, scrolling and erasing."""

from __future__ import annotations

from collections.abc import Callable

from pyte.modes import DECAWM, IRM

from repldrive.vt.cells import TAIL, Cells, fitting, grapheme_cells, graphemes, simple_cells
from repldrive.vt.cursor import CursorScreen
from repldrive.vt.history import History
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Style, erased, transition
from repldrive.vt.styled import UnparsedRow, pen_after, plain, unpack_lazily


class GridScreen(CursorScreen):
    rows: list[Row]
    history: History
    #: Raised before each piece of input; a row is stamped with it when it changes.
    version: int
    on_alternate: bool
    #: Some cell may be protected. Almost no program does that, so the rest need not be searched for it.
    has_protected = False
    #: Called while the text is still there, before the whole screen or the history is erased.
    before_clear: Callable[[], None] = staticmethod(lambda: None)
    #: The version when the main screen was last erased, and the number of the line that was then at its top.
    cleared = (0, 0)
    #: A main screen that is erased goes into the history first, as in tmux.
    keeps_cleared = False
    #: The last thing done was drawing, which is when REP applies. Whoever runs a control resets it.
    just_drew = False

    # Drawing

    def draw(self, data: str) -> None:
        self.just_drew = True
        if self.translation:
            data = self.translated(data)
        cursor = self.cursor
        cells = data if data.isascii() else self._cells_unless_joined(data)
        if cells is None:
            self._draw_graphemes(data)
        elif (end := cursor.x + len(cells)) < self.columns and IRM not in self.mode:  # nearly always
            row = self.rows[cursor.y]
            row.put_styled(cursor.x, cells, [cursor.pen] * len(cells))
            row.version, cursor.x = self.version, end
        else:
            self._draw_cells(cells, cursor.pen)

    def replace_row(self, run: str, then_erases: bool) -> bool:
        """Draws text with SGR sequences from the first column, if that leaves nothing of the old row.

        The new row keeps its styles packed until someone looks, which in a flood of repaints nobody does.
        """
        cursor, pen = self.cursor, self.cursor.pen
        old, cells = self.rows[cursor.y], simple_cells(plain(run))
        if not cells or len(cells) > self.columns or pen.link or pen.protected:
            return False
        after = pen_after(run, pen)
        is_erased = then_erases and after.bg is None
        if not is_erased and old.extent > len(cells):
            return False
        self.just_drew = run.find("m", run.rfind("\x1b")) < len(run) - 1
        if pen is not PLAIN or after is not PLAIN:
            run = transition(PLAIN, pen) + run + transition(after, PLAIN)
        row = self.rows[cursor.y] = UnparsedRow(self.version, cells, run)
        row.wrapped = old.wrapped and not is_erased and len(cells) < self.columns
        cursor.x, cursor.pen = len(cells), after
        return True

    def _cells_unless_joined(self, text: str) -> str | None:
        # An ordinary emoji joins a cell that ends in a joiner, and such a cell is never in a plain string.
        if not isinstance(self.rows[self.cursor.y].cells, str) and len(self._previous_grapheme()[1]) > 1:
            return None
        return simple_cells(text)

    def _draw_graphemes(self, text: str) -> None:
        # One code point at a time, so that the result cannot depend on where a read happened to end.
        for char in text:
            x, previous = self._previous_grapheme()
            joined, *fresh = graphemes(char, previous)
            if fresh:
                self._draw_cells(grapheme_cells(char), self.cursor.pen)
            elif joined != previous:
                self._replace_grapheme(x, grapheme_cells(joined))

    def _previous_grapheme(self) -> tuple[int, str]:
        cells = self.rows[self.cursor.y].cells
        x = self.cursor.x - 1
        if not 0 <= x < len(cells):
            return x, ""
        x -= cells[x] == TAIL
        return x, cells[x]

    def _replace_grapheme(self, x: int, cells: Cells) -> None:
        row = self.rows[self.cursor.y]
        style = row.style(x)
        if len(cells) == 1 or row.cell(x + 1) == TAIL:
            row.put(x, cells, style)
            row.version = self.version
        elif self.columns > 1:  # it has grown wide, and may have to move to the next row
            row.delete(x, 1, PLAIN, self.columns) if IRM in self.mode else row.erase(x, x + 1, PLAIN)
            row.version = self.version
            self.cursor.x = x
            self._draw_cells(cells, style)

    def _draw_cells(self, cells: Cells, style: Style) -> None:
        cursor = self.cursor
        start = 0
        while start < len(cells):
            end = fitting(cells, start, self.columns - cursor.x)
            width = 2 if cells[start + 1 : start + 2] in (TAIL, (TAIL,)) else 1
            if end > start:
                self._put(cells[start:end], style)
                start = end
            elif width > self.columns:
                start += width
            elif DECAWM in self.mode:
                self._wrap()
            else:
                cursor.x = self.columns - width

    def _put(self, cells: Cells, style: Style) -> None:
        cursor = self.cursor
        row = self.rows[cursor.y]
        if IRM in self.mode:
            row.insert(cursor.x, len(cells), PLAIN, self.columns)
        row.put(cursor.x, cells, style)
        row.version = self.version
        cursor.x += len(cells)
        if cursor.x == self.columns:
            row.wrapped = False  # until the next character shows that it still is

    def _wrap(self) -> None:
        cursor = self.cursor
        row = self.rows[cursor.y]
        if cursor.x < self.columns:  # a wide character did not fit
            row.erase(cursor.x, self.columns, erased(cursor.pen))
        row.wrapped = cursor.y < self.lines - 1 or cursor.y == self.region[1]
        cursor.x = 0
        self.index()

    def repeat(self, count: int = 0) -> None:
        if self.just_drew:
            grapheme = self._previous_grapheme()[1]
            if grapheme:
                # Past a screenful, more would only cost time; the cursor still ends in the right column.
                cells = grapheme_cells(grapheme)
                per_row = max(self.columns // len(cells), 1)
                count = count or 1
                count = min(count, per_row * (self.lines + 1) + count % per_row)
                self._draw_cells(cells * count, self.cursor.pen)

    def alignment_display(self) -> None:
        self.history.close()
        self.rows[:] = [Row(self.version) for _ in self.rows]
        for row in self.rows:
            row.put(0, "E" * self.columns, self.cursor.pen)
        self.margins = self.sides = None
        self.cursor_position()

    # Scrolling

    def index(self) -> None:
        cursor = self.cursor
        if cursor.y == self.region[1]:
            self.scroll_up()
        elif cursor.y < self.lines - 1:
            cursor.y += 1
        if cursor.x == self.columns:
            cursor.x -= 1

    def next_line(self) -> None:
        cursor = self.cursor
        cursor.x = 0
        if cursor.y == self.lines - 1 and not (self.margins or self.on_alternate):  # most of all that a screen does
            self.history.push(self.rows.pop(0))
            self.rows.append(self.blank_row())
        else:
            self.index()

    def reverse_index(self) -> None:
        if self.cursor.y == self.region[0]:
            self.scroll_down()
            self.ensure_hbounds()
        else:
            self.cursor_up()

    def scroll_up(self, count: int = 0) -> None:
        top, bottom = self.region
        if top > 0 or self.on_alternate:
            self._remove_rows(top, count)
            return
        for _ in range(min(count or 1, bottom + 1)):
            self.history.push(self.rows.pop(0))
            self.rows.insert(bottom, self.blank_row())

    def scroll_in(self, lines: list[str]) -> None:
        """What a screenful or more of styled lines does, from a blank row at the bottom."""
        rows = self.rows[:-1]
        for line, text in zip(lines, plain("\n".join(lines)).split("\n"), strict=True):
            rows += unpack_lazily(line, text, self.columns, self.version)
        rows.append(Row(self.version))
        for row in rows[: -self.lines]:
            self.history.push(row)
        self.rows = rows[-self.lines :]

    def scroll_down(self, count: int = 0) -> None:
        self._insert_rows(self.region[0], count)

    def insert_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._insert_rows(self.cursor.y, count)
            self.carriage_return()

    def delete_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._remove_rows(self.cursor.y, count)
            self.carriage_return()

    def _in_region(self) -> bool:
        top, bottom = self.region
        return top <= self.cursor.y <= bottom

    def _insert_rows(self, y: int, count: int | None) -> None:
        end = self.region[1] + 1
        count = min(count or 1, end - y)
        self.rows[y:end] = [*(self.blank_row() for _ in range(count)), *self.rows[y : end - count]]
        self._end_line_above(y)
        self._end_line_above(end)

    def _remove_rows(self, y: int, count: int | None) -> None:
        end = self.region[1] + 1
        count = min(count or 1, end - y)
        self.rows[y:end] = [*self.rows[y + count : end], *(self.blank_row() for _ in range(count))]
        self._end_line_above(y)

    def _end_line_above(self, y: int) -> None:
        if y > 0:
            self.rows[y - 1].wrapped = False
        elif not self.on_alternate:
            self.history.close()

    def blank_row(self) -> Row:
        pen = self.cursor.pen
        return Row(self.version, "", None if pen.bg is None else [erased(pen)] * self.columns)

    # Shifting sideways

    def insert_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift(self.cursor.y, self.cursor.x, count or 1)

    def delete_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._shift(self.cursor.y, self.cursor.x, -(count or 1))

    def insert_columns(self, count: int = 0) -> None:
        self._shift_region(min(self.cursor.x, self.columns - 1), count or 1)

    def delete_columns(self, count: int = 0) -> None:
        self._shift_region(min(self.cursor.x, self.columns - 1), -(count or 1))

    def back_index(self) -> None:
        (self.scroll_right if self.cursor.x == 0 else self.cursor_back)()

    def forward_index(self) -> None:
        (self.scroll_left if self.cursor.x >= self.columns - 1 else self.cursor_forward)()

    def scroll_right(self, count: int = 0) -> None:
        self._shift_region(0, count or 1)

    def scroll_left(self, count: int = 0) -> None:
        self._shift_region(0, -(count or 1))

    def _shift_region(self, x: int, by: int) -> None:
        if self._in_region():
            top, bottom = self.region
            for y in range(top, bottom + 1):
                self._shift(y, x, by)

    def _shift(self, y: int, x: int, by: int) -> None:
        row = self.rows[y]
        (row.insert if by > 0 else row.delete)(x, abs(by), erased(self.cursor.pen), self.columns)
        row.version = self.version

    # Erasing. `private` asks for a selective erase, which spares protected cells.

    def erase_characters(self, count: int | None = None) -> None:
        self.ensure_hbounds()
        self._erase(self.cursor.y, self.cursor.x, self.cursor.x + (count or 1))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        x, row = self.cursor.x, self.rows[self.cursor.y]
        if how == 0 and x and x >= row.extent and not row.wrapped and self.cursor.pen.bg is None:
            return  # programs erase after each piece of text, and mostly there is nothing
        if how <= 2:
            self._erase(self.cursor.y, x if how == 0 else 0, x + 1 if how == 1 else self.columns, private)

    def erase_in_display(self, how: int = 0, *_: object, private: bool = False, **__: object) -> None:
        if how in (2, 3) or how == self.cursor.x == self.cursor.y == 0:
            if how == 3 or any(row.cells for row in self.rows):
                self.before_clear()
            if how != 3 and not self.on_alternate:
                self._note_clear(is_kept=not private)
        if how <= 2:
            y = self.cursor.y
            self.erase_in_line(how, private)
            for other in range(y + 1 if how == 0 else 0, y if how == 1 else self.lines):
                self._erase(other, 0, self.columns, private)
        elif how == 3:
            self.history.clear()

    def _note_clear(self, *, is_kept: bool) -> None:
        if is_kept and self.keeps_cleared:
            for row in self.rows[: max((y + 1 for y, row in enumerate(self.rows) if row.cells), default=0)]:
                self.history.push(row)
        self.history.close()  # what is drawn next does not go on with a line that began above the screen
        self.cleared = self.version, self.history.end

    def _erase(self, y: int, start: int, end: int, selective: bool = False) -> None:
        row = self.rows[y]
        end = min(end, self.columns)
        if start >= end:
            return
        pen = self.cursor.pen
        fill = PLAIN if pen.bg is None else erased(pen)
        if fill is not PLAIN or start < row.extent:
            row.version = self.version
        if selective and self.has_protected and any(style.protected for style in row.styles):
            for x in reversed(range(start, end)):
                if not row.style(x).protected:
                    row.erase(x, x + 1, fill)
            return
        if start == 0 and end == self.columns and fill is PLAIN:
            row = self.rows[y] = Row(row.version)  # so that styles which are still packed stay so
        else:
            row.erase(start, end, fill)
        if end == self.columns:
            row.wrapped = False
            if start == 0:
                self._end_line_above(y)
