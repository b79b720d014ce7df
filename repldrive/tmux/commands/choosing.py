"""Modes in which a pane shows a list to pick from, or the time."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.tmux import arranging, modifiers, styles
from repldrive.tmux.context import Context, command
from repldrive.tmux.formats import Scope
from repldrive.tmux.model import Target
from repldrive.tmux.modes import Clock
from repldrive.tmux.pickers import Chooser, Item
from repldrive.tmux.prompts import filled
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError

_FLAGS = "[-F format] [-f filter] [-O sort-order] [-t target-pane] [template]"
_SWITCH = 'switch-client -Zt "%%%"'
_SESSION = "#{session_windows} windows#{?session_attached, (attached),}"
_PANE = '#{pane_current_command}#{?pane_active,*,}: "#{pane_title}"'

#: What an entry is called, what stands for it in the template, and what its formats are about.
Entry = tuple[str, str, Scope]


def _sorted(call: Call, entries: list[Entry], orders: dict[str, str]) -> list[Entry]:
    """Each order is by a variable, and numbers go from the largest down. The first is the order that they come in."""
    if (order := call.get("O") or next(iter(orders))) not in orders:
        raise TmuxError(f"invalid sort order: {order}")

    def rank(entry: Entry) -> tuple[int, str]:
        value = entry[2].expand(orders[order])
        return (-int(value), "") if value.isdecimal() and order != "name" else (0, value)

    return sorted(entries, key=rank)[:: -1 if "r" in call else 1]


def _passes(call: Call, scope: Scope) -> bool:
    return modifiers.is_true(scope.expand(call.get("f") or "1"))


def _item(call: Call, entry: Entry, usual: str, template: str) -> Item:
    name, word, scope = entry
    return Item(f"{name.replace('#', '##')}: {scope.expand(call.get('F') or usual)}", filled(template, [word]))


def _offer(context: Context, call: Call, name: str, items: list[Item], first: int = 0) -> None:
    target = context.find(call.get("t"))
    mode = Chooser(name, items, styles.parse(target.pane.options["mode-style"]), first)
    arranging.set_mode(context, target, mode, zooms="Z" in call)


def _offer_tree(context: Context, call: Call, is_wanted: Callable[[Scope], bool], template: str) -> None:
    state, here, items, first = context.state, context.find(call.get("t")), list[Item](), 0
    orders = {"index": "", "name": "#S", "time": "#{session_activity}"}

    def scope_of(target: Target, kind: str) -> Scope:
        return Scope(state, target, extra={f"{each}_format": each == kind for each in ("session", "window", "pane")})

    sessions = [(each.name, f"${each.id}", scope_of(Target.of(each), "session")) for each in state.sessions]
    for entry in _sorted(call, sessions, orders):
        session, branches = context.find(entry[1], "session").session, list[Item]()
        for link in session.links:
            place, window = f"${session.id}:{link.index}", Target.of(session, link)
            scopes = {pane: scope_of(window._replace(pane=pane), "pane") for pane in link.window.panes}
            panes = [
                (f"    {pane.index}", f"{place}.%{pane.id}", scope)
                for pane, scope in scopes.items()
                if is_wanted(scope)
            ]
            if panes:
                first = len(items) + len(branches) + ("s" not in call) if link is here.link else first
                branches.append(_item(call, (f"  {link.index}", place, scope_of(window, "window")), "#W#F", template))
                branches += [
                    _item(call, each, _PANE, template) for each in panes if len(scopes) > 1 and "w" not in call
                ]
        first = len(items) if "s" in call and session is here.session else first
        items += [_item(call, entry, _SESSION, template), *branches * ("s" not in call)] * bool(branches)
    _offer(context, call, "tree-mode", items, first)


@command("choose-tree", f"[-GNrswZ] {_FLAGS}", refused="K:")
async def choose_tree(context: Context, call: Call) -> None:
    _offer_tree(context, call, lambda scope: _passes(call, scope), call.args[0] if call.args else _SWITCH)


@command("find-window findw", "[-CiNrTZ] [-t target-pane] match-string")
async def find_window(context: Context, call: Call) -> None:
    flags = "".join(flag for flag in "ir" if flag in call)
    pattern, places = (
        call.args[0] if "r" in call else f"*{call.args[0]}*",
        [flag for flag in "CNT" if flag in call] or "CNT",
    )

    def is_wanted(scope: Scope) -> bool:
        texts = (
            scope.lookup(name) or "" for flag, name in (("N", "window_name"), ("T", "pane_title")) if flag in places
        )
        is_shown = "C" in places and bool(scope.search(call.args[0], flags))
        return is_shown or any(modifiers.matches(pattern, text, flags) for text in texts)

    _offer_tree(context, call, is_wanted, _SWITCH)


@command("choose-buffer", f"[-NrZ] {_FLAGS}", refused="K:")
async def choose_buffer(context: Context, call: Call) -> None:
    state, template = context.state, call.args[0] if call.args else 'paste-buffer -b "%%%"'
    entries = [(each.name, each.name, Scope(state, None, buffer=each)) for each in reversed(state.buffers.values())]
    entries = _sorted(call, entries, {"time": "", "name": "#{buffer_name}", "size": "#{buffer_size}"})
    usual = "#{buffer_size} bytes: #{q/h:buffer_sample}"
    _offer(
        context, call, "buffer-mode", [_item(call, each, usual, template) for each in entries if _passes(call, each[2])]
    )


@command("choose-client", f"[-NrZ] {_FLAGS}", refused="K:")
async def choose_client(context: Context, call: Call) -> None:
    template = call.args[0] if call.args else 'detach-client -t "%%%"'
    entries = [(each.name, each.name, context.scope(Target.of(each.session), each)) for each in context.state.clients]
    orders = {"name": "#{client_name}", "size": "#{client_width}", "creation": "#{client_created}"}
    entries = _sorted(call, entries, orders | {"activity": "#{client_activity}"})
    items = [_item(call, each, "session #S", template) for each in entries if _passes(call, each[2])]
    _offer(context, call, "client-mode", items)


@command("clock-mode", "[-t target-pane]")
async def clock_mode(context: Context, call: Call) -> None:
    target = context.find(call.get("t"))
    arranging.set_mode(context, target, Clock(target.pane))
