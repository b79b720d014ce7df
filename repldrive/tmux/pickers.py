"""Lists to pick from: one that fills a pane, as for choose-tree, and a menu that lies over a client's screen."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from repldrive.console.canvas import Canvas
from repldrive.console.keystrokes import Mouse
from repldrive.protocol.results import Frame, SessionRef
from repldrive.tmux import keys, styles, window_drawing
from repldrive.tmux.interaction import Key, Overlay, PaneMode, Reaction
from repldrive.tmux.layout.tree import Box
from repldrive.vt.style import PLAIN, Style

_STEPS = {"Up": -1, "k": -1, "C-p": -1, "Down": 1, "j": 1, "C-n": 1, "PPage": -10, "NPage": 10}
_STEPS |= {"Home": -(2**31), "g": -(2**31), "End": 2**31, "G": 2**31}
_LEAVING = ("q", "Escape", "C-c", "C-g")


class Item(NamedTuple):
    #: It may have tmux's styles in it.
    label: str
    #: None if it cannot be picked.
    commands: str | None
    #: The name of a key that picks it at once.
    key: str = ""


class _List:
    def __init__(self, items: list[Item], highlight: Style, first: int = 0) -> None:
        self._items, self._highlight = items, highlight
        self._choices = [number for number, item in enumerate(items) if item.commands is not None]
        self._at = self._choices.index(first) if first in self._choices else 0
        self._top = 0

    def lines(self, rows: int, cols: int) -> list[str]:
        current = self._choices[self._at] if self._choices else -1
        self._top = max(min(self._top, current), current - rows + 1, 0)
        return [
            styles.lay_out(item.label, self._highlight if number == current else PLAIN, cols)[0]
            for number, item in enumerate(self._items[self._top : self._top + rows], self._top)
        ]

    def click(self, row: int) -> Reaction:
        number = self._top + row
        return Reaction(self._items[number].commands or "", closes=True) if number in self._choices else Reaction()

    def press(self, key: Key) -> Reaction:
        if not isinstance(key, bytes):
            return Reaction()
        named = [number for number in self._choices if key in keys.codes(self._items[number].key or "None")]
        if named or (key == b"\r" and self._choices):
            return self.click((named[0] if named else self._choices[self._at]) - self._top)
        step = next((step for name, step in _STEPS.items() if key in keys.codes(name)), 0)
        self._at = max(min(self._at + step, len(self._choices) - 1), 0)
        return Reaction(closes=any(key in keys.codes(name) for name in _LEAVING))


class Chooser(PaneMode):
    def __init__(self, name: str, items: list[Item], highlight: Style, first: int) -> None:
        numbered = [
            item._replace(label=f"{f'({n})' * (n < 10):3} {item.label}", key=str(n) * (n < 10))
            for n, item in enumerate(items)
        ]
        self.name, self._list = name, _List(numbered, highlight, first)

    def draw(self, rows: int, cols: int) -> tuple[list[str], tuple[int, int] | None]:
        return self._list.lines(rows, cols), None

    def knows(self, key: bytes) -> bool:
        return key.isdigit() or any(key in keys.codes(name) for name in (*_STEPS, *_LEAVING, "Enter"))

    def press(self, key: Key) -> Reaction:
        return self._list.press(key)


class Menu(Overlay):
    def __init__(self, items: list[Item], highlight: Style, title: str, box: Box) -> None:
        super().__init__()
        self._list, self._title, self._box = _List(items, highlight), title, box

    def draw(self, canvas: Canvas, frame_of: Callable[[SessionRef], Frame | None]) -> None:
        box, canvas.cursor = self._box, None
        for y, line in enumerate(self._list.lines(box.rows, box.cols), box.top):
            canvas.put(y, box.left, line, box.cols)
        window_drawing.frame_around(canvas, box, self._title, "single", PLAIN)

    def press(self, key: Key) -> Reaction:
        if not isinstance(key, Mouse) or key.button or key.is_release:
            return self._list.press(key)
        is_inside = self._box.left <= key.col < self._box.right and self._box.top <= key.row < self._box.bottom
        return self._list.click(key.row - self._box.top) if is_inside else Reaction(closes=True)
