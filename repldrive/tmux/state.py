"""All that one tmux server would know. It begins with a command that starts a server, and ends where that would."""

from __future__ import annotations

import asyncio
import logging
import subprocess
import time
import traceback
from collections import Counter, deque
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

from repldrive.api.calling import without_loop
from repldrive.console.streams import Host
from repldrive.engine.runtime.log import log
from repldrive.errors import SealedError
from repldrive.protocol.panes import InspectScreen, ScreenFacts
from repldrive.protocol.requests import Actor, Origin, Request
from repldrive.tmux import default_keys
from repldrive.tmux.model import Buffer, Channel, Client, Happening, Pane, Session, Target, Variable, Window
from repldrive.tmux.options import Options
from repldrive.tmux.socket_files import SocketFile

T = TypeVar("T")

#: tmux's own default.
KEPT_MESSAGES = 1000

# The loop holds its tasks only weakly.
_tasks: set[asyncio.Task[Any]] = set()


class State:
    def __init__(self, host: Host, origin: Origin, socket_path: str) -> None:
        self.host = host
        self.socket_path = socket_path
        self.started_at = time.time()
        self.folder, self.umask = origin.cwd, origin.umask
        self.environment = {name: Variable(value) for name, value in origin.env.items()}
        #: So that what a command has changed since can be told from it.
        self.first_environment = dict(self.environment)
        # tmux's send-keys never takes the keyboard from anyone, and programs type through attach-session too.
        self.engine = host.client.acting_as(Actor.AGENT)
        self.server_options = Options.defaults("server")
        self.session_options = Options.defaults("session")
        self.window_options = Options.defaults("window", "pane")
        self.config_files: list[str] = []
        #: Failures that had no client to go to.
        self.messages: deque[str] = deque(maxlen=KEPT_MESSAGES)
        self.sessions: list[Session] = []
        self.clients: list[Client] = []
        #: Those that a client's keys would go to.
        self.focused: set[Pane] = set()
        self.marked: Pane | None = None
        #: The oldest first.
        self.buffers: dict[str, Buffer] = {}
        self.channels: dict[str, Channel] = {}
        #: The shell commands that are running.
        self.jobs: set[subprocess.Popen[bytes]] = set()
        self.bindings = default_keys.tables()
        self.prompt_history: dict[str, list[str]] = {}
        #: The names under which clients in control mode read panes, and what those clients have yet to be told.
        self.controls: set[str] = set()
        self.happenings: list[Happening] = []
        #: Panes that may have printed since they were last looked at.
        self.stirring: set[Pane] = set()
        self.socket_files: list[SocketFile] = []
        #: The folder of the `tmux` that panes and jobs find.
        self.shim_folder: str | None = None
        #: Held while commands run, so that each list sees no change but its own until it waits for something.
        self.turn = asyncio.Lock()
        #: Kills in progress, by the engine's name.
        self.endings: dict[str, asyncio.Task[None]] = {}
        self.counts: Counter[str] = Counter()
        self.is_starting = True
        self.is_over = False
        self._linger = host.linger

    def report(self, message: str) -> None:
        self.messages.append(message)
        log(logging.WARNING, "tmux: %s", message)

    def next_id(self, kind: str) -> int:
        self.counts[kind] += 1
        return self.counts[kind] - 1

    def ordered_sessions(self) -> list[Session]:
        return sorted(self.sessions, key=lambda session: session.name)

    def named(self, name: str) -> Session | None:
        return next((session for session in self.sessions if session.name == name), None)

    def windows(self) -> list[Window]:
        return list({link.window: None for session in self.sessions for link in session.links})

    def panes(self) -> Iterator[Pane]:
        return (pane for window in self.windows() for pane in window.panes)

    def clients_of(self, session: Session) -> list[Client]:
        return [client for client in self.clients if client.session is session]

    def locate(self, window: Window, pane: Pane | None = None) -> Target | None:
        """In the session that was last used, of those that have it."""
        holders = [session for session in self.sessions if session.link_of(window)]
        best = max(holders, key=lambda session: session.active_at, default=None)
        return Target.of(best, best.link_of(window), pane) if best else None

    def has(self, target: Target) -> bool:
        session, link, pane, _ = target
        return session in self.sessions and link in session.links and pane in link.window.panes

    def ask(self, request: Request[T], if_sealed: T) -> T:
        """For a request that never waits."""
        try:
            return without_loop(self.engine.handle(request))
        except SealedError:
            return if_sealed

    def screen(self, pane: Pane) -> ScreenFacts:
        return self.ask(InspectScreen(pane.ref), ScreenFacts())

    def remove_sockets(self) -> None:
        while self.socket_files:
            self.socket_files.pop().close()

    def end_if_empty(self) -> None:
        stays = not self.server_options.is_on("exit-empty")
        if not (self.sessions or stays or self.is_starting):
            self.is_over = True
        if self.is_over:
            self.remove_sockets()
            for channel in self.channels.values():
                for waiter in channel.waiters + channel.lockers:
                    waiter.set()
        self.host.linger = None if stays and not self.is_over else self._linger


def in_background(job: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    task = asyncio.create_task(job)
    _tasks.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[Any]) -> None:
    _tasks.discard(task)
    if not task.cancelled() and (error := task.exception()):
        log(logging.ERROR, "a tmux task failed:\n%s", "".join(traceback.format_exception(error)))
