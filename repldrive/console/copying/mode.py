"""Copy mode's state: the view, the cursor, the selection and the search."""

from __future__ import annotations

from dataclasses import dataclass

from repldrive.console.copying import motions
from repldrive.console.copying.search import Match, Search
from repldrive.console.copying.selection import Selection
from repldrive.console.copying.text import Point, Text


@dataclass
class Manners:
    """tmux's options of the same purpose."""

    is_vi: bool = True
    separators: str = ""
    wraps_search: bool = True


class CopyMode:
    def __init__(self, text: Text, rows: int, cursor: tuple[int, int]) -> None:
        """The text ends with the screen, which has that many rows, and the cursor is a place on that."""
        self.text, self.rows = text, rows
        self.manners = Manners()
        #: The row at the top of the view.
        self.top = self.history_size
        self.cursor = Point(self.top + cursor[0], cursor[1])
        self.selection: Selection | None = None
        self.is_rectangle = False
        self.search: Search | None = None
        self.shows_matches = False
        #: Where a search that is still being typed began: the view's top, and the cursor.
        self.search_origin: tuple[int, Point] | None = None
        self.mark: Point | None = None
        #: The last jump: its character, whether it went forward, and whether it stopped short.
        self.jump: tuple[str, bool, bool] | None = None
        self.shows_position = True
        self.leaves_at_bottom = self.is_over = False
        #: The column that the cursor keeps to from row to row, and the length of the row where it was last set.
        self._goal = 0, 0

    @property
    def history_size(self) -> int:
        return max(self.text.last + 1 - self.rows, 0)

    @property
    def scrolled(self) -> int:
        return self.history_size - self.top

    @property
    def selects_rectangle(self) -> bool:
        return self.is_rectangle and self.selection is not None

    def go(self, to: Point) -> None:
        """The view moves as little as it must."""
        self.cursor = to
        self.top = max(min(self.top, to.row), to.row - self.rows + 1)
        if self.selection:
            self.selection.extend(to)

    def leap(self, to: Point) -> None:
        """If the view must move, that row comes a quarter of the way up."""
        if not 0 <= to.row - self.top < self.rows:
            self.top = 0 if to.row < self.rows else min(to.row + self.rows // 4 - self.rows, self.history_size)
        self.go(to)

    def scroll_to(self, top: int) -> None:
        """The cursor keeps its place in the view."""
        top = max(min(top, self.history_size), 0)
        row, self.top = self.cursor.row + top - self.top, top
        self.go(Point(row, self.cursor.col))

    def move_rows(self, down: int, scroll: int = 0, *, is_page: bool = False) -> None:
        """From the end of a row, the cursor goes to the end of the other."""
        text, (row, col) = self.text, self.cursor
        if col != text.length(row):
            self._goal = col, text.length(row)
        self.top = max(min(self.top + scroll, self.history_size), 0)
        row = max(min(row + down, text.last), 0)
        col, length_then = (col, 0) if self.selects_rectangle else self._goal
        if not is_page and self.selection and self.selection.is_of_lines:
            self.go(Point(row, 0))
            self.go(Point(row, text.length(row) * (self.selection.head >= self.selection.anchor)))
        elif not self.selects_rectangle and (col > text.length(row) or (length_then <= col != text.length(row))):
            self.go(motions.end_of_line(text, Point(row, col)) if is_page else Point(row, text.length(row)))
        elif row != self.cursor.row or is_page:
            self.go(Point(row, col))
        else:
            self.cursor = Point(row, col)
        self.is_over |= self.leaves_at_bottom and scroll > 0 and not self.scrolled

    def scroll(self, step: int) -> None:
        """By one row, if there is one."""
        self.move_rows(step * (0 <= self.top + step <= self.history_size), step)

    def page(self, way: int, *, is_half: bool) -> None:
        rows = way * (1 if self.rows <= 2 else self.rows // 2 if is_half else self.rows - 2)
        # At either end tmux moves the cursor a whole page, besides what there was left to scroll.
        left = self.scrolled if way > 0 else self.top
        extra = way * left * (left < abs(rows))
        self.move_rows(rows + extra, rows, is_page=True)

    def find(self, *, reverses: bool = False) -> None:
        if not (search := self.search):
            return
        start, is_vi, is_forward = self.cursor, self.manners.is_vi, search.is_forward != reverses
        if is_forward and is_vi:
            start = Point(start.row, start.col + 1)
        found = search.find(self.text, start, is_forward=is_forward, wraps=self.manners.wraps_search)
        self.shows_matches = found is not None
        if found:
            self.leap(found.start)
            if is_forward and not is_vi:
                # As in tmux, a selection stops at the start of the match.
                is_at_wrap = found.end.col >= self.text.cols and self.text.wraps(found.end.row)
                self.cursor = Point(found.end.row + 1, 0) if is_at_wrap else found.end
                self.top = max(self.top, self.cursor.row - self.rows + 1)

    def clear_selection(self) -> None:
        self.selection = None
        if not self.is_rectangle:
            self.cursor = min(self.cursor, Point(self.cursor.row, self.text.length(self.cursor.row)))

    def matches_in(self, y: int) -> list[Match]:
        return self.search.in_line(self.text, self.text.line(y)) if self.search and self.shows_matches else []

    def match_at_cursor(self) -> Match | None:
        near = [each for each in self.matches_in(self.cursor.row) if each.start <= self.cursor <= each.end]
        return near[-1] if near else None

    def word_at_cursor(self) -> str:
        text, at, separators = self.text, self.cursor, self.manners.separators
        if text.cell(at) in f" {separators}":
            return ""
        first, last = motions.word_around(text, at, separators)
        word = Selection(first)
        word.extend(Point(last.row, last.col + 1))
        return word.text(text, is_rectangle=False, is_vi=False).strip(f" {separators}")

    def selected_text(self) -> str:
        """With no selection, the match that the cursor is at."""
        if self.selection:
            return self.selection.text(self.text, is_rectangle=self.is_rectangle, is_vi=self.manners.is_vi)
        return found.text if (found := self.match_at_cursor()) else ""

    def replace_text(self, text: Text, rows: int) -> None:
        """The view stays as far from the bottom as it was."""
        scrolled, in_view = self.scrolled, self.cursor.row - self.top
        self.text, self.rows, self.selection, self.mark = text, rows, None, None
        self.top = max(self.history_size - scrolled, 0)
        self.cursor = Point(min(self.top + min(in_view, rows - 1), text.last), min(self.cursor.col, text.cols))
