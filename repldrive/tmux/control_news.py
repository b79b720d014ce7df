"""Tells the clients in control mode what has happened, and what their panes print."""

from __future__ import annotations

import contextlib

from repldrive.errors import ReplDriveError
from repldrive.protocol.panes import ReadTap, SetTap
from repldrive.protocol.results import SessionRef
from repldrive.tmux.control_output import Control
from repldrive.tmux.formats import Scope
from repldrive.tmux.model import Client, Happening, Target
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import visible

_LAYOUT = "%layout-change #{window_id} #{window_layout} #{window_visible_layout} #{window_raw_flags}"


def announce(state: State) -> None:
    """At the end of a turn. As in tmux, a line tells how things are by then."""
    happenings, state.happenings = state.happenings, []
    for client in state.clients:
        if control := client.control:
            catch_up(state, client) if happenings else None
            for line in filter(None, (_line(state, client, happening) for happening in happenings)):
                control.notify(line)
            if control.held is None:
                follow_panes(state, client)


def _line(state: State, client: Client, happening: Happening) -> str | None:
    name, (session, _, pane, _), window, other = happening
    link = client.session.link_of(window)
    prefix = "%" if link else "%unlinked-"
    match name:
        case "session-created" | "session-closed":
            return "%sessions-changed"
        case "session-renamed":
            return f"%session-renamed ${session.id} {session.name}"
        case "session-window-changed":
            return f"%session-window-changed ${session.id} @{session.current.window.id}"
        case "client-session-changed" if other:
            start = "%session-changed" if other is client else f"%client-session-changed {other.name}"
            return f"{start} ${other.session.id} {other.session.name}"
        case "client-detached" if other:
            return f"%client-detached {other.name}"
        case "window-linked":
            return f"{prefix}window-add @{window.id}"
        case "window-unlinked":
            return f"{prefix}window-close @{window.id}"
        case "window-renamed":
            shown = window.name if window.name.isprintable() else visible(window.name)
            return f"{prefix}window-renamed @{window.id} {shown}"
        case "window-pane-changed" if window.panes:
            return f"%window-pane-changed @{window.id} %{window.active.id}"
        case "window-layout-changed" if link:
            return Scope(state, Target.of(client.session, link)).expand(_LAYOUT)
        case "pane-mode-changed":
            return f"%pane-mode-changed %{pane.id}"
    return None


def follow_panes(state: State, client: Client) -> None:
    """Those of its session, and no others."""
    control = client.control
    assert control
    windows = {link.window for link in client.session.links} if control.takes_output else set()
    for pane in state.panes():
        is_wanted, is_followed = pane.window in windows, pane.ref.id in client.followed
        if is_wanted and not is_followed and pane.died_at is None:
            client.followed[pane.ref.id] = pane.id, pane.ref
            pane.taps.add(control.reader)
            state.ask(SetTap(pane.ref, control.reader, True), b"")
            in_background(_copy_output(state, client, control, pane.id, pane.ref))
        elif not is_wanted and control.reader in pane.taps:
            pane.taps.remove(control.reader)
            control.output(pane.id, state.ask(SetTap(pane.ref, control.reader, False), b"") * is_followed)


def forget(state: State, control: Control) -> None:
    state.controls.discard(control.reader)
    for pane in [pane for pane in state.panes() if control.reader in pane.taps]:
        pane.taps.remove(control.reader)
        state.ask(SetTap(pane.ref, control.reader, False), b"")


def catch_up(state: State, client: Client) -> None:
    """So that all which a pane printed before a reply or a notification comes before that."""
    assert client.control
    for pane, ref in client.followed.values():
        client.control.output(pane, state.ask(ReadTap(ref, client.control.reader, waits=False), b""))


async def _copy_output(state: State, client: Client, control: Control, pane: int, ref: SessionRef) -> None:
    with contextlib.suppress(ReplDriveError):
        while data := await state.engine.handle(ReadTap(ref, control.reader)):
            control.output(pane, data)
    del client.followed[ref.id]
