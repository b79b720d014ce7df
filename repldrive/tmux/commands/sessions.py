"""Sessions, and the server."""

from __future__ import annotations

import re

from repldrive import checks
from repldrive.tmux import arranging, environment, sizing, spawning
from repldrive.tmux.commands import clients
from repldrive.tmux.context import Context, command
from repldrive.tmux.model import Link, Session, Target, Variable
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.text import TmuxError, number, visible


def _name(context: Context, word: str, about: Target | None) -> str:
    if not (name := visible(re.sub("[:.]", "_", context.expand(word, about)))):
        raise TmuxError("invalid session: ")
    return name


def _default_size(context: Context, call: Call) -> str:
    lengths = context.state.session_options["default-size"].split("x")
    rows, cols = context.console.size if context.console else (0, 0)
    for at, (flag, what, own) in enumerate([("x", "width", cols), ("y", "height", rows)]):
        if (given := call.get(flag)) is not None:
            lengths[at] = str(own or lengths[at] if given == "-" else number(what, given, 1, checks.MAX_SIZE))
    return "x".join(lengths)


@command(
    "new-session new",
    "[-AdDEPX] [-c start-directory] [-e environment] [-F format] [-f flags] [-n window-name] [-s session-name]"
    " [-t target-session] [-x width] [-y height] [shell-command ...]",
)
async def new_session(context: Context, call: Call) -> None:
    state, console = context.state, context.console
    if "t" in call and (call.args or "n" in call):
        raise TmuxError("command or window name given with target")
    name = None if (word := call.get("s")) is None else _name(context, word, None)
    existing = state.named(name) if name else (here := context.here()) and here.session
    if existing and "A" in call:
        return await clients.attach(context, call, existing, detaches="D" in call or "X" in call)
    if existing and name:
        raise TmuxError(f"duplicate session: {name}")
    attaches = "d" not in call and bool(console or context.client)
    if attaches:
        clients.check_terminal(context)
    options = Options(state.session_options)
    if "x" in call or "y" in call:
        options.own["default-size"] = _default_size(context, call)
    updated = state.session_options.items("update-environment") if console and "E" not in call else []
    variables = environment.updates(updated, console.origin.env if console else {})
    variables |= {key: Variable(value) for key, value in environment.assignments(call.flags.get("e", ())).items()}
    folder = context.folder if (word := call.get("c")) is None else context.expand(word, None)
    peer, group = _group(context, call.get("t"))
    while state.named(usual := f"{group}-" * bool(group) + str(serial := state.next_id("session"))) and not name:
        pass
    session = Session(
        serial, name or usual, options, folder, variables, group=group, origin=console.origin if console else None
    )
    if peer:
        session.links, peer.group = peer.links, group
    else:
        size = sizing.room(console.size, session) if attaches and console and not context.control else None
        session.links = [Link(arranging.free_index(session), await spawning.new_window(context, call, session, size))]
    session.current = session.links[0]
    state.sessions.append(session)
    context.current = made = Target.of(session)
    context.notify("window-linked", made)
    context.notify("session-created", made)
    if attaches:
        await clients.attach(context, call, session, detaches=False)
    if "P" in call:
        context.print(context.expand(call.get("F") or "#{session_name}:", made))
    return await context.after("new-session", made)


def _group(context: Context, word: str | None) -> tuple[Session | None, str | None]:
    """The session whose windows are to be shared, and the name of their group."""
    if word is None:
        return None, None
    if found := context.try_to_find(word, "session"):
        return found.session, found.session.group or found.session.name
    group = _name(context, word, None)
    return next((session for session in context.state.sessions if session.group == group), None), group


@command("has-session has", "[-t target-session]")
async def has_session(context: Context, call: Call) -> None:
    context.find(call.get("t"), "session")


@command("kill-session", "[-aC] [-t target-session]")
async def kill_session(context: Context, call: Call) -> None:
    named = context.find(call.get("t"), "session").session
    if "C" in call:
        for link in named.links:
            link.alerts.clear()
    else:
        for session in [each for each in context.state.sessions if (each is named) != ("a" in call)]:
            arranging.remove_session(context, session)


@command("rename-session rename", "[-t target-session] new-name")
async def rename_session(context: Context, call: Call) -> None:
    target = context.find(call.get("t"), "session")
    if (name := _name(context, call.args[0], target)) != target.session.name:
        if context.state.named(name):
            raise TmuxError(f"duplicate session: {name}")
        target.session.name = name
        context.notify("session-renamed", target)


@command("start-server start")
async def start_server(context: Context, call: Call) -> None:
    """The client has done it."""


@command("kill-server")
async def kill_server(context: Context, call: Call) -> None:
    arranging.end_server(context)
