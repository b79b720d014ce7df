"""Takes one turn from the prompt to its result."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import adoption
from repldrive.engine.drivers.agent import AgentDriver
from repldrive.engine.drivers.limits import check_line_limit, room_for
from repldrive.engine.drivers.reader import StillStartingError
from repldrive.engine.drivers.selection import deliver, driver_for
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import paging, wizards
from repldrive.engine.operations.answering import Answerer
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.turns.stall import Stall
from repldrive.engine.turns.turn import Turn
from repldrive.errors import ReplDriveError, WaitTimeoutError
from repldrive.protocol.requests import Answer, TurnTimeout
from repldrive.protocol.results import Phase, Result

WAY_ON = Message(advice.FINISH, " goes on waiting, and ", advice.INTERRUPT, " stops it.")


class Runner:
    def __init__(
        self, session: Session, timeout: TurnTimeout, answers: Mapping[str, Answer], stall_timeout: float | None = None
    ) -> None:
        self._session, self._timeout, self._has_answers = session, timeout, bool(answers)
        self.deadline = Deadline(seconds_of(session, timeout))
        self._stall = None if stall_timeout is None else Stall(session.tracker, stall_timeout)
        self._answerer = Answerer(session, self.deadline, answers)
        #: The one that it is about to enter, or has entered.
        self.turn: Turn | None = None
        self.on_entered: Callable[[], None] = lambda: None

    async def run(self, text: str, literal: bool, number: int | None = None) -> Result:
        """After an error, another call goes on from where that left off."""
        while True:
            with contextlib.suppress(StillStartingError):
                if self.turn is None or self.turn.is_tentative:
                    self.turn = await self._begin(text)
                    self.turn.is_literal, self.turn.number = literal, number
                return await self.finish(self.turn)

    async def _begin(self, text: str) -> Turn:
        session = self._session
        verdict = await self._prompt()
        while await self._prepare(text, verdict):
            verdict = await self._prompt()
        self.deadline.timeout = seconds_of(session, self._timeout)  # by now it is known which program this is
        turn = Turn(text, verdict)
        turn.is_tentative = True
        turn.pending += driver_for(session, verdict).plan(text, verdict)
        # A line that cannot arrive stops those before it too.
        check_line_limit(session, text, verdict)
        if verdict.seen.terminal.canonical:
            await room_for(session, text.encode(), Deadline(0))
        return turn

    async def _prepare(self, text: str, verdict: Verdict) -> bool:
        session, deadline = self._session, self.deadline
        return await adoption.before_turn(session, verdict, deadline) or await driver_for(session, verdict).prepare(
            text, verdict, deadline
        )

    async def _prompt(self) -> Verdict:
        session, sharing = self._session, self._session.sharing
        while (
            verdict := await self._wait("it to be ready; nothing was written")
        ) and verdict.phase is not Phase.EXITED:
            if verdict.wants is Wants.COMMAND:
                return verdict
            if calls.current().is_human or not sharing.is_held_back(verdict):
                raise blocked(session, verdict, "Nothing was written.")
            sharing.keep_place()
            await sharing.await_place(self.deadline)  # what it is asking is the person's to answer
        raise failure(session, "it to be ready; nothing was written", self.deadline)

    async def _wait(self, awaited: str, has_news: Callable[[], bool] = bool) -> Verdict | None:
        def is_cut_short() -> bool:
            if self._stall and self._stall.has_stalled():
                raise stalled(self._session, awaited, self._stall)
            return has_news()

        return await self._answerer.wait(is_cut_short)

    async def finish(self, turn: Turn) -> Result:
        turns = self._session.turns
        with turns.attending(turn):
            try:
                while turn.result is None:
                    if turn.command:
                        await self._collect(turn)
                    elif turn.pending:
                        await self._enter(turn)
                    else:
                        turns.end(turn, await driver_for(self._session, turn.last_verdict, turn).conclude(turn))
            except ReplDriveError as error:
                raise with_progress(self._session, turn, error) from None
        return turn.result

    async def enter_the_rest(self, turn: Turn) -> None:
        with self._session.turns.attending(turn):
            while turn.pending:
                await (self._collect if turn.command else self._enter)(turn)

    async def _enter(self, turn: Turn) -> None:
        submission = Submission(self._session, turn.pending[0], self.deadline, literal=turn.is_literal, turn=turn)
        try:
            await deliver(submission, turn.last_verdict)
        finally:
            if submission.send and turn.pending:
                turn.pending.popleft()
        self.on_entered()

    async def _collect(self, turn: Turn) -> None:
        session, command = self._session, turn.command
        assert command
        if (command.later or command.drawn) and await AgentDriver(session).collect_overtaken(turn):
            return
        awaited = "it to exit" if turn.is_whole_program else f"the end of {turn.text[:80]!r}"
        log_read_at, has_news = clock.now(), False

        def is_overtaken() -> bool:
            """The screen may then be another turn's, so an agent's log is read before each step."""
            nonlocal has_news
            is_log_due = (
                bool(command.later and self.deadline.remaining) and clock.now() - log_read_at > timing.PROMPT_HOLD
            )
            has_news = turn.command is not command or is_log_due
            return has_news

        self._answerer.leaves_pages = not command.began_on_full_screen
        verdict = await self._wait(awaited, is_overtaken)
        if has_news or turn.command is not command:
            return
        held_back = f"Lines of the text that are not sent yet: {len(turn.pending):,}." if turn.pending else ""
        is_paging = verdict is not None and paging.can_page(verdict, command)
        if verdict and wizards.has_ended(turn, verdict, bool(self._answerer.answered)):
            session.turns.end(turn, wizards.result(session, turn, verdict))
        elif verdict is None or verdict.phase is Phase.EXITED or (is_paging and not self.deadline.remaining):
            paged = f"It has been through {command.pages.count:,} pages of a pager." * bool(command.pages.count)
            raise failure(session, awaited, self.deadline, paged, held_back, WAY_ON)
        elif is_paging:
            await paging.turn_page(session, self.deadline)
        elif verdict.wants not in (Wants.COMMAND, Wants.REST_OF_COMMAND):
            raise blocked(session, verdict, held_back, in_turn=True)
        elif turn.is_whole_program and not turn.text:
            raise wizards.at_prompt(session, verdict, self._has_answers)
        else:
            await driver_for(session, verdict, turn).collect(turn, verdict, self.deadline)


def seconds_of(session: Session, timeout: TurnTimeout) -> float | None:
    return session.tracker.profile.timeout if timeout == "profile" else timeout


def with_progress(session: Session, turn: Turn, error: ReplDriveError) -> ReplDriveError:
    error.submitted = not (turn.is_tentative or turn.is_dropped)
    if error.submitted and error.output is None:
        # While an agent or an editor is up, its screen is no output of the command that started it.
        error.output = driver_for(session, turn.last_verdict, turn).output_so_far(turn, session.monitor.verdict())
    return error


def failure(session: Session, awaited: str, deadline: Deadline, *remarks: str) -> ReplDriveError:
    if session.exited:
        return session.failure(awaited, deadline)
    wants = session.monitor.verdict().wants
    if wants is Wants.UNKNOWN:
        remarks += (Message("If the screen shows a prompt, describe it with ", advice.READY_PROFILE, "."),)
    elif wants is Wants.PERHAPS_ANSWER:
        remarks += (Message("If it is one, answer it with ", advice.COMMAND, "."),)
    return session.failure(awaited, deadline, session.phase_in_words(), *remarks)


def stalled(session: Session, awaited: str, stall: Stall) -> ReplDriveError:
    problem = f"{session.name!r} has shown no progress for {stall.limit:g} s while we waited for {awaited}."
    return session.error(WaitTimeoutError, advice.sentences(problem, session.phase_in_words()))
