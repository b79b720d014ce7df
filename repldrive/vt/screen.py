"""The whole screen: the grid, plus modes, the alternate screen, resizing and what a program announces."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from pyte.modes import DECTCEM
from pyte.screens import Char

from repldrive.vt import modes
from repldrive.vt.cells import TAIL
from repldrive.vt.cursor import SavedCursor, pyte_char
from repldrive.vt.grid import GridScreen
from repldrive.vt.history import History
from repldrive.vt.modes import Mode
from repldrive.vt.pane_history import PaneHistory
from repldrive.vt.reflow import reflow
from repldrive.vt.row import Row
from repldrive.vt.status import Report
from repldrive.vt.style import apply_sgr

#: Only the last few commands' are ever needed.
KEPT_EDIT_ENDS = 32
#: xterm's depth.
KEPT_TITLES = 10


class Position(NamedTuple):
    """A place in all that was ever printed: a line's number, and characters into that line."""

    line: int
    offset: int


class Screen(GridScreen):
    #: Called with the text of each OSC 133 mark, and when bracketed paste is switched, while the cursor is there.
    on_shell_mark: Callable[[str], None] = staticmethod(lambda _: None)
    on_paste_mode: Callable[[bool], None] = staticmethod(lambda _: None)
    has_alternate = True

    def __init__(self, columns: int, lines: int, history: int, *, is_pane: bool = False) -> None:
        """A pane of tmux's keeps its history in another way, and does not offer OSC 7501."""
        # pyte's own constructor would build the cell-by-cell buffer that this class replaces.
        self.columns = columns
        self.lines = lines
        self.dirty = set()
        self.rows = []
        self.history = PaneHistory(history, columns) if is_pane else History(history)
        self.is_pane = self.keeps_cleared = is_pane
        self.version = 0
        #: Answers to the program's queries, each with where the cursor stood.
        self.replies: list[tuple[str, Position]] = []
        self.bells = 0
        #: The program's folder, from OSC 7.
        self.directory: str | None = None
        #: When and where bracketed paste was last turned off, which a line editor does as it accepts its text.
        self.edit_ends: deque[tuple[int, Position]] = deque(maxlen=KEPT_EDIT_ENDS)
        self.reset()

    def reset(self) -> None:
        if self.rows:
            self.before_clear()
        super().reset()
        self.dirty.clear()
        self._note_clear(is_kept=bool(self.rows) and not self.on_alternate)
        self.rows = [Row(self.version) for _ in range(self.lines)]
        self.on_alternate = False
        self._other_rows: list[Row] = []
        self._other_saved_cursor = SavedCursor()
        self.saved_titles: list[str] = []
        self._saved_modes: dict[int, bool] = {}
        #: What the program last said of itself through OSC 7501.
        self.report: Report | None = None

    # pyte's views

    @property
    def display(self) -> list[str]:
        return [row.text_before(self.columns) for row in self.rows]

    @property
    def buffer(self) -> dict[int, dict[int, Char]]:  # type: ignore[override]
        """A copy: changing it does not change the screen."""
        return {
            y: {x: pyte_char(row.cell(x).replace(TAIL, ""), row.style(x)) for x in range(self.columns)}
            for y, row in enumerate(self.rows)
        }

    def select_graphic_rendition(self, *attrs: int) -> None:
        self.set_style(";".join(map(str, attrs)))

    def set_style(self, parameters: str) -> None:
        self.cursor.pen = apply_sgr(self.cursor.pen, parameters)

    def bell(self, *_: object) -> None:
        self.bells += 1

    def write_process_input(self, data: str) -> None:
        self.replies.append((data, self.position()))

    # Modes

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        self.switch_modes(True, bool(kwargs.get("private")), *numbers)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        self.switch_modes(False, bool(kwargs.get("private")), *numbers)

    def switch_modes(self, on: bool, private: bool, *numbers: int) -> None:
        for number in numbers:
            if private or number < modes.private(1):
                self._switch_mode(modes.private(number) if private else number, on)

    def switch_flag(self, on: bool, mode: int) -> None:
        """One of `modes.FLAGS`."""
        (self.mode.add if on else self.mode.discard)(mode)
        self.cursor.hidden = DECTCEM not in self.mode

    def save_modes(self, *numbers: int) -> None:
        self._saved_modes |= {mode: mode in self.mode for mode in map(modes.private, numbers) if mode in modes.KNOWN}

    def restore_modes(self, *numbers: int) -> None:
        for mode in map(modes.private, numbers):
            if self._saved_modes.get(mode, mode in self.mode) != (mode in self.mode):
                self._switch_mode(mode, self._saved_modes[mode])

    def _switch_mode(self, mode: int, on: bool) -> None:
        if mode in (Mode.ALT_SCREEN, modes.ALT_SCREEN_KEEP, modes.ALT_SCREEN_CLEAR):
            self._switch_screen(mode, on)
        elif mode == modes.SAVE_CURSOR:
            (self.save_cursor if on else self.restore_cursor)()
        elif mode == modes.COLUMNS_132 and Mode.ALLOW_132_COLUMNS in self.mode:
            # The width is the caller's to choose, but the side effects hold.
            self.margins = self.sides = None
            self.erase_in_display(2)
            self.cursor_position()
        elif mode in modes.KNOWN:
            if mode in modes.MOUSE_TRACKING:
                self.mode -= modes.MOUSE_TRACKING
            self.switch_flag(on, mode)
            if mode == Mode.BRACKETED_PASTE:
                if not on:
                    self.edit_ends.append((self.version, self.position()))
                self.on_paste_mode(on)
            if mode == Mode.SIDE_MARGINS and not on:
                self.sides = None
            if mode == Mode.ORIGIN:
                self.cursor_position()

    def _switch_screen(self, mode: int, alternate: bool) -> None:
        if not (self.has_alternate or self.on_alternate):
            return
        if alternate and mode == Mode.ALT_SCREEN:
            self.save_cursor()
        if self.on_alternate and not alternate and mode == modes.ALT_SCREEN_CLEAR:
            self.erase_in_display(2)
        if alternate or self.on_alternate:
            self.before_clear()
        if alternate != self.on_alternate:
            self.on_alternate = alternate
            (self.mode.add if alternate else self.mode.discard)(Mode.ALT_SCREEN)
            self.rows, self._other_rows = self._other_rows or [Row(self.version) for _ in self.rows], self.rows
            self.saved_cursor, self._other_saved_cursor = self._other_saved_cursor, self.saved_cursor
        if alternate and mode != modes.ALT_SCREEN_KEEP:
            self.rows = [self.blank_row() for _ in self.rows]
        elif mode == Mode.ALT_SCREEN:
            self.restore_cursor()
            self.cursor.x = min(self.saved_cursor.x, self.columns)  # a pending wrap too, or text would be lost

    def recover(self) -> None:
        """Undoes what a program may have left behind that would garble or hide the next one's text."""
        if self.on_alternate:
            self._switch_screen(Mode.ALT_SCREEN, False)
        cursor = self.cursor
        pen, saved = cursor.pen, self.saved_cursor
        self.soft_reset()
        cursor.pen, self.saved_cursor = pen, saved
        self.mode -= {Mode.NEWLINE, Mode.SYNCHRONIZED}
        if used := [y for y in range(cursor.y + 1, self.lines) if self.rows[y].cells and self.rows[y].text.strip()]:
            cursor.y = used[-1]
            self.next_line()

    # Geometry

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        lines, columns = lines or self.lines, columns or self.columns
        if (lines, columns) == (self.lines, self.columns):
            return
        self.version += 1
        with self.history.rewrapping(columns):
            self._reshape(lines, columns)
        self.tabstops.update(range((self.columns + 7) // 8 * 8, columns, 8))
        self.lines, self.columns = lines, columns
        self.margins = self.sides = None

    def _reshape(self, lines: int, columns: int) -> None:
        cursor = self.cursor
        if self.on_alternate:
            saved = self._other_saved_cursor
            at = min(saved.x, self.columns), min(saved.y, self.lines - 1)
            self._other_rows, x, y = reflow(self._other_rows, self.history, *at, lines, columns)
            self._other_saved_cursor = saved._replace(x=x, y=y)
            # A full-screen program redraws, so its rows are only cut to size.
            gone = max(cursor.y - lines + 1, 0)
            self.rows = _cropped(self.rows[gone:], lines, columns)
            cursor.x, cursor.y = min(cursor.x, columns - 1), cursor.y - gone
        else:
            self.rows, cursor.x, cursor.y = reflow(self.rows, self.history, cursor.x, cursor.y, lines, columns)
            self._other_rows = self._other_rows and _cropped(self._other_rows, lines, columns)

    @property
    def live_rows(self) -> list[Row]:
        """What follows the history: the main screen's rows, then the alternate screen's while it is up."""
        return self._main_rows_in_use() + self.rows if self.on_alternate else self.rows

    @property
    def covered_rows(self) -> list[Row]:
        """The main screen's, while the alternate screen is up."""
        return self._other_rows if self.on_alternate else []

    @property
    def covered_cursor(self) -> tuple[int, int]:
        """The row and column to go back to, while the alternate screen is up."""
        return (self._other_saved_cursor.y, self._other_saved_cursor.x) if self.on_alternate else (0, 0)

    def _main_rows_in_use(self) -> list[Row]:
        rows = self._other_rows
        return rows[: max((y + 1 for y, row in enumerate(rows) if row.cells), default=0)]

    def position(self) -> Position:
        """Where the cursor is."""
        rows = self.live_rows
        y = len(rows) - self.lines + self.cursor.y
        line = self.history.end + y - len([row for row in rows[:y] if row.wrapped])
        offset = len(rows[y].text_before(self.cursor.x))
        while y and rows[y - 1].wrapped:
            y -= 1
            offset += len(rows[y].text)
        return Position(line, offset if y else offset + self.history.open_length)


def _cropped(rows: list[Row], lines: int, columns: int) -> list[Row]:
    for row in rows:
        row.crop(columns)
        row.wrapped = False
    return rows[:lines] + [Row() for _ in range(lines - len(rows))]
