"""Styled text: a string with SGR and OSC 8 sequences in it, which starts from the plain style.

History is kept in this form. It is compact, and a coloured log is already in it when it arrives.
"""

from __future__ import annotations

import re
from functools import reduce

from repldrive.vt.cells import TAIL, Cells, fitting, to_cells
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Style, apply_sgr, restyle, transition

_MARKUP = re.compile(r"\x1b(?:\[([0-9;:]*)m|\]8;;([^\x1b]*)\x1b\\)")
_SGR = re.compile(r"\x1b\[[^m]*+m")
_PARAMETERS = re.compile(r"\x1b\[([^m]*+)m")
_RESETS = ("\x1b[0m", "\x1b[m", "\x1b[00m")


class UnparsedRow(Row):
    """Finds its styles when they are first wanted. In a flood it is replaced or scrolls off before that."""

    __slots__ = ("source", "source_cells")

    def __init__(self, version: int, cells: Cells, styled: str) -> None:
        self.version, self.cells, self.wrapped = version, cells, False
        self.source = styled
        self.source_cells: Cells | None = cells

    @property
    def extent(self) -> int:
        return len(self.cells) if self.cells is self.source_cells else super().extent

    def __getattr__(self, name: str) -> list[Style]:  # reached only while the `styles` slot is empty
        if name != "styles":
            raise AttributeError(name)
        self.styles, self.source_cells = _parse(self.source)[1], None
        return self.styles


def pack(row: Row, width: int | None = None) -> str:
    """The row's first `width` columns (by default, what was drawn), ending in the plain style."""
    if width is None:
        if isinstance(row, UnparsedRow) and row.cells is row.source_cells:
            return row.source
        if not row.styles:
            return row.text
        width = len(row.cells)
    text = ""
    pen = PLAIN
    for cells, style in row.runs(width):
        text += transition(pen, style) + (cells if isinstance(cells, str) else "".join(cells))
        pen = style
    return text.replace(TAIL, "") + transition(pen, PLAIN)


def plain(styled: str) -> str:
    if "\x1b" not in styled:
        return styled
    text = _SGR.sub("", styled)
    return _MARKUP.sub("", text) if "\x1b" in text else text


def unpack(styled: str, width: int, version: int = 0) -> list[Row]:
    """One line, wrapped into rows."""
    cells, styles = _parse(styled)
    if len(cells) <= width:
        return [Row(version, cells, styles)]
    rows = []
    start = 0
    while True:
        end = fitting(cells, start, width)
        if end == start < len(cells):  # a wide character on a screen of one column
            start += 2
            continue
        rows.append(Row(version, cells[start:end], styles[start:end]))
        if end == len(cells):
            return rows
        rows[-1].wrapped = True
        start = end


def unpack_lazily(styled: str, text: str, width: int, version: int) -> list[Row]:
    """The same, for a caller that has the line's plain `text` and will probably not look at its styles."""
    cells = to_cells(text)
    if len(cells) > width:
        return unpack(styled, width, version)
    return [Row(version, cells) if len(text) == len(styled) else UnparsedRow(version, cells, styled)]


def _parse(styled: str) -> tuple[Cells, list[Style]]:
    if "\x1b" not in styled:
        return to_cells(styled), []
    parts = iter(_MARKUP.split(styled))
    text, pen = next(parts), PLAIN
    pen_of_char = [pen] * len(text)
    for parameters, link, more in zip(parts, parts, parts, strict=True):
        pen = apply_sgr(pen, parameters) if link is None else restyle(pen, link=link or None)
        text += more
        pen_of_char += [pen] * len(more)
    # Graphemes are found in the whole text, since a change of style may fall inside one.
    cells = to_cells(text)
    if isinstance(cells, str):
        for tail in re.finditer(TAIL, cells) if TAIL in cells else ():
            pen_of_char.insert(tail.start(), pen_of_char[tail.start() - 1])
        return cells, pen_of_char
    styles = []
    index = 0
    for cell in cells:
        if cell != TAIL:
            index = text.index(cell, index)
            style = pen_of_char[index]
            index += len(cell)
        styles.append(style)
    return cells, styles


def self_contained(lines: list[str], pen: Style) -> tuple[list[str], Style]:
    """Makes each of these lines of text and SGR open with the style that it inherits. Returns the last pen too."""
    opened = []
    for line in lines:
        opened.append(line if pen is PLAIN else transition(PLAIN, pen) + line)
        pen = pen_after(line, pen) if "\x1b" in line else pen
    return opened, pen


def pen_after(run: str, pen: Style) -> Style:
    """After text and SGR, with a pen that has no link. Only what follows the last reset has to be read."""
    last = run.rfind("\x1b")
    if run.startswith(_RESETS, last):
        return PLAIN
    reset = max(run.rfind(_RESETS[0]), run.rfind(_RESETS[1]))
    return reduce(apply_sgr, _PARAMETERS.findall(run, max(reset, 0)), pen)
