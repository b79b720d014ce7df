"""Follows each pane's program from its start to its end, and each window's silence."""

from __future__ import annotations

import asyncio
import contextlib
import time

from repldrive.errors import ReplDriveError
from repldrive.protocol import requests as r
from repldrive.protocol.panes import AwaitSigns
from repldrive.protocol.results import SessionRef
from repldrive.tmux import alerts, arranging
from repldrive.tmux.context import Context
from repldrive.tmux.model import Pane, Window
from repldrive.tmux.state import State, in_background

#: Seconds between looks at a pane that keeps printing. Every command looks too, so none sees an old state.
INTERVAL = 0.2


def watch(state: State, pane: Pane) -> None:
    in_background(_follow_signs(state, pane, pane.ref))
    in_background(_await_end(state, pane, pane.ref))
    time_silence(state, pane.window)


async def _follow_signs(state: State, pane: Pane, ref: SessionRef) -> None:
    async with state.turn:  # until the command that makes it has put it in its window
        pass
    while pane.ref is ref and pane in pane.window.panes:
        if await state.engine.handle(AwaitSigns(ref, pane.signs)) is None:
            return
        state.stirring.add(pane)
        async with (context := Context(state)).turn():
            alerts.look(state, pane, context.notify)
        await asyncio.sleep(INTERVAL)
        async with (context := Context(state)).turn():
            alerts.look(state, pane, context.notify)
            state.stirring.discard(pane)


async def exit_code(state: State, ref: SessionRef) -> int | None:
    await state.engine.handle(r.AwaitEnd(ref))
    with contextlib.suppress(ReplDriveError):  # it is sealed, or the code was lost
        return await state.engine.handle(r.WaitForExit(ref, 0))
    return None


async def _await_end(state: State, pane: Pane, ref: SessionRef) -> None:
    code, context = await exit_code(state, ref), Context(state)
    async with context.turn():
        if pane.ref is ref and pane in pane.window.panes:
            alerts.look(state, pane, context.notify)
            arranging.pane_ended(context, pane, code)
            await context.settle()


def time_silence(state: State, window: Window) -> None:
    """Anew, as after a change of monitor-silence."""

    async def follow() -> None:
        while window.panes and (seconds := alerts.time_to_silence(window)) is not None:
            await asyncio.sleep(seconds)
            async with (context := Context(state)).turn():
                if (alerts.time_to_silence(window) or 0) < 0:
                    window.silent_since = time.monotonic()
                    alerts.raise_alert(state, window, "silence", context.notify)

    if window.silence_timer:
        window.silence_timer.cancel()
    window.silent_since = time.monotonic()
    window.silence_timer = None if alerts.time_to_silence(window) is None else in_background(follow())
