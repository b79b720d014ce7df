"""Turns frames into text for the browser's terminal, which keeps a scrollback of its own."""

from __future__ import annotations

from repldrive.formats.painting import Painter
from repldrive.protocol.results import Frame
from repldrive.vt.modes import Mode

#: Characters of history in one painting. The browser parses them without a break, and is frozen meanwhile.
MAX_HISTORY_TEXT = 4 * 10**6

# No wrapping, in case the browser takes a character for wider than we do. The mouse in the encoding without limits.
_SET_UP = "\x1b[?7l\x1b[?1006h"
_TO_ALTERNATE, _TO_MAIN = "\x1b[?1049h", "\x1b[?1049l"
_ERASE_SCROLLBACK = "\x1b[3J"


class Canvas:
    """For a terminal that has just been reset, and has the frames' size."""

    def __init__(self) -> None:
        self._painter = Painter()
        self._is_set_up = False
        self._is_alternate = False
        self._joined: dict[int, list[str]] = {}

    def paint(self, frame: Frame, *, has_gap: bool = False) -> str:
        """With `has_gap`, lines were missed, and the scrollback is emptied rather than left with a hole."""
        text = "" if self._is_set_up else _SET_UP
        self._is_set_up = True
        if has_gap:
            text += self._switch(is_alternate=False) + _ERASE_SCROLLBACK
        elif frame.scrolled:
            text += self._switch(is_alternate=False) + _scrolled_off(frame.scrolled, len(frame.lines))
            self._forget()
        # On its alternate screen, the browser's terminal turns the wheel into arrow keys, as a pager expects.
        text += self._switch(is_alternate=Mode.ALT_SCREEN in frame.modes)
        cursor = frame.cursor if Mode.CURSOR_VISIBLE in frame.modes else None
        return text + self._painter.paint(frame.lines, cursor, frame.modes, frame.cursor_shape) + self._join_rows(frame)

    def _forget(self) -> None:
        self._painter.forget()
        self._joined = {}

    def _join_rows(self, frame: Frame) -> str:
        """So that a long line is copied as one. Only writing past the margin joins two rows, and erasing parts them."""
        lines, before = frame.lines, self._joined
        self._joined = {y: lines[y : y + 2] for y in frame.wrapped}
        parts = [f"\x1b[{y + 2}H\x1b[2K{lines[y + 1]}" for y in before if y not in self._joined]
        parts += [
            f"\x1b[{y + 1};{frame.cols}H\x1b[?7h  \x1b[?7l\x1b[{y + 1}H{lines[y]}\x1b[{y + 2}H{lines[y + 1]}"
            for y, rows in self._joined.items()
            if rows != before.get(y)
        ]
        return "\x1b7" + "".join(parts) + "\x1b8" if parts else ""

    def _switch(self, *, is_alternate: bool) -> str:
        if is_alternate == self._is_alternate:
            return ""
        self._is_alternate = is_alternate
        self._forget()
        return _TO_ALTERNATE if is_alternate else _TO_MAIN


def _scrolled_off(lines: list[str], rows: int) -> str:
    """Draws them on an empty screen, and then feeds lines until the last has just left it."""
    text = "\x1b[0m\r\n".join(lines)
    if len(text) > MAX_HISTORY_TEXT:
        text = "\x1b[2m[earlier output is too long to show]\x1b[0m\r\n" + text[-MAX_HISTORY_TEXT:].partition("\n")[2]
    return "\x1b[0m\x1b[H\x1b[J\x1b[?7h" + text + "\x1b[0m\x1b[?7l" + "\r\n" * rows
