"""A pane's input. As in tmux, a sender does not wait for the program to read."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from repldrive.errors import ExitedError, ReplDriveError
from repldrive.protocol.panes import TimeToRefuse
from repldrive.protocol.requests import Type
from repldrive.tmux.context import Context
from repldrive.tmux.model import Client, Pane, Pointer
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError
from repldrive.vt.keys import encode_mouse
from repldrive.vt.modes import Mode

#: Bytes and writes that may wait for one program.
MAX_UNSENT = 64 * 2**20
WRITE_COST = MAX_UNSENT // 10_000
#: Seconds that a command stays to hear of a refusal. Only a write that has to wait takes any of them.
PATIENCE = 0.25

# Bits of a mouse event's button: it moves; and it moves with no button held.
_MOTION, _PASSING = 0b100000, 0b100011


def send(state: State, pane: Pane, data: bytes) -> asyncio.Task[str | None]:
    """The task ends with what went wrong, if anything did."""
    ref, cost = pane.ref, len(data) + WRITE_COST
    if pane.unsent + cost > MAX_UNSENT:
        raise TmuxError(f"pane %{pane.id} has too much input that its program has not read; nothing was sent")
    pane.unsent += cost

    async def write() -> str | None:
        try:
            async with pane.typing:
                if data:
                    await state.engine.handle(Type(ref, None, data))
        except ExitedError:
            pass
        except ReplDriveError as error:
            state.report(error.args[0])
            return str(error.args[0])
        finally:
            pane.unsent -= cost
        return None

    return in_background(write())


def send_for(state: State, client: Client, pane: Pane, data: bytes) -> None:
    """What goes wrong is shown on its status line."""

    def report(write: asyncio.Task[str | None]) -> None:
        if not write.cancelled() and (problem := write.result()):
            client.tell(problem, 0)

    try:
        send(state, pane, data).add_done_callback(report)
    except TmuxError as error:
        client.tell(error.args[0], 0)


def pass_pointer(context: Context, pointer: Pointer) -> None:
    """To the program under it, if that takes such an event."""
    pane, mouse, (col, row) = pointer.target.pane, pointer.mouse, pointer.point
    box, modes = pane.box, set(context.state.screen(pane).modes)
    is_motion, is_passing = mouse.button & _MOTION, mouse.button & _PASSING == _PASSING
    wanted = {Mode.MOUSE_MOTION} if is_passing else {Mode.MOUSE_MOTION, Mode.MOUSE_DRAG} if is_motion else modes
    if (
        box.left <= col < box.right
        and box.top <= row < box.bottom
        and modes & wanted
        and pane.takes_input
        and not pane.mode
    ):
        data = encode_mouse(mouse.button, row - box.top, col - box.left, modes, mouse.is_release)
        deliver(context, [pane] * bool(data), lambda *_: data)


def listeners(pane: Pane) -> list[Pane]:
    """Those that get a key which is sent to it."""
    shares = pane.options.is_on("synchronize-panes")
    near = [other for other in pane.window.visible_boxes if other.options.is_on("synchronize-panes") and not other.mode]
    return [other for other in dict.fromkeys([pane, *near * shares]) if other.takes_input]


def deliver(context: Context, panes: list[Pane], encode: Callable[[Pane, frozenset[int]], bytes]) -> None:
    """`encode` is given each pane, and its modes."""
    for pane in panes:
        data = encode(pane, context.state.screen(pane).modes)
        patience = PATIENCE + context.state.ask(TimeToRefuse(pane.ref, data), 0.0)
        context.afterwards.append(partial(_report, context, send(context.state, pane, data), patience))


async def _report(context: Context, write: asyncio.Task[str | None], patience: float) -> None:
    await asyncio.wait([write], timeout=patience)
    if write.done() and (problem := write.result()):
        context.fail(problem)
