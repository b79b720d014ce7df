"""A live screen, and its history, as text."""

from __future__ import annotations

from repldrive.vt.row import Row, text_of
from repldrive.vt.screen import Screen
from repldrive.vt.styled import pack


def capture(screen: Screen, *, history: bool | int = False, join: bool = False, ansi: bool = False) -> str:
    rows = screen.rows
    if history:
        count = None if history is True else history
        rows = screen.history.rows(screen.columns, count) + screen.live_rows
        rows = rows[-(count + screen.lines) :] if count else rows
    if not (join or ansi):
        return text_of(rows).rstrip("\n")
    return "".join([_row_text(row, join and row.wrapped, ansi) for row in rows]).rstrip("\n")


def _row_text(row: Row, continues: bool, ansi: bool) -> str:
    if continues:
        return pack(row) if ansi else row.text
    return (pack(row, row.visible_width) if ansi else row.text.rstrip(" ")) + "\n"
