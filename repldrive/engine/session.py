"""One program on one terminal, and the parts that serve it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sys
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from typing import Any, TypeVar

from repldrive.engine.detect.boundaries import Boundaries, Boundary, Kind, Shell
from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.failures import Failures
from repldrive.engine.io.censor import Censor
from repldrive.engine.io.curtain import Curtain
from repldrive.engine.io.dozing import Dozing
from repldrive.engine.io.keyboard import Keyboard
from repldrive.engine.io.monitor import Monitor
from repldrive.engine.io.pump import Pump
from repldrive.engine.io.replies import Replies
from repldrive.engine.io.tap import Tap
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline, Turnstile, Watchers
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.calls import Call
from repldrive.engine.sharing.queue import KeyboardLock, Sharing
from repldrive.engine.text.patterns import search
from repldrive.engine.turns.agent_log import AgentLog
from repldrive.engine.turns.answers import History
from repldrive.engine.turns.events import EventLog, Events
from repldrive.engine.turns.jobs import Jobs
from repldrive.engine.turns.turns import Turns
from repldrive.errors import ReplDriveError
from repldrive.formats.asciicast import Recorder
from repldrive.process import inspection
from repldrive.process.interface import Process
from repldrive.process.windows import paths
from repldrive.programs.roles import Reader, Role
from repldrive.programs.starting import Start
from repldrive.protocol.requests import New
from repldrive.protocol.results import Access, Dialog, Info, Phase, Queued, Status
from repldrive.vt.emulator import Emulator

T = TypeVar("T")

#: More than any program's start-up dialogs.
KEPT_ANSWERS = 32


def _emulator_for(request: New) -> Emulator:
    pane = request.pane
    emulator = Emulator(rows=request.rows, cols=request.cols, history=request.history, is_pane=pane is not None)
    if pane:
        screen = emulator.screen
        screen.keeps_cleared, screen.has_alternate = pane.keeps_cleared, pane.has_alternate
        screen.history.insert(0, pane.history, 0)
        screen.cleared = screen.version, screen.history.end
    return emulator


class Session:
    def __init__(
        self,
        request: New,
        start: Start,
        process: Process,
        recorder: Recorder | None,
        tracer: Tracer,
        all_events: EventLog | None = None,
    ) -> None:
        self.name = request.name
        self.argv, self._cwd, self._scrubbed = request.launch.argv, request.launch.cwd, request.launch.scrubbed
        self.start, self.programs = start, start.programs
        self.tracer, self._recorder = tracer, recorder
        self._held_input: bytes | None = None
        self.process = process = tracer.watch(process)
        self.taps = {reader: Tap() for reader in request.pane.taps} if request.pane else {}
        self.watchers = Watchers(self.least_interval)
        self.events = Events(self.name, all_events)
        self.events.is_sealed = request.access == "sealed"

        # Output passes the censor, the curtain and the pump to the screen, from which the tracker judges.
        emulator = self._emulator = _emulator_for(request)
        self.screen = emulator.screen
        first = Shell(start.profile, start.hook, process.pid, Reader(process.pid, Role.SHELL, start.profile.hooks))
        self._boundaries = Boundaries(self.screen, first, start.nonce, self._note_boundary)
        self.tracker = Tracker(self.screen, self._boundaries, start, clock.now())
        self._dozing = Dozing(self.tracker, self._patience)
        self.censor = Censor(self._output, self.watchers.notify)
        self.curtain = Curtain(self._show, self.watchers.notify)
        self.pump = Pump(process, emulator, on_replies=lambda: self.replies.collect(), on_change=self.screen_changed)
        self.monitor = Monitor(
            process,
            self.screen,
            self.pump,
            self.curtain,
            self.tracker,
            tracer,
            self._note_verdict,
            lambda terminal: self.replies.is_awaited(terminal),
        )
        failures = Failures(self.name, self.screen, self.tracker)
        self.error, self.failure = failures.error, failures.failure

        # Input waits its turn, is noted, and is written.
        self.sharing = Sharing(request.access, self.monitor, self.watchers, failures)
        self.typing = self.tracker.typing
        self.keyboard = Keyboard(process, self.typing, tracer, self.watchers.notify)
        self.replies = Replies(process, self.screen, self.pump, self.keyboard, self._boundaries, start.hook, tracer)

        self.log = AgentLog(process.pid, start.programs, tracer, failures, request.resume)
        self.turns, self.jobs = Turns(self.screen, self.log, self.events), Jobs()
        #: As its event has it.
        self.last_dialog: Dialog | None = None
        #: Called at each look of the task that follows the session, if it has one.
        self.on_look: Callable[[Session, Verdict], Awaitable[None]] | None = None
        emulator.on_text = self.turns.note_text if start.nonce else None
        #: The foreground process group in which a shell was last offered a hook, until some shell marks a prompt.
        self.greeted_in_vain: int | None = None
        self._agents_run, self._peoples_run = Turnstile(), Turnstile()
        #: The last dialogs that were answered on the way to something else.
        self.answered: deque[str] = deque(maxlen=KEPT_ANSWERS)
        self.answer_history = History()
        self.last_output_at: float | None = None
        #: Seconds from the last write that had an answer to that answer.
        self.echo_lag = 0.0
        self._killing: asyncio.Task[None] | None = None
        self._record(Recorder.begin, request.rows, request.cols, request.launch.env.get("TERM"))
        self.events.add("phase", phase=Phase.STARTING)
        process.start(self.censor.receive, self._process_ended)

    # From the program

    def _output(self, data: bytes) -> None:
        now = clock.now()
        if self.tracker.output_at < self.typing.written_at:
            self.echo_lag = now - self.typing.written_at
        self.last_output_at = time.time()
        self.tracker.note_output(data, now)
        self.tracer.output(data)
        self.curtain.receive(data)

    def _show(self, data: bytes) -> None:
        self._record(Recorder.output, data)
        if self.taps and self.access != "sealed":
            for tap in self.taps.values():
                tap.add(data)
        is_agent = self.tracker.profile.kind == "agent"
        delay = self._dozing.delay_for(data, joins_earlier=self.pump.is_put_off) if is_agent else 0.0
        self.pump.receive(data, delay, is_reaction=self.tracker.output_at - self.typing.written_at < timing.REACTION)

    def _note_verdict(self, verdict: Verdict) -> None:
        self.events.note_verdict(verdict)
        self._dozing.note_verdict(verdict)

    def least_interval(self) -> float:
        return timing.LONG_SILENCE if self.pump.is_put_off else self._dozing.least_interval()

    def _patience(self) -> float:
        own = timing.SILENCE if self.events.is_followed else timing.LONG_SILENCE
        return min([own, *(call.patience for call in self.sharing.calls.values())])

    def add_shell(self, nonce: str, shell: Shell) -> None:
        self._boundaries.add_shell(nonce, shell)
        self.listen_to_text()

    def listen_to_text(self) -> None:
        """From now on. It costs a little, and only a shell's turn or a pager's needs it."""
        self._emulator.on_text = self.turns.note_text

    def _note_boundary(self, boundary: Boundary) -> None:
        if boundary.kind is Kind.DONE:
            self.replies.drop()
            self.typing.bare_prompt = self.greeted_in_vain = None
        self.turns.note_boundary(boundary)

    def screen_changed(self) -> None:
        self.replies.screen_changed()
        self.monitor.screen_changed()
        self.watchers.notify()

    def _process_ended(self, code: int | None) -> None:
        def publish() -> None:
            self.pump.give_up_on_frame()
            self.replies.drop()
            self.tracker.exit_code, self.tracker.has_exited = code, True
            self._record(Recorder.close)
            self._recorder = None
            self.turns.note_exit(code)
            self.watchers.close()
            self.sharing.wake_all()

        self.censor.release()
        self.curtain.lift()
        self.tracer.exit(code)
        self.pump.when_parsed(publish)

    @property
    def exited(self) -> bool:
        return self.tracker.has_exited

    @property
    def exit_code(self) -> int | None:
        return self.tracker.exit_code

    @property
    def access(self) -> Access:
        return self.sharing.arbiter.access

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

    def serve(self, call: Call, handle: Callable[[], Awaitable[T]]) -> Coroutine[Any, Any, T]:
        """A person's calls stay out of the trace, since what they type may be a password."""
        self.pump.hurry()
        served = self.sharing.serve(call, handle)
        return served if call.is_human else self.tracer.call(call.ticket.id, call.actor, call.request, served)

    async def lock_keyboard(self, deadline: Deadline) -> KeyboardLock:
        """Held for the whole of a write, a submission or a choice: `with await session.lock_keyboard(...)`."""
        return await self.sharing.lock(deadline)

    async def lock_turn(self, deadline: Deadline) -> contextlib.AbstractContextManager[object]:
        """Held for a whole turn, so that each caller gets the result of its own. The keyboard stays free.

        People have a lock of their own, since an agent that holds this one may be waiting for them.
        """
        turnstile = self._peoples_run if calls.current().is_human else self._agents_run
        if not await turnstile.enter(deadline):
            raise self.failure("another caller's turn to finish; nothing was written", deadline, written=0)
        return turnstile

    def is_turn_locked(self) -> bool:
        return (self._peoples_run if calls.current().is_human else self._agents_run).is_taken

    async def write(self, data: bytes, deadline: Deadline, *, canonical: bool | None, secret: bool = False) -> None:
        """All of it, or an error that says how much; the rest is then never sent."""
        if self.exited:
            raise self.failure("it to take input; nothing was written", deadline)
        self.sharing.note_write(data, is_secret=secret, is_audited_later=self._held_input is not None)
        outgoing = self.keyboard.start_writing(data, canonical)
        # A person's keys may be a password that no prompt showed.
        is_hidden = secret or self.sharing.line.is_theirs or self._shows_password_box()
        self.tracer.input(data, calls.current().ticket.id, is_hidden=is_hidden or calls.current().hides_text)
        if not is_hidden and self._held_input is not None:
            self._held_input += data
        elif not is_hidden:
            self._record(Recorder.input, data)
        if outgoing.rest:
            try:
                await self.watchers.until(lambda: not outgoing.rest, deadline)
            finally:
                self.keyboard.abandon(outgoing)
        if outgoing.rest:
            progress = f"{outgoing.written:,} of {outgoing.size:,} bytes were written, and the rest will not be"
            raise self.failure(f"it to read its input: {progress}", deadline, written=outgoing.written)

    async def write_aside(self, text: str, deadline: Deadline) -> None:
        """Input of our own, on the way to a caller's. It counts as no write of that call, and is in no log of it."""
        call = calls.current()
        call.is_writing = True
        outgoing = self.keyboard.start_writing(text.encode(), None)
        self.tracer.input(text.encode(), call.ticket.id, is_hidden=False)
        try:
            await self.watchers.until(lambda: not outgoing.rest, deadline)
        finally:
            self.keyboard.abandon(outgoing)

    @contextlib.contextmanager
    def logging_later(self, text: str, as_logged: Callable[[], str]) -> Iterator[None]:
        """Only a program's echo shows that a question in unknown words was for a password, so the logs wait for it."""
        call, self._held_input = calls.current(), b""
        is_first_write = not (call.has_written or call.is_human)
        self.tracer.hold()
        try:
            yield
        finally:
            held, self._held_input, logged = self._held_input, None, as_logged()
            self._record(Recorder.input, held.replace(text.encode(), logged.encode()))
            self.tracer.release(text, logged)
            if is_first_write and call.has_written:
                self.sharing.audit_write(call, is_secret=logged != text)

    def _shows_password_box(self) -> bool:
        """Such as whiptail's, whose question is not on the cursor's row."""
        profile = self.tracker.profile
        is_recorded = self._recorder or self.tracer.is_on
        if not (is_recorded and self.screen.on_alternate) or profile.kind == "agent":
            return False
        return any(search(profile.password, row.strip(" │┃|")) for row in self.tracker.page().lines if ":" in row)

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

    async def until(self, accept: Callable[[Verdict], object], deadline: Deadline) -> Verdict | None:
        """The one wait on what a program is doing: the first settled verdict that `accept` takes.

        None at the deadline, or at an exit that it does not take.
        """

        def check() -> Verdict | None:
            verdict = None if self.monitor.is_reacting() and deadline.remaining else self.monitor.settled_verdict()
            return verdict if verdict and accept(verdict) else None

        found = await self.watchers.until(self.sharing.yielding(check), deadline, poll=True)
        self.sharing.check_lock(deadline)
        if found is None:  # a failure is to show the screen as it is
            await self.pump.catch_up()
        return found

    async def verdict(self) -> Verdict:
        self.pump.hurry()
        verdict = await self.watchers.until(self.monitor.settled_verdict, Deadline(None), poll=True)
        assert verdict
        return verdict

    def has_accepted_line(self) -> bool:
        """True too where nothing can tell."""
        shell, entered = self._boundaries.last, self.typing.entered
        if shell is None or entered is None or not self._boundaries.shell.hook.redraws_accepted_line:
            return True
        return shell.kind is Kind.OUTPUT or shell.mark.version > entered.mark.version

    def idle_for(self) -> float:
        """Seconds without a request or output. A program that works in silence is not idle."""
        sharing = self.sharing
        if sharing.calls or self.monitor.verdict().phase is Phase.BUSY:
            sharing.last_used_at = clock.now()
        return clock.now() - max(sharing.last_used_at, self.tracker.output_at)

    def _shells_folder(self) -> str | None:
        folder = self._boundaries.folder
        if not folder or sys.platform != "win32":
            return folder
        folder = paths.from_shell(folder)
        is_msys_own = folder.startswith("/") and not self.start.hook.has_foreign_paths
        return None if is_msys_own else folder  # the system knows where MSYS's /tmp is

    def folder(self, verdict: Verdict) -> str:
        shells = None if verdict.seen.shell_is_running else self._shells_folder()
        return shells or self.process.cwd() or self.screen.directory or self._cwd

    def status(self, phase: Phase) -> Status:
        sharing, hold = self.sharing, None if self.exited else self.sharing.hold()
        queued = [
            Queued(call.ticket.id, call.action, call.preview, call.preview != call.text) for call in sharing.queued()
        ]
        return Status(phase, self.exit_code, self.access, hold, queued)

    def info(self, verdict: Verdict) -> Info:
        return Info(
            name=self.name,
            argv=list(self.argv),
            pid=self.process.pid,
            cwd=self.folder(verdict),
            rows=self.screen.lines,
            cols=self.screen.columns,
            phase=verdict.phase,
            evidence=verdict.evidence,
            certainty=verdict.certainty,
            exit_code=self.exit_code,
            title=self.screen.title,
            profile=self.tracker.profile.name,
            access=self.access,
            scrubbed=list(self._scrubbed),
            last_output_at=self.last_output_at,
            keyboard="human" if self.sharing.is_held_back() else "agent",
            queued=len(self.sharing.queued()),
            conversation_id=self.log.conversation,
        )

    def phase_in_words(self) -> str:
        """For a failure, which tells of an exit by itself."""
        verdict = self.monitor.verdict()
        return "" if self.exited else f"The phase is {verdict.phase}: {verdict.evidence}."
