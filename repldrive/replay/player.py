"""Makes a trace's calls again, and feeds the engine what it observed then.

A program's output is its answer to what was written, so the player does not pass an input until the engine has made
it. If the engine writes something else, or nothing, the two have parted. That is noted, and the input is typed as plain
keys, so that the rest can still be judged.
"""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec

from repldrive.engine import engine
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.io import trace
from repldrive.engine.io.tracer import Tracer, quoted, summary
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline, Watchers
from repldrive.engine.session import Session
from repldrive.engine.sharing.calls import Call
from repldrive.errors import InputError, ReplDriveError
from repldrive.formats.text import capture
from repldrive.profiles.profile import Profile
from repldrive.programs import registry
from repldrive.programs.starting import Start
from repldrive.protocol import requests as r
from repldrive.replay import calls
from repldrive.replay.process import ReplayedProcess
from repldrive.replay.story import Story

T = TypeVar("T")

#: Virtual seconds for the engine to do what it did in the trace, before the program is let go on; and before the
#: two count as parted.
GRACE = timing.LONG_PAUSE
PATIENCE = 60.0


def replay(recorded: trace.Trace, screen_at: float | None = None) -> Story:
    """It runs a loop of its own, so it cannot be called from a coroutine."""
    with asyncio.Runner(loop_factory=clock.VirtualLoop) as runner:
        return runner.run(_Player(recorded, screen_at).play())


class _Player(Tracer):
    """As the session's tracer, it learns what the engine does."""

    def __init__(self, recorded: trace.Trace, screen_at: float | None) -> None:
        self._header, self._events = recorded.header, recorded.events
        self._screen_at = math.inf if screen_at is None else screen_at
        self._process = ReplayedProcess(recorded.header)
        #: The event that is next, and the trace's time at the last, with the loop's at that moment.
        self._next, self._time, self._loop_time = 0, 0.0, 0.0
        self._story = Story(recorded, self._now)
        self._changes = Watchers()
        self._calls: dict[int, asyncio.Task[None]] = {}
        #: Calls that had ended by now, when the trace was made.
        self._due: list[asyncio.Task[None]] = []
        #: What the engine has written, and the player has yet to come to.
        self._written: deque[str] = deque()
        self._has_replied = self._is_typing = False
        #: Hidden texts that have gone in whole.
        self._secrets = 0
        self._answers: dict[str, Any] = {}
        self._traced = calls.gather(self._events)
        #: Calls that a person held up, who is not in the trace. Each is made when the trace has it write.
        self._held_up: dict[int, Call] = {}

    async def play(self) -> Story:
        self._loop_time = clock.now()
        self._session = self._start()
        self._story.recorded_outcomes = {number: call.outcome for number, call in self._traced.items() if call.outcome}
        for index, event in enumerate(self._events):
            self._next = index
            if event.at > self._screen_at:
                await self._take_screen()
            if event.at > self._time:
                await self._let_pass(event.at - self._time)
                self._time, self._loop_time = event.at, clock.now()
            await self._apply(event)
        await self._until_done(self._due, PATIENCE)
        await self._take_screen()
        await self._let_pass(timing.SHORT_PAUSE)
        while self._written:
            self._story.parted(f"it writes {quoted(self._written.popleft())}, which is not in the trace")
        self._story.end(
            [number for number, task in self._calls.items() if not task.done()], self._session.monitor.verdict()
        )
        return self._story

    async def _let_pass(self, seconds: float) -> None:
        """Meanwhile the story follows the phase, even if no call does. No rule waits longer than it is watched."""
        session, end = self._session, Deadline(seconds)

        def follow() -> None:
            if not session.sharing.calls and (verdict := session.monitor.peek()):
                self._story.verdict(verdict)

        await session.watchers.until(follow, end.within(2 * timing.SLOW_START), poll=True)
        await asyncio.sleep(end.remaining)

    def _start(self) -> Session:
        header, programs = self._header, registry.current()
        try:
            named = programs.profiles.get(header.profile) if isinstance(header.profile, str) else None
            profile = named or msgspec.convert(header.profile, Profile)
        except msgspec.ValidationError as error:
            raise InputError(f"the trace's profile is damaged, or is that of another release: {error}") from None
        launch = r.Launch(program="", argv=[header.program], cwd="", env={}, given=[], umask=0, marker="", scrubbed=[])
        request = r.New(
            name=header.name,
            launch=launch,
            rows=header.rows,
            cols=header.cols,
            history=header.history,
            profile=profile if header.is_profile_given else None,
            access="collaborate",
            pane=r.PaneSetup() if header.is_pane else None,
        )
        hook = programs.hook(None)
        with contextlib.suppress(InputError):  # a plug-in's may not be installed here, and its marks need none
            hook = programs.hook(profile.hooks if header.nonce else None)
        return Session(
            request,
            Start(launch, profile, programs, hook, header.nonce, header.is_profile_given and not header.nonce),
            self._process,
            None,
            self,
        )

    def _now(self) -> float:
        """In the trace's own time, which stands still while the player waits for the engine."""
        following = self._events[self._next].at if self._next < len(self._events) else self._time
        return min(self._time + clock.now() - self._loop_time, max(following, self._time))

    async def _take_screen(self) -> None:
        if self._story.screen is None:
            await self._session.pump.catch_up()
            self._story.screen = capture(self._session.screen)

    async def _apply(self, event: trace.Event) -> None:
        match event:
            case trace.Output():
                self._process.output(trace.to_bytes(event.text))
            case trace.System():
                self._process.show(event)
            case trace.Input() | trace.HiddenInput():
                await self._input(event)
            case trace.Reply():
                await self._changes.until(lambda: self._has_replied, Deadline(GRACE))
                self._has_replied = False
            case trace.Lookup():
                self._answers[event.question] = event.answer
            case trace.Resize():
                await self._session.pump.catch_up()
                self._session.resize(event.rows, event.cols)
            case trace.Call():
                await self._until_done(self._due, PATIENCE)
                await self._call(event)
            case trace.Return() if task := self._calls.get(event.call):
                if event.outcome == summary(asyncio.CancelledError()):
                    task.cancel()
                await self._until_done([task], GRACE)
                self._due = [*(due for due in self._due if not due.done()), task]
            case trace.Return() if self._held_up.pop(event.call, None):
                self._story.recorded_outcome(event.call, "not replayed, since it waited for a person")
            case trace.Exit():
                await self._until_done(self._due, PATIENCE)
                self._process.exit(event.code)

    async def _until_done(self, tasks: list[asyncio.Task[None]], seconds: float) -> None:
        if not all(task.done() for task in tasks):
            await asyncio.wait(tasks, timeout=seconds)

    async def _call(self, event: trace.Call) -> None:
        traced = self._traced[event.id]
        if (call := traced.build(self._header.name)) is None:
            self._story.parted("a call is damaged, and is left out")
            return
        self._story.call(event.id, call)
        if traced.was_queued:
            self._held_up[event.id] = call
        elif traced.depends_on_lost_text(call):
            self._story.recorded_outcome(event.id, "not replayed, since its text is not in the trace")
        else:
            self._calls[event.id] = asyncio.create_task(self._serve(event.id, call))
            await asyncio.sleep(0)

    async def _serve(self, number: int, call: Call) -> None:
        try:
            self._story.outcome(number, await engine.serve(self._session, call))
        except (ReplDriveError, asyncio.CancelledError) as error:
            self._story.outcome(number, error)
        finally:
            self._changes.notify()

    async def _input(self, event: trace.Input | trace.HiddenInput) -> None:
        if isinstance(event, trace.Input) and event.call in self._held_up:
            self._calls[event.call] = asyncio.create_task(self._serve(event.call, self._held_up.pop(event.call)))
        if isinstance(event, trace.HiddenInput):
            await self._until_done(self._due, PATIENCE)
            self._story.input(None)
            await self._type("\r" if event.ends_line else "\0")
        elif (task := self._calls.get(event.call or -1)) is None:
            await self._until_done(self._due, PATIENCE)
            self._story.input(event.text)
            await self._type(event.text)
        else:
            await self._changes.until(lambda: self._written or task.done(), Deadline(PATIENCE))
            if (written := self._written.popleft() if self._written else "") != event.text:
                self._story.parted(f"it writes {quoted(written) if written else 'nothing'}, not {quoted(event.text)}")
                task.cancel()
                self._written.clear()
                self._story.input(event.text)
                await self._type(event.text)
        self._answers.clear()
        self._process.unmatched = "".join(self._written)
        self._process.take_input(event.text if isinstance(event, trace.Input) else "\r")
        if isinstance(event, trace.HiddenInput):
            later = (
                each for each in self._events[self._next + 1 :] if isinstance(each, trace.Input | trace.HiddenInput)
            )
            self._secrets += event.ends_line or not isinstance(next(later, None), trace.HiddenInput)
            self._changes.notify()

    async def _type(self, text: str) -> None:
        self._is_typing = True
        with contextlib.suppress(ReplDriveError):
            await engine.serve(
                self._session, Call(r.Actor.AGENT, r.Type(self._header.name, GRACE, trace.to_bytes(text)))
            )
        self._is_typing = False

    # What the engine does

    def input(self, data: bytes, call: int, *, is_hidden: bool) -> None:
        if not (self._is_typing or is_hidden):
            self._written.append(trace.to_text(data))
            self._process.unmatched += self._written[-1]
            self._story.input(self._written[-1])
            self._changes.notify()

    async def unseen(self, give_secret: Callable[[], Awaitable[object]]) -> None:
        before = self._secrets
        await self._changes.until(lambda: self._secrets > before, Deadline(None))

    def reply(self, data: bytes) -> None:
        self._has_replied = True
        self._changes.notify()

    def verdict(self, verdict: Verdict) -> None:
        self._story.verdict(verdict)

    def look_up(self, question: str, find: Callable[[], T]) -> T:
        """The latest answer since the last input, or else the first that is to come. Nothing real is looked at."""
        index = self._next
        while question not in self._answers and index < len(self._events):
            event, index = self._events[index], index + 1
            if isinstance(event, trace.Lookup) and event.question == question:
                self._answers[question] = event.answer
            elif isinstance(event, trace.Input):
                break
        answer: T = self._answers.get(question)  # type: ignore[assignment]
        return answer

    async def look_up_in_thread(self, question: str, find: Callable[[], T]) -> T:
        return self.look_up(question, find)
