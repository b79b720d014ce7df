"""Every change to which panes, windows and sessions there are, and to which are current."""

from __future__ import annotations

import asyncio
import itertools
import time

from repldrive.protocol.requests import Kill
from repldrive.tmux import alerts, jobs
from repldrive.tmux.context import Context
from repldrive.tmux.interaction import PaneMode
from repldrive.tmux.model import Client, Link, Pane, Session, Target, Window
from repldrive.tmux.state import State, in_background

# Choosing


def select_window(context: Context, session: Session, link: Link) -> None:
    if link is not session.current:
        session.visited = [each for each in (session.current, *session.visited) if each is not link]
        session.current = link
        clear_alerts(context.state, link.window)
        alerts.note_activity(context.state, link.window, context.notify)
        context.notify("session-window-changed", Target.of(session))


def clear_alerts(state: State, window: Window) -> None:
    for link in (link for session in state.sessions for link in session.links if link.window is window):
        link.alerts.clear()


def select_pane(context: Context, target: Target, *, keeps_zoom: bool = False) -> None:
    window = target.window
    if target.pane is not window.active:
        was_zoomed = window.is_zoomed
        set_zoom(context, window, False)
        window.last, window.active = window.active, target.pane
        target.pane.selected_at = context.state.next_id("selection") + 1
        context.notify("window-pane-changed", target)
        set_zoom(context, window, was_zoomed and keeps_zoom)


def set_zoom(context: Context, window: Window, is_on: bool) -> None:
    if window.is_zoomed != (is_on and len(window.panes) > 1):
        window.is_zoomed = not window.is_zoomed
        rearranged(context, window)


def rearranged(context: Context, window: Window) -> None:
    """The programs are told when the command has ended, so none sees a size that was only on the way."""
    window.arrange()
    context.notify("window-layout-changed", context.state.locate(window))


def set_mode(context: Context, target: Target, mode: PaneMode | None, *, zooms: bool = False) -> None:
    pane, window = target.pane, target.window
    if mode is pane.mode:
        return
    if pane.unzooms_after_mode:
        set_zoom(context, window, False)
    pane.mode, pane.unzooms_after_mode = mode, zooms and not window.is_zoomed and pane is window.active
    set_zoom(context, window, window.is_zoomed or pane.unzooms_after_mode)
    context.notify("pane-mode-changed", target)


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
    del links[at]
    group = [other for other in state.sessions if other.links is links]
    for member in group:
        member.visited = [each for each in member.visited if each is not link]
        if links and member.current is link:
            member.current = member.visited.pop(0) if member.visited else links[at - 1]
            context.notify("session-window-changed", Target.of(member))
    context.notify("window-unlinked", Target.of(session, link))
    for member in () if links else group:
        remove_session(context, member)
    _end_if_unlinked(context, link.window)


def remove_window(context: Context, window: Window) -> None:
    for session in list(context.state.sessions):
        while link := next((link for link in session.links if link.window is window), None):
            unlink_window(context, session, link)
            renumber(session)


def take_pane(context: Context, pane: Pane) -> None:
    """Out of its window, with its program still running."""
    window = pane.window
    set_zoom(context, window, False)
    at = window.panes.index(pane)
    del window.panes[at]
    if not window.panes:
        remove_window(context, window)
        return
    window.layout.remove(window.layout.cell_of(pane))
    rearranged(context, window)
    if window.active is pane:
        window.active, window.last = window.last or window.panes[max(at - 1, 0)], None
        context.notify("window-pane-changed", context.state.locate(window))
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
            context.notify("client-session-changed", Target.of(client.session), client)
        else:
            detach(context, client, "exited")
    for link in session.links:
        context.notify("window-unlinked", Target.of(session, link))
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


def pane_ended(context: Context, pane: Pane, code: int | None) -> None:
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
        client.has_left.set()
        client.close_overlay(client.overlay)
        context.notify("client-detached", Target.of(session), client)
        if session in state.sessions and session.options.is_on("destroy-unattached") and not state.clients_of(session):
            remove_session(context, session)
        if state.server_options.is_on("exit-unattached") and not state.clients:
            end_server(context)


def end_server(context: Context) -> None:
    """Our own server stays, since it may have sessions that were not made through tmux."""
    state = context.state
    state.is_over = True
    while state.clients:
        detach(context, state.clients[0], "server exited")
    while state.sessions:
        remove_session(context, state.sessions[0])
    jobs.end_all(state)
