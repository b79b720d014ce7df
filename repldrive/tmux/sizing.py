"""Gives each window the size that its clients have room for, and each program that of its pane."""

from __future__ import annotations

from repldrive import checks
from repldrive.console.display import USUAL_SIZE
from repldrive.console.streams import Size
from repldrive.errors import ExitedError, ReplDriveError
from repldrive.protocol.requests import Resize
from repldrive.tmux import modes
from repldrive.tmux.model import Client, Session, Window
from repldrive.tmux.state import State


def status_rows(session: Session) -> int:
    status = session.options["status"]
    return int(status) if status.isdecimal() else status == "on"


def room(terminal: Size, session: Session) -> Size:
    """What is left beside the status line."""
    rows, cols = terminal if all(terminal) else USUAL_SIZE
    return allowed_size(rows - status_rows(session) * (rows > status_rows(session)), cols)


def allowed_size(rows: int, cols: int) -> Size:
    return Size(*(max(min(length, checks.MAX_SIZE), 1) for length in (rows, cols)))


def _offer(client: Client, window: Window | None) -> Size | None:
    """A client in control mode has no size until it gives one."""
    if control := client.control:
        return control.sizes.get(window.id if window else None) or control.sizes.get(None)
    return room(client.console.size, client.session)


def _wanted(clients: list[Client], policy: str, window: Window | None) -> Size | None:
    clients = sorted([each for each in clients if not each.ignores_size] or clients, key=lambda each: each.active_at)
    if policy == "manual":
        return window.manual_size if window else None
    if not (sizes := [size for client in clients if (size := _offer(client, window))]):
        return None
    pick = {"largest": max, "smallest": min}.get(policy)
    return Size(*map(pick, zip(*sizes, strict=True))) if pick else sizes[-1]


def size_for(state: State, session: Session, policy: str | None = None) -> Size:
    """That of a new window."""
    cols, rows = map(int, session.options["default-size"].split("x"))
    policy = policy or state.window_options["window-size"]
    return _wanted(state.clients_of(session), policy, None) or allowed_size(rows, cols)


def resize(window: Window, size: Size) -> bool:
    """Returns whether that changed it."""
    before = window.size
    window.layout.resize(size.cols, size.rows)
    window.arrange()
    return window.size != before


def fit_to_clients(state: State) -> list[Window]:
    """Returns those that changed."""
    viewers: dict[Window, list[Client]] = {window: [] for window in state.windows()}
    for client in state.clients:
        for link in client.session.links:
            if link is client.session.current or not link.window.options.is_on("aggressive-resize"):
                viewers[link.window].append(client)
    sizes = ((window, _wanted(clients, window.options["window-size"], window)) for window, clients in viewers.items())
    return [window for window, size in sizes if size and size != window.size and resize(window, size)]


async def resize_programs(state: State) -> str | None:
    """Returns why one could not be, as when it may only be observed. That one keeps its size."""
    problems = []
    for pane in [pane for pane in state.panes() if pane.size != pane.told_size]:
        pane.told_size = pane.size
        try:
            await state.engine.handle(Resize(pane.ref, *pane.size))
            await modes.refresh(state, pane)
        except ExitedError:
            pass
        except ReplDriveError as error:
            problems.append(str(error.args[0]))
    return next(iter(problems), None)
