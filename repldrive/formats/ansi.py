"""Paints a snapshot. Fed to a new terminal of the same size, the result gives an equal snapshot.

It sets no mode but the cursor's visibility, asks nothing, and moves the cursor only relatively,
so it is also safe to print in the middle of a shell session.
"""

from __future__ import annotations

from repldrive.formats.snapshot import Snapshot
from repldrive.vt.cells import TAIL
from repldrive.vt.styled import pack


def render(snapshot: Snapshot) -> str:
    rows, cursor = snapshot._rows, snapshot.cursor
    last = last_row(snapshot)
    parts = []
    for y, row in enumerate(rows[: last + 1]):
        if row.wrapped and y < last and rows[y + 1].used_width:
            # The terminal wraps it again. A wide character that did not fit leaves the last column empty.
            is_short = rows[y + 1].cell(1) == TAIL and max(len(row.cells), row.used_width) < snapshot.cols
            parts.append(pack(row, snapshot.cols - is_short))
        else:
            parts.append(pack(row, row.used_width) + "\r\n" * (y < last))
    up = f"\x1b[{last - cursor.row}A" if last > cursor.row else ""
    if cursor.pending_wrap:  # only drawing the last column leaves a wrap pending
        parts += [up, "\r", pack(rows[cursor.row], snapshot.cols)]
    elif up or cursor.col != rows[last].used_width:
        parts += [up, f"\x1b[{cursor.col + 1}G"]
    return "".join(parts) + ("" if cursor.visible else "\x1b[?25l")


def last_row(snapshot: Snapshot) -> int:
    """The last that is painted."""
    return max([snapshot.cursor.row, *(y for y, row in enumerate(snapshot._rows) if row.used_width)])
