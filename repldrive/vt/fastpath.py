"""Lines that would scroll off before their batch ends go straight into history, and are never drawn."""

from __future__ import annotations

import re

from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen
from repldrive.vt.style import PLAIN
from repldrive.vt.tokenizer import SGR_BODY

_NOT_PLAIN = re.compile(rf"[\x00-\x1f\x7f-\x9f](?<!\r\n)(?!(?<=\r)\n|(?<=\x1b)\[(?:{SGR_BODY}|K))")
_NOT_BARE = re.compile(rf"\x1b(?!\[(?:0?0?m|{SGR_BODY}[^\x1b\n]*+\x1b))")
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_TEXT_AND_ESC = bytes([0x1B, *range(0x20, 0x7F), *range(0x80, 0x100)])


def is_scrolling(screen: Screen) -> bool:
    """At the start of a fresh line at the bottom of an ordinary screen."""
    cursor = screen.cursor
    return (
        (cursor.x, cursor.y) == (0, screen.lines - 1)
        and not (screen.rows[-1].cells or screen.rows[-1].wrapped or screen.position().offset)
        and not (screen.margins or screen.sides or screen.on_alternate or screen.translation)
        and not (cursor.pen.link or cursor.pen.protected)
        and screen.columns > 1
        and Mode.AUTO_WRAP in screen.mode
    )


def end_of_plain(text: str, start: int) -> int:
    """Where the first thing is that is not text, CR LF, SGR, or an erase of the (still blank) rest of a line."""
    obstacle = _NOT_PLAIN.search(text, start)
    return obstacle.start() if obstacle else len(text)


def bare_lines(run: str, screen: Screen) -> list[str] | None:
    """The lines, if all are plain and none colours anything but its own text.

    Most output is like that, which counting shows far sooner than `end_of_plain` would.
    """
    if screen.cursor.pen is not PLAIN or ("\x1b" in run and _NOT_BARE.search(run)):
        return None
    has_tabs = "\t" in run
    if has_tabs:
        is_countable = run.isascii() and "\x1b" not in run and "\t\r" not in run
        if not is_countable or screen.tabstops != set(range(8, screen.columns, 8)):
            return None
        run = run.expandtabs()
    data = run.encode()
    lines = run.split("\r\n")[:-1]
    if len(data.translate(None, _TEXT_AND_ESC)) != 2 * len(lines) or (b"\xc2" in data and _C1_CONTROL.search(data)):
        return None
    return None if has_tabs and max(map(len, lines)) > screen.columns else lines


def may_wrap_in_color(lines: list[str], columns: int) -> bool:
    """A row that scrolls in at a wrap is filled with the pen's background, so such lines must really be drawn."""
    return any("\x1b" in line and len(line) * (1 if line.isascii() else 2) > columns for line in lines)
