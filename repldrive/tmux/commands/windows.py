"""Making, choosing, sizing and killing windows."""

from __future__ import annotations

from repldrive import checks
from repldrive.tmux import arranging, sizing, spawning
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Session, Target
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number, visible

#: What -P prints.
PANE_PLACE = "#{session_name}:#{window_index}.#{pane_index}"


def index_for(call: Call, place: Target, refusal: str) -> int | None:
    """Where a window is to go. With -a or -b, others move up to make room."""
    if "a" in call or "b" in call:
        is_free = place.place is not None and not place.session.at(place.place)
        return place.place if is_free else arranging.make_room(place.session, place.link.index + ("b" not in call))
    if place.session.at(place.place) and "k" not in call:
        raise TmuxError(refusal.format(place.place))
    return place.place


@command(
    "new-window neww",
    "[-abdkPS] [-c start-directory] [-e environment] [-F format] [-n window-name] [-t target-window]"
    " [shell-command ...]",
)
async def new_window(context: Context, call: Call) -> None:
    place = context.find(call.get("t"), "place")
    session = place.session
    if "S" in call and "n" in call and place.place is None:
        same = [link for link in session.links if context.expand("#W", Target.of(session, link)) == call.get("n")]
        if len(same) > 1:
            raise TmuxError(f"multiple windows named {call.get('n')}")
        if same:
            return None if "d" in call else arranging.select_window(context, session, same[0])
    index = index_for(call, place, "create window failed: index {} in use")
    window = await spawning.new_window(context, call, session)
    made = Target.of(session, arranging.link_window(context, session, window, index, selects="d" not in call))
    if "d" not in call:
        context.current = made
    if "P" in call:
        context.print(context.expand(call.get("F") or PANE_PLACE, made))
    return await context.after("new-window", made)


@command("kill-window killw", "[-a] [-t target-window]")
async def kill_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    others = {link.window: None for link in target.session.links if link.window is not target.window}
    for window in others if "a" in call else [target.window]:
        arranging.remove_window(context, window)


@command("rename-window renamew", "[-t target-window] new-name")
async def rename_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    target.window.name = target.window.announced_name = visible(context.expand(call.args[0], target))
    target.window.options.own["automatic-rename"] = "off"
    context.notify("window-renamed", target)


def _step(context: Context, session: Session, way: str, *, to_alert: bool = False) -> None:
    at, step = session.links.index(session.current), 1 if way == "next" else -1
    others = (session.links[at + 1 :] + session.links[:at])[::step] if way != "last" else session.visited
    if not (link := next((link for link in others if link.alerts or not to_alert), None)):
        raise TmuxError(f"no {way} window")
    arranging.select_window(context, session, link)
    context.current = Target.of(session)


@command("select-window selectw", "[-lnpT] [-t target-window]")
async def select_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    session, is_current = target.session, target.link is target.session.current
    way = "next" if "n" in call else "previous" if "p" in call else "last" if "l" in call else None
    if way or ("T" in call and is_current):
        _step(context, session, way or "last")
    else:
        arranging.select_window(context, session, target.link)
        context.current = Target.of(session)


@command("next-window next", "[-a] [-t target-session]")
@command("previous-window prev", "[-a] [-t target-session]")
@command("last-window last", "[-t target-session]")
async def step_window(context: Context, call: Call) -> None:
    session = context.find(call.get("t"), "session").session
    _step(context, session, call.command.name.removesuffix("-window"), to_alert="a" in call)


@command("resize-window resizew", "[-aADLRU] [-x width] [-y height] [-t target-window] [adjustment]")
async def resize_window(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "window")
    rows, cols = target.window.size
    step = number("adjustment", call.args[0], 1) if call.args else 1
    cols = number("width", call.get("x") or str(cols), 1, checks.MAX_SIZE)
    rows = number("height", call.get("y") or str(rows), 1, checks.MAX_SIZE)
    if way := next((flag for flag in "LRUD" if flag in call), None):
        rows += {"U": -step * (rows >= step), "D": step}.get(way, 0)
        cols += {"L": -step * (cols >= step), "R": step}.get(way, 0)
    size = sizing.allowed_size(rows, cols)
    if "A" in call or "a" in call:
        size = sizing.size_for(context.state, target.session, "largest" if "A" in call else "smallest")
    target.window.options.own["window-size"] = "manual"
    target.window.manual_size = size
    sizing.resize(target.window, size)
    context.notify("window-layout-changed", target)
    context.notify("window-resized", target)
    await context.settle(is_strict=True)
