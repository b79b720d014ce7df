"""Sessions, windows and panes: names and order, with an engine's session behind each pane."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from repldrive.console.canvas import Canvas
from repldrive.console.copying.search import Search
from repldrive.console.display import USUAL_SIZE
from repldrive.console.keystrokes import Mouse
from repldrive.console.streams import Console, Size
from repldrive.protocol.panes import Signs
from repldrive.protocol.requests import Origin
from repldrive.protocol.results import SessionRef
from repldrive.tmux.control_output import Control
from repldrive.tmux.interaction import Overlay, PaneMode
from repldrive.tmux.layout import notation
from repldrive.tmux.layout.tree import Box, Cell, Layout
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
    #: Where its screen is in its window; and the size that its program was last given.
    box: Box = field(init=False)
    told_size: Size = field(init=False)
    command: list[str] = field(default_factory=list)
    folder: str = ""
    shell: str = ""
    term: str = ""
    history_limit: int = 0
    died_at: float | None = None
    #: As in `subprocess`; None while it lives, or if that cannot be known.
    exit_code: int | None = None
    takes_input: bool = True
    pipe: Pipe | None = None
    #: The clients in control mode for which its output is kept.
    taps: set[str] = field(default_factory=set)
    #: As they were at the last look.
    signs: Signs = field(default_factory=Signs)
    mode: PaneMode | None = None
    #: Its window was zoomed for the mode's sake.
    unzooms_after_mode: bool = False
    last_search: Search | None = None
    #: Of two panes, the one that was selected later has the larger.
    selected_at: int = 0
    #: Held by each write in turn; and the bytes of those that wait.
    typing: asyncio.Lock = field(default_factory=asyncio.Lock)
    unsent: int = 0

    @property
    def index(self) -> int:
        return int(self.window.options["pane-base-index"]) + self.window.panes.index(self)

    @property
    def size(self) -> Size:
        return Size(self.box.rows, self.box.cols)


@dataclass(eq=False)
class Window:
    id: int
    options: Options
    layout: Layout[Pane] = field(init=False)
    #: While automatic-rename is on, only the last that was worked out; and the last that hooks were told of.
    name: str = ""
    announced_name: str = ""
    #: In the order of their indexes, which need not be the layout's.
    panes: list[Pane] = field(default_factory=list)
    active: Pane = field(init=False)
    last: Pane | None = None
    #: What it keeps to while window-size is "manual".
    manual_size: Size = field(init=False)
    #: The active pane fills it.
    is_zoomed: bool = False
    #: The last named layout that it was given, and how it was before the last select-layout.
    preset: str | None = None
    earlier_layout: str | None = None
    created_at: float = field(default_factory=time.time)
    silent_since: float = 0.0
    silence_timer: asyncio.Task[None] | None = None

    def fill_with(self, pane: Pane, size: Size) -> None:
        self.panes, self.active, self.layout = [pane], pane, Layout(Cell([size.cols, size.rows], pane))
        self.manual_size = size
        self.arrange()

    @property
    def size(self) -> Size:
        return Size(self.layout.root.size[1], self.layout.root.size[0])

    @property
    def visible_layout(self) -> Layout[Pane]:
        return Layout(Cell(self.layout.root.size, self.active), self.layout.titles) if self.is_zoomed else self.layout

    @property
    def visible_boxes(self) -> dict[Pane, Box]:
        return {pane: pane.box for pane in self.panes if pane is self.active or not self.is_zoomed}

    @property
    def layout_text(self) -> str:
        return notation.write(self.layout, lambda pane: pane.id)

    def arrange(self) -> None:
        """Gives each pane its box, after any change to the layout."""
        self.layout.titles = self.options["pane-border-status"]
        for pane, box in (self.layout.boxes() | self.visible_layout.boxes()).items():
            pane.box = box


@dataclass(eq=False)
class Link:
    """A window's place in a session. It may have several."""

    index: int
    window: Window
    #: Of "activity", "bell" and "silence", those that nobody has seen yet.
    alerts: set[str] = field(default_factory=set)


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


class Pointer(NamedTuple):
    """What the mouse has done, for the commands that are bound to it."""

    target: Target
    mouse: Mouse
    #: The column and row in the window; and those at which a drag began.
    point: tuple[int, int]
    start: tuple[int, int]


@dataclass(eq=False)
class Client:
    """A terminal that is attached, or a program in control mode."""

    console: Console
    session: Session
    control: Control | None = None
    is_read_only: bool = False
    ignores_size: bool = False
    last_session: Session | None = None
    has_left: asyncio.Event = field(default_factory=asyncio.Event)
    #: What it prints then.
    farewell: str = "lost tty"
    created_at: float = field(default_factory=time.time)
    active_at: float = field(default_factory=time.time)
    #: In control mode: the programs whose output it gets, each with its pane's id.
    followed: dict[str, tuple[int, SessionRef]] = field(default_factory=dict)

    # Where its next key goes
    key_table: str | None = None
    overlay: Overlay | None = None
    overlay_target: Target | None = None
    has_new_overlay: asyncio.Event = field(default_factory=asyncio.Event)
    #: Is given each column and row of the window that the mouse is dragged to.
    drag: Callable[[int, int], None] | None = None

    # For its next paint
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    notice: str = ""
    notice_until: float = 0.0
    notice_outlasts_keys: bool = False
    bells: int = 0
    clipboard: bytes = b""
    #: The terminal's row and column at which the window's corner was last drawn.
    corner: tuple[int, int] = (0, 0)

    @property
    def name(self) -> str:
        return self.console.terminal or f"client-{self.console.pid}"

    @property
    def size(self) -> Size:
        if self.control:
            return self.control.sizes.get(None, USUAL_SIZE)
        return self.console.size if all(self.console.size) else USUAL_SIZE

    def tell(self, notice: str, milliseconds: int | None = None, *, outlasts_keys: bool = False) -> None:
        """On the status line. With 0 it stays until a key."""
        milliseconds = int(self.session.options["display-time"]) if milliseconds is None else milliseconds
        self.notice, self.notice_until = notice, time.monotonic() + (milliseconds / 1000 or math.inf)
        self.notice_outlasts_keys = outlasts_keys and bool(milliseconds)
        self.changed.set()

    def message_row(self, canvas: Canvas) -> int:
        return 0 if self.session.options["status-position"] == "top" else canvas.rows - 1

    def lay_over(self, overlay: Overlay, target: Target | None) -> None:
        self.overlay, self.overlay_target = overlay, target
        self.has_new_overlay.set()
        if self.has_left.is_set():
            self.close_overlay(overlay)

    def close_overlay(self, overlay: Overlay | None) -> None:
        if overlay:
            self.overlay = None if self.overlay is overlay else self.overlay
            overlay.closed.set()
            self.changed.set()


class Happening(NamedTuple):
    """By the name of its hook."""

    name: str
    target: Target
    #: As it was then: a link can be given another.
    window: Window
    client: Client | None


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
