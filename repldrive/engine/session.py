"""One program on one terminal, and the parts that serve it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from repldrive.advice import sentences
from repldrive.engine.detect.boundaries import Boundaries, Boundary, Kind
from repldrive.engine.io.censor import Censor
from repldrive.engine.io.keyboard import Keyboard
from repldrive.engine.io.observer import Look, Observer
from repldrive.engine.io.pump import Pump
from repldrive.engine.io.replies import Replies
from repldrive.engine.io.tap import Tap
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline, Turnstile, Watchers
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.queue import Hold, Sharing
from repldrive.engine.starting import Start
from repldrive.engine.turns.turn import Turns
from repldrive.errors import ExitedError, ReplDriveError, WaitTimeoutError
from repldrive.formats.asciicast import Recorder
from repldrive.formats.text import capture
from repldrive.process import inspection
from repldrive.process.interface import Process
from repldrive.process.windows import paths
from repldrive.protocol.requests import New
from repldrive.protocol.results import Access, Info, Phase, how_it_ended
from repldrive.vt.emulator import Emulator

E = TypeVar("E", bound=ReplDriveError)

#: More than any program's start-up dialogs.
KEPT_ANSWERS = 32
#: Seconds for which one look can stand in for the next.
FRESH = 0.0005


class Session:
    def __init__(self, request: New, start: Start, process: Process, recorder: Recorder | None, tracer: Tracer) -> None:
        self.name = request.name
        self.sharing = Sharing(self, request.access)
        self._argv, self._cwd, self._scrubbed = request.launch.argv, request.launch.cwd, request.launch.scrubbed
        self.tracer = tracer
        self.process = process = tracer.watch(process)
        #: Kept only for a shell that can prepare the start of another.
        self.launch = start.launch if start.nonce and start.hook.evaluate_key else None
        self._recorder = recorder
        self.tap = Tap() if request.tapped else None
        emulator = Emulator(rows=request.rows, cols=request.cols, history=request.history)
        self.screen = emulator.screen
        self.watchers = Watchers()
        self.keyboard = Keyboard(process, self.screen, tracer, self.watchers.notify)
        self.programs, self.hook = start.programs, start.hook
        self.hooks = start.profile.hooks if start.nonce else None
        self._boundaries = Boundaries(self.screen, start.nonce, self._note_boundary)
        self.replies = Replies(
            process,
            self.screen,
            self.keyboard,
            self._boundaries,
            tracer,
            lambda: self.pump.has_backlog,
            shell_asks_too=self.hook.asks_for_cursor,
        )
        self.censor = Censor(self._output, self.watchers.notify)
        self.pump = Pump(process, emulator, on_replies=self.replies.collect, on_change=self.screen_changed)
        #: The last dialogs that were answered on the way to something else.
        self.answered: deque[str] = deque(maxlen=KEPT_ANSWERS)
        self.turns = Turns()
        self._agents_run, self._peoples_run = Turnstile(), Turnstile()
        self.observer = Observer(
            process,
            self.screen,
            self.pump,
            self.keyboard,
            self._boundaries,
            tracer,
            start.profile,
            start.programs,
            start.hook,
            is_fixed=request.profile is not None and not self.hooks,
        )
        self.exit_code: int | None = None
        self.last_output_at: float | None = None
        #: Seconds from the last write that had an answer to that answer.
        self.echo_lag = 0.0
        self._killing: asyncio.Task[None] | None = None
        self._record(Recorder.begin, request.rows, request.cols, request.launch.env.get("TERM"))
        process.start(self.censor.receive, self._process_ended)

    # From the program

    def _output(self, data: bytes) -> None:
        if self.observer.output_at < self.keyboard.written_at:
            self.echo_lag = clock.now() - self.keyboard.written_at
        self.last_output_at, self.observer.output_at = time.time(), clock.now()
        self.observer.output_size += len(data)
        self._record(Recorder.output, data)
        self.tracer.output(data)
        if self.tap and self.access != "sealed":
            self.tap.add(data)
        self.pump.receive(data)

    def _note_boundary(self, boundary: Boundary) -> None:
        if boundary.kind is Kind.DONE:
            self.replies.drop()
        self.turns.note_boundary(boundary)

    def screen_changed(self) -> None:
        self.replies.screen_changed()
        self.observer.screen_changed()
        self.watchers.notify()

    def _process_ended(self, code: int | None) -> None:
        def publish() -> None:
            self.pump.give_up_on_frame()
            self.replies.drop()
            self.exit_code, self.observer.exited = code, True
            self._record(Recorder.close)
            self._recorder = None
            self.watchers.close()
            self.sharing.wake_all()

        self.censor.release()
        self.tracer.exit(code)
        self.pump.when_parsed(publish)

    @property
    def exited(self) -> bool:
        return self.observer.exited

    @property
    def access(self) -> Access:
        return self.sharing.arbiter.access

    @property
    def keyboard_holder(self) -> Literal["agent", "human"]:
        return "human" if self.sharing.is_held_back() else "agent"

    def _record(self, event: Callable[..., None], *arguments: object) -> None:
        if self._recorder:
            try:
                event(self._recorder, *arguments)
            except OSError as error:
                path, self._recorder = self._recorder.file.path, None
                log(
                    logging.WARNING,
                    "the recording of %r stopped (%s: %s); the session goes on",
                    self.name,
                    path,
                    error.strerror,
                )

    # To the program

    async def hold_keyboard(self, deadline: Deadline) -> Hold:
        """Held for the whole of a write, a submission or a choice: `with await session.hold_keyboard(...)`."""
        return await self.sharing.hold(deadline)

    async def hold_run(self, deadline: Deadline) -> contextlib.AbstractContextManager[object]:
        """Held for a whole turn, so that each caller gets the result of its own. The keyboard stays free.

        People have a lock of their own, since an agent that holds this one may be waiting for them.
        """
        turnstile = self._peoples_run if calls.current().is_human else self._agents_run
        if not await turnstile.enter(deadline):
            raise self.failure("another caller's turn to finish; nothing was written", deadline, written=0)
        return turnstile

    async def write(self, data: bytes, deadline: Deadline, *, canonical: bool | None, secret: bool = False) -> None:
        """All of it, or an error that says how much; the rest is then never sent."""
        if self.exited:
            raise self.failure("it to take input; nothing was written", deadline)
        self.sharing.note_write(data, is_secret=secret)
        outgoing = self.keyboard.start_writing(data, canonical)
        is_hidden = secret or self.sharing.line.is_theirs  # a person's keys may be a password that no prompt showed
        self.tracer.input(data, calls.current().ticket.id, is_hidden=is_hidden or calls.current().hides_text)
        if not is_hidden:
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
        self.tracer.resize(rows, cols)
        self.screen_changed()
        self.screen.history.trim()

    def kill(self, tree: bool) -> asyncio.Task[None]:
        """Everyone who asks gets the same task."""
        self._killing = self._killing or asyncio.create_task(self._kill(tree))
        return self._killing

    async def _kill(self, tree: bool) -> None:
        survivors = await self.process.kill(tree)
        await self.pump.catch_up()
        if survivors:
            names = ", ".join(map(inspection.name_of, survivors))
            raise self.error(ReplDriveError, f"the system would not let {self.name!r}'s processes {names} be ended")

    # Looking

    async def whole_frame(self) -> None:
        """Returns when the screen has all that was read, and is not half drawn."""
        await self.pump.catch_up()
        if self.pump.mid_frame:
            await self.watchers.until(lambda: not self.pump.mid_frame, Deadline(None))

    async def until_look(self, accept: Callable[[Look], object], deadline: Deadline) -> Look | None:
        """The first settled look that `accept` takes; None at the deadline, or at an exit that it does not take."""

        def check() -> Look | None:
            look = None if self.observer.is_reacting() and deadline.remaining else self.observer.settled_look()
            return look if look and accept(look) else None

        found = await self.watchers.until(self.sharing.yielding(check), deadline, poll=True)
        self.sharing.check_hold(deadline)
        return found

    def has_accepted_line(self) -> bool:
        """True too where nothing can tell."""
        shell, entered = self._boundaries.shell, self.keyboard.entered
        if shell is None or entered is None or not self.hook.redraws_accepted_line:
            return True
        return shell.kind is Kind.OUTPUT or shell.mark.version > entered.mark.version

    def is_current(self, look: Look) -> bool:
        """Nothing has been written or read since, and it is no older than a new look would be by the time of use."""
        is_fresh = max(self.keyboard.written_at, self.observer.output_at, clock.now() - FRESH) < look.taken_at
        return is_fresh and self.observer.is_latest(look)

    async def look(self) -> Look:
        look = await self.watchers.until(self.observer.settled_look, Deadline(None), poll=True)
        assert look
        return look

    def idle_for(self) -> float:
        """Seconds without a request or output. A program that works in silence is not idle."""
        sharing = self.sharing
        if sharing.calls or self.observer.look().phase is Phase.BUSY:
            sharing.last_used_at = clock.now()
        return clock.now() - max(sharing.last_used_at, self.observer.output_at)

    def _shells_folder(self) -> str | None:
        folder = self._boundaries.folder
        if not folder or sys.platform != "win32":
            return folder
        folder = paths.from_shell(folder)
        is_msys_own = folder.startswith("/") and not self.hook.has_foreign_paths
        return None if is_msys_own else folder  # the system knows where MSYS's /tmp is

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
            last_output_at=self.last_output_at,
            keyboard=self.keyboard_holder,
            queued=len(self.sharing.queued()),
        )

    # Errors

    def error(self, kind: type[E], message: str, **details: Any) -> E:
        return kind(message, name=self.name, pane=capture(self.screen), **details)

    def phase_in_words(self) -> str:
        """For a failure, which tells of an exit by itself."""
        state = self.observer.look().state
        return "" if self.exited else f"The phase is {state.phase}: {state.evidence}."

    def failure(self, awaited: str, deadline: Deadline, *remarks: str, **details: Any) -> ReplDriveError:
        """For a wait that came to nothing, because of the exit or else the time."""
        if self.exited:
            message = f"{self.name!r} {how_it_ended(self.exit_code)} while we waited for {awaited}."
            return self.error(ExitedError, sentences(message, *remarks), exit_code=self.exit_code, **details)
        message = f"{self.name!r}: waited {deadline} for {awaited}."
        return self.error(WaitTimeoutError, sentences(message, *remarks), **details)
