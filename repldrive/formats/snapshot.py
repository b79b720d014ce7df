"""A screen at one moment."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict

from repldrive import checks
from repldrive.errors import InputError
from repldrive.vt.cells import TAIL, Cells
from repldrive.vt.modes import Mode
from repldrive.vt.row import Row
from repldrive.vt.screen import Screen
from repldrive.vt.style import Color, Style, restyle

#: Each but the first is a module of this package with a `render` function.
Format = Literal["text", "debug", "json", "ansi", "html", "svg"]
FORMATS: tuple[Format, ...] = get_args(Format)


class Cursor(Struct, frozen=True):
    """Where the cursor is. With `pending_wrap`, the last column is filled, and what comes next goes on the next row."""

    row: int
    col: int
    visible: bool = True
    pending_wrap: bool = False


class Cell(Struct, frozen=True, kw_only=True, repr_omit_defaults=True):
    """One column of one row.

    char: A whole grapheme; a space if blank; empty in the second column of a wide character.
    width: 1 or 2; 0 in the second column of a wide character.
    fg, bg, underline_color: As the program sent it: None for the default, a palette index, or (red, green, blue).
    underline: 0 none, 1 single, 2 double, 3 curly, 4 dotted, 5 dashed.
    link: The target of an OSC 8 hyperlink.
    """

    char: str = " "
    width: int = 1
    fg: Color = None
    bg: Color = None
    bold: bool = False
    dim: bool = False
    italic: bool = False
    underline: int = 0
    underline_color: Color = None
    blink: bool = False
    reverse: bool = False
    hidden: bool = False
    strike: bool = False
    overline: bool = False
    link: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """An immutable copy of the active screen. Rows and columns count from 0. Get one from `snapshot()`.

    Two are equal if they look the same: size, text, styles and cursor. `scrollback` counts the lines in history, and
    `version` grows whenever the screen may have changed.
    """

    _rows: tuple[Row, ...]
    cols: int
    cursor: Cursor
    title: str = ""
    modes: tuple[str, ...] = ()
    scroll_region: tuple[int, int] = (0, 0)
    scrollback: int = 0
    version: int = 0

    @property
    def rows(self) -> int:
        """The height."""
        return len(self._rows)

    @cached_property
    def _lines(self) -> tuple[str, ...]:
        return tuple([row.text.rstrip(" ") for row in self._rows])

    @property
    def lines(self) -> list[str]:
        """One for each row, without trailing spaces."""
        return list(self._lines)

    @property
    def text(self) -> str:
        """As `capture` gives it: no blank rows at the end, and no final newline."""
        return "\n".join(self._lines).rstrip("\n")

    def cell(self, row: int, col: int) -> Cell:
        """The text and the style at one place."""
        checks.integer("row", row, 0, self.rows - 1)
        checks.integer("col", col, 0, self.cols - 1)
        cells = self._rows[row]
        char = cells.cell(col).replace(TAIL, "")
        style = asdict(cells.style(col))
        del style["protected"]
        return Cell(**style, char=char, width=bool(char) + (cells.cell(col + 1) == TAIL))

    def render(self, format: Format = "text") -> str:
        """The screen as "text", "debug", "json", "ansi", "html" or "svg"."""
        if format not in FORMATS:
            raise InputError(f"the format must be one of {', '.join(FORMATS)}; got {format!r}")
        if format == "text":
            return "".join(line + "\n" for line in self._lines)
        rendered: str = import_module(f"{__package__}.{format}").render(self)
        return rendered

    def __contains__(self, text: str) -> bool:
        return text in self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._looks == other._looks

    def __hash__(self) -> int:
        return hash(self._looks)

    def __repr__(self) -> str:
        return f"<Snapshot {self.rows}x{self.cols} {self.text[:60]!r}>"

    def __str__(self) -> str:
        return self.text

    @cached_property
    def _looks(self) -> tuple[object, ...]:
        rows = (tuple((tuple(cells), style) for _, cells, style in runs(row)) for row in self._rows)
        return self.cols, self.cursor, *rows


_MODES = tuple(Mode)


def snapshot_of(screen: Screen) -> Snapshot:
    cursor, history = screen.cursor, screen.history
    return Snapshot(
        tuple([_copy(row, screen.has_protected) for row in screen.rows]),
        screen.columns,
        Cursor(cursor.y, min(cursor.x, screen.columns - 1), not cursor.hidden, cursor.x == screen.columns),
        screen.title,
        tuple([mode.name for mode in _MODES if mode in screen.mode]),
        (screen.region[0], screen.region[1]),
        min(history.end - history.first + history.is_open, history.limit),
        screen.version,
    )


def _copy(row: Row, has_protected: bool) -> Row:
    """Protection is not a look, so a snapshot has none."""
    copy = row.copy()
    if has_protected:
        copy.styles = [restyle(style, protected=False) for style in row.styles]
    return copy


def runs(row: Row) -> Iterator[tuple[int, Cells, Style]]:
    """A row without its plain blank end, in stretches of one style, each with its first column."""
    x = 0
    for cells, style in row.runs(row.used_width):
        yield x, cells, style
        x += len(cells)
