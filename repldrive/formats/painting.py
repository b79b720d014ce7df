"""Keeps a viewer's terminal showing some rows of styled text, by sending only what has changed.

A viewer never gets the program's own bytes: it would answer their queries a second time.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from repldrive.vt.modes import MOUSE_TRACKING, Mode
from repldrive.vt.styled import pack, unpack

#: These change what the viewer's keys send, so its bytes can go to the program as they are.
_MIRRORED = {
    mode: (f"\x1b[?{mode >> 5}h", f"\x1b[?{mode >> 5}l")
    for mode in (Mode.APP_CURSOR, Mode.REVERSE_VIDEO, Mode.BRACKETED_PASTE, *sorted(MOUSE_TRACKING))
} | {Mode.APP_KEYPAD: ("\x1b=", "\x1b>")}

#: For a terminal that has a life of its own. The mouse is always asked for in the one encoding that has no limits.
PROLOGUE = "\x1b[?1049h\x1b[?7l\x1b[?1006h"
EPILOGUE = (
    "\x18\x1b]8;;\x1b\\\x1b[0m\x1b[?2026l"  # it may be cut off in mid-sequence
    + "".join(off for _, off in _MIRRORED.values())
    + "\x1b[?1006l\x1b[0 q\x1b[?7h\x1b[?1049l\x1b[?25h"
)


class Painter:
    def __init__(self) -> None:
        self._lines: Sequence[str] | None = None
        self._modes: set[Mode] = set()
        self._cursor: tuple[int, int] | None = None
        self._shape = 0

    def forget(self) -> None:
        """After a resize, when the terminal may show anything."""
        self._lines = None

    def paint(
        self, lines: Sequence[str], cursor: tuple[int, int] | None, modes: Collection[int] = (), shape: int = 0
    ) -> str:
        """`lines` must fit the terminal. `cursor` is a row and a column, or None to hide it."""
        wanted = {mode for mode in _MIRRORED if mode in modes}
        # Off first, since turning off one kind of mouse tracking turns off all.
        parts = [_MIRRORED[mode][1] for mode in sorted(self._modes - wanted)]
        parts += [_MIRRORED[mode][0] for mode in sorted(wanted - self._modes)]
        parts += [f"\x1b[{shape} q"] * (shape != self._shape)
        before = self._lines
        if before is None or len(before) != len(lines):
            before = [""] * len(lines)
            parts.append("\x1b[0m\x1b[H\x1b[J")
        parts += [f"\x1b[{y + 1}H\x1b[2K{line}" for y, line in enumerate(lines) if line != before[y]]
        is_same = not parts and cursor == self._cursor
        self._lines, self._modes, self._cursor, self._shape = lines, wanted, cursor, shape
        if is_same:
            return ""
        parts += [f"\x1b[{cursor[0] + 1};{cursor[1] + 1}H\x1b[?25h"] if cursor else []
        return "\x1b[?2026h\x1b[?25l" + "".join(parts) + "\x1b[?2026l"


def crop(line: str, left: int, width: int) -> str:
    """Columns of a line of styled text."""
    if line.isascii() and "\x1b" not in line:
        return line[left : left + width]
    row = unpack(line, 2 * len(line) + 1)[0]
    if left:
        row.delete(0, left, row.style(len(row.styles)), left + len(row.cells))
    row.crop(width)
    return pack(row, row.used_width)
