"""tmux's styles, such as `fg=red,bold`, and text that has them in it as `#[fg=red]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from repldrive.vt.cells import to_cells
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Color, Style, restyle, transition
from repldrive.vt.styled import pack, unpack

_COLOURS = "black red green yellow blue magenta cyan white".split()
_ATTRIBUTES = {"bright": "bold", "italics": "italic", "strikethrough": "strike", "underscore": "underline"}
_ATTRIBUTES |= {name: name for name in ("bold", "dim", "blink", "reverse", "hidden", "overline")}
_MARKUP = re.compile(r"#\[([^\]]*)\]|##")


class Span(NamedTuple):
    text: str
    style: Style
    #: "left", "centre" or "right".
    align: str
    #: What a click on it means, such as "window|2".
    range: str


def printable(text: str) -> str:
    """A title or a name stays text, and cannot command the terminal."""
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def painted(text: str, style: Style) -> str:
    return transition(PLAIN, style) + printable(text) + transition(style, PLAIN)


def _colour(name: str, default: Color) -> Color:
    """X11's further names come out as the default."""
    if re.fullmatch("#[0-9a-f]{6}", name):
        return int(name[1:3], 16), int(name[3:5], 16), int(name[5:], 16)
    if found := re.fullmatch(r"(?:colou?r)?([0-9]{1,3})", name):
        return min(int(found[1]), 255)
    bare = name.removeprefix("bright")
    return _COLOURS.index(bare) + 8 * (bare != name) if bare in _COLOURS else None if name == "terminal" else default


@lru_cache(256)
def parse(text: str, style: Style = PLAIN, default: Style | None = None) -> Style:
    """`style`, changed. `default` is what that word goes back to."""
    default = default or style
    for word in re.split(r"[ ,|\n]+", text.lower()):
        name, _, value = word.partition("=")
        changes: dict[str, Any] = {}
        if word == "default":
            style = default
        elif word == "none":
            style = restyle(PLAIN, fg=style.fg, bg=style.bg)
        elif name in ("fg", "bg"):
            changes[name] = _colour(value, getattr(default, name))
        elif field := _ATTRIBUTES.get(word.removeprefix("no").rpartition("-")[2]):
            changes[field] = not word.startswith("no")
        style = restyle(style, **changes)
    return style


def spans(text: str, base: Style) -> Iterator[Span]:
    span, at, default = Span("", base, "left", ""), 0, base
    for found in _MARKUP.finditer(text):
        yield span._replace(text=printable(text[at : found.start()]) + "#" * (found[1] is None))
        at, words = found.end(), found[1] or ""
        span = span._replace(style=parse(words, span.style, default))
        default = span.style if "push-default" in words else base if "pop-default" in words else default
        for name, value in re.findall(r"\b(align|range|norange)\b=?([\w|-]*)", words):
            span = (
                span._replace(align=value.removeprefix("absolute-")) if name == "align" else span._replace(range=value)
            )
    yield span._replace(text=printable(text[at:]))


def lay_out(text: str, base: Style, width: int, fill: str = " ") -> tuple[str, list[tuple[range, str]]]:
    """One row of styled text, and the columns of each range in it. Where parts collide, the left one shows."""
    row, ranges, parts = Row(0, fill * width, [base] * width), [], list(spans(text, base))
    for align in ("right", "centre", "left"):
        group = [(span, to_cells(span.text)) for span in parts if span.align == align and span.text]
        spare = max(width - sum(len(cells) for _, cells in group), 0)
        x = {"left": 0, "centre": spare // 2, "right": spare}[align]
        for span, cells in group:
            if x < width:
                row.put(x, cells, span.style)
                ranges.append((range(x, x + len(cells)), span.range))
            x += len(cells)
    row.crop(width)
    return pack(row, width), ranges[::-1]


def tinted(line: str, tint: Style, width: int) -> str:
    """With the colours of `tint` wherever it has the default ones."""
    row = unpack(line, 2 * len(line) + 1)[0]
    own = [row.style(x) for x in range(width)]
    changed = {
        each: restyle(each, fg=tint.fg if each.fg is None else each.fg, bg=tint.bg if each.bg is None else each.bg)
        for each in set(own)
    }
    row.styles = [changed[each] for each in own]
    return pack(row, width)
