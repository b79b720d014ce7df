"""A snapshot as a picture that needs nothing else. Each piece of text is pinned to its columns, whatever the font."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repldrive.formats import glyphs, picture
from repldrive.formats.picture import Stretch, escape
from repldrive.formats.snapshot import Snapshot

FONT_SIZE = 15
#: Odd, so that a line through the middle of a cell falls on one pixel.
CELL_WIDTH, CELL_HEIGHT = 9, 19
BASELINE = 14.5
PADDING = 16

_WORDS = re.compile(r"\S+(?: \S+)*")


def render(snapshot: Snapshot) -> str:
    width, height = snapshot.cols * CELL_WIDTH + 2 * PADDING, snapshot.rows * CELL_HEIGHT + 2 * PADDING
    stretches = [(y, stretch) for y in range(snapshot.rows) for stretch in picture.stretches(snapshot, y)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            f' font-family="{picture.FONTS}" font-size="{FONT_SIZE}" role="img" xml:space="preserve">',
            f"<title>{escape(snapshot.title or 'Terminal')}</title>",
            f'<rect width="{width}" height="{height}" rx="8" fill="{picture.page_colors(snapshot)[1]}"/>',
            f'<g transform="translate({PADDING} {PADDING})" shape-rendering="crispEdges"'
            ' style="font-variant-ligatures:none;white-space:pre">',
            *(
                _boxes([(stretch.x, y, stretch.x + len(stretch.cells), y + 1)], stretch.background)
                for y, stretch in stretches
                if stretch.background
            ),
            *(element for y, stretch in stretches for element in _foreground(stretch, y)),
            "</g>",
            "</svg>\n",
        ]
    )


def _foreground(stretch: Stretch, y: int) -> Iterator[str]:
    boxes: list[glyphs.Box] = []
    for offset, text, width in picture.pieces(stretch.cells):
        x = stretch.x + offset
        if shape := glyphs.shape(text):
            for left, top, right, bottom in shape:
                box = (x + left, y + top, x + right, y + bottom)
                if boxes and boxes[-1][1:] == (box[1], box[0], box[3]):  # it goes straight on from the last one
                    box = (boxes.pop()[0], *box[1:])
                boxes.append(box)
        elif not text.isascii():
            yield _text(stretch, f'x="{(x + width / 2) * CELL_WIDTH:g}" text-anchor="middle"', y, text)
        else:
            spans = [(0, len(text))] if "decoration" in stretch.css else [w.span() for w in _WORDS.finditer(text)]
            for start, end in spans:
                place = f'x="{(x + start) * CELL_WIDTH}" textLength="{(end - start) * CELL_WIDTH}"'
                yield _text(stretch, place, y, text[start:end])
    if boxes:
        yield _boxes(boxes, stretch.color)


def _text(stretch: Stretch, place: str, y: int, text: str) -> str:
    style = f' style="{stretch.css}"' if stretch.css else ""
    element = f'<text {place} y="{y * CELL_HEIGHT + BASELINE}" fill="{stretch.color}"{style}>{escape(text)}</text>'
    return f'<a href="{escape(stretch.link)}">{element}</a>' if stretch.link else element


def _boxes(boxes: list[glyphs.Box], color: str) -> str:
    outline = "".join(
        f"M{left * CELL_WIDTH:g} {top * CELL_HEIGHT:g}H{right * CELL_WIDTH:g}"
        f"V{bottom * CELL_HEIGHT:g}H{left * CELL_WIDTH:g}z"
        for left, top, right, bottom in boxes
    )
    return f'<path d="{outline}" fill="{color}"/>'
