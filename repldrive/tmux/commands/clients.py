"""Attaching, switching and detaching."""

from __future__ import annotations

import time

from repldrive.tmux import arranging, environment
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Client, Session, Target
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError


def check_terminal(context: Context) -> None:
    state, console = context.state, context.console
    if context.client:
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
        context.client = Client(context.console, session)
    client, state = context.client, context.state
    client.is_read_only |= "r" in call or "read-only" in (call.get("f") or "").split(",")
    for other in state.clients_of(session) if detaches else ():
        if other is not client:
            arranging.detach(context, other)
    if is_new := client not in state.clients:
        state.clients.append(client)
    _switch(context, client, session, updates="E" not in call)
    if is_new:
        context.notify("client-attached", Target.of(session))


def _switch(context: Context, client: Client, session: Session, *, updates: bool) -> None:
    if updates:
        patterns = session.options.items("update-environment")
        session.environment |= environment.updates(patterns, client.console.origin.env)
    if client.session is not session:
        client.last_session, client.session = client.session, session
    session.active_at = session.attached_at = time.time()
    context.current = Target.of(session)
    context.notify("client-session-changed", context.current)


def _go_to(context: Context, word: str | None) -> Session:
    """A target that names a window or a pane makes that current too."""
    target = context.find(word, "pane" if set(word or "") & set(":.%") else "session")
    arranging.select_window(context, target.session, target.link)
    arranging.select_pane(context, target)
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


@command("switch-client switchc", "[-ElnprZ] [-c target-client] [-t target-session]", refused="T:")
async def switch_client(context: Context, call: Call) -> None:
    client, sessions = context.find_client(call.get("c")), context.state.ordered_sessions()
    client.is_read_only ^= "r" in call
    if step := ("n" in call) - ("p" in call):
        session = sessions[(sessions.index(client.session) + step) % len(sessions)]
    elif "l" in call:
        if not client.last_session or client.last_session not in sessions:
            raise TmuxError("can't find last session")
        session = client.last_session
    else:
        session = _go_to(context, call.get("t"))
    _switch(context, client, session, updates="E" not in call)


@command("detach-client detach", "[-a] [-s target-session] [-t target-client]", refused="PE:")
async def detach_client(context: Context, call: Call) -> None:
    client, state = context.find_client(call.get("t")), context.state
    leaving = [other for other in state.clients if (other is client) != ("a" in call)]
    if "s" in call:
        leaving = state.clients_of(context.find(call.get("s"), "session").session)
    for other in leaving:
        arranging.detach(context, other)


@command("refresh-client refresh", "[-S] [-t target-client]", refused="cDlLRUA:B:C:f:F:")
async def refresh_client(context: Context, call: Call) -> None:
    context.find_client(call.get("t")).changed.set()
