"""Gives what the mouse does tmux's name for it, such as MouseDown1Pane, and finds what it points at."""

from __future__ import annotations

from repldrive.console.keystrokes import Mouse
from repldrive.tmux.layout import finding
from repldrive.tmux.model import Client, Pointer, Target

_MOTION, _WHEEL = 32, 64
_MODIFIERS = {"C-": 16, "M-": 8, "S-": 4}


class Gestures:
    def __init__(self, client: Client) -> None:
        self._client = client
        #: What is where on each row of the status line, as it was last drawn.
        self.status_ranges: dict[int, list[tuple[range, str]]] = {}
        #: Where the button that is held went down.
        self._press: Mouse | None = None
        self._is_dragging = False

    def in_window(self, mouse: Mouse) -> tuple[int, int]:
        """The column and the row."""
        return mouse.col - self._client.corner[1], mouse.row - self._client.corner[0]

    def read(self, mouse: Mouse) -> tuple[str, Pointer | None]:
        """A drag belongs to the place where it began."""
        number, start = (mouse.button & 3) + 1, self._press or mouse
        if mouse.button & _WHEEL:
            action, start = ("WheelUp", "WheelDown", "WheelLeft", "WheelRight")[number - 1], mouse
        elif mouse.is_release:
            action = f"MouseDragEnd{number}" if self._is_dragging else f"MouseUp{number}"
            self._press, self._is_dragging, self._client.drag = None, False, None
        elif mouse.button & _MOTION:
            self._is_dragging = self._press is not None
            action = f"MouseDrag{number}" if self._is_dragging else "MouseMove"
        else:
            action, start = f"MouseDown{number}", mouse
            self._press, self._is_dragging, self._client.drag = mouse, False, None
        place, target = self._find(start)
        held = "".join(name for name, bit in _MODIFIERS.items() if mouse.button & bit)
        pointer = target and Pointer(target, mouse, self.in_window(mouse), self.in_window(start))
        return held + action + place, pointer

    def _find(self, mouse: Mouse) -> tuple[str, Target | None]:
        session = self._client.session
        if mouse.row in self.status_ranges:
            meaning = next((meaning for cols, meaning in self.status_ranges[mouse.row] if mouse.col in cols), "")
            if link := next((link for link in session.links if meaning == f"window|{link.index}"), None):
                return "Status", Target.of(session, link)
            return "Status" + (meaning.title() if meaning in ("left", "right") else "Default"), Target.of(session)
        (col, row), window = self.in_window(mouse), session.current.window
        pane = finding.at_point(window.visible_boxes, col, row)
        if pane is None:
            return "", None
        return "Pane" if col < pane.box.right and row < pane.box.bottom else "Border", Target.of(session, None, pane)
