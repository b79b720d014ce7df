"""Layout strings, such as `8205,80x24,0,0{40x24,0,0,0,39x24,41,0,1}`: a checksum, and then the cells."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from repldrive.tmux.layout.tree import Axis, Cell, Layout, P

#: Cells within cells, in a string that is read.
MAX_DEPTH = 100

_BRACKETS = {Axis.ACROSS: ("{", "}"), Axis.DOWN: ("[", "]")}
# A pane's id is optional, and is told from the next cell's width by the "x" after that.
_CELL = re.compile(r"([0-9]{1,9})x([0-9]{1,9}),[0-9]+,[0-9]+(?:,[0-9]++(?!x))?")


def write(layout: Layout[P], id_of: Callable[[P], int]) -> str:
    boxes = dict(layout.root.placed())

    def text_of(cell: Cell[P]) -> str:
        head = "{2}x{3},{0},{1}".format(*boxes[cell])
        if cell.axis is None:
            assert cell.pane is not None
            return f"{head},{id_of(cell.pane)}"
        opening, closing = _BRACKETS[cell.axis]
        return head + opening + ",".join(map(text_of, cell.parts)) + closing

    text = text_of(layout.root)
    return f"{checksum(text):04x},{text}"


def checksum(text: str) -> int:
    total = 0
    for byte in text.encode(errors="replace"):
        total = ((total >> 1 | (total & 1) << 15) + byte) & 0xFFFF
    return total


def read(text: str, panes: Sequence[P], longest: int) -> Cell[P]:
    """The panes take the cells in order, and the last cells go if there are too many. Raises ValueError."""
    given, _, body = text.partition(",")
    if not re.fullmatch("[0-9a-fA-F]{4}", given) or int(given, 16) != checksum(body):
        raise ValueError("invalid layout")
    root: Cell[P]
    root, end = _cell(body, 0, MAX_DEPTH, longest)
    if end < len(body):
        raise ValueError("invalid layout")
    if len(cells := root.leaves()) < len(panes):
        raise ValueError(f"have {len(panes)} panes but need {len(cells)}")
    if root.axis is not None:  # some releases of tmux wrote the outermost size wrong
        root.size = _size_of_parts(root, root.axis)
    if max(root.size) > longest or not all(_adds_up(cell) for cell, _ in root.placed()):
        raise ValueError("size mismatch after applying layout")
    for _ in cells[len(panes) :]:
        Layout(root).remove(root.leaves()[-1])
    for cell, pane in zip(root.leaves(), panes, strict=True):
        cell.pane = pane
    return root


def _cell(text: str, at: int, depth: int, longest: int) -> tuple[Cell[P], int]:
    found = _CELL.match(text, at)
    if not (found and depth and all(0 < int(length) <= longest for length in found.groups())):
        raise ValueError("invalid layout")
    cell: Cell[P] = Cell([int(found[1]), int(found[2])])
    at = found.end()
    cell.axis = next((axis for axis, pair in _BRACKETS.items() if text.startswith(pair[0], at)), None)
    if cell.axis is None:
        return cell, at
    while not cell.parts or text.startswith(",", at):
        part: Cell[P]
        part, at = _cell(text, at + 1, depth - 1, longest)
        cell.parts.append(part)
    if not text.startswith(_BRACKETS[cell.axis][1], at):
        raise ValueError("invalid layout")
    return cell if len(cell.parts) > 1 else cell.parts[0], at + 1


def _size_of_parts(cell: Cell[P], axis: Axis) -> list[int]:
    size = cell.parts[-1].size[:]
    size[axis] = sum(part.size[axis] + 1 for part in cell.parts) - 1
    return size


def _adds_up(cell: Cell[P]) -> bool:
    if (axis := cell.axis) is None:
        return True
    is_flush = all(part.size[axis.other] == cell.size[axis.other] for part in cell.parts)
    return is_flush and cell.size == _size_of_parts(cell, axis)
