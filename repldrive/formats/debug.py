"""The debug format: the whole state of a screen, for a person to read and for a diff to show."""

from __future__ import annotations

import json
import re
from typing import Any

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.snapshot import Cell, Cursor, Snapshot, runs
from repldrive.vt.cells import to_cells
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Color, Style, restyle

HEADER = re.compile(r"=== TERMINAL (\d{1,9})x(\d{1,9}) ===")
FLAGS = ("bold", "dim", "italic", "blink", "reverse", "hidden", "strike", "overline")
UNDERLINES = ("", "underline", "double_underline", "curly_underline", "dotted_underline", "dashed_underline")

_COLOR_FIELDS = ("fg", "bg", "underline_color")
_CURSOR = re.compile(r"cursor: row=(\d{1,9}) col=(\d{1,9}) pending_wrap=(true|false) visible=(true|false)")
_ROW = re.compile(r" *\d+ \|(?: (.*))?")
_STYLED_CELL = re.compile(r" *\((\d{1,9}),(\d{1,9})\)((?: \S.*)?)")
_STYLE_PART = re.compile(
    rf' (?:({"|".join(_COLOR_FIELDS)})=(?:Indexed|Rgb)\((\d{{1,3}}(?:, \d{{1,3}}, \d{{1,3}})?)\)|link=(".*")$|(\w+))'
)


def render(snapshot: Snapshot) -> str:
    cursor = snapshot.cursor
    digits = max(len(str(snapshot.rows - 1)), 2)
    damaged = [y for y, row in enumerate(snapshot._rows) if row.version or y == cursor.row]
    lines = [
        f"=== TERMINAL {snapshot.rows}x{snapshot.cols} ===",
        f"cursor: row={cursor.row} col={cursor.col}"
        f" pending_wrap={json.dumps(cursor.pending_wrap)} visible={json.dumps(cursor.visible)}",
        f"modes: {' | '.join(snapshot.modes) or '(none)'}",
        "scroll_region: {}..{}".format(*snapshot.scroll_region),
        f"title: {json.dumps(snapshot.title, ensure_ascii=False)}",
        f"scrollback: {snapshot.scrollback} lines",
        "--- screen ---",
        *(f"{y:{digits}} | {line}".rstrip(" ") for y, line in enumerate(snapshot.lines)),
        "--- styles (non-default cells) ---",
        *(
            f" ({y},{x}) {description}"
            for y, row in enumerate(snapshot._rows)
            for start, cells, style in runs(row)
            if (description := describe(style))
            for x in range(start, start + len(cells))
        ),
        "--- damage ---",
        f"rows: {', '.join(map(str, damaged))}",
    ]
    return "\n".join(lines) + "\n"


def describe(style: Style | Cell) -> str:
    """Empty for the plain style."""
    parts = [f"{name}={describe_color(color)}" for name in _COLOR_FIELDS if (color := getattr(style, name)) is not None]
    parts += [flag for flag in FLAGS if getattr(style, flag)]
    parts += [UNDERLINES[style.underline], (style.link and f"link={json.dumps(style.link, ensure_ascii=False)}") or ""]
    return " ".join(filter(None, parts))


def describe_color(color: Color) -> str:
    if color is None:
        return "default"
    return f"Indexed({color})" if isinstance(color, int) else "Rgb({}, {}, {})".format(*color)


def parse(text: str) -> Snapshot:
    """All that `diff` compares. An error names the line."""
    lines = text.rstrip("\n").split("\n")

    def line(number: int, pattern: re.Pattern[str] | str, what: str) -> re.Match[str]:
        found = re.fullmatch(pattern, lines[number].rstrip(" ")) if number < len(lines) else None
        if not found:
            raise InputError(f"line {number + 1}: expected {what}")
        return found

    height, width = map(int, line(0, HEADER, "the header").groups())
    checks.size(height, width)
    row, col, pending_wrap, visible = line(1, _CURSOR, "the cursor").groups()
    modes = line(2, r"modes: (?:\(none\)|(.*))", "the modes")[1]
    top, bottom = line(3, r"scroll_region: (\d{1,9})\.\.(\d{1,9})", "the scroll region").groups()
    title = line(4, r'title: ("(?:[^"\\\x00-\x1f]|\\["\\])*")', "the title")[1]
    line(6, "--- screen ---", "'--- screen ---'")
    rows = [Row(0, to_cells(line(7 + y, _ROW, f"row {y}")[1] or "")) for y in range(height)]
    line(7 + height, r"--- styles .*", "the heading of the styles")
    for number in range(8 + height, len(lines)):
        if lines[number].startswith("--- damage"):
            break
        y, x, description = line(number, _STYLED_CELL, "a cell and its style").groups()
        try:
            checks.integer("the row", int(y), 0, height - 1)
            checks.integer("the column", int(x), 0, width - 1)
            styles = rows[int(y)].styles
            styles += [PLAIN] * (int(x) + 1 - len(styles))
            styles[int(x)] = _parse_style(description)
        except ValueError as error:
            raise InputError(f"line {number + 1}: {error}") from None
    cursor = Cursor(int(row), int(col), visible == "true", pending_wrap == "true")
    named = tuple(modes.split(" | ")) if modes else ()
    return Snapshot(tuple(rows), width, cursor, json.loads(title), named, (int(top), int(bottom)))


def _parse_style(description: str) -> Style:
    if _STYLE_PART.sub("", description):
        raise ValueError(f"{description.strip()!r} is not a style")
    fields: dict[str, Any] = {}
    for name, channels, link, word in _STYLE_PART.findall(description):
        if name:
            numbers = tuple(map(int, channels.split(",")))
            fields[name] = numbers if len(numbers) > 1 else numbers[0]
        elif link:
            fields["link"] = json.loads(link)
        elif word in FLAGS:
            fields[word] = True
        elif word in UNDERLINES:
            fields["underline"] = UNDERLINES.index(word)
        else:
            raise ValueError(f"{word!r} is not a style")
    return restyle(PLAIN, **fields)
