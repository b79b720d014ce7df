"""Attaching, switching and detaching."""

from __future__ import annotations

import re
import time

from repldrive import checks
from repldrive.console.streams import Size
from repldrive.tmux import arranging, environment
from repldrive.tmux.context import Context, command
from repldrive.tmux.control_output import Control
from repldrive.tmux.model import Client, Session, Target
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number, unsupported


def check_terminal(context: Context) -> None:
    state, console = context.state, context.console
    if context.client or context.control:
        return
    if not (console and console.terminal):
        raise TmuxError("open terminal failed: not a terminal")
    if console.origin.env.get("TMUX") and any(
        state.screen(pane).terminal == console.terminal for pane in state.panes()
    ):
        raise TmuxError("sessions should be nested with care, unset $TMUX to force")
    if not console.writes_to_terminal:
        raise TmuxError("open terminal failed: standard output is not a terminal")


async def attach(context: Context, call: Call, session: Session, *, detaches: bool) -> None:
    """The terminal is taken over once the whole list of commands has run."""
    check_terminal(context)
    if context.client is None:
        assert context.console
        context.client = Client(context.console, session, context.control)
    client, state = context.client, context.state
    _set_flags(client, [*call.flags.get("f", ()), *["read-only,ignore-size"] * ("r" in call)])
    for other in state.clients_of(session) if detaches else ():
        if other is not client:
            arranging.detach(context, other)
    if is_new := client not in state.clients:
        state.clients.append(client)
    _switch(context, client, session, updates="E" not in call)
    if is_new:
        context.notify("client-attached", Target.of(session), client)


def _set_flags(client: Client, words: list[str]) -> None:
    control = client.control
    for word in filter(None, ",".join(words).split(",")):
        (name, _, value), is_on = word.removeprefix("!").partition("="), not word.startswith("!")
        if name == "read-only":
            client.is_read_only = is_on
        elif name == "ignore-size":
            client.ignores_size = is_on
        elif name == "no-output" and control:
            control.takes_output = not is_on
        elif name == "wait-exit" and control:
            control.waits_at_exit = is_on
        elif name == "pause-after" and control:
            control.pause_after = number("pause-after", value or "0") if is_on else None
        else:
            raise unsupported(f"the flag {name} for this client")


def _switch(context: Context, client: Client, session: Session, *, updates: bool) -> None:
    if updates:
        patterns = session.options.items("update-environment")
        session.environment |= environment.updates(patterns, client.console.origin.env)
    if client.session is not session:
        client.last_session, client.session = client.session, session
    session.active_at = session.attached_at = time.time()
    context.current = Target.of(session)
    arranging.clear_alerts(context.state, session.current.window)
    context.notify("client-session-changed", context.current, client)


def _go_to(context: Context, word: str | None, *, keeps_zoom: bool = False) -> Session:
    """A target that names a window or a pane makes that current too."""
    target = context.find(word, "pane" if set(word or "") & set(":.%") else "session")
    arranging.select_window(context, target.session, target.link)
    arranging.select_pane(context, target, keeps_zoom=keeps_zoom)
    return target.session


@command("attach-session attach", "[-dErx] [-c working-directory] [-f flags] [-t target-session]")
async def attach_session(context: Context, call: Call) -> None:
    state = context.state
    if not state.sessions:
        raise TmuxError("no sessions")
    if not (context.console or context.client):
        return
    best = max(state.sessions, key=lambda session: (not state.clients_of(session), session.active_at))
    session = _go_to(context, call.get("t") or f"${best.id}")
    if (folder := call.get("c")) is not None:
        session.folder = context.expand(folder, Target.of(session))
    await attach(context, call, session, detaches="d" in call or "x" in call)


@command("switch-client switchc", "[-ElnprZ] [-c target-client] [-t target-session] [-T key-table]")
async def switch_client(context: Context, call: Call) -> None:
    client, sessions = context.find_client(call.get("c")), context.state.ordered_sessions()
    if "r" in call:
        client.is_read_only = client.ignores_size = not client.is_read_only
    if (table := call.get("T")) is not None:
        if table not in context.state.bindings:
            raise TmuxError(f"table {table} doesn't exist")
        client.key_table = table
        return
    if step := ("n" in call) - ("p" in call):
        session = sessions[(sessions.index(client.session) + step) % len(sessions)]
    elif "l" in call:
        if not client.last_session or client.last_session not in sessions:
            raise TmuxError("can't find last session")
        session = client.last_session
    else:
        session = _go_to(context, call.get("t"), keeps_zoom="Z" in call)
    _switch(context, client, session, updates="E" not in call)


@command("detach-client detach", "[-a] [-s target-session] [-t target-client]", refused="PE:")
async def detach_client(context: Context, call: Call) -> None:
    client, state = context.find_client(call.get("t")), context.state
    leaving = [other for other in state.clients if (other is client) != ("a" in call)]
    if "s" in call:
        leaving = state.clients_of(context.find(call.get("s"), "session").session)
    for other in leaving:
        arranging.detach(context, other)


@command(
    "refresh-client refresh",
    "[-S] [-A pane:state] [-B name:what:format] [-C XxY] [-f flags] [-F flags] [-t target-client]",
    refused="cDlLRU",
)
async def refresh_client(context: Context, call: Call) -> None:
    client = context.find_client(call.get("t"))
    _set_flags(client, [*call.flags.get("F", ()), *call.flags.get("f", ())])
    for flag, obey in (("A", _set_flow), ("B", _subscribe), ("C", _set_size)):
        for word in call.flags.get(flag, ()):
            if not client.control:
                raise TmuxError("not a control client")
            obey(client.control, word)


def _set_flow(control: Control, word: str) -> None:
    if not (found := re.fullmatch(r"%([0-9]{1,9}):(on|off|continue|pause)", word)):
        raise TmuxError(f"invalid pane or state: {word}")
    actions = {
        "on": control.muted.discard,
        "off": control.muted.add,
        "continue": control.resume,
        "pause": control.pause,
    }
    actions[found[2]](int(found[1]))


def _subscribe(control: Control, word: str) -> None:
    name, *rest = word.split(":", 2)
    if len(rest) == 1:
        raise TmuxError(f"invalid subscription: {word}")
    control.subscriptions.pop(name, None)
    control.subscriptions |= {name: (rest[0], rest[1])} if rest else {}


def _set_size(control: Control, word: str) -> None:
    if not (found := re.fullmatch(r"(?:@([0-9]{1,9}):)?(?:([0-9]{1,9})[x,]([0-9]{1,9})|(?<=:))", word)):
        raise TmuxError("bad size argument")
    window = int(found[1]) if found[1] else None
    if not found[2]:
        control.sizes.pop(window, None)
    elif all(0 < int(length) <= checks.MAX_SIZE for length in found.groups()[1:]):
        control.sizes[window] = Size(int(found[3]), int(found[2]))
    else:
        raise TmuxError("size too small or too big")
