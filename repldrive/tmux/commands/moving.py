"""Moving windows between sessions, and panes between windows."""

from __future__ import annotations

from repldrive.tmux import arranging
from repldrive.tmux.commands.panes import divided, wanted_length
from repldrive.tmux.commands.windows import PANE_PLACE, index_for
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Pane, Target, Window
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.targets import Kind
from repldrive.tmux.text import TmuxError


def _source(context: Context, call: Call, kind: Kind) -> Target:
    return context.find(call.get("s") or "{marked}" * bool(context.state.marked), kind)


def _put(pane: Pane, window: Window) -> None:
    pane.window, pane.options.parent = window, window.options


@command("move-window movew", "[-abdkr] [-s src-window] [-t dst-window]")
@command("link-window linkw", "[-abdk] [-s src-window] [-t dst-window]")
async def move_window(context: Context, call: Call) -> None:
    if "r" in call:
        return arranging.renumber(context.find(call.get("t"), "session").session, always=True)
    source, place = context.find(call.get("s"), "window"), context.find(call.get("t"), "place")
    _move(context, call, source, place, keeps=call.command.name == "link-window")
    return None


def _move(context: Context, call: Call, source: Target, place: Target, *, keeps: bool) -> Target:
    if source.session is not place.session and source.session.links is place.session.links:
        raise TmuxError("sessions are grouped")
    if (there := place.session.at(place.place)) and there.window is source.window and not {"a", "b"} & {*call.flags}:
        raise TmuxError(f"same index: {place.place}")
    index = index_for(call, place, "index in use: {}")
    link = arranging.link_window(context, place.session, source.window, index, selects="d" not in call)
    if not keeps:
        arranging.unlink_window(context, source.session, source.link)
    if "s" not in call:
        arranging.renumber(source.session)
    return Target.of(place.session, link)


@command("unlink-window unlinkw", "[-k] [-t target-window]")
async def unlink_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    if "k" not in call and not context.holds("#{window_linked}", target):
        raise TmuxError("window only linked to one session")
    arranging.unlink_window(context, target.session, target.link)
    arranging.renumber(target.session)


@command("swap-window swapw", "[-d] [-s src-window] [-t dst-window]")
async def swap_window(context: Context, call: Call) -> None:
    source, target = _source(context, call, "window"), context.find(call.get("t"), "window")
    source.link.window, target.link.window = target.window, source.window
    if "d" in call:
        arranging.select_window(context, target.session, target.link)
        if source.session is not target.session:
            arranging.select_window(context, source.session, source.link)


@command("rotate-window rotatew", "[-DUZ] [-t target-window]")
async def rotate_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    window, cut = target.window, -1 if "D" in call else 1
    at, cells, was_zoomed = (
        window.panes.index(window.active),
        [*map(window.layout.cell_of, window.panes)],
        window.is_zoomed,
    )
    arranging.set_zoom(context, window, False)
    window.panes = window.panes[cut:] + window.panes[:cut]
    for cell, pane in zip(cells, window.panes, strict=True):
        cell.pane = pane
    arranging.select_pane(context, target._replace(pane=window.panes[at]))
    arranging.rearranged(context, window)
    arranging.set_zoom(context, window, was_zoomed and "Z" in call)


@command("swap-pane swapp", "[-dDUZ] [-s src-pane] [-t dst-pane]")
async def swap_pane(context: Context, call: Call) -> None:
    source, target = _source(context, call, "pane"), context.find(call.get("t"))
    if step := ("D" in call) - ("U" in call):
        panes = target.window.panes
        source = target._replace(pane=panes[(panes.index(target.pane) + step) % len(panes)])
    zooms = {window: window.is_zoomed and "Z" in call for window in (source.window, target.window)}
    for window in zooms:
        arranging.set_zoom(context, window, False)
    if source.pane is not target.pane:
        _swap(context, source, target, selects="d" not in call)
    for window, is_zoomed in zooms.items():
        arranging.set_zoom(context, window, is_zoomed)


def _swap(context: Context, source: Target, target: Target, *, selects: bool) -> None:
    sides = (source, target.pane), (target, source.pane)
    places = [(side.window.panes.index(side.pane), side.window.layout.cell_of(side.pane)) for side, _ in sides]
    for (side, arrival), (index, cell) in zip(sides, places, strict=True):
        side.window.panes[index] = cell.pane = arrival
        _put(arrival, side.window)
    is_within = source.window is target.window
    for side, arrival in sides[: 1 if is_within and selects else 2]:
        if selects or side.window.active is side.pane:
            arranging.select_pane(context, side._replace(pane=arrival))
        if not is_within and side.window.last is side.pane:
            side.window.last = None
    for window in dict.fromkeys([source.window, target.window]):
        arranging.rearranged(context, window)


@command("join-pane joinp", "[-bdfhv] [-l size] [-p percentage] [-s src-pane] [-t dst-pane]")
@command("move-pane movep", "[-bdfhv] [-l size] [-p percentage] [-s src-pane] [-t dst-pane]")
async def join_pane(context: Context, call: Call) -> None:
    pane, target = _source(context, call, "pane").pane, context.find(call.get("t"))
    window = target.window
    for each in (window, pane.window):
        arranging.set_zoom(context, each, False)
    if pane is target.pane:
        raise TmuxError("source and target panes must be different")
    length = wanted_length(call, target, of_window=False, errors=("size", "percentage", "percentage"))
    stand_in = Pane(-1, window, pane.options)  # it may still have a cell in this very window
    window.layout = divided(call, target, stand_in, length, "create pane failed: pane too small")
    arranging.take_pane(context, pane)
    window.layout.cell_of(stand_in).pane = pane
    _put(pane, window)
    window.panes.insert(window.panes.index(target.pane) + ("b" not in call), pane)
    if "d" not in call:
        context.current = target._replace(pane=pane)
        arranging.select_pane(context, context.current)
        arranging.select_window(context, target.session, target.link)
    arranging.rearranged(context, window)


@command("break-pane breakp", "[-abdP] [-F format] [-n window-name] [-s src-pane] [-t dst-window]")
async def break_pane(context: Context, call: Call) -> None:
    state, source, place = context.state, context.find(call.get("s")), context.find(call.get("t"), "place")
    if len(source.window.panes) == 1:
        made = _move(context, call, source, place, keeps=False)
    else:
        index, pane = index_for(call, place, "index in use: {}"), source.pane
        arranging.take_pane(context, pane)
        window = Window(state.next_id("window"), Options(state.window_options), source.window.name)
        _put(pane, window)
        window.fill_with(pane, source.window.size)
        link = arranging.link_window(context, place.session, window, index, selects="d" not in call)
        made = Target.of(place.session, link)
    if (name := call.get("n")) is not None:
        made.window.name, made.window.options.own["automatic-rename"] = name, "off"
    if "P" in call:
        context.print(context.expand(call.get("F") or PANE_PLACE, made))
