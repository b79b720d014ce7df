"""Carries out the arbiter's decisions for one session: it makes writers wait, and breaks off those that are refused."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Literal, TypeVar

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.failures import Failures
from repldrive.engine.io.monitor import Monitor
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.log import audit
from repldrive.engine.runtime.waiter import Deadline, Turnstile, Watchers
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.arbiter import Arbiter, Ticket
from repldrive.engine.sharing.calls import Call
from repldrive.engine.sharing.hidden_line import HiddenLine
from repldrive.engine.sharing.persons_line import PersonsLine
from repldrive.engine.sharing.readers import KnownReaders, possible_readers, reader_of
from repldrive.errors import LimitError, NotSubmittedError, ReadOnlyError, ReplDriveError, SealedError
from repldrive.protocol.requests import Type
from repldrive.protocol.results import Access, Phase

T = TypeVar("T")

#: Seconds that a person's key waits for an agent's submission to end, before that is broken off.
PATIENCE = 2.0
#: Writes that may wait for a person. More would be a runaway, and nobody could review them.
MAX_QUEUED = 100


class KeyboardLock:
    """The keyboard, until the end of a `with`."""

    def __init__(self, release: Callable[[], None]) -> None:
        self._release = release

    def hand_on(self) -> Callable[[], None]:
        """Whoever takes the result must call it; the `with` no longer will."""
        release, self._release = self._release, lambda: None
        return release

    def __enter__(self) -> KeyboardLock:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()


class Sharing:
    def __init__(self, access: Access, monitor: Monitor, watchers: Watchers, failures: Failures) -> None:
        self._monitor, self._tracker, self._watchers = monitor, monitor.tracker, watchers
        self._failures, self._name = failures, failures.name
        self.arbiter = Arbiter(access)
        self.line = PersonsLine()
        self.hidden_line = HiddenLine()
        self.known_readers = KnownReaders()
        #: It rises when the keyboard, the queue or the access may have changed.
        self.version = 0
        self.calls: dict[int, Call] = {}
        self.last_used_at = clock.now()
        self._person_waits = Watchers()
        self._is_change_due = False
        self._people = Turnstile()
        self._hold_timer: asyncio.TimerHandle | None = None

    async def serve(self, call: Call, handle: Callable[[], Awaitable[T]]) -> T:
        calls.make_current(call)
        self.calls[call.ticket.id] = call
        task = call.task = asyncio.current_task()
        call.readers = frozenset() if call.is_human else self.known_readers.before_person
        assert task
        try:
            result = await handle()
        except (ReplDriveError, asyncio.CancelledError) as error:
            is_ours = call.is_broken_off and task.uncancel() == 0
            if is_ours or (call.ticket.refusal and isinstance(error, ReplDriveError)):
                raise self.refusal(call) from None
            raise
        finally:
            call.task = None
            del self.calls[call.ticket.id]
            self.last_used_at = clock.now()
            if not call.is_holding:  # a submission that has begun goes on without its caller
                self._leave(call)
        if call.ticket.refusal == "sealed":
            raise self.refusal(call)
        if self.known_readers.before_person and call.shows_screen and not call.is_human:
            self.known_readers.agent_is_up_to_date()
        return result

    def refusal(self, call: Call) -> ReplDriveError:
        name = self._name
        outcome = "Some of this call's input had been written." if call.has_written else "Nothing was written."
        match call.ticket.refusal or self.arbiter.access:
            case "sealed":
                return SealedError(f"the session {name!r} is sealed; only a person can use it", name=name)
            case "observe":
                return self._failures.error(
                    ReadOnlyError, f"{name!r} may be observed; only a person can write. {outcome}"
                )
            case "cancelled":
                return self._failures.error(NotSubmittedError, f"a person cancelled this write to {name!r}. {outcome}")
        return self._failures.error(
            NotSubmittedError, f"a person took the keyboard of {name!r} in mid-write. {outcome}"
        )

    # An agent's writes

    async def lock(self, deadline: Deadline) -> KeyboardLock:
        call = calls.current()
        if call.is_human:
            with contextlib.ExitStack() as steps:
                await self._lock_as_person(steps, deadline)
                return KeyboardLock(steps.pop_all().close)
        with KeyboardLock(partial(self._give_up, call)) as lock:
            await self._wait(call, deadline, self.arbiter.try_to_hold)
            call.is_holding = True
            return KeyboardLock(lock.hand_on())

    def _give_up(self, call: Call) -> None:
        call.is_holding = call.is_writing = False
        self._leave(call, is_over=call.task is None)

    def keep_place(self) -> None:
        """For a call that has other things to wait for before it writes, and must not be overtaken meanwhile."""
        call, now = calls.current(), clock.now()
        if not call.is_human and (self.is_held_back() or self.arbiter.queued(now)):
            self._join(call)
            self._decide(call, self.arbiter.is_next)

    async def await_place(self, deadline: Deadline) -> None:
        if (call := calls.current()).question_when_queued is not None:
            await self._wait(call, deadline, self.arbiter.is_next)

    def yielding(self, check: Callable[[], T | None]) -> Callable[[], T | None]:
        """A holder that waits before it has written lets a person in, and goes on only once they are done."""
        call = calls.current_if_any()
        if call is None or call.is_writing or not call.is_holding:
            return check
        call.ticket.is_firm = False

        def guarded() -> T | None:
            if self._tracker.has_exited:
                return check()
            found = self._decide(call, self.arbiter.is_next) and check()
            return found if found and self.arbiter.try_to_hold(call.ticket, clock.now()) else None

        return guarded

    def let_keys_pass(self, call: Call) -> None:
        """For a holder that is waiting for a busy program."""
        if not call.ticket.is_stalled:
            call.ticket.is_stalled = True
            self._nudge(self.arbiter.contenders())

    def check_lock(self, deadline: Deadline) -> None:
        """After a wait that was `yielding`, and that may have run out while a person had the keyboard."""
        call = calls.current_if_any()
        if call and call.is_holding and not call.ticket.is_firm and not self._tracker.has_exited:
            if not self._decide(call, self.arbiter.try_to_hold):
                raise self._timed_out(call, deadline)

    async def _wait(self, call: Call, deadline: Deadline, decision: Callable[..., bool]) -> None:
        self._join(call)
        while not self._decide(call, decision):
            if self._tracker.has_exited or not deadline.remaining:
                raise self._timed_out(call, deadline)
            is_watching_line = self.line.is_theirs and call.ticket in self.arbiter.contenders()
            call.nudge = asyncio.Event()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(
                    min(deadline.remaining, timing.SHORT_PAUSE if is_watching_line else math.inf)
                ):
                    await call.nudge.wait()

    def _join(self, call: Call) -> None:
        if call.question_when_queued is None and len(self.arbiter.queued(clock.now())) >= MAX_QUEUED:
            raise self._failures.error(LimitError, f"{MAX_QUEUED} writes are queued for {self._name!r} already")
        self.arbiter.join(call.ticket)
        if call.ticket.refusal:
            raise self.refusal(call)

    def _decide(self, call: Call, decision: Callable[..., bool]) -> bool:
        self._check_line()
        is_allowed = decision(call.ticket, clock.now())
        if call.ticket.was_held and call.question_when_queued is None:
            verdict = self._monitor.verdict()
            call.question_when_queued = open_question(verdict)
            call.readers = call.readers or possible_readers(verdict)
            call.hides_text |= verdict.phase is Phase.PASSWORD and not call.ticket.clears_line
            audit(self._name, call.actor, "queued", id=call.ticket.id)
            self._changed()
            self._monitor.tracer.queued(call.ticket.id)
            call.on_news()
        return is_allowed

    def _leave(self, call: Call, *, is_over: bool = True) -> None:
        (self.arbiter.leave if is_over else self.arbiter.release)(call.ticket)
        self._nudge(self.arbiter.contenders())
        self._person_waits.notify()
        if call.question_when_queued is not None:
            self._changed()

    def _timed_out(self, call: Call, deadline: Deadline) -> ReplDriveError:
        awaited, way_on = "another write to finish", ""
        if self.arbiter.person_has_keyboard(clock.now()):
            awaited = "a person to hand the keyboard back"
        elif self.arbiter.line_is_unfinished:
            awaited = "a person to finish the line that they began"
            way_on = Message(advice.INTERRUPT, " would discard that line.")
        if call.has_written:
            return self._failures.failure(awaited, deadline, way_on)
        return self._failures.failure(f"{awaited}; nothing was written", deadline, way_on, written=0)

    def has_other_reader(self, call: Call, verdict: Verdict) -> bool:
        """A person has started or left a program since the caller last knew what had the terminal."""
        return bool(call.readers) and self.line.is_theirs and reader_of(verdict) not in call.readers

    def is_held_back(self, known: Verdict | None = None) -> bool:
        """`known` is the verdict that the caller is about to act on. By now the screen may be in mid-repaint."""
        self._check_line(known)
        return self.arbiter.holds_back(clock.now())

    def _check_line(self, known: Verdict | None = None) -> None:
        if not self.line.is_theirs:
            self.arbiter.line_is_unfinished = False
        elif not self.arbiter.person_has_keyboard(clock.now()):
            verdict = known or self._monitor.settled_verdict()
            self.arbiter.line_is_unfinished = (
                self.line.is_unfinished(verdict) if verdict else self.arbiter.line_is_unfinished
            )

    def note_write(self, data: bytes, *, is_secret: bool, is_audited_later: bool = False) -> None:
        call = calls.current()
        if call.ticket.refusal:
            raise self.refusal(call)
        if call.is_human:
            # These keys are on record as typed, and not yet written. The old prompt must not pass for their outcome.
            verdict, keys = self._monitor.glance(), data.decode(errors="replace")
            is_secret |= verdict.phase is Phase.PASSWORD or self.line.is_secret
            self.known_readers.person_writes(verdict)
            if self.line.typed(keys, verdict, self._tracker.typing.usual_prompt, is_secret=is_secret):
                self.hidden_line.forget()
                audit(self._name, call.actor, "entered a secret" if is_secret else "entered a line")
            self.arbiter.line_is_unfinished = True  # until a verdict says otherwise
        elif not call.has_written:
            call.hides_text |= is_secret and not call.ticket.clears_line
            if not is_audited_later:
                self.audit_write(call, is_secret=False)
        if not call.is_human:
            self.line.forget()
            self.hidden_line.forget()
            self.known_readers.agent_is_up_to_date()
            self.arbiter.line_is_unfinished = False
        call.is_writing = True
        if not call.has_written:
            call.has_written = True
            call.on_news()

    def audit_write(self, call: Call, *, is_secret: bool) -> None:
        if is_secret or call.hides_text:
            audit(self._name, call.actor, "entered a secret")
        else:  # raw keys may be those of a person in `tmux attach`
            audit(self._name, call.actor, call.action, text="" if isinstance(call.request, Type) else call.preview)

    # A person's

    async def _lock_as_person(self, steps: contextlib.ExitStack, deadline: Deadline) -> None:
        self.take_over()
        self.arbiter.people_writing += 1
        steps.callback(self._person_has_written)
        if not await self._people.enter(deadline):
            raise self._failures.failure("another write to finish; nothing was written", deadline, written=0)
        steps.enter_context(self._people)
        await self._let_agent_finish()

    def _person_has_written(self) -> None:
        self.take_over()
        self.arbiter.people_writing -= 1
        self._nudge(self.arbiter.contenders())  # they now have a line to watch

    async def _let_agent_finish(self) -> None:
        if not await self._person_waits.until(self.arbiter.person_may_write, Deadline(PATIENCE), poll=True):
            self.arbiter.overtake()
            self._break_off_refused()

    def take_over(self, lease: float | None = None, *, keep: bool = False) -> None:
        now = clock.now()
        if not self.arbiter.person_has_keyboard(now):
            audit(self._name, "human", "took the keyboard")
        self.arbiter.take(now, lease)
        if keep:
            self.arbiter.keep(now)
        self._hold_changed()

    async def keep_keyboard(self) -> None:
        arbiter = self.arbiter
        if not arbiter.is_kept(clock.now()):
            return
        arbiter.keepers += 1
        try:
            await self._watchers.until(lambda: not arbiter.is_kept(clock.now()), Deadline(None))
        finally:
            if arbiter.is_kept(clock.now()):
                arbiter.keep(clock.now())
                self._hold_changed()
            arbiter.keepers -= 1

    def _hold_changed(self) -> None:
        if self._hold_timer:
            self._hold_timer.cancel()
        now, ends = clock.now(), (self.arbiter.lease_ends_at, self.arbiter.kept_until)
        if lefts := [end - now for end in ends if end > now]:
            self._hold_timer = asyncio.get_running_loop().call_later(min(lefts), self._hold_changed)
        self._changed()

    def hold(self) -> Literal["kept", "lease", "line"] | None:
        now = clock.now()
        if self.arbiter.person_has_keyboard(now):
            return "kept" if self.arbiter.is_kept(now) else "lease"
        return "line" if self.is_held_back() else None

    def hand_back(self) -> None:
        if self.arbiter.person_has_keyboard(clock.now()):
            audit(self._name, "human", "handed the keyboard back")
        self.arbiter.hand_back()
        self.known_readers.hand_back()
        self._changed()

    async def set_access(self, access: Access) -> None:
        if access != "collaborate":
            await self._let_agent_finish()
        self.arbiter.set_access(access)
        for call in self.calls.values():
            if access == "sealed" and not call.is_human:
                call.ticket.refusal = "sealed"
        audit(self._name, "human", "set_access", level=access)
        self._break_off_refused()

    def queued(self) -> list[Call]:
        return [self.calls[ticket.id] for ticket in self.arbiter.queued(clock.now()) if ticket.id in self.calls]

    def cancel(self, ticket_id: int) -> bool:
        if was_queued := self.arbiter.cancel(ticket_id, clock.now()):
            audit(self._name, "human", "cancel_queued", id=ticket_id)
            self._break_off_refused()
        return was_queued

    def _break_off_refused(self) -> None:
        for call in self.calls.values():
            if call.ticket.refusal:
                call.break_off()
        self._changed()

    def _changed(self) -> None:
        if not self._is_change_due:  # it is not told at once, since this may be running inside a check
            self._is_change_due = True
            asyncio.get_running_loop().call_soon(self.wake_all)

    def wake_all(self) -> None:
        self._is_change_due = False
        self.version += 1
        self._nudge(call.ticket for call in self.calls.values())
        self._watchers.notify()

    def _nudge(self, tickets: Iterable[Ticket]) -> None:
        for ticket in tickets:
            if (call := self.calls.get(ticket.id)) and call.nudge:
                call.nudge.set()


def open_question(verdict: Verdict) -> tuple[object, ...]:
    """What a key would be taken as an answer to."""
    menu, dialog = verdict.menu, verdict.dialog
    return verdict.phase is Phase.PASSWORD, menu.identity if menu else dialog and dialog.text
