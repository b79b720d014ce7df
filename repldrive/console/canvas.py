"""A terminal's worth of rows, put together from pieces of styled text. A later piece covers an earlier one."""

from __future__ import annotations

from collections.abc import Collection

from repldrive.formats.painting import crop


class Canvas:
    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        #: For a `Painter`. They move the cursor along the row.
        self.lines = [""] * rows
        self.cursor: tuple[int, int] | None = None
        self.cursor_shape = 0
        #: Those of the program that gets the keys.
        self.modes: Collection[int] = ()

    def put(self, row: int, col: int, line: str, width: int, *, may_be_wider: bool = False) -> None:
        """It takes `width` columns, however short it is. What is off the canvas is cut."""
        hidden = max(-col, 0)
        shown = min(width, self.cols - col) - hidden
        if not 0 <= row < self.rows or shown <= 0:
            return
        line, col = crop(line, hidden, shown) if may_be_wider or shown < width else line, col + hidden
        self.lines[row] += f"\x1b[{col + 1}G\x1b[{shown}X{line}" if col or self.lines[row] else line

    def place_cursor(self, row: int, col: int) -> None:
        self.cursor = (row, col) if 0 <= row < self.rows and 0 <= col < self.cols else None
