"""An agent may show a diff or its statistics beside the conversation. No rule is to read those as part of a row."""

from __future__ import annotations

from itertools import takewhile

from repldrive.vt.row import Row
from repldrive.vt.screen import Screen

#: The least columns of a panel, and of what is left beside it.
LEAST_WIDTH = 24


def cut_off(screen: Screen, lines: list[str]) -> None:
    """A panel begins on the top row, and has a ground of its own or a line down its side for half of the screen."""
    top, last = screen.rows[0], screen.columns - 1
    ground = top.style(last).bg
    if ground is None:
        edge = lines[0].rfind("│")
    else:
        edge = next((x + 1 for x in range(last, 0, -1) if top.style(x).bg != ground), 0)
    if not LEAST_WIDTH <= edge <= screen.columns - LEAST_WIDTH:
        return

    def has_edge(row: Row) -> bool:
        return (
            row.cell(edge) == top.cell(edge)
            and row.style(edge).bg == ground
            and (ground is None or row.style(edge - 1).bg != ground)
        )

    rows = list(takewhile(has_edge, screen.rows))
    if 2 * len(rows) > screen.lines:
        lines[: len(rows)] = [row.text_before(edge).rstrip(" ") for row in rows]
