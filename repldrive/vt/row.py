"""One row of the screen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby

from repldrive.vt.cells import TAIL, Cells, concat, to_text
from repldrive.vt.style import PLAIN, Style


class Row:
    """Cells and their styles, each only as long as needed: the rest is blank and plain.

    `cells` ends where drawing ended, so a space that a program printed differs from an untouched cell.
    `styles` may be longer, where an erase left a background colour.
    """

    __slots__ = ("cells", "styles", "version", "wrapped")

    def __init__(self, version: int = 0, cells: Cells = "", styles: list[Style] | None = None) -> None:
        self.cells = cells
        self.styles = styles or []
        #: The screen's version when this row last changed.
        self.version = version
        #: The text goes on in the next row.
        self.wrapped = False

    def copy(self) -> Row:
        row = Row(self.version, self.cells, self.styles[:])
        row.wrapped = self.wrapped
        return row

    @property
    def text(self) -> str:
        cells = self.cells
        return cells if isinstance(cells, str) and TAIL not in cells else to_text(cells)

    @property
    def extent(self) -> int:
        """Columns that have been touched."""
        return max(len(self.cells), len(self.styles))

    @property
    def used_width(self) -> int:
        """Columns up to the last that is not a plain blank."""
        return self._width_without(lambda style: style == PLAIN)

    @property
    def visible_width(self) -> int:
        """Columns up to the last that shows anything."""
        return self._width_without(lambda style: not style.shows_on_blank)

    def _width_without(self, is_nothing: Callable[[Style], bool]) -> int:
        width = self.extent
        while width and self.cell(width - 1) == " " and is_nothing(self.style(width - 1)):
            width -= 1
        return width

    def text_before(self, x: int) -> str:
        return to_text(self.cells[:x]) + " " * (x - len(self.cells))

    def cell(self, x: int) -> str:
        return self.cells[x] if x < len(self.cells) else " "

    def style(self, x: int) -> Style:
        return self.styles[x] if x < len(self.styles) else PLAIN

    def runs(self, width: int) -> Iterator[tuple[Cells, Style]]:
        """The first `width` columns, in stretches of one style."""
        cells = self.cells if width <= len(self.cells) else concat(self.cells, " " * (width - len(self.cells)))
        x = 0
        for style, group in groupby(self.styles[:width]):
            start, x = x, x + len(list(group))
            if style is PLAIN and x == len(self.styles):
                x = start
                break
            yield cells[start:x], style
        if x < width:
            yield cells[x:width], PLAIN

    def put(self, x: int, cells: Cells, style: Style) -> None:
        self.put_styled(x, cells, [style] * len(cells))

    def put_styled(self, x: int, cells: Cells, styles: list[Style]) -> None:
        """There is a style for each cell."""
        old, old_styles = self.cells, self.styles
        end = x + len(cells)
        if type(old) is str and type(cells) is str and TAIL not in old:
            self.cells = f"{old[:x].ljust(x)}{cells}{old[end:]}"
        elif x >= len(old):
            self.cells = concat(old, " " * (x - len(old)), cells)
        else:
            self.cells = concat(self._before(x), cells, self._from(end))
        if x < len(old_styles):
            old_styles[x:end] = styles
        elif styles != [PLAIN] * len(styles):
            old_styles += [PLAIN] * (x - len(old_styles)) + styles

    def erase(self, start: int, end: int, fill: Style) -> None:
        if end < len(self.cells):
            self.put(start, " " * (end - start), fill)
            return
        self.cells = self._before(start)
        if fill is PLAIN and end >= len(self.styles):
            del self.styles[start:]
        else:
            self._paint(start, end, fill)

    def insert(self, x: int, count: int, fill: Style, width: int) -> None:
        count = min(count, width - x)
        if x < len(self.cells):
            self.cells = concat(self._before(x), " " * count, self._from(x))
        if fill is not PLAIN or x < len(self.styles):
            self._paint(x, x, fill)
            self.styles[x:x] = [fill] * count
        self.crop(width)

    def delete(self, x: int, count: int, fill: Style, width: int) -> None:
        count = min(count, width - x)
        self.cells = concat(self._before(x), self._from(x + count))
        del self.styles[x : x + count]
        if fill is not PLAIN:
            self._paint(width - count, width, fill)

    def part(self, start: int, end: int) -> Row:
        """A copy of those columns."""
        row = Row(self.version, self._from(start), self.styles[start:])
        row.crop(end - start)
        return row

    def paste(self, x: int, other: Row, width: int) -> None:
        """Puts another row's first `width` columns here."""
        self.erase(x, x + width, PLAIN)
        if other.cells:
            self.put(x, other.cells, PLAIN)
        if other.styles:
            self._paint(x, x + len(other.styles), PLAIN)
            self.styles[x : x + len(other.styles)] = other.styles

    def crop(self, width: int) -> None:
        self.cells = self._before(width)
        del self.styles[width:]

    # Cutting through a wide character leaves a blank in place of the half that stays.

    def _before(self, x: int) -> Cells:
        cells = self.cells
        return concat(cells[: x - 1], " ") if x < len(cells) and cells[x] == TAIL else cells[:x]

    def _from(self, x: int) -> Cells:
        cells = self.cells
        return concat(" ", cells[x + 1 :]) if x < len(cells) and cells[x] == TAIL else cells[x:]

    def _paint(self, start: int, end: int, style: Style) -> None:
        styles = self.styles
        if start > len(styles):
            styles += [PLAIN] * (start - len(styles))
        styles[start:end] = [style] * (end - start)


def text_of(rows: list[Row]) -> str:
    """Their texts without trailing spaces, joined by newlines. It is wanted for every verdict, so it goes in bulk."""
    try:
        return "\n".join([row.cells.rstrip(" ") for row in rows]).replace(TAIL, "")  # type: ignore[union-attr]
    except AttributeError:  # some row has a grapheme of several code points
        return "\n".join([row.text.rstrip(" ") for row in rows])
