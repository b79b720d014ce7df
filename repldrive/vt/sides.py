"""Left and right margins (DECSLRM). Neovim and tmux set them for a moment, to scroll one half of a split window.

The screen itself knows nothing of them. While they are set, each operation comes through `perform`, and one that moves
text is done on a screen that has been narrowed to the columns between them.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from repldrive.vt.cells import to_cells
from repldrive.vt.cursor import Sides
from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen

Handler = Callable[..., object]

_SHIFTS_AT_CURSOR: set[Handler] = {
    *(Screen.insert_characters, Screen.delete_characters, Screen.insert_lines, Screen.delete_lines),
    *(Screen.insert_columns, Screen.delete_columns),
}
_SCROLLS: set[Handler] = {Screen.scroll_up, Screen.scroll_down, Screen.scroll_left, Screen.scroll_right}
# Each scrolls at an edge. Outside the margins, it only moves the cursor.
_STEPS: dict[Handler, Handler] = {
    Screen.index: Screen.cursor_down,
    Screen.reverse_index: Screen.cursor_up,
    Screen.back_index: Screen.cursor_back,
    Screen.forward_index: Screen.cursor_forward,
}
_STOPPED_BY_MARGINS: set[Handler] = {
    *(Screen.cursor_forward, Screen.cursor_back, Screen.backspace, Screen.tab),
    *(Screen.carriage_return, Screen.cursor_up1, Screen.cursor_down1),
}
_TO_A_COLUMN: set[Handler] = {Screen.cursor_position, Screen.cursor_to_column}


def set_sides_or_save_cursor(screen: Screen, left: int = 0, right: int = 0) -> None:
    """The two have one sequence."""
    if Mode.SIDE_MARGINS not in screen.mode:
        screen.save_cursor()
    elif (left := (left or 1) - 1) < (right := min(right or screen.columns, screen.columns) - 1):
        screen.sides = None if (left, right) == (0, screen.columns - 1) else Sides(left, right)
        perform(screen, Screen.cursor_position)


def perform(screen: Screen, handler: Handler, *arguments: Any) -> None:
    cursor, sides = screen.cursor, screen.sides
    if not sides:
        handler(screen, *arguments)
        return
    x, y = min(cursor.x, screen.columns - 1), cursor.y
    is_inside = sides.left <= x <= sides.right
    if handler in (Screen.linefeed, Screen.next_line):
        perform(screen, Screen.index)
        if handler is Screen.next_line or Mode.NEWLINE in screen.mode:
            perform(screen, Screen.carriage_return)
    elif handler in _SCROLLS or (is_inside and handler in (*_SHIFTS_AT_CURSOR, *_STEPS, Screen.repeat)):
        with _narrowed(screen, sides):
            handler(screen, *arguments)
    elif handler not in _SHIFTS_AT_CURSOR:
        _STEPS.get(handler, handler)(screen, *arguments)
        has_origin = Mode.ORIGIN in screen.mode
        if handler in _STOPPED_BY_MARGINS:
            cursor.x = max(cursor.x, sides.left * (x >= sides.left))
            cursor.x = min(cursor.x, sides.right) if x <= sides.right else cursor.x
        elif has_origin:
            cursor.x = min(max(cursor.x + sides.left * (handler in _TO_A_COLUMN), sides.left), sides.right)
        has_moved = (cursor.x, cursor.y) != (x, y) or handler in _TO_A_COLUMN or handler in _STOPPED_BY_MARGINS
        if screen.sides is sides and has_moved:
            screen.sides = Sides(sides.left, sides.right)


def draw(screen: Screen, text: str) -> None:
    cursor = screen.cursor
    for at, character in enumerate(text):
        sides = screen.sides
        assert sides
        if cursor.x + len(to_cells(character)) > screen.columns > sides.right + 1 and Mode.AUTO_WRAP in screen.mode:
            perform(screen, Screen.next_line)
        if sides.left <= min(cursor.x, screen.columns - 1) <= sides.right:
            with _narrowed(screen, screen.sides or sides):
                screen.draw(text[at:])
            return
        screen.draw(character)


@contextlib.contextmanager
def _narrowed(screen: Screen, sides: Sides) -> Iterator[None]:
    cursor, (left, right, is_wrap_pending) = screen.cursor, sides
    whole = rows, columns, _ = screen.rows, screen.columns, screen.on_alternate
    before = [row.part(left, right + 1) for row in rows]
    # As on the alternate screen, what scrolls off is no history.
    screen.rows, screen.columns, screen.on_alternate = [row.copy() for row in before], right + 1 - left, True
    x, cursor.x = cursor.x, min(max(cursor.x + is_wrap_pending - left, 0), screen.columns)
    try:
        yield
    finally:
        after, width = screen.rows, screen.columns
        screen.rows, screen.columns, screen.on_alternate = whole
    for row, old, new in zip(rows, before, after, strict=True):
        if (old.cells, old.styles) != (new.cells, new.styles):
            row.paste(left, new, width)
            row.version = screen.version
    is_wrap_pending = cursor.x == width and right + 1 < columns
    cursor.x = cursor.x + left - is_wrap_pending if left <= min(x, columns - 1) <= right else x
    screen.sides = Sides(left, right, is_wrap_pending and left <= x <= right)
