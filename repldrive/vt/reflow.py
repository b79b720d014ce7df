"""Wraps the main screen's text anew for another size."""

from __future__ import annotations

from repldrive.vt.cells import TAIL, concat
from repldrive.vt.history import History
from repldrive.vt.row import Row


def reflow(rows: list[Row], history: History, x: int, y: int, lines: int, columns: int) -> tuple[list[Row], int, int]:
    """The new rows and cursor. History holds lines unwrapped, so the rows pass through it and come back."""
    was_at_bottom = y == len(rows) - 1
    in_use = max([y, *(index for index, row in enumerate(rows) if row.cells)]) + 1
    rows[y].cells = concat(rows[y].cells, " " * (x - len(rows[y].cells)))
    top_line = history.end
    for row in rows[:y]:
        history.push(row)
    cursor_line = history.end
    offset = history.open_length + len(rows[y].text_before(x))
    if cursor_line == history.first:
        offset -= history.cut
    for row in rows[y:in_use]:
        history.push(row)
    history.close()

    rows = []
    while history.end > cursor_line:
        rows[:0] = last = history.pop(columns)
    x, y = _locate(last, offset)
    while history.end > top_line or (was_at_bottom and len(rows) < lines and history.end > history.first):
        rows[:0] = last = history.pop(columns)
        y += len(last)

    # What does not fit leaves at the top. Rows below the cursor go only if the cursor would otherwise leave too.
    leaving = min(max(len(rows) - lines, 0), y)
    for row in rows[:leaving]:
        history.push(row)
    rows = rows[leaving : leaving + lines]
    rows[-1].wrapped = False
    return rows + [Row() for _ in range(lines - len(rows))], x, y - leaving


def _locate(line: list[Row], offset: int) -> tuple[int, int]:
    for y, row in enumerate(line):
        for x, cell in enumerate(row.cells):
            if cell != TAIL:
                if offset <= 0:
                    return x, y
                offset -= len(cell)
    return len(line[-1].cells), len(line) - 1
