"""The cursor, margins, tab stops and character sets: pyte's, with its departures from xterm corrected."""

from __future__ import annotations

from typing import NamedTuple

import pyte
from pyte import charsets, graphics
from pyte.modes import DECAWM, DECOM
from pyte.screens import Char, Margins

from repldrive.vt.modes import Mode
from repldrive.vt.style import PLAIN, Color, Style

#: A table for `str.translate`; None leaves text as it is.
Charset = dict[int, str] | None

_CHARSETS: dict[str, Charset] = {
    # pyte's table is the Linux console's, which also remaps `+,-.0` and differs from DEC's at `_`, `h` and `i`.
    "0": {code: charsets.VT100_MAP[code] for code in range(0x60, 0x7F)} | {0x5F: " ", 0x68: "␤", 0x69: "␋"},
    "A": {ord("#"): "£"},
}
# Not empty, since a table that is false is skipped.
_UNCHANGED: Charset = {0x20: " "}


def pyte_char(data: str, style: Style) -> Char:
    """A cell in pyte's terms."""
    return Char(
        data,
        _pyte_color(style.fg),
        _pyte_color(style.bg),
        style.bold,
        style.italic,
        bool(style.underline),
        style.strike,
        style.reverse,
        style.blink,
    )


def _pyte_color(color: Color) -> str:
    if color is None:
        return "default"
    if isinstance(color, tuple):
        return bytes(color).hex()
    return graphics.FG_BG_256[color] if color >= 16 else "bright" * (color >= 8) + graphics.FG_ANSI[30 + color % 8]


class Cursor(pyte.screens.Cursor):
    """As in pyte, `x` equals the width when the last column is filled and a wrap is pending."""

    __slots__ = ("pen",)

    def __init__(self) -> None:
        self.x = self.y = 0
        self.hidden = False
        self.pen = PLAIN

    @property
    def attrs(self) -> Char:  # type: ignore[override]
        return pyte_char(" ", self.pen)


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: Style = PLAIN
    charsets: tuple[Charset, ...] = (None,) * 4
    charset: int = 0
    origin: bool = False


class Sides(NamedTuple):
    """The left and right margins. See `sides.py`."""

    left: int
    right: int
    #: The cursor is at the right one, and has filled that column.
    is_wrap_pending: bool = False


class CursorScreen(pyte.Screen):
    """The part of a screen that moves about. It stores no text."""

    cursor: Cursor

    def reset(self) -> None:
        super().reset()
        self.cursor = Cursor()
        self.saved_cursor = SavedCursor()
        self.cursor_shape = 0
        self.sides: Sides | None = None
        self._use_charsets(self.saved_cursor.charsets, 0)

    def soft_reset(self) -> None:
        self.mode -= {Mode.INSERT, Mode.ORIGIN, Mode.APP_CURSOR, Mode.APP_KEYPAD, Mode.REVERSE_WRAP, Mode.SIDE_MARGINS}
        self.mode |= {Mode.AUTO_WRAP, Mode.CURSOR_VISIBLE}
        self.margins = self.sides = None
        self.cursor.hidden = False
        self.cursor.pen = PLAIN
        self.saved_cursor = SavedCursor()
        self._use_charsets(self.saved_cursor.charsets, 0)

    @property
    def region(self) -> tuple[int, int]:
        """The first and last row that scroll."""
        return self.margins or (0, self.lines - 1)

    def reset_tab_stops(self, which: int = 0) -> None:
        if which == 5:
            self.tabstops = set(range(8, self.columns, 8))

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        top, bottom = (top or 1) - 1, min(bottom or self.lines, self.lines) - 1
        if top < bottom:
            self.margins = None if (top, bottom) == (0, self.lines - 1) else Margins(top, bottom)
            self.cursor_position()

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        top, bottom = self.region if DECOM in self.mode else (0, self.lines - 1)
        cursor, y, x = self.cursor, top + (line or 1) - 1, column or 1
        cursor.y = y if y < bottom else bottom  # `min` would double the cost of this, the commonest sequence
        cursor.x = (x if x < self.columns else self.columns) - 1

    def cursor_to_line(self, line: int | None = None) -> None:
        self.cursor_position(line, self.cursor.x + 1)

    def cursor_line_forward(self, count: int = 0) -> None:
        self.cursor.y += count or 1
        self.ensure_vbounds()
        self.ensure_hbounds()

    def cursor_up(self, count: int | None = None) -> None:
        top = self.region[0]
        self.cursor.y = max(self.cursor.y - (count or 1), top if self.cursor.y >= top else 0)
        self.ensure_hbounds()

    def cursor_down(self, count: int | None = None) -> None:
        bottom = self.region[1]
        self.cursor.y = min(self.cursor.y + (count or 1), bottom if self.cursor.y <= bottom else self.lines - 1)
        self.ensure_hbounds()

    def backspace(self) -> None:
        cursor = self.cursor
        reverse_wrap = Mode.REVERSE_WRAP in self.mode and DECAWM in self.mode
        if reverse_wrap and cursor.x == self.columns:
            cursor.x -= 1
        elif reverse_wrap and cursor.x == 0:
            cursor.x, cursor.y = self.columns - 1, (cursor.y - 1) % self.lines
        else:
            super().backspace()

    def tab(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            stops = sorted(stop for stop in self.tabstops if self.cursor.x < stop < self.columns)
            self.cursor.x = stops[(count or 1) - 1] if (count or 1) <= len(stops) else self.columns - 1

    def back_tab(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            stops = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
            self.cursor.x = stops[-(count or 1)] if (count or 1) <= len(stops) else 0

    def save_cursor(self) -> None:
        cursor = self.cursor
        self.saved_cursor = SavedCursor(cursor.x, cursor.y, cursor.pen, self.charsets, self.charset, DECOM in self.mode)

    def restore_cursor(self) -> None:
        saved = self.saved_cursor
        self.cursor.x, self.cursor.y, self.cursor.pen = saved.x, saved.y, saved.pen
        self._use_charsets(saved.charsets, saved.charset)
        (self.mode.add if saved.origin else self.mode.discard)(DECOM)
        self.ensure_hbounds()
        self.ensure_vbounds()

    def define_charset(self, code: str, mode: str) -> None:
        slot, table = "()*+".index(mode), _CHARSETS.get(code)
        if table is not self.charsets[slot] or self.is_shifted_once:  # curses resets it along with each style
            self._use_charsets((*self.charsets[:slot], table, *self.charsets[slot + 1 :]), self.charset)

    def shift_to(self, slot: int) -> None:
        self._use_charsets(self.charsets, slot)

    def shift_once(self, slot: int) -> None:
        self.is_shifted_once = True
        self.translation = self.charsets[slot] or _UNCHANGED

    def translated(self, text: str) -> str:
        first = text[:1].translate(self.translation or {})
        if self.is_shifted_once:
            self.shift_to(self.charset)
        return first + text[1:].translate(self.translation or {})

    def shift_in(self) -> None:
        self.shift_to(0)

    def shift_out(self) -> None:
        self.shift_to(1)

    def _use_charsets(self, tables: tuple[Charset, ...], slot: int) -> None:
        self.charsets = tables
        self.charset = slot
        self.translation, self.is_shifted_once = tables[slot], False
