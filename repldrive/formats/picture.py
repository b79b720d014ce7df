"""What the HTML and SVG pictures share: colours, fonts, safe text and safe links."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from repldrive.formats.snapshot import Snapshot, runs
from repldrive.vt import palette
from repldrive.vt.cells import TAIL, Cells
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Color, Style, restyle

FONTS = "ui-monospace, 'SF Mono', Menlo, 'Cascadia Mono', Consolas, 'DejaVu Sans Mono', monospace"
#: How far dim text is mixed towards its background.
DIM = 0.45

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_SAFE_LINK = re.compile(r"(?i)https?://|mailto:")
_UNDERLINE_STYLES = {2: "double", 3: "wavy", 4: "dotted", 5: "dashed"}


class Stretch(NamedTuple):
    """Cells that look alike."""

    x: int
    cells: Cells
    color: str
    #: None where it is the picture's own.
    background: str | None
    #: Declarations for everything but the colours.
    css: str
    link: str | None


def escape(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def page_colors(snapshot: Snapshot) -> tuple[str, str]:
    """The default text and background colours."""
    foreground, background = _defaults(snapshot)
    return _hex(foreground), _hex(background)


def stretches(snapshot: Snapshot, y: int) -> Iterator[Stretch]:
    foreground, background = _defaults(snapshot)
    for x, cells, style in runs(_with_cursor(snapshot, y)):
        color, behind = _rgb(style.fg, foreground), _rgb(style.bg, background)
        if style.reverse:
            color, behind = behind, color
        if style.dim or style.hidden:
            share = 1 if style.hidden else DIM
            red, green, blue = (
                round(ours + (theirs - ours) * share) for ours, theirs in zip(color, behind, strict=True)
            )
            color = red, green, blue
        link = style.link if style.link and _SAFE_LINK.match(style.link) else None
        shown = " " * len(cells) if style.hidden else cells
        yield Stretch(x, shown, _hex(color), None if behind == background else _hex(behind), _css(style), link)


def pieces(cells: Cells) -> Iterator[tuple[int, str, int]]:
    """Column, text and width: runs of ASCII, and each other grapheme alone, since no font agrees on its width."""
    x = 0
    while x < len(cells):
        end = x + 1
        if cells[x].isascii():
            while end < len(cells) and cells[end].isascii() and cells[end] != TAIL:
                end += 1
        else:
            end += end < len(cells) and cells[end] == TAIL
        yield x, "".join(cells[x:end]).replace(TAIL, ""), end - x
        x = end


def _with_cursor(snapshot: Snapshot, y: int) -> Row:
    row, cursor = snapshot._rows[y], snapshot.cursor
    if not cursor.visible or cursor.row != y:
        return row
    row = row.copy()
    x = cursor.col - (row.cell(cursor.col) == TAIL)
    end = x + 1 + (row.cell(x + 1) == TAIL)
    row.styles += [PLAIN] * (end - len(row.styles))
    row.styles[x:end] = [restyle(row.styles[x], reverse=not row.styles[x].reverse)] * (end - x)
    return row


def _defaults(snapshot: Snapshot) -> tuple[palette.RGB, palette.RGB]:
    colors = palette.FOREGROUND, palette.BACKGROUND
    return colors[::-1] if "REVERSE_VIDEO" in snapshot.modes else colors


def _rgb(color: Color, default: palette.RGB) -> palette.RGB:
    return default if color is None else palette.indexed(color) if isinstance(color, int) else color


def _hex(rgb: palette.RGB) -> str:
    return "#" + bytes(rgb).hex()


def _css(style: Style) -> str:
    lines = ["underline"] * bool(style.underline) + ["line-through"] * style.strike + ["overline"] * style.overline
    if lines and style.underline in _UNDERLINE_STYLES:
        lines.append(_UNDERLINE_STYLES[style.underline])
    if style.underline and style.underline_color is not None:
        lines.append(_hex(_rgb(style.underline_color, palette.FOREGROUND)))
    decoration = f"text-decoration:{' '.join(lines)};" if lines else ""
    return "font-weight:bold;" * style.bold + "font-style:italic;" * style.italic + decoration
