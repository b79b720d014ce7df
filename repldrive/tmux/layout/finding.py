"""Finds a pane by where it is."""

from __future__ import annotations

from collections.abc import Mapping

from repldrive.tmux.layout.tree import Box, Layout, P

POSITIONS = ("top", "bottom", "left", "right", "top-left", "top-right", "bottom-left", "bottom-right")


def at_point(boxes: Mapping[P, Box], col: int, row: int) -> P | None:
    """A border counts as a part of the pane above it, or to its left."""
    holds = (pane for pane, box in boxes.items() if box.left <= col <= box.right and box.top <= row <= box.bottom)
    return next(holds, None)


def point_of(position: str, layout: Layout[P]) -> tuple[int, int]:
    cols, rows = layout.root.size
    top, bottom = _usable_rows(layout)
    col = 0 if "left" in position else cols - 1 if "right" in position else cols // 2
    return col, top if "top" in position else bottom - 1 if "bottom" in position else rows // 2


def beside(layout: Layout[P], boxes: Mapping[P, Box], pane: P, way: str) -> list[P]:
    """Those that touch it on that side: "left", "right", "up" or "down". Past one edge comes the other."""
    is_across = way in ("left", "right")
    first, last = (0, layout.root.size[0]) if is_across else _usable_rows(layout)

    def spans(box: Box) -> tuple[int, int, int, int]:
        """Along the way, and then across it."""
        return (box.left, box.right, box.top, box.bottom) if is_across else (box.top, box.bottom, box.left, box.right)

    start, end, low, high = spans(boxes[pane])

    def touches(box: Box) -> bool:
        its_start, its_end, its_low, its_high = spans(box)
        if way in ("left", "up"):
            is_next = its_end == (last if start == first else start - 1)
        else:
            is_next = its_start == (first if end + 1 >= last else end + 1)
        return is_next and its_low <= high and its_high > low

    return [other for other, box in boxes.items() if other is not pane and touches(box)]


def _usable_rows(layout: Layout[P]) -> tuple[int, int]:
    return int(layout.titles == "top"), layout.root.size[1] - (layout.titles == "bottom")
