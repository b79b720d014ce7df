"""Making, choosing, restarting and killing panes."""

from __future__ import annotations

import asyncio

from msgspec.structs import replace

from repldrive.errors import ReplDriveError
from repldrive.protocol.panes import SetTitle, Signs
from repldrive.tmux import arranging, modes, spawning, targets
from repldrive.tmux.commands.windows import PANE_PLACE
from repldrive.tmux.context import Context, command
from repldrive.tmux.layout import splitting
from repldrive.tmux.layout.tree import Axis, Layout
from repldrive.tmux.model import Pane, Target
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number

_WAYS = {"L": "left", "R": "right", "U": "up", "D": "down"}


def wanted_length(call: Call, target: Target, *, of_window: bool, errors: tuple[str, str, str]) -> int | None:
    """That of a new pane. `errors` names a length, a percentage in -l, and one in -p."""
    size = target.window.size if of_window else target.pane.size
    whole, length, percentage = size.cols if "h" in call else size.rows, call.get("l"), call.get("p")
    if length is not None and not length.endswith("%"):
        return number(errors[0], length)
    if length is not None:
        return whole * number(errors[1], length[:-1]) // 100
    return None if percentage is None else whole * number(errors[2], percentage) // 100


def divided(call: Call, target: Target, pane: Pane, length: int | None, refusal: str) -> Layout[Pane]:
    """A copy of the window's layout, with room for the pane."""
    layout = target.window.layout.copy()
    cell = layout.root if "f" in call else layout.cell_of(target.pane)
    try:
        splitting.split(layout, cell, pane, Axis.ACROSS if "h" in call else Axis.DOWN, length, before="b" in call)
    except splitting.NoRoom:
        raise TmuxError(refusal) from None
    return layout


@command(
    "split-window splitw",
    "[-bdfhPvZ] [-c start-directory] [-e environment] [-F format] [-l size] [-p percentage] [-t target-pane]"
    " [shell-command ...]",
    refused="I",
)
async def split_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    window, panes = target.window, target.window.panes
    length = wanted_length(
        call, target, of_window="f" in call, errors=("lines", "percentage", "create pane failed: -p")
    )
    arranging.set_zoom(context, window, False)
    pane = spawning.blank_pane(context, target.session, window)
    layout = divided(call, target, pane, length, "no space for new pane")
    pane.box = layout.boxes()[pane]
    await spawning.start(context, call, target.session, pane)
    panes.insert(len(panes) * ("b" not in call) if "f" in call else panes.index(target.pane) + ("b" not in call), pane)
    window.layout, made = layout, target._replace(pane=pane)
    if "d" not in call:
        arranging.select_pane(context, made)
        context.current = made
    arranging.rearranged(context, window)
    arranging.set_zoom(context, window, "Z" in call)
    if window.is_zoomed:  # as in tmux, a pane that starts out hidden has the window's size until it is shown
        pane.box = window.active.box
    await context.settle()
    if "P" in call:
        context.print(context.expand(call.get("F") or PANE_PLACE, made))
    await context.after("split-window", made)


@command("kill-pane killp", "[-a] [-t target-pane]")
async def kill_pane(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    for pane in [each for each in target.window.panes if (each is target.pane) != ("a" in call)]:
        arranging.remove_pane(context, pane)


@command("respawn-pane respawnp", "[-k] [-c start-directory] [-e environment] [-t target-pane] [shell-command ...]")
@command("respawn-window respawnw", "[-k] [-c start-directory] [-e environment] [-t target-window] [shell-command ...]")
async def respawn(context: Context, call: Call) -> None:
    is_whole = call.command.name == "respawn-window"
    target = context.find(call.get("t"), "window" if is_whole else "pane")
    pane, *others = target.window.panes if is_whole else [target.pane]
    if "k" not in call and any(each.died_at is None for each in (pane, *others)):
        kind, place = ("window", "#S:#I") if is_whole else ("pane", PANE_PLACE)
        raise TmuxError(f"respawn {kind} failed: {kind} {context.expand(place, target)} still active")
    for other in others:
        arranging.remove_pane(context, other)
    arranging.set_mode(context, target._replace(pane=pane), None)
    title, history = context.state.screen(pane).title, await modes.history_of(context.state, pane)
    await asyncio.wait([arranging.hang_up(context.state, pane)])
    try:
        await spawning.start(context, call, target.session, pane, history)
    except ReplDriveError as error:
        raise TmuxError(f"respawn pane failed: {error.args[0]}") from None
    await context.state.engine.handle(SetTitle(pane.ref, title))
    pane.signs = Signs(title=title)


@command("select-pane selectp", "[-DdeLlMmRUZ] [-P style] [-T title] [-t target-pane]", refused="g")
@command("last-pane lastp", "[-deZ] [-t target-window]")
async def select_pane(context: Context, call: Call) -> None:
    state, is_last = context.state, call.command.name == "last-pane"
    target = context.find(call.get("t"), "window" if is_last else "pane")
    window, pane = target.window, target.pane
    if is_last or "l" in call:
        others = [each for each in window.panes if each is not window.active]
        if not (window.last or len(others) == 1):
            raise TmuxError("no last pane")
        pane = window.last or others[0]
    elif way := next((way for flag, way in _WAYS.items() if flag in call), None):
        pane = targets.neighbour(pane, way) or window.active
    if (style := call.get("P")) is not None:
        pane.options.own |= {"window-style": style, "window-active-style": style}
    if "m" in call or "M" in call:
        state.marked = None if "M" in call or state.marked is pane else pane
    elif "d" in call or "e" in call:
        pane.takes_input = "e" in call
    elif (title := call.get("T")) is not None:
        await state.engine.handle(SetTitle(pane.ref, title := context.expand(title, target)))
        pane.signs = replace(pane.signs, title=title)
        context.notify("pane-title-changed", target)
    elif pane is not window.active:
        context.current = Target.of(target.session, target.link, pane)
        arranging.select_pane(context, context.current, keeps_zoom="Z" in call)
