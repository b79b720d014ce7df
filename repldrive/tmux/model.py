"""Sessions, windows and panes: names and order, with an engine's session behind each pane."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from repldrive.console.streams import Console, Size
from repldrive.protocol.requests import Origin
from repldrive.protocol.results import SessionRef
from repldrive.tmux.options import Options


class Variable(NamedTuple):
    #: None takes it out of a program's environment.
    value: str | None
    is_hidden: bool = False


Environment = dict[str, Variable]


@dataclass(eq=False)
class Pipe:
    """What joins a pane to the shell command of pipe-pane."""

    is_from_pane: bool
    is_stopped: bool = False
    #: The pane's programs, one after another; and at the end, the bytes that were left.
    sources: asyncio.Queue[SessionRef | bytes] = field(default_factory=asyncio.Queue)

    def follow(self, ref: SessionRef) -> None:
        self.sources.put_nowait(ref)

    def drain(self) -> None:
        """The pane is going. The command still gets all that its program wrote."""
        self.sources.put_nowait(b"")


@dataclass(eq=False)
class Pane:
    id: int
    window: Window
    options: Options
    ref: SessionRef = field(init=False)
    command: list[str] = field(default_factory=list)
    folder: str = ""
    shell: str = ""
    history_limit: int = 0
    died_at: float | None = None
    #: As in `subprocess`; None while it lives, or if that cannot be known.
    exit_code: int | None = None
    takes_input: bool = True
    pipe: Pipe | None = None
    #: Held by each write in turn; and the bytes of those that wait.
    typing: asyncio.Lock = field(default_factory=asyncio.Lock)
    unsent: int = 0

    @property
    def index(self) -> int:
        return int(self.window.options["pane-base-index"]) + self.window.panes.index(self)


@dataclass(eq=False)
class Window:
    id: int
    options: Options
    #: That of each of its panes.
    size: Size
    #: While automatic-rename is on, only the last that was worked out.
    name: str = ""
    panes: list[Pane] = field(default_factory=list)
    active: Pane = field(init=False)
    last: Pane | None = None
    created_at: float = field(default_factory=time.time)


@dataclass(eq=False)
class Link:
    """A window's place in a session. It may have several."""

    index: int
    window: Window


@dataclass(eq=False)
class Session:
    id: int
    name: str
    options: Options
    folder: str
    environment: Environment
    #: In order. The sessions of a group share this very list.
    links: list[Link] = field(default_factory=list)
    group: str | None = None
    #: That of the call that made it; None if no client did.
    origin: Origin | None = None
    current: Link = field(init=False)
    #: Those that were current before, the latest first.
    visited: list[Link] = field(default_factory=list)
    created_at: float = field(default_factory=time.time)
    active_at: float = field(default_factory=time.time)
    attached_at: float = 0

    def at(self, index: int | None) -> Link | None:
        return next((link for link in self.links if link.index == index), None)

    def link_of(self, window: Window) -> Link | None:
        return next((link for link in (self.current, *self.links) if link.window is window), None)


class Target(NamedTuple):
    session: Session
    link: Link
    pane: Pane
    #: For a place to put a window: the index that was asked for.
    place: int | None = None

    @classmethod
    def of(cls, session: Session, link: Link | None = None, pane: Pane | None = None) -> Target:
        link = link or session.current
        return cls(session, link, pane or link.window.active)

    @property
    def window(self) -> Window:
        return self.link.window


@dataclass(eq=False)
class Client:
    """A terminal that is attached."""

    console: Console
    session: Session
    is_read_only: bool = False
    last_session: Session | None = None
    #: Set to make it leave, with this message.
    farewell: str | None = None
    notice: str = ""
    created_at: float = field(default_factory=time.time)
    active_at: float = field(default_factory=time.time)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def name(self) -> str:
        return self.console.terminal or ""


@dataclass
class Buffer:
    name: str
    data: bytes
    #: It was given no name, so it counts against buffer-limit.
    is_automatic: bool
    created_at: float = field(default_factory=time.time)


class Binding(NamedTuple):
    #: Each command, as text.
    commands: list[str]
    repeats: bool = False
    note: str = ""


@dataclass
class Channel:
    is_signalled: bool = False
    waiters: list[asyncio.Event] = field(default_factory=list)
    is_locked: bool = False
    lockers: list[asyncio.Event] = field(default_factory=list)
