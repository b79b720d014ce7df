"""A person's terminal: it shows a session's frames, scrolls back, and sorts keys into commands and typing.

What those keys then do, and which session is shown for how long, is up to a `Controller`.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Coroutine, Iterable
from typing import Any, Protocol

from repldrive.api.calling import Caller
from repldrive.console import layout
from repldrive.console.keystrokes import Keystrokes, Mouse, Pasted
from repldrive.console.scrollback import PAGE_UP, Scrollback
from repldrive.console.streams import Console, Size
from repldrive.console.window import Window
from repldrive.errors import ExitedError, ReplDriveError
from repldrive.formats import painting
from repldrive.protocol.panes import CaptureRows
from repldrive.protocol.requests import Watch
from repldrive.protocol.results import Frame, Phase, SessionRef
from repldrive.vt.modes import Mode

#: Rows of history that scrolling reaches.
SCROLLBACK = 10_000
#: For a terminal that does not know its size, as on a serial line.
USUAL_SIZE = Size(24, 80)

_DIRECTIONS = {"A": (-1, 0), "B": (1, 0), "C": (0, 1), "D": (0, -1)}

#: Each arrow key, with its way down and right.
ARROWS = {f"\x1b{style}{letter}".encode(): way for letter, way in _DIRECTIONS.items() for style in "[O"}
#: Those that, after the prefix, start to scroll back.
SCROLL_KEYS = (b"[", PAGE_UP)


class Controller(Protocol):
    """An error from `resized`, `type` or `command` becomes the display's notice."""

    @property
    def prefix(self) -> bytes:
        """The key that makes the next one a command."""

    async def follow(self) -> None:
        """Has frames fetched and painted. Its return ends the display."""

    async def repaint(self) -> None:
        """Keys or a new size may have changed what is to be shown."""

    async def resized(self) -> None: ...

    async def type(self, data: bytes) -> None:
        """These are for the program."""

    async def command(self, key: bytes) -> None:
        """This came after the prefix."""


class Display:
    def __init__(self, console: Console, call: Caller, ref: SessionRef, *, read_only: bool, help: str = "") -> None:
        """`help` is shown between the prefix and the next key."""
        self._console = console
        self._call = call
        self._read_only = read_only
        self._help = help
        self._painter = painting.Painter()
        self._window = Window()
        self._scrollback: Scrollback | None = None
        self._after_prefix = False
        self._is_closed = False
        self.ref = ref
        self.frame: Frame
        #: It takes the last row until the next key.
        self.notice = ""

    @property
    def size(self) -> Size:
        return self._console.size if all(self._console.size) else USUAL_SIZE

    @property
    def has_exited(self) -> bool:
        return self.frame.stamp.status.phase is Phase.EXITED

    async def run(self, controller: Controller) -> None:
        """After `first_frame`. Returns when `follow` does, at `close`, or when the terminal hangs up."""
        with self._console.raw(painting.EPILOGUE):
            await self._console.write(painting.PROLOGUE)
            await race(controller.follow(), self._listen(controller))

    def close(self) -> None:
        """For a command: no key after it is taken."""
        self._is_closed = True

    # Out

    async def first_frame(self) -> None:
        self.frame = await self._call(Watch(self.ref, None))

    async def next_frame(self) -> None:
        before = self.frame
        self.frame = await self._call(Watch(self.ref, before.stamp))
        await self._console.write("\a" * (self.frame.bells > before.bells))

    async def paint(self, status_line: str | None) -> None:
        """With None the session gets the last row too, unless the display itself has something to say."""
        frame, (rows, cols), is_scrolling = self.frame, self.size, self._scrollback is not None
        bar = (self._own_line() or status_line) if rows > 1 else None
        lines, cursor = self._window.show(
            frame, rows - (bar is not None), cols, self._scrollback.lines() if self._scrollback else None
        )
        if bar is not None:
            text = layout.one_line(bar)
            lines.append(f"\x1b[7m{painting.crop(' ' + text + ' ' * cols, 0, cols)}\x1b[0m")
        modes = [Mode.MOUSE_CLICK] if is_scrolling else [] if self._read_only else frame.modes
        await self._console.write(self._painter.paint(lines, cursor, modes, frame.cursor_shape))

    def _own_line(self) -> str:
        if message := self.notice or self._help * self._after_prefix:
            return message
        return self._scrollback.status() if self._scrollback else ""

    async def scroll_back(self, key: bytes) -> None:
        """`key` is one of `SCROLL_KEYS`."""
        rows = await self._call(CaptureRows(self.ref, -SCROLLBACK, None, True))
        self._scrollback = Scrollback(rows, self.frame.cols, max(self.size.rows - 1, 1))
        self._scrollback.press(key)

    def show_text(self, text: str) -> None:
        """In the place of the scrollback, from its start."""
        cols = min(self.frame.cols, self.size.cols)
        self._scrollback = Scrollback([*layout.wrapped(text, cols)], cols, max(self.size.rows - 1, 1))
        self._scrollback.press(b"g")

    def pan(self, down: int, right: int) -> None:
        """By half screens."""
        rows, cols = self.size
        self._window.move(down * max(rows // 2, 1), right * max(cols // 2, 1))

    # In

    async def _listen(self, controller: Controller) -> None:
        keystrokes = Keystrokes()
        async for event in self._console.events():
            if isinstance(event, Size):
                self._painter.forget()
                await self._attempt(controller.resized())
            else:
                self.notice = ""
                await self._sort(keystrokes.split(event), controller)
            if self._is_closed:
                return
            if self._console.has_room:  # otherwise the next frame will do it, and keys need not wait
                await controller.repaint()

    async def _sort(self, keys: Iterable[bytes | Mouse | Pasted], controller: Controller) -> None:
        typed = bytearray()
        for key in keys:
            if isinstance(key, bytes) and self._after_prefix:
                self._after_prefix = False
                await self._pass_on(typed, controller)
                await self._attempt(controller.command(key))
                if self._is_closed:
                    return
            elif key == controller.prefix:
                self._after_prefix = True
            elif self._scrollback:
                await self._attempt(self._scroll(self._scrollback, key))
            elif isinstance(key, Mouse):
                typed += self._mouse(key)
            else:
                typed += key.data if isinstance(key, Pasted) else key
                self._window.is_pinned = False
        await self._pass_on(typed, controller)

    async def _pass_on(self, typed: bytearray, controller: Controller) -> None:
        if typed:
            await self._attempt(controller.type(bytes(typed)))
            typed.clear()

    async def _attempt(self, action: Awaitable[None]) -> None:
        try:
            await action
        except ExitedError:
            pass  # the next frame says so
        except ReplDriveError as error:
            self.notice = error.args[0]

    def _mouse(self, mouse: Mouse) -> bytes:
        return mouse._replace(row=mouse.row + self._window.top, col=mouse.col + self._window.left).encode(self.frame)

    async def _scroll(self, scrollback: Scrollback, key: bytes | Mouse | Pasted) -> None:
        self.pan(0, ARROWS.get(key, (0, 0))[1] if isinstance(key, bytes) else 0)
        scrollback.press(key)
        if scrollback.is_over:
            self._scrollback, self._window = None, Window()


async def race(*steps: Coroutine[Any, Any, None]) -> None:
    """Until one of them ends."""
    jobs = [*map(asyncio.create_task, steps)]
    try:
        done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)
    done.pop().result()
