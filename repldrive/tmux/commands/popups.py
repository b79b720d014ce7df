"""display-popup: a program on a terminal of its own, over a client's screen."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from repldrive.console.canvas import Canvas
from repldrive.console.keystrokes import Mouse, Pasted
from repldrive.protocol.results import Frame, SessionRef
from repldrive.tmux import arranging, keyboard, keys, spawning, styles, watching, window_drawing
from repldrive.tmux.commands import overlays
from repldrive.tmux.context import Context, command
from repldrive.tmux.interaction import Key, Overlay, Reaction
from repldrive.tmux.layout.tree import Box
from repldrive.tmux.model import Client, Pane
from repldrive.tmux.registry import Call
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError, share
from repldrive.vt.keys import encode_mouse
from repldrive.vt.modes import Mode
from repldrive.vt.style import PLAIN, Style

#: The status of a popup that was closed while its program ran: that of a hang-up.
_HUNG_UP = 129


class Popup(Overlay):
    def __init__(
        self, state: State, client: Client, pane: Pane, title: str, lines: str, looks: tuple[Style, Style]
    ) -> None:
        """`looks` is the style of the inside, and that of the border."""
        super().__init__()
        self._state, self._client, self._pane, self.ref = state, client, pane, pane.ref
        self._title, self._lines, self._looks = title, lines, looks
        self._has_ended, self.status = False, _HUNG_UP

    async def live(self, closes_at: Callable[[int], bool]) -> None:
        """Its program does not outlast it."""
        assert self.ref
        ending = asyncio.create_task(watching.exit_code(self._state, self.ref))
        closing = asyncio.create_task(self.closed.wait())
        await asyncio.wait([ending, closing], return_when=asyncio.FIRST_COMPLETED)
        if not closing.done():
            code = ending.result() or 0
            self._has_ended, self.status = True, code if code >= 0 else 128 - code
            if closes_at(self.status):
                self._client.close_overlay(self)
        await closing
        await arranging.hang_up(self._state, self._pane)

    def draw(self, canvas: Canvas, frame_of: Callable[[SessionRef], Frame | None]) -> None:
        box, frame, (tint, border) = self._pane.box, frame_of(self._pane.ref), self._looks
        for y, line in enumerate(frame.lines[: box.rows] if frame else [""] * box.rows, box.top):
            shown = line if tint is PLAIN else styles.tinted(line, tint, box.cols)
            canvas.put(y, box.left, shown, box.cols, may_be_wider=bool(frame and frame.cols > box.cols))
        if self._lines != "none":
            window_drawing.frame_around(canvas, box, self._title, self._lines, border)
        canvas.cursor, canvas.modes = None, frame.modes if frame else ()
        if frame and Mode.CURSOR_VISIBLE in frame.modes and not self._has_ended:
            canvas.place_cursor(box.top + frame.cursor[0], box.left + frame.cursor[1])

    def press(self, key: Key) -> Reaction:
        pane, box = self._pane, self._pane.box
        if self._has_ended:
            return Reaction(closes=key in (b"\x1b", b"\x03"))
        if isinstance(key, Mouse):
            row, col, modes = key.row - box.top, key.col - box.left, set(self._state.screen(pane).modes)
            is_inside = 0 <= row < box.rows and 0 <= col < box.cols
            data = encode_mouse(key.button, row, col, modes, key.is_release) if is_inside else b""
        else:
            data = key.data if isinstance(key, Pasted) else keys.for_terminal(key, pane.term)
        keyboard.send_for(self._state, self._client, pane, data)
        return Reaction()


@command(
    "display-popup popup",
    "[-BCE] [-b border-lines] [-c target-client] [-d start-directory] [-e environment] [-h height] [-s style]"
    " [-S border-style] [-t target-pane] [-T title] [-w width] [-x position] [-y position] [shell-command ...]",
)
async def display_popup(context: Context, call: Call) -> None:
    client, target = context.find_client(call.get("c")), context.find(call.get("t"))
    if "C" in call:
        return client.close_overlay(client.overlay)
    overlays.check_free(client, call)
    options, room = target.window.options, client.size
    lines = "none" if "B" in call else call.get("b") or options["popup-border-lines"]
    if lines not in (*window_drawing.LINES, "none"):
        raise TmuxError(f"popup-border-lines unknown value: {lines}")
    edge = int(lines != "none")
    cols, rows = share("width", call.get("w") or "50%", room.cols), share("height", call.get("h") or "50%", room.rows)
    outer = overlays.placed(context, call, client, target, cols, rows)
    if min(outer.cols, outer.rows) <= 2 * edge:
        raise TmuxError("the popup is too small")
    box = Box(outer.left + edge, outer.top + edge, outer.cols - 2 * edge, outer.rows - 2 * edge)
    pane = await spawning.new_popup(context, call, target, box)
    inside, border = call.get("s") or options["popup-style"], call.get("S") or options["popup-border-style"]
    title = context.expand(call.get("T") or "", target)
    popup = Popup(context.state, client, pane, title, lines, (styles.parse(inside), styles.parse(border)))
    closings = len(call.flags.get("E", ()))
    in_background(popup.live(lambda status: closings == 1 or (closings > 1 and not status)))
    return await overlays.show(context, call, client, popup)
