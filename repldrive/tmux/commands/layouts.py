"""Changing how a window is divided."""

from __future__ import annotations

import contextlib

from repldrive import checks
from repldrive.tmux import arranging
from repldrive.tmux.context import Context, command
from repldrive.tmux.layout import notation, presets, resizing
from repldrive.tmux.layout.tree import Axis
from repldrive.tmux.model import Pane, Target, Window
from repldrive.tmux.option_table import OPTIONS
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number, share

_WAYS = {"L": (Axis.ACROSS, -1), "R": (Axis.ACROSS, 1), "U": (Axis.DOWN, -1), "D": (Axis.DOWN, 1)}


@command("select-layout selectl", "[-Enop] [-t target-pane] [layout-name]")
@command("next-layout nextl", "[-t target-window]")
@command("previous-layout prevl", "[-t target-window]")
async def select_layout(context: Context, call: Call) -> None:
    name = call.command.name
    target = context.find(call.get("t"), "pane" if name == "select-layout" else "window")
    window, before = target.window, target.window.layout_text
    arranging.set_zoom(context, window, False)
    word = call.args[0] if call.args else window.earlier_layout if "o" in call else None
    named = [each for each in presets.NAMES if word is not None and each.startswith(word)]
    if step := (name == "next-layout" or "n" in call) - (name == "previous-layout" or "p" in call):
        at = presets.NAMES.index(window.preset) if window.preset else -1 if step > 0 else 0
        _apply_preset(window, presets.NAMES[(at + step) % len(presets.NAMES)])
    elif "E" in call:
        resizing.spread_around(window.layout, window.layout.cell_of(target.pane))
    elif len(named) == 1 and "o" not in call:
        _apply_preset(window, named[0])
    elif word is not None:
        try:
            window.layout.root = notation.read(word, window.panes, checks.MAX_SIZE)
        except ValueError as error:
            raise TmuxError(f"{error}: {word}") from None
    elif window.preset and "o" not in call:
        _apply_preset(window, window.preset)
    window.earlier_layout = before
    arranging.rearranged(context, window)
    await context.settle(is_strict=True)


def _apply_preset(window: Window, name: str) -> None:
    def wishes(axis: Axis, room: int) -> tuple[int, int]:
        def length(option: str) -> int:
            with contextlib.suppress(TmuxError):
                return share(option, window.options[option], room, high=room)
            return int(OPTIONS[option].default)

        side = "width" if axis is Axis.ACROSS else "height"
        return length(f"main-pane-{side}"), length(f"other-pane-{side}")

    window.preset = name
    presets.apply(window.layout, name, window.panes, wishes)


@command("resize-pane resizep", "[-DLMRUZ] [-x width] [-y height] [-t target-pane] [adjustment]", refused="T")
async def resize_pane(context: Context, call: Call) -> None:
    target = context.find("=" if "M" in call else call.get("t"))
    window = target.window
    if "M" in call:
        return _start_drag(context, target)
    if "Z" in call:
        if not window.is_zoomed and len(window.panes) > 1:
            arranging.select_pane(context, target)
        arranging.set_zoom(context, window, not window.is_zoomed)
    else:
        arranging.set_zoom(context, window, False)
        if _move_borders(call, target.pane):
            arranging.rearranged(context, window)
    return await context.settle(is_strict=True)


def _move_borders(call: Call, pane: Pane) -> bool:
    layout, step = pane.window.layout, number("adjustment", call.args[0], 1) if call.args else 1
    cell, moves = layout.cell_of(pane), []
    lengths = {
        axis: share(what, word, layout.root.size[axis])
        for axis, what, word in zip(Axis, ("width", "height"), (call.get("x"), call.get("y")), strict=True)
        if word is not None
    }
    for axis, length in lengths.items():
        moves.append(
            resizing.set_length(layout, cell, axis, length + (axis is Axis.DOWN and layout.has_title_row(cell)))
        )
    for axis, sign in [way for flag, way in _WAYS.items() if flag in call][:1]:
        moves.append(resizing.move_border(layout, cell, axis, sign * step))
    return any(moves)


def _start_drag(context: Context, target: Target) -> None:
    assert context.pointer
    window, pane, (col, row) = target.window, target.pane, context.pointer.start
    axes = [
        axis for axis, is_on_it in zip(Axis, (col == pane.box.right, row == pane.box.bottom), strict=True) if is_on_it
    ]

    def move(*point: int) -> None:
        for axis in axes if pane in window.panes and not window.is_zoomed else ():
            resizing.drag_edge(window.layout, window.layout.cell_of(pane), axis, point[axis])
            arranging.rearranged(context, window)

    if context.client:
        context.client.drag = move
