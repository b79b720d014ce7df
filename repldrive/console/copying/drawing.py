"""Copy mode's view, as styled text."""

from __future__ import annotations

from typing import NamedTuple

from repldrive.console.copying.mode import CopyMode
from repldrive.console.copying.search import Match
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Style, apply_sgr
from repldrive.vt.styled import pack


class Looks(NamedTuple):
    selection: Style = apply_sgr(PLAIN, "30;43")
    match: Style = apply_sgr(PLAIN, "30;46")
    current_match: Style = apply_sgr(PLAIN, "30;45")
    mark: Style = apply_sgr(PLAIN, "30;41")


def draw(mode: CopyMode, looks: Looks) -> list[str]:
    text, current, lines = mode.text, mode.match_at_cursor(), []
    matches: list[Match] = []
    for y in range(mode.top, min(mode.top + mode.rows, text.last + 1)):
        row = text.row(y).copy()
        if mode.mark and mode.mark.row == y:
            _paint(row, range(text.cols), looks.mark)
        matches = matches if y > mode.top and text.wraps(y - 1) else mode.matches_in(y)
        for start, end, _ in matches:
            if start.row <= y <= end.row:
                columns = range(start.col * (start.row == y), end.col if end.row == y else text.cols)
                _paint(row, columns, looks.current_match if current and start == current.start else looks.match)
        if (selection := mode.selection) and y in selection.rows:
            columns = selection.columns(text, y, is_rectangle=mode.is_rectangle, is_vi=mode.manners.is_vi)
            _paint(row, columns, looks.selection)
        position = f"[{mode.scrolled}/{mode.history_size}]"
        if y == mode.top and mode.shows_position and len(position) <= text.cols:
            row.put(text.cols - len(position), position, looks.selection)
        lines.append(pack(row, min(row.used_width, text.cols)))
    return lines


def _paint(row: Row, columns: range, style: Style) -> None:
    row.styles += [PLAIN] * (columns.stop - len(row.styles))
    row.styles[columns.start : columns.stop] = [style] * len(columns)
