"""The part of a session's screen, or of its scrollback, that a smaller viewer shows. It does no I/O."""

from __future__ import annotations

from repldrive.formats.painting import crop
from repldrive.protocol.results import Frame
from repldrive.vt.modes import Mode


class Window:
    def __init__(self) -> None:
        self.top = self.left = 0
        #: It has been moved by hand, and does not follow the cursor.
        self.is_pinned = False

    def move(self, down: int, right: int = 0) -> None:
        self.top, self.left, self.is_pinned = self.top + down, self.left + right, True

    def show(
        self, frame: Frame, rows: int, cols: int, scrollback: list[str] | None
    ) -> tuple[list[str], tuple[int, int] | None]:
        """Exactly `rows` lines, and where the cursor is among them."""
        lines = frame.lines if scrollback is None else scrollback
        has_cursor = Mode.CURSOR_VISIBLE in frame.modes and scrollback is None
        if not self.is_pinned:
            self._follow(frame, rows, cols, has_cursor)
        self.top = max(min(self.top, len(lines) - rows), 0)
        self.left = max(min(self.left, frame.cols - cols), 0)
        shown = lines[self.top : self.top + rows]
        if frame.cols > cols:
            shown = [crop(line, self.left, cols) for line in shown]
        row, col = frame.cursor[0] - self.top, frame.cursor[1] - self.left
        is_inside = has_cursor and 0 <= row < rows and 0 <= col < cols
        return shown + [""] * (rows - len(shown)), (row, col) if is_inside else None

    def _follow(self, frame: Frame, rows: int, cols: int, has_cursor: bool) -> None:
        row, col = frame.cursor
        if Mode.ALT_SCREEN not in frame.modes:  # the newest text is the lowest, and may be below the cursor
            self.top = max((y for y, line in enumerate(frame.lines) if line.strip()), default=0) - rows + 1
        if has_cursor:
            self.top = max(min(self.top, row), row - rows + 1)
            if not self.left <= col < self.left + cols or col < cols // 2:
                self.left = 0 if col < cols else col - cols // 2
