"""Activity, bells and silence; and the titles and names that programs give to their panes and windows."""

from __future__ import annotations

import time
from collections.abc import Callable

from repldrive.protocol.panes import AwaitSigns
from repldrive.tmux.formats import Scope
from repldrive.tmux.model import Pane, Target, Window
from repldrive.tmux.state import State

Notify = Callable[[str, Target | None], None]


def look(state: State, pane: Pane, notify: Notify) -> None:
    """At what its program has done since the last look."""
    before, window = pane.signs, pane.window
    signs = pane.signs = state.ask(AwaitSigns(pane.ref, None), None) or before
    if not (target := pane in window.panes and state.locate(window, pane)):
        return
    if signs.output_at != before.output_at:
        note_activity(state, window, notify)
    if signs.bells > before.bells:
        raise_alert(state, window, "bell", notify)
    if signs.title != before.title:
        notify("pane-title-changed", target)
    if state.controls or window.options.items("window-renamed"):  # finding the program in front has a cost
        Scope(state, target).lookup("window_name")
    if window.name != window.announced_name:
        window.announced_name = window.name
        notify("window-renamed", target)


def note_activity(state: State, window: Window, notify: Notify) -> None:
    window.silent_since = time.monotonic()
    raise_alert(state, window, "activity", notify)


def time_to_silence(window: Window) -> float | None:
    seconds = int(window.options["monitor-silence"])
    return window.silent_since + seconds - time.monotonic() if seconds else None


def raise_alert(state: State, window: Window, kind: str, notify: Notify) -> None:
    if window.options[f"monitor-{kind}"] in ("off", "0"):
        return
    for session in state.sessions:
        link, clients = session.link_of(window), state.clients_of(session)
        if not link or (kind in link.alerts and kind != "bell"):
            continue
        is_current = link is session.current
        if not (is_current and clients):
            link.alerts.add(kind)
        if session.options[f"{kind}-action"] not in ("any", "current" if is_current else "other"):
            continue
        notify(f"alert-{kind}", Target.of(session, link))
        visual = session.options[f"visual-{kind}"]
        for client in clients:
            client.bells += visual != "on"
            if visual != "off":
                client.tell(f"{kind.title()} in {'current window' if is_current else f'window {link.index}'}")
