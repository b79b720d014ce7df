"""The five layouts that have names. Each makes the window larger if the panes would not fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from repldrive.tmux.layout.resizing import spread
from repldrive.tmux.layout.tree import Axis, Cell, Layout, P

NAMES = ("even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled")

#: For an axis and the length that there is: the main pane's length, and that of the others or 0.
Wishes = Callable[[Axis, int], tuple[int, int]]


def apply(layout: Layout[P], name: str, panes: Sequence[P], wishes: Wishes) -> None:
    if len(panes) < 2:
        return
    size, axis = layout.root.size, Axis.ACROSS if name.endswith("horizontal") else Axis.DOWN
    if name == "tiled":
        layout.root = _tiled(size, panes)
    elif name.startswith("even"):
        layout.root = _line(size, panes, axis)
        spread(layout, layout.root)
    else:
        layout.root = _beside_main(size, panes, axis, *wishes(axis.other, size[axis.other] - 1))
        spread(layout, layout.root.parts[1])


def _line(size: list[int], panes: Sequence[P], axis: Axis, each: int = 1) -> Cell[P]:
    """The last pane gets what is left over."""
    line: Cell[P] = Cell(size[:], None, axis, [Cell(size[:], pane) for pane in panes])
    line.size[axis] = max(size[axis], len(panes) * (each + 1) - 1)
    for part in line.parts:
        part.size[axis] = each
    line.parts[-1].size[axis] = line.size[axis] - (len(panes) - 1) * (each + 1)
    return line if len(panes) > 1 else line.parts[0]


def _beside_main(size: list[int], panes: Sequence[P], axis: Axis, main: int, rest: int) -> Cell[P]:
    """`axis` is the one along which the other panes lie."""
    room = size[axis.other] - 1
    main = room - rest if 0 < rest <= room - main and main + 1 < room else main
    main = max(min(main, room - 1), 1)
    others_size = size[:]
    others_size[axis.other] = max(room - main, 1)
    others = _line(others_size, panes[1:], axis)
    first, whole = Cell(others.size[:], panes[0]), others.size[:]
    first.size[axis.other] = main
    whole[axis.other] += main + 1
    return Cell(whole, None, axis.other, [first, others])


def _tiled(size: list[int], panes: Sequence[P]) -> Cell[P]:
    down = across = 1
    while down * across < len(panes):
        down, across = (down + 1, across) if down == across else (down, across + 1)
    width, height = (max((length + 1) // count - 1, 1) for length, count in zip(size, (across, down), strict=True))
    cols, rows = max(size[0], across * (width + 1) - 1), max(size[1], down * (height + 1) - 1)
    heights = [*[height] * (down - 1), rows - (down - 1) * (height + 1)]
    lines = [_line([cols, heights[y]], panes[y * across :][:across], Axis.ACROSS, width) for y in range(down)]
    return Cell([cols, rows], None, Axis.DOWN, lines)
