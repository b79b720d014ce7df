"""One program on one terminal, and the parts that serve it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sys
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

from repldrive.engine.boundaries import Boundaries
from repldrive.engine.keyboard import Keyboard
from repldrive.engine.log import log
from repldrive.engine.observer import Look, Observer
from repldrive.engine.pump import Pump
from repldrive.engine.starting import Start
from repldrive.engine.turn import Turns
from repldrive.engine.watch import Deadline, Watchers
from repldrive.errors import ExitedError, ReplDriveError, WaitTimeoutError
from repldrive.formats.asciicast import Recorder
from repldrive.formats.text import capture
from repldrive.process.interface import Process
from repldrive.process.windows import paths
from repldrive.protocol.requests import New
from repldrive.protocol.results import Info
from repldrive.vt.emulator import Emulator

E = TypeVar("E", bound=ReplDriveError)

#: More than any program's start-up dialogs.
KEPT_ANSWERS = 32


class Session:
    def __init__(self, request: New, start: Start, process: Process, recorder: Recorder | None) -> None:
        self.name = request.name
        self.access = request.access
        self._argv, self._cwd, self._scrubbed = request.launch.argv, request.launch.cwd, request.launch.scrubbed
        self.process = process
        self._recorder = recorder
        emulator = Emulator(rows=request.rows, cols=request.cols, history=request.history)
        self.screen = emulator.screen
        self.watchers = Watchers()
        self.keyboard = Keyboard(process, self.screen, self.watchers.notify)
        self.pump = Pump(process, emulator, on_reply=self.keyboard.reply, on_change=self._screen_changed)
        self.hooks = start.profile.hooks if start.nonce else None
        #: The last dialogs that were answered on the way to something else.
        self.answered: deque[str] = deque(maxlen=KEPT_ANSWERS)
        self._helper = start.helper
        self.turns = Turns()
        self._running = asyncio.Lock()
        self._boundaries = Boundaries(self.screen, start.nonce, self.turns.note_boundary)
        self.observer = Observer(
            process,
            self.screen,
            self.pump,
            self.keyboard,
            self._boundaries,
            start.profile,
            is_fixed=request.profile is not None and not self.hooks,
        )
        self.exit_code: int | None = None
        self._last_output_at: float | None = None
        self._killing: asyncio.Task[None] | None = None
        self._record(Recorder.begin, request.rows, request.cols, request.launch.env.get("TERM"))
        process.start(self._output, self._process_ended)

    # From the program

    def _output(self, data: bytes) -> None:
        self._last_output_at, self.observer.output_at = time.time(), time.monotonic()
        self._record(Recorder.output, data)
        self.pump.receive(data)

    def _screen_changed(self) -> None:
        self.observer.screen_changed()
        self.watchers.notify()

    def _process_ended(self, code: int | None) -> None:
        def publish() -> None:
            self.pump.give_up_on_frame()
            self.exit_code, self.observer.exited = code, True
            self._record(Recorder.close)
            self._recorder = None
            if self._helper:
                self._helper.remove()
            self.watchers.close()

        self.pump.when_parsed(publish)

    @property
    def exited(self) -> bool:
        return self.observer.exited

    def _record(self, event: Callable[..., None], *arguments: object) -> None:
        if self._recorder:
            try:
                event(self._recorder, *arguments)
            except OSError as error:
                path, self._recorder = self._recorder.path, None
                log(
                    logging.WARNING,
                    "the recording of %r stopped (%s: %s); the session goes on",
                    self.name,
                    path,
                    error.strerror,
                )

    # To the program

    def turn_to_write(self, deadline: Deadline) -> contextlib.AbstractAsyncContextManager[None]:
        return self._holding(self.keyboard.lock, "another write", deadline)

    def turn_to_run(self, deadline: Deadline) -> contextlib.AbstractAsyncContextManager[None]:
        """Held for a whole turn, so that each caller gets the result of its own. The keyboard stays free."""
        return self._holding(self._running, "another caller's turn", deadline)

    @contextlib.asynccontextmanager
    async def _holding(self, lock: asyncio.Lock, rival: str, deadline: Deadline) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(None if deadline.timeout is None else deadline.remaining):
                await lock.acquire()
        except TimeoutError:
            raise self.failure(f"{rival} to finish; nothing was written", deadline, written=0) from None
        try:
            yield
        finally:
            lock.release()

    async def write(self, data: bytes, deadline: Deadline, *, canonical: bool | None, secret: bool = False) -> None:
        """All of it, or an error that says how much; the rest is then never sent."""
        if self.exited:
            raise self.failure("it to take input; nothing was written", deadline)
        outgoing = self.keyboard.start_writing(data, canonical)
        if not secret:
            self._record(Recorder.input, data)
        if outgoing.rest:
            try:
                await self.watchers.until(lambda: not outgoing.rest, deadline)
            finally:
                self.keyboard.abandon(outgoing)
        if outgoing.rest:
            progress = f"{outgoing.written:,} of {outgoing.size:,} bytes were written, and the rest will not be"
            raise self.failure(f"it to read its input: {progress}", deadline, written=outgoing.written)

    def resize(self, rows: int, cols: int) -> None:
        try:
            self.process.resize(rows, cols)
        except OSError as error:
            raise self.error(ReplDriveError, f"the system would not resize {self.name!r}: {error}") from None
        self.screen.resize(rows, cols)
        self._record(Recorder.resize, rows, cols)
        self.watchers.notify()
        self.screen.history.trim()

    def kill(self, tree: bool) -> asyncio.Task[None]:
        """Everyone who asks gets the same task."""
        self._killing = self._killing or asyncio.create_task(self._kill(tree))
        return self._killing

    async def _kill(self, tree: bool) -> None:
        survivors = await self.process.kill(tree)
        await self.pump.catch_up()
        if survivors:
            raise self.error(ReplDriveError, f"the system would not let {self.name!r}'s processes {survivors} be ended")

    # Looking

    async def whole_frame(self) -> None:
        """Returns when the screen has all that was read, and is not half drawn."""
        await self.pump.catch_up()
        if self.pump.mid_frame:
            await self.watchers.until(lambda: not self.pump.mid_frame, Deadline(None))

    async def until_look(self, accept: Callable[[Look], object], deadline: Deadline) -> Look | None:
        """The first settled look that `accept` takes; None at the deadline, or at an exit that it does not take."""

        def check() -> Look | None:
            look = self.observer.settled_look()
            return look if look and accept(look) else None

        return await self.watchers.until(check, deadline, poll=True)

    async def look(self) -> Look:
        look = await self.until_look(lambda _: True, Deadline(None))
        assert look
        return look

    def _shells_folder(self) -> str | None:
        folder = self._boundaries.folder
        if not folder or sys.platform != "win32":
            return folder
        folder = paths.from_shell(folder)
        return (
            None if folder.startswith("/") and self.hooks != "wsl" else folder
        )  # the system knows where MSYS's /tmp is

    def info(self, look: Look) -> Info:
        return Info(
            name=self.name,
            argv=list(self._argv),
            pid=self.process.pid,
            cwd=(not look.facts.shell_is_running and self._shells_folder())
            or self.process.cwd()
            or self.screen.directory
            or self._cwd,
            rows=self.screen.lines,
            cols=self.screen.columns,
            phase=look.phase,
            evidence=look.state.evidence,
            exit_code=self.exit_code,
            title=self.screen.title,
            profile=self.observer.profile.name,
            access=self.access,
            scrubbed=list(self._scrubbed),
            last_output_at=self._last_output_at,
        )

    # Errors

    def error(self, kind: type[E], message: str, **details: Any) -> E:
        return kind(message, name=self.name, pane=capture(self.screen), **details)

    def failure(self, awaited: str, deadline: Deadline, advice: str = "", **details: Any) -> ReplDriveError:
        """For a wait that came to nothing, because of the exit or else the time."""
        if self.exited:
            message = f"{self.name!r} {self.how_it_ended} while we waited for {awaited}.{advice}"
            return self.error(ExitedError, message, exit_code=self.exit_code, **details)
        return self.error(WaitTimeoutError, f"{self.name!r}: waited {deadline} for {awaited}.{advice}", **details)

    @property
    def how_it_ended(self) -> str:
        if self.exit_code is None:
            return "exited, with a code that cannot be known"
        return f"exited with code {self.exit_code}" if self.exit_code >= 0 else f"was ended by signal {-self.exit_code}"
