"""Every change to which panes, windows and sessions there are, and to which are current."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time

from repldrive import checks
from repldrive.console.display import USUAL_SIZE
from repldrive.console.streams import Size
from repldrive.errors import ReplDriveError
from repldrive.protocol.requests import Kill, Resize
from repldrive.tmux.context import Context
from repldrive.tmux.model import Client, Link, Pane, Session, Target, Window
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError

# Choosing


def select_window(context: Context, session: Session, link: Link) -> None:
    if link is not session.current:
        session.visited = [each for each in (session.current, *session.visited) if each is not link]
        session.current = link
        context.notify("session-window-changed", Target.of(session))


def select_pane(context: Context, target: Target) -> None:
    window = target.window
    if target.pane is not window.active:
        window.last, window.active = window.active, target.pane
        context.notify("window-pane-changed", target)


# Adding


def free_index(session: Session) -> int:
    taken = {link.index for link in session.links}
    return next(index for index in itertools.count(int(session.options["base-index"])) if index not in taken)


def make_room(session: Session, index: int) -> int:
    """Moves windows up, as far as the first gap."""
    gap = index
    for link in session.links:
        if link.index == gap:
            link.index = gap = gap + 1
    return index


def link_window(context: Context, session: Session, window: Window, index: int | None, *, selects: bool) -> Link:
    """Whatever has that index is unlinked."""
    replaced, link = session.at(index), Link(free_index(session) if index is None else index, window)
    session.links.append(link)
    session.links.sort(key=lambda link: link.index)
    if replaced:
        for other in context.state.sessions:
            other.current = link if other.current is replaced else other.current
        unlink_window(context, session, replaced)
    if selects:
        select_window(context, session, link)
    context.notify("window-linked", Target.of(session, link))
    return link


def renumber(session: Session, *, always: bool = False) -> None:
    if always or session.options.is_on("renumber-windows"):
        for index, link in enumerate(session.links, int(session.options["base-index"])):
            link.index = index


# Removing


def unlink_window(context: Context, session: Session, link: Link) -> None:
    """A window that is left in no session is killed, and so is a session that is left with no window."""
    state, links = context.state, session.links
    at = links.index(link)
    context.notify("window-unlinked", Target.of(session, link))
    del links[at]
    for member in [other for other in state.sessions if other.links is links]:
        member.visited = [each for each in member.visited if each is not link]
        if not links:
            remove_session(context, member)
        elif member.current is link:
            member.current = member.visited.pop(0) if member.visited else links[at - 1]
            context.notify("session-window-changed", Target.of(member))
    _end_if_unlinked(context, link.window)


def remove_window(context: Context, window: Window) -> None:
    for session in list(context.state.sessions):
        while link := next((link for link in session.links if link.window is window), None):
            unlink_window(context, session, link)
            renumber(session)


def take_pane(context: Context, pane: Pane) -> None:
    """Out of its window, with its program still running."""
    window = pane.window
    at = window.panes.index(pane)
    del window.panes[at]
    if not window.panes:
        remove_window(context, window)
    elif window.active is pane:
        window.active, window.last = window.last or window.panes[max(at - 1, 0)], None
    elif window.last is pane:
        window.last = None


def remove_pane(context: Context, pane: Pane) -> None:
    take_pane(context, pane)
    _discard(context, pane)


def remove_session(context: Context, session: Session) -> None:
    state = context.state
    context.notify("session-closed", Target.of(session))
    state.sessions.remove(session)
    policy = session.options["detach-on-destroy"]
    refuges = [other for other in state.sessions if policy == "off" or (policy != "on" and not state.clients_of(other))]
    for client in state.clients_of(session):
        if refuges:
            client.session = max(refuges, key=lambda other: other.active_at)
        else:
            detach(context, client, "exited")
    for link in session.links:
        _end_if_unlinked(context, link.window)


def _end_if_unlinked(context: Context, window: Window) -> None:
    if window not in context.state.windows():
        panes, window.panes = window.panes, []
        for pane in panes:
            _discard(context, pane)


def _discard(context: Context, pane: Pane) -> None:
    if context.state.marked is pane:
        context.state.marked = None
    if pane.pipe:
        pane.pipe.drain()
    ending = hang_up(context.state, pane)
    context.afterwards.append(lambda: asyncio.wait([ending]))


def hang_up(state: State, pane: Pane) -> asyncio.Task[None]:
    """As in tmux, what has left the terminal behind, through nohup or setsid, lives on."""
    name = pane.ref.name
    ending = state.endings[name] = in_background(state.engine.handle(Kill(pane.ref, tree=False)))
    ending.add_done_callback(lambda _: state.endings.get(name) is ending and state.endings.pop(name))
    return ending


async def pane_ended(context: Context, pane: Pane, code: int | None) -> None:
    target, policy = context.state.locate(pane.window, pane), pane.options["remain-on-exit"]
    pane.died_at, pane.exit_code = time.time(), code
    if policy == "on" or (policy == "failed" and code != 0):
        context.notify("pane-died", target)
    else:
        context.notify("pane-exited", target)
        remove_pane(context, pane)


def detach(context: Context, client: Client, farewell: str | None = None) -> None:
    state, session = context.state, client.session
    if client in state.clients:
        state.clients.remove(client)
        client.farewell = farewell or f"detached (from session {session.name})"
        client.changed.set()
        context.notify("client-detached", Target.of(session))
        if session in state.sessions and session.options.is_on("destroy-unattached") and not state.clients_of(session):
            remove_session(context, session)


# Sizes


def room(terminal: Size, session: Session) -> Size:
    """What is left beside the status line."""
    rows, cols = terminal if all(terminal) else USUAL_SIZE
    status = session.options["status"]
    return allowed_size(rows - (int(status) if status.isdecimal() else status == "on"), cols)


def allowed_size(rows: int, cols: int) -> Size:
    return Size(*(max(min(length, checks.MAX_SIZE), 1) for length in (rows, cols)))


def _wanted(clients: list[Client], policy: str) -> Size | None:
    clients = [client for client in clients if not client.is_read_only] or clients
    sizes = [room(client.console.size, client.session) for client in sorted(clients, key=lambda c: c.active_at)]
    if not sizes or policy == "manual":
        return None
    pick = {"largest": max, "smallest": min}.get(policy)
    return Size(*map(pick, zip(*sizes, strict=True))) if pick else sizes[-1]


def size_for(context: Context, session: Session, policy: str | None = None) -> Size:
    """That of a new window."""
    state = context.state
    clients = state.clients_of(session)
    cols, rows = map(int, session.options["default-size"].split("x"))
    return _wanted(clients, policy or state.window_options["window-size"]) or allowed_size(rows, cols)


async def fit_to_clients(state: State) -> None:
    for window in {client.session.current.window for client in state.clients}:
        viewers = [client for client in state.clients if client.session.current.window is window]
        if (size := _wanted(viewers, window.options["window-size"])) and size != window.size:
            with contextlib.suppress(TmuxError):  # a pane that may only be observed keeps its size
                await resize(state, window, size)


async def resize(state: State, window: Window, size: Size) -> None:
    window.size, problems = size, []
    for pane in list(window.panes):
        try:
            if ((screen := state.screen(pane)).rows, screen.cols) != size:
                await state.engine.handle(Resize(pane.ref, *size))
        except ReplDriveError as error:
            problems.append(error.args[0])
    if problems:
        raise TmuxError(problems[0])
