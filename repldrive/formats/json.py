"""The JSON format of a snapshot. It has a line for each row, so that a change to a stored one can be reviewed."""

from __future__ import annotations

from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.snapshot import Cursor, Snapshot, runs
from repldrive.vt.cells import TAIL, Cells, to_cells, to_text
from repldrive.vt.row import Row
from repldrive.vt.style import PLAIN, Style, restyle

FORMAT_VERSION = 1

_Size = Annotated[int, Meta(ge=1, le=checks.MAX_SIZE)]


class _Run(Struct, omit_defaults=True):
    text: str
    style: Style = PLAIN
    #: Only where `text` alone would not say how it falls into columns. A wide character's second one is "".
    cells: list[str] | None = None


class _Line(Struct, omit_defaults=True):
    text: str
    wrapped: bool = False
    #: Left out when the whole row is plain.
    runs: list[_Run] | None = None


class _Cursor(Struct):
    row: int
    col: int
    visible: bool
    pending_wrap: bool


class _Versioned(Struct):
    version: int


class _Document(_Versioned):
    rows: _Size
    cols: _Size
    cursor: _Cursor
    title: str
    modes: tuple[str, ...]
    scroll_region: tuple[int, int]
    scrollback: int
    lines: list[_Line]


def render(snapshot: Snapshot) -> str:
    document = _Document(
        FORMAT_VERSION,
        snapshot.rows,
        snapshot.cols,
        _Cursor(**asdict(snapshot.cursor)),
        snapshot.title,
        snapshot.modes,
        snapshot.scroll_region,
        snapshot.scrollback,
        [_line(row) for row in snapshot._rows],
    )
    fields = asdict(document)
    lines = ",\n".join(f"    {_encode(line)}" for line in fields.pop("lines"))
    head = "".join(f'  "{name}": {_encode(value)},\n' for name, value in fields.items())
    return f'{{\n{head}  "lines": [\n{lines}\n  ]\n}}\n'


def _encode(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _line(row: Row) -> _Line:
    found = [_run(cells, style) for _, cells, style in runs(row)]
    is_plain = all(run.style == PLAIN and run.cells is None for run in found)
    return _Line(row.text.rstrip(" "), row.wrapped, None if is_plain else found)


def _run(cells: Cells, style: Style) -> _Run:
    text = to_text(cells)
    is_evident = tuple(to_cells(text)) == tuple(cells)
    return _Run(text, style, None if is_evident else [cell.replace(TAIL, "") for cell in cells])


def parse(text: str, screen_version: int = 0) -> Snapshot:
    try:
        version = msgspec.json.decode(text, type=_Versioned).version
        if version != FORMAT_VERSION:
            raise InputError(f"the snapshot has version {version}; this release reads version {FORMAT_VERSION}")
        document = msgspec.json.decode(text, type=_Document)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"this is not a JSON snapshot: {error}") from None
    if len(document.lines) != document.rows:
        raise InputError(f"rows is {document.rows}, but there are {len(document.lines)} lines")
    return Snapshot(
        tuple(_row(line, y) for y, line in enumerate(document.lines)),
        document.cols,
        Cursor(**asdict(document.cursor)),
        document.title,
        document.modes,
        document.scroll_region,
        document.scrollback,
        screen_version,
    )


def _row(line: _Line, y: int) -> Row:
    row = Row()
    row.wrapped = line.wrapped
    for run in line.runs or [_Run(line.text)]:
        checks.integer(f"an underline in line {y}", run.style.underline, 0, 5)
        cells = to_cells(run.text) if run.cells is None else tuple(cell or TAIL for cell in run.cells)
        row.put(len(row.cells), cells, restyle(run.style))
    if line.runs and row.text.rstrip(" ") != line.text:
        raise InputError(f"the text of line {y} differs from that of its runs")
    return row
