"""Makes room for one more pane."""

from __future__ import annotations

from repldrive.tmux.layout.tree import Axis, Cell, Layout, P


class NoRoom(Exception):
    pass


def split(layout: Layout[P], cell: Cell[P], pane: P, axis: Axis, length: int | None, *, before: bool) -> None:
    """`cell` is a pane's, or the root for a pane that spans the window. After `NoRoom` the layout is spoilt."""
    whole = cell.size[axis]
    if whole < 3 + (axis is Axis.DOWN and layout.has_title_row(cell)):
        raise NoRoom
    if length is None:
        second = (whole - 1) // 2
    elif before:
        second = whole - 1 - length if length < whole else whole
    else:
        second = length
    second = max(min(second, whole - 2), 1)
    kept = second if before else whole - 1 - second
    added, size = Cell(cell.size[:], pane), cell.size[:]
    added.size[axis] = whole - 1 - kept
    parent = next(iter(layout.root.path_to(cell)[-2:-1]), None)
    _scale(layout, cell, axis, kept)
    if parent and parent.axis is axis:
        parent.parts.insert(parent.parts.index(cell) + (not before), added)
        return
    parts = cell.parts if cell.axis is axis else [Cell(cell.size, cell.pane, cell.axis, cell.parts)]
    cell.become(Cell(size, None, axis, [added, *parts] if before else [*parts, added]))


def _scale(layout: Layout[P], cell: Cell[P], axis: Axis, length: int) -> None:
    """Its parts keep their proportions, as far as each keeps a column or row."""
    if length < 1 or (cell.axis is axis and length < 2 * len(cell.parts) - 1):
        raise NoRoom
    was, cell.size[axis] = cell.size[axis], length
    left = length
    for others, part in zip(reversed(range(len(cell.parts))), cell.parts, strict=True):
        share = length
        if cell.axis is axis:
            least = part.size[axis] - layout.slack(part, axis)
            reserved = max(2 * others, least)
            share = part.size[axis] * length // was
            share = max(min(share, left - reserved) if left >= reserved else share, 1) if others else left
            left -= share + 1
        _scale(layout, part, axis, share)
