"""Moves the borders between panes."""

from __future__ import annotations

from repldrive.tmux.layout.tree import Axis, Cell, Layout, P


def _line_of(layout: Layout[P], cell: Cell[P], axis: Axis) -> tuple[list[Cell[P]], int] | None:
    """The nearest cells that lie along the axis, and which of them holds this one."""
    pairs = layout.steps_up(cell)
    return next(((up.parts, up.parts.index(down)) for up, down in pairs if up.axis is axis), None)


def move_border(layout: Layout[P], cell: Cell[P], axis: Axis, change: int) -> bool:
    """The one after the cell, or before it if it is the last. False if there is none."""
    if not (found := _line_of(layout, cell, axis)):
        return False
    parts, at = found[0], min(found[1], len(found[0]) - 2)
    if change > 0:
        taker, givers = parts[at], [*parts[at + 1 :], *reversed(parts[:at])]
    else:
        taker, givers = parts[at + 1], parts[at::-1]
    wanted = abs(change)
    for giver in givers:
        given = min(layout.slack(giver, axis), wanted)
        layout.stretch(taker, axis, given)
        layout.stretch(giver, axis, -given)
        wanted -= given
    return True


def set_length(layout: Layout[P], cell: Cell[P], axis: Axis, length: int) -> bool:
    if not (found := _line_of(layout, cell, axis)):
        return False
    parts, at = found
    change = length - parts[at].size[axis]
    return move_border(layout, cell, axis, -change if at == len(parts) - 1 else change)


def spread(layout: Layout[P], cell: Cell[P]) -> bool:
    """Gives its parts the same length, and the last what is left over. Returns whether that changed any."""
    if (axis := cell.axis) is None:
        return False

    def title_rows(cell: Cell[P]) -> int:
        return axis is Axis.DOWN and layout.has_title_row(cell)

    *others, _ = cell.parts
    room = cell.size[axis] - title_rows(cell)
    each = (room - len(others)) // len(cell.parts)
    lengths = [*[each] * len(others), room - (each + 1) * len(others)]
    changes = [length + title_rows(part) - part.size[axis] for part, length in zip(cell.parts, lengths, strict=True)]
    changes[-1] -= sum(changes) + sum(part.size[axis] + 1 for part in cell.parts) - 1 - cell.size[axis]
    if each < 1 or any(-change > layout.slack(part, axis) for part, change in zip(cell.parts, changes, strict=True)):
        return False
    for part, change in zip(cell.parts, changes, strict=True):
        layout.stretch(part, axis, change)
    return any(changes)


def spread_around(layout: Layout[P], cell: Cell[P]) -> None:
    """The nearest row or column that is not even yet."""
    any(spread(layout, around) for around in reversed(layout.root.path_to(cell)))


def drag_edge(layout: Layout[P], cell: Cell[P], axis: Axis, to: int) -> None:
    """Moves the border after the cell to that column or row. It may be that of a cell which holds this one."""
    pairs, box = layout.steps_up(cell), dict(layout.root.placed())[cell]
    if owner := next((down for up, down in pairs if up.axis is axis and up.parts[-1] is not down), None):
        move_border(layout, owner, axis, to - (box.right, box.bottom)[axis])
