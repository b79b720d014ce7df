"""A client on a terminal: it paints the session's current window, and takes keys."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import time

from repldrive.console.canvas import Canvas
from repldrive.console.display import USUAL_SIZE
from repldrive.console.streams import Size
from repldrive.errors import ReplDriveError
from repldrive.formats import painting
from repldrive.protocol.requests import Watch
from repldrive.protocol.results import Frame, Phase, SessionRef
from repldrive.tmux import sizing, styles, window_drawing
from repldrive.tmux.context import Context
from repldrive.tmux.keypresses import Keypresses
from repldrive.tmux.model import Client, Target
from repldrive.tmux.state import State
from repldrive.tmux.status_line import StatusLine
from repldrive.vt.modes import MOUSE_TRACKING, Mode

#: Seconds that a paint waits for the first frames of panes that have just come into view.
FIRST_FRAME = 0.1
#: Seconds between paints while nothing happens, for clocks and for messages that run out.
TICK = 1.0


class _Frames:
    """The newest frame of each program in view. The next is asked for after a paint, so a slow client costs little."""

    def __init__(self, state: State, changed: asyncio.Event) -> None:
        self._state, self._changed = state, changed
        #: Or why there is none, as for a pane that is sealed.
        self.latest: dict[SessionRef, Frame | str] = {}
        self._fetches: dict[SessionRef, asyncio.Task[None]] = {}

    def get(self, ref: SessionRef) -> Frame | None:
        return frame if isinstance(frame := self.latest.get(ref), Frame) else None

    async def follow(self, refs: list[SessionRef]) -> None:
        self.latest = {ref: frame for ref, frame in self.latest.items() if ref in refs}
        for ref in [ref for ref, fetch in self._fetches.items() if fetch.done() or ref not in refs]:
            self._fetches.pop(ref).cancel()
        for ref in refs:
            if ref not in self._fetches and not ((frame := self.get(ref)) and frame.stamp.status.phase is Phase.EXITED):
                self._fetches[ref] = asyncio.create_task(self._fetch(ref, frame))
        if first := [fetch for ref, fetch in self._fetches.items() if ref not in self.latest]:
            await asyncio.wait(first, timeout=FIRST_FRAME)

    async def _fetch(self, ref: SessionRef, before: Frame | None) -> None:
        try:
            news: Frame | str = await self._state.engine.handle(Watch(ref, before.stamp if before else None))
        except ReplDriveError as error:
            news = str(error.args[0])
        if isinstance(news, Frame) or news != self.latest.get(ref):
            self.latest[ref] = news
            self._changed.set()


class Attachment:
    def __init__(self, state: State, client: Client) -> None:
        self._state, self._client, self._console = state, client, client.console
        self._painter, self._frames = painting.Painter(), _Frames(state, client.changed)
        self._keypresses, self._status = Keypresses(state, client), StatusLine(state, client)
        self._title = ""

    async def show(self) -> None:
        """Until it is detached, or the terminal hangs up."""
        if self._client.has_left.is_set():
            return
        with self._console.raw(painting.EPILOGUE):
            await self._console.write(painting.PROLOGUE)
            jobs = [asyncio.create_task(job) for job in (self._paint(), self._listen(), self._client.has_left.wait())]
            try:
                done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for job in jobs:
                    job.cancel()
                await asyncio.gather(*jobs, self._frames.follow([]), return_exceptions=True)
        done.pop().result()

    async def _listen(self) -> None:
        """Keys never wait for a paint: a program may type through its terminal and never read from it."""
        client, size = self._client, self._console.size
        async for event in self._console.events():
            is_latest = all(other.active_at <= client.active_at for other in self._state.clients)
            if isinstance(event, Size):
                self._painter.forget()
                client.active_at = time.time()
            else:
                await self._keypresses.take(event)
            if isinstance(event, Size) or not is_latest:
                async with (context := Context(self._state)).turn():
                    await context.settle()
                    if size != (size := self._console.size):
                        context.notify("client-resized", Target.of(client.session), client)
            client.changed.set()

    async def _paint(self) -> None:
        client = self._client
        while not client.has_left.is_set():
            client.changed.clear()
            refs = [pane.ref for pane in client.session.current.window.visible_boxes]
            await self._frames.follow(refs + ([client.overlay.ref] if client.overlay and client.overlay.ref else []))
            if client.session in self._state.sessions:
                canvas = self._draw()
                painted = self._painter.paint(canvas.lines, canvas.cursor, self._modes(canvas), canvas.cursor_shape)
                await self._console.write(painted + self._extras())
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await client.changed.wait()

    def _draw(self) -> Canvas:
        client, gestures = self._client, self._keypresses.gestures
        size = self._console.size if all(self._console.size) else USUAL_SIZE
        canvas, area = Canvas(*size), Canvas(sizing.room(size, client.session).rows, size.cols)
        scope = Context(self._state).scope(Target.of(client.session), client)
        down, right = window_drawing.draw(area, scope, Target.of(client.session), self._frames.latest)
        status_rows = size.rows - area.rows
        top = status_rows * (client.session.options["status-position"] == "top")
        canvas.lines[top : top + area.rows] = area.lines
        canvas.cursor = area.cursor and (area.cursor[0] + top, area.cursor[1])
        canvas.modes, canvas.cursor_shape = area.modes, area.cursor_shape
        client.corner = top - down, -right
        gestures.status_ranges = self._status.draw(canvas, range(status_rows) if top else range(area.rows, size.rows))
        if client.overlay:
            client.overlay.draw(canvas, self._frames.get)
        return canvas

    def _modes(self, canvas: Canvas) -> set[int]:
        session, modes = self._client.session, set(canvas.modes)
        if self._client.is_read_only:
            return set()
        if session.options.is_on("mouse") and Mode.MOUSE_MOTION not in modes:
            return modes - MOUSE_TRACKING | {Mode.MOUSE_DRAG}
        has_choice = len(session.current.window.visible_boxes) > 1 and not session.options.was_set("mouse")
        return modes | {Mode.MOUSE_CLICK} if has_choice and modes.isdisjoint(MOUSE_TRACKING) else modes

    def _extras(self) -> str:
        """What is for the terminal itself: its bell, its clipboard and its title."""
        client, options = self._client, self._client.session.options
        text = "\a" * bool(client.bells)
        text += f"\x1b]52;;{base64.b64encode(client.clipboard).decode()}\a" * bool(client.clipboard)
        client.bells, client.clipboard = 0, b""
        title = (
            styles.printable(self._status.expand(options["set-titles-string"])) if options.is_on("set-titles") else ""
        )
        if title and title != self._title:
            text, self._title = f"{text}\x1b]2;{title}\a", title
        return text
