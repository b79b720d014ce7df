"""Scrolling back in `repldrive attach`: copy mode, with a pager's keys. It is the viewer's own: no session knows."""

from __future__ import annotations

from repldrive.console.copying import commands, drawing
from repldrive.console.copying.mode import CopyMode
from repldrive.console.copying.text import Text
from repldrive.console.keystrokes import Mouse, Pasted
from repldrive.console.line_editor import LineEditor

WHEEL_ROWS = 3
PAGE_UP = b"\x1b[5~"

_KEYS = {
    "scroll-up": (b"k", b"\x1b[A", b"\x1bOA"),
    "scroll-down": (b"j", b"\x1b[B", b"\x1bOB"),
    "page-up": (b"b", PAGE_UP),
    "page-down": (b" ", b"\x1b[6~"),
    "history-top": (b"g",),
    "history-bottom": (b"G",),
    "search-again": (b"n",),
    "search-reverse": (b"N",),
    "cancel": (b"q", b"\x1b", b"\r", b"\x03"),
}
_COMMANDS = {key: name for name, keys in _KEYS.items() for key in keys}
_SEARCHES = {b"/": "search-forward", b"?": "search-backward"}
_WHEEL = {64: "scroll-up", 65: "scroll-down"}


class Scrollback:
    def __init__(self, rows: list[tuple[str, bool]], cols: int, height: int) -> None:
        while rows and not rows[-1][0].strip():
            rows.pop()
        self._mode = CopyMode(Text(rows + [("", False)] * (height - len(rows)), cols), height, (height - 1, 0))
        self._mode.shows_position = False
        #: The key that began a search, and its text so far.
        self._search: tuple[bytes, LineEditor] | None = None

    @property
    def is_over(self) -> bool:
        return self._mode.is_over

    def lines(self) -> list[str]:
        return drawing.draw(self._mode, drawing.Looks())

    def status(self) -> str:
        if self._search:
            return self._search[0].decode() + self._search[1].text
        place = f"row {self._mode.top + 1:,} of {self._mode.text.last + 1:,}"
        return f"scrollback: {place}  arrows PgUp PgDn g G  / ? search  q leaves"

    def press(self, key: bytes | Mouse | Pasted) -> None:
        """Raises InputError for a search that cannot be made."""
        if isinstance(key, Mouse):
            if key.button in _WHEEL:
                commands.run(self._mode, _WHEEL[key.button], count=WHEEL_ROWS)
        elif isinstance(key, Pasted):
            return
        elif self._search:
            opener, editor = self._search
            ending = editor.press(key)
            self._search = None if ending else self._search
            if ending == "enter" and editor.text:
                commands.run(self._mode, _SEARCHES[opener], editor.text)
        elif key in _SEARCHES:
            self._search = key, LineEditor()
        elif key in _COMMANDS:
            commands.run(self._mode, _COMMANDS[key])
