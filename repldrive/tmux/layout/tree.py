"""The tree of cells. A cell is a pane, or a row or column of cells with a border between each two."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

P = TypeVar("P")


class Axis(IntEnum):
    """Also the index of that length in a cell's `size`."""

    ACROSS = 0
    DOWN = 1

    @property
    def other(self) -> Axis:
        return Axis(1 - self)


class Box(NamedTuple):
    left: int
    top: int
    cols: int
    rows: int

    @property
    def right(self) -> int:
        """The first column past it, which is a border's."""
        return self.left + self.cols

    @property
    def bottom(self) -> int:
        return self.top + self.rows


@dataclass(eq=False)
class Cell(Generic[P]):
    #: Columns and rows.
    size: list[int]
    pane: P | None = None
    axis: Axis | None = None
    parts: list[Cell[P]] = field(default_factory=list)

    def copy(self) -> Cell[P]:
        return Cell(self.size[:], self.pane, self.axis, [part.copy() for part in self.parts])

    def become(self, other: Cell[P]) -> None:
        self.size, self.pane, self.axis, self.parts = other.size, other.pane, other.axis, other.parts

    def placed(self, left: int = 0, top: int = 0) -> Iterator[tuple[Cell[P], Box]]:
        """Itself and all that it holds, each with its place."""
        yield self, Box(left, top, *self.size)
        corner = [left, top]
        for part in self.parts:
            assert self.axis is not None
            yield from part.placed(*corner)
            corner[self.axis] += part.size[self.axis] + 1

    def leaves(self) -> list[Cell[P]]:
        return [cell for cell, _ in self.placed() if not cell.parts]

    def path_to(self, wanted: Cell[P]) -> list[Cell[P]]:
        """From itself down to that cell; empty if it does not hold it."""
        if self is wanted:
            return [self]
        return next(([self, *path] for part in self.parts if (path := part.path_to(wanted))), [])


class Layout(Generic[P]):
    def __init__(self, root: Cell[P], titles: str = "off") -> None:
        self.root = root
        #: "top" or "bottom", if each pane has a title there. At the window's edge that takes a row of the pane's.
        self.titles = titles

    def copy(self) -> Layout[P]:
        return Layout(self.root.copy(), self.titles)

    def cell_of(self, pane: P) -> Cell[P]:
        return next(cell for cell in self.root.leaves() if cell.pane is pane)

    def steps_up(self, cell: Cell[P]) -> list[tuple[Cell[P], Cell[P]]]:
        """Each cell that holds it, the nearest first, with the part of that which it is in."""
        return list(pairwise(self.root.path_to(cell)))[::-1]

    def boxes(self) -> dict[P, Box]:
        """Where each pane's own screen is."""
        found = {}
        for cell, box in self.root.placed():
            if cell.pane is not None:
                is_titled = self.titles != "off" and self.has_title_row(cell)
                top = box.top + (is_titled and self.titles == "top")
                found[cell.pane] = Box(box.left, top, box.cols, max(box.rows - is_titled, 1))
        return found

    def has_title_row(self, cell: Cell[P]) -> bool:
        if self.titles == "off":
            return False
        edge = 0 if self.titles == "top" else -1
        return all(up.axis is not Axis.DOWN or up.parts[edge] is down for up, down in self.steps_up(cell))

    def slack(self, cell: Cell[P], axis: Axis) -> int:
        """By how much it can shrink."""
        if not cell.parts:
            return max(cell.size[axis] - 1 - (axis is Axis.DOWN and self.has_title_row(cell)), 0)
        slacks = [self.slack(part, axis) for part in cell.parts]
        return sum(slacks) if cell.axis is axis else min(slacks)

    def stretch(self, cell: Cell[P], axis: Axis, change: int) -> None:
        """Parts that lie along the axis take turns, one column or row at a time."""
        cell.size[axis] += change
        if cell.axis is not axis:
            for part in cell.parts:
                self.stretch(part, axis, change)
            return
        step = 1 if change > 0 else -1
        while change:
            able = [part for part in cell.parts if step > 0 or self.slack(part, axis)]
            for part in (able or [max(cell.parts, key=lambda part: part.size[axis])])[: abs(change)]:
                self.stretch(part, axis, step)
                change -= step

    def resize(self, cols: int, rows: int) -> None:
        """It stays larger than that if its panes do not fit."""
        for axis, length in zip(Axis, (cols, rows), strict=True):
            self.stretch(self.root, axis, max(length - self.root.size[axis], -self.slack(self.root, axis)))

    def remove(self, cell: Cell[P]) -> None:
        """The cell before it gets its room, or else the one after. It may not be the last of all."""
        parent = self.root.path_to(cell)[-2]
        assert parent.axis is not None
        at = parent.parts.index(cell)
        self.stretch(parent.parts[at - 1 if at else 1], parent.axis, cell.size[parent.axis] + 1)
        del parent.parts[at]
        if len(parent.parts) == 1:
            parent.become(parent.parts[0])
