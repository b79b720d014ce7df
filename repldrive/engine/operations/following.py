"""Events. What a call sees is told anyway; once they have a reader, a session is also watched when no call is."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
from collections.abc import Callable

from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.agent import AgentDriver
from repldrive.engine.drivers.selection import driver_for
from repldrive.engine.operations import asking, running
from repldrive.engine.refusals import question_in
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.turns.events import EventLog
from repldrive.engine.turns.turn import Turn
from repldrive.errors import ReplDriveError
from repldrive.protocol.events import AllEvents, Event, SessionEvents
from repldrive.protocol.requests import Actor

#: The least seconds between two looks at a session; and between two readings of an agent's log.
INTERVAL = 0.1
LOG_INTERVAL = 0.5

_followers: set[asyncio.Task[None]] = set()


async def of_session(session: Session, request: SessionEvents) -> list[Event]:
    session.events.table.check_cursor(request.since)
    follow(session)
    deadline, is_person = Deadline(request.timeout), calls.current().is_human
    return await session.events.log.after(request.since, deadline, name=session.name, is_person=is_person)


async def of_all(log: EventLog, sessions: Callable[[], list[Session]], request: AllEvents, actor: Actor) -> list[Event]:
    log.check_cursor(request.since)
    if not log.is_read:
        log.is_read = True
        for session in sessions():
            follow(session)
    return await log.after(request.since, Deadline(request.timeout), name=None, is_person=actor is Actor.HUMAN)


def follow(session: Session) -> None:
    if not session.events.is_followed:
        session.events.is_followed = True
        task = asyncio.create_task(_Follower(session).run(), context=contextvars.Context())  # it serves no call
        _followers.add(task)
        task.add_done_callback(_followers.discard)


class _Follower:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._log_is_due = Deadline(0)
        self._question: object = None

    async def run(self) -> None:
        session = self._session
        while not session.exited:
            verdict = await session.verdict()  # which tells of the phase
            then, turn = self._state(), session.turns.current
            is_open = turn and turn.command and not turn.result and running.is_submitted(session, turn)
            with contextlib.suppress(ReplDriveError):  # a call that asks will be told
                if turn and is_open:
                    await self._follow_turn(turn, verdict)
                await self._tell_question(verdict)
            await self._tell_overview(verdict)
            await session.watchers.pause(Deadline(INTERVAL))
            # Only time and the system's view change a verdict with no event, and neither does so at rest.
            is_at_rest = verdict.has_stopped and verdict.seen.quiet_for > timing.LONG_SILENCE
            patience = (
                None
                if is_at_rest
                else max(min(verdict.seen.quiet_for / 4, timing.LONG_PAUSE), session.least_interval())
            )
            await session.watchers.until(lambda then=then: self._state() != then, Deadline(patience))  # type: ignore[misc]
        await self._tell_overview(await session.verdict())

    async def _tell_overview(self, verdict: Verdict) -> None:
        if self._session.on_look:
            await self._session.on_look(self._session, verdict)

    def _state(self) -> object:
        session = self._session
        return session.screen.version, session.typing.written_at, session.sharing.version

    async def _tell_question(self, verdict: Verdict) -> None:
        """A question's text may change while it waits, as a program that it is read off goes on drawing."""
        is_typed = verdict.wants in (Wants.ANSWER, Wants.PASSWORD) and not verdict.seen.has_draft
        asked = verdict.dialog or (question_in(verdict) if is_typed else None)
        key = asked and (verdict.dialog and asked.id, verdict.seen.decisions)
        if asked and verdict.has_stopped and key != self._question:
            self._question = key
            await asking.described(self._session, verdict, asked)

    async def _follow_turn(self, turn: Turn, verdict: Verdict) -> None:
        """One that no call is waiting for is ended here, if that takes no writing."""
        session, is_ready = self._session, verdict.wants is Wants.COMMAND
        session.turns.announce(turn)
        driver = driver_for(session, verdict, turn)
        if isinstance(driver, AgentDriver):
            if is_ready or not self._log_is_due.remaining:
                self._log_is_due = Deadline(LOG_INTERVAL)
                await driver.follow(turn, verdict)
        elif is_ready and not (turn.is_attended or turn.pending or turn.is_whole_program):
            if not (verdict.seen.profile.status_probe and not verdict.is_marked):
                driver.close(turn, verdict)
        if not (turn.command or turn.is_attended or turn.pending or turn.result):
            session.turns.end(turn, await driver.conclude(turn))
