"""The screen as the rules read it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from repldrive.engine.detect import side_panel
from repldrive.vt.cells import to_text
from repldrive.vt.modes import Mode
from repldrive.vt.row import text_of
from repldrive.vt.screen import Screen
from repldrive.vt.style import PLAIN, Style

T = TypeVar("T")


class Page:
    """Valid for one version of the screen. Rows lose their trailing spaces, except those before the cursor."""

    def __init__(self, screen: Screen, *, is_agents: bool = False) -> None:
        self._rows = screen.rows
        self._known: dict[Hashable, Any] = {}
        self.version = screen.version
        self.cursor_y = screen.cursor.y
        #: The number of the cursor's line in the transcript.
        self.cursor_line = screen.position().line
        self.cursor_visible = not screen.cursor.hidden
        self.full_screen = screen.on_alternate
        self.before_cursor = screen.rows[self.cursor_y].text_before(screen.cursor.x)
        above = screen.rows[self.cursor_y - 1]
        #: With the row above, if the line began there.
        self.line_before_cursor = (above.text if self.cursor_y and above.wrapped else "") + self.before_cursor
        self.title = screen.title
        self.takes_paste = Mode.BRACKETED_PASTE in screen.mode
        #: It has set the cursor keys as curses does.
        self.takes_arrows = Mode.APP_CURSOR in screen.mode
        #: The versions when the screen was last erased, and when a line editor last accepted its text.
        self.cleared = screen.cleared[0]
        self.edit_ended = screen.edit_ends[-1][0] if screen.edit_ends else 0
        #: The last thing that the program wrote was text, and not a control.
        self.just_drew = screen.just_drew
        #: As `capture` gives it.
        self.pane = (text := text_of(screen.rows)).rstrip("\n")
        self.lines = text.split("\n")
        if is_agents and self.full_screen:
            side_panel.cut_off(screen, self.lines)
        if self.cursor_visible or not (is_agents and self.full_screen):  # an agent leaves a hidden cursor anywhere
            self.lines[self.cursor_y] = self.lines[self.cursor_y].ljust(len(self.before_cursor))
        self.text = "\n".join(self.lines).rstrip("\n")
        #: The last row with text.
        self.last_y = self.text.count("\n")

    @property
    def up_to_cursor(self) -> str:
        return "\n".join([*self.lines[: self.cursor_y], self.before_cursor])

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """A wait judges the same page many times."""
        if key not in self._known:
            self._known[key] = work_out()
        known: T = self._known[key]
        return known

    def matches(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return self.once(pattern.pattern, lambda: list(pattern.finditer(self.text)))

    def row_version(self, y: int) -> int:
        return self._rows[y].version

    def row_of(self, index: int) -> int:
        """The row that holds `text[index]`."""
        return self.text.count("\n", 0, index)

    def solid(self, y: int) -> str:
        """The row with dim text blanked: dim text is a hint, not something that was typed."""
        row, line = self._rows[y], self.lines[y]
        if not any(style.dim for style in row.styles):
            return line
        runs = ((to_text(cells), style) for cells, style in row.runs(len(row.cells)))
        solid = "".join(" " * len(text) if style.dim else text for text, style in runs)
        return solid[: len(line)].ljust(len(line))

    def solid_text(self, start: int, end: int) -> str:
        """`text[start:end]`, likewise."""
        first = self.row_of(start)
        skip = start - (self.text.rfind("\n", 0, start) + 1)
        return "\n".join(map(self.solid, range(first, self.row_of(end) + 1)))[skip : skip + end - start]

    @cached_property
    def cursor_ends_row(self) -> bool:
        """Nothing follows the cursor but a hint, or a second prompt set well apart on the right."""
        after = self.solid(self.cursor_y)[len(self.before_cursor) :]
        return not after[:4].strip()

    def line_of(self, y: int) -> int:
        """The number in the transcript of a row above the cursor."""
        return self.cursor_line - sum(not row.wrapped for row in self._rows[y : self.cursor_y])

    def whole_row(self, y: int) -> str:
        """With the spaces that were written at its end."""
        return self._rows[y].text

    def is_wrapped(self, y: int) -> bool:
        return self._rows[y].wrapped

    def styles(self, y: int) -> list[Style]:
        """One for each character of the row, blank ones at its end included."""
        row = self._rows[y]

        def spread() -> list[Style]:
            found = [*chain.from_iterable([style] * len(to_text(cells)) for cells, style in row.runs(row.extent))]
            return found + [PLAIN] * (len(self.lines[y]) - len(found))

        return self.once(y, spread)

    def is_coloured(self, y: int) -> bool:
        return any(map(_is_colour, self._rows[y].styles))

    def is_coloured_whole(self, y: int) -> bool:
        row = self._rows[y]
        return all(_is_colour(style) or not to_text(cells).strip() for cells, style in row.runs(len(row.cells)))

    def has_highlight(self, rows: Iterable[int]) -> bool:
        return any(_is_highlight(style) for y in rows for style in self._rows[y].styles)

    @property
    def is_reversed_to_cursor(self) -> bool:
        styles = self._rows[self.cursor_y].styles[: len(self.before_cursor)]
        return bool(self.before_cursor.strip()) and bool(styles) and all(style.reverse for style in styles)

    @cached_property
    def draws_own_cursor(self) -> bool:
        """Ink and Bubble Tea hide the terminal's, and reverse one cell in its place."""
        cells = [(row, x) for row in self._rows for x, style in enumerate(row.styles) if style.reverse]
        if len(cells) != 1:
            return False
        row, x = cells[0]  # a letter that stands alone is a menu's highlight
        return not (row.cell(x).isalnum() and row.cell(x + 1) == " " and (x == 0 or row.cell(x - 1) == " "))


def _is_highlight(style: Style) -> bool:
    return style.reverse or style.bg is not None


def _is_colour(style: Style) -> bool:
    return style.fg is not None or _is_highlight(style)
