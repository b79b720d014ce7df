"""Making, choosing, restarting and killing panes. Each fills its window, so there is no layout to change."""

from __future__ import annotations

import asyncio
import re

from repldrive.errors import ReplDriveError
from repldrive.protocol.panes import SetTitle
from repldrive.tmux import arranging, spawning
from repldrive.tmux.commands.windows import PANE_PLACE
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Target
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError

_LAYOUTS = ("even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled")


def _check_length(call: Call, flag: str, what: str) -> None:
    if (length := call.get(flag)) is not None and not re.fullmatch(r"[0-9]+%?", length):
        raise TmuxError(f"{what} invalid")


@command(
    "split-window splitw",
    "[-bdfhPvZ] [-c start-directory] [-e environment] [-F format] [-l size] [-p percentage] [-t target-pane]"
    " [shell-command ...]",
    refused="I",
)
async def split_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    _check_length(call, "l", "lines")
    _check_length(call, "p", "percentage")
    pane, panes = await spawning.new_pane(context, call, target.session, target.window), target.window.panes
    at = len(panes) * ("b" not in call) if "f" in call else panes.index(target.pane) + ("b" not in call)
    panes.insert(at, pane)
    made = target._replace(pane=pane)
    if "d" not in call:
        arranging.select_pane(context, made)
        context.current = made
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
    title = context.state.screen(pane).title
    await asyncio.wait([arranging.hang_up(context.state, pane)])
    try:
        await spawning.start(context, call, target.session, pane, pane.ref.name)
    except ReplDriveError as error:
        raise TmuxError(f"respawn pane failed: {error.args[0]}") from None
    await context.state.engine.handle(SetTitle(pane.ref, title))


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
    elif step := ("R" in call or "D" in call) - ("L" in call or "U" in call):
        pane = window.panes[(window.panes.index(pane) + step) % len(window.panes)]
    if (style := call.get("P")) is not None:
        pane.options.own |= {"window-style": style, "window-active-style": style}
    if "m" in call or "M" in call:
        state.marked = None if "M" in call or state.marked is pane else pane
    elif "d" in call or "e" in call:
        pane.takes_input = "e" in call
    elif (title := call.get("T")) is not None:
        await state.engine.handle(SetTitle(pane.ref, context.expand(title, target)))
        context.notify("pane-title-changed", target)
    elif pane is not window.active:
        context.current = Target.of(target.session, target.link, pane)
        arranging.select_pane(context, context.current)


@command("select-layout selectl", "[-Enop] [-t target-pane] [layout-name]")
@command("next-layout nextl", "[-t target-window]")
@command("previous-layout prevl", "[-t target-window]")
async def select_layout(context: Context, call: Call) -> None:
    context.find(call.get("t"), "pane" if call.command.name == "select-layout" else "window")
    for layout in call.args:
        if sum(name.startswith(layout) for name in _LAYOUTS) != 1 and not re.match(r"[0-9a-f]{4},\d+x\d+,", layout):
            raise TmuxError(f"invalid layout: {layout}")


@command("resize-pane resizep", "[-DLMRUZ] [-x width] [-y height] [-t target-pane] [adjustment]", refused="T")
async def resize_pane(context: Context, call: Call) -> None:
    context.find(call.get("t"))
    _check_length(call, "x", "width")
    _check_length(call, "y", "height")
