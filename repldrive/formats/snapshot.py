"""A screen at one moment."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Literal, NamedTuple, get_args

from msgspec.structs import asdict

from repldrive import checks
from repldrive.errors import InputError
from repldrive.vt.cells import TAIL, Cells
from repldrive.vt.modes import Mode
from repldrive.vt.row import Row
from repldrive.vt.screen import Screen
from repldrive.vt.style import Style, restyle

#: Each but the first is a module of this package with a `render` function.
Format = Literal["text", "debug", "json", "ansi", "html", "svg"]
FORMATS: tuple[Format, ...] = get_args(Format)


class Cursor(NamedTuple):
    row: int
    col: int
    visible: bool = True
    #: The last column is filled, and the next character will go on the next row.
    pending_wrap: bool = False


class Cell(Style, frozen=True):
    """One column of one row: its style's fields, and its text."""

    #: A whole grapheme; a space if blank; empty in the second column of a wide character.
    char: str = " "
    #: 1 or 2; 0 in the second column of a wide character.
    width: int = 1


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """An immutable copy of the active screen. Rows and columns count from 0.

    Two are equal if they look the same: size, text, styles and cursor.
    """

    _rows: tuple[Row, ...]
    cols: int
    cursor: Cursor
    title: str = ""
    modes: tuple[str, ...] = ()
    scroll_region: tuple[int, int] = (0, 0)
    #: Lines in history.
    scrollback: int = 0
    #: Grows whenever the screen may have changed.
    version: int = 0

    @classmethod
    def of(cls, screen: Screen) -> Snapshot:
        cursor, history = screen.cursor, screen.history
        return cls(
            tuple([_copy(row, screen.has_protected) for row in screen.rows]),
            screen.columns,
            Cursor(cursor.y, min(cursor.x, screen.columns - 1), not cursor.hidden, cursor.x == screen.columns),
            screen.title,
            tuple([mode.name for mode in _MODES if mode in screen.mode]),
            (screen.region[0], screen.region[1]),
            min(history.end - history.first + history.is_open, history.limit),
            screen.version,
        )

    @property
    def rows(self) -> int:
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
        checks.integer("row", row, 0, self.rows - 1)
        checks.integer("col", col, 0, self.cols - 1)
        cells = self._rows[row]
        char = cells.cell(col).replace(TAIL, "")
        return Cell(**asdict(cells.style(col)), char=char, width=bool(char) + (cells.cell(col + 1) == TAIL))

    def render(self, format: Format = "text") -> str:
        """The screen as "text", "debug", "json", "ansi", "html" or "svg"."""
        if format not in FORMATS:
            raise InputError(f"the format must be one of {', '.join(FORMATS)}; got {format!r}")
        if format == "text":
            return "".join(line + "\n" for line in self._lines)
        rendered: str = import_module(f"{__package__}.{format}").render(self)
        return rendered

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
