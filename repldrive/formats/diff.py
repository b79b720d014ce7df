"""Compares two stored screens, cell by cell."""

from __future__ import annotations

import re
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import astuple

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats import debug, json
from repldrive.formats.snapshot import Cursor, Snapshot
from repldrive.formats.textfile import read_text
from repldrive.vt.cells import to_cells
from repldrive.vt.row import Row
from repldrive.vt.style import Style

#: A debug snapshot of a large screen in which every cell has a style is smaller than this.
MAX_FILE_SIZE = 64 * 2**20

_JSON_START = re.compile(r'\s*\{\s*"(?:version|rows|cols|cursor|title|modes|scroll_region|scrollback|lines)"\s*:')
_JSON_MARK = re.compile(r'"scroll_region"\s*:')
#: Shown as their Unicode pictures, so that a file's bytes cannot act on the terminal that shows the diff.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if code != 10} | dict.fromkeys(range(127, 160), 0xFFFD)


class Stored(NamedTuple):
    snapshot: Snapshot
    #: The format has the terminal's state and styles, and not only text.
    is_full: bool


def load(path: Path, format: str | None = None) -> Stored:
    """Without `format`, the file's contents say which it is."""
    text = read_text(path, MAX_FILE_SIZE)
    try:
        return _parse(text, format or _format_of(text, path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _format_of(text: str, path: Path) -> str:
    if debug.HEADER.match(text.lstrip()):
        return "debug"
    # A screen may show the start of such a file, but a text snapshot's last row is rarely the brace that ends one.
    is_json = _JSON_START.match(text) and _JSON_MARK.search(text) and text.rstrip().endswith("}")
    return "json" if path.suffix == ".json" or (is_json and path.suffix != ".txt") else "text"


def _parse(text: str, format: str) -> Stored:
    if format != "text":
        return Stored(json.parse(text) if format == "json" else debug.parse(text.lstrip()), True)
    lines = text.translate(_CONTROL_PICTURES).rstrip("\n").split("\n")
    width = max(map(len, lines))
    if max(len(lines), width) > 100 * checks.MAX_SIZE:
        raise InputError("this is far too large to be a screen")
    return Stored(Snapshot(tuple(Row(0, to_cells(line)) for line in lines), width, Cursor(0, 0)), False)


def diff(old: Stored, new: Stored) -> str:
    """Empty if they are the same. Where either has only text, only text is compared."""
    before, after = old.snapshot, new.snapshot
    is_full = old.is_full and new.is_full
    lines = []
    if is_full:
        for was, now in zip(_state(before), _state(after), strict=True):
            lines += [f"- {was}", f"+ {now}"] * (was != now)
    for y, (left, right) in enumerate(zip_longest(before._rows, after._rows, fillvalue=Row())):
        lines += _text_changes(y, left, right)
        if is_full:
            lines += _style_changes(y, left, right)
    return "".join(line.translate(_CONTROL_PICTURES) + "\n" for line in lines)


def _state(snapshot: Snapshot) -> list[str]:
    row, col, visible, pending_wrap = astuple(snapshot.cursor)
    return [
        f"size {snapshot.rows}x{snapshot.cols}",
        f"cursor ({row},{col})" + " hidden" * (not visible) + " pending_wrap" * pending_wrap,
        f"modes {' | '.join(snapshot.modes)}",
        "scroll region {}..{}".format(*snapshot.scroll_region),
        f"title {snapshot.title!r}",
    ]


def _text_changes(y: int, left: Row, right: Row) -> list[str]:
    changed = [left.cell(x) != right.cell(x) for x in range(max(len(left.cells), len(right.cells)))]
    if not any(changed):
        return []
    marks = "".join("^" if is_changed else " " for is_changed in changed)
    lines = [f"- {left.text}", f"+ {right.text}", f"  {marks}"]
    return [f"row {y}, from column {changed.index(True)}:", *(line.rstrip(" ") for line in lines)]


def _style_changes(y: int, left: Row, right: Row) -> list[str]:
    def styles(x: int) -> tuple[Style, Style]:
        return left.style(x), right.style(x)

    lines = []
    for (old, new), group in groupby(range(max(len(left.styles), len(right.styles))), styles):
        if old != new:
            first, *others = group
            cells = f"({y},{first})" + (f"..({y},{others[-1]})" if others else "")
            lines += [
                f"{sign} {cells} {debug.describe(style) or 'default'}" for sign, style in (("-", old), ("+", new))
            ]
    return lines
