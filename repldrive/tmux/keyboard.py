"""A pane's input. As in tmux, a sender does not wait for the program to read."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from repldrive.errors import ExitedError, ReplDriveError
from repldrive.protocol.panes import TimeToRefuse
from repldrive.protocol.requests import Type
from repldrive.tmux.context import Context
from repldrive.tmux.model import Pane
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError

#: Bytes and writes that may wait for one program.
MAX_UNSENT = 64 * 2**20
WRITE_COST = MAX_UNSENT // 10_000
#: Seconds that a command stays to hear of a refusal. Only a write that has to wait takes any of them.
PATIENCE = 0.25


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


def listeners(pane: Pane) -> list[Pane]:
    """Those that get a key which is sent to it."""
    shares = pane.options.is_on("synchronize-panes")
    panes = [other for other in pane.window.panes if other.options.is_on("synchronize-panes")] if shares else [pane]
    return [other for other in panes if other.takes_input]


def deliver(context: Context, panes: list[Pane], encode: Callable[[frozenset[int]], bytes]) -> None:
    """`encode` is given each pane's modes."""
    for pane in panes:
        data = encode(context.state.screen(pane).modes)
        patience = PATIENCE + context.state.ask(TimeToRefuse(pane.ref, data), 0.0)
        context.afterwards.append(partial(_report, context, send(context.state, pane, data), patience))


async def _report(context: Context, write: asyncio.Task[str | None], patience: float) -> None:
    await asyncio.wait([write], timeout=patience)
    if write.done() and (problem := write.result()):
        context.fail(problem)
