"""`send_command`, and `run` and `finish`, which take a turn to its end."""

from __future__ import annotations

import contextlib

from repldrive import advice, checks
from repldrive.advice import Message
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import adoption
from repldrive.engine.drivers.limits import check_line_limit, room_for
from repldrive.engine.drivers.reader import StillStartingError
from repldrive.engine.drivers.selection import deliver, driver_for
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import paging, wizards
from repldrive.engine.operations.answering import Answerer
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.turns.turn import Turn
from repldrive.errors import CommandError, ReplDriveError
from repldrive.protocol.requests import Finish, Run, Submit
from repldrive.protocol.results import Phase, Result


async def submit(session: Session, request: Submit) -> int:
    deadline = Deadline(request.timeout)
    submission = Submission(
        session, request.text, deadline, settle=request.settle, literal=request.literal, type_ahead=request.type_ahead
    )
    await deliver(submission)
    assert submission.send
    return submission.send.mark.encode()


async def run(session: Session, request: Run) -> Result:
    text = checks.command("the text", request.text)
    runner = _Runner(session, request)
    session.sharing.keep_place()
    with await session.lock_turn(runner.deadline):
        await session.sharing.await_place(runner.deadline)
        while True:
            with contextlib.suppress(StillStartingError):
                return await runner.finish(await runner.begin(text), request.literal)


async def finish(session: Session, request: Finish) -> Result:
    runner = _Runner(session, request)
    with await session.lock_turn(runner.deadline):
        turn = session.turns.current or wizards.begin(session)
        if turn is None or not is_submitted(session, turn):
            raise wizards.no_turn(session)
        return await runner.finish(turn)


def is_submitted(session: Session, turn: Turn) -> bool:
    """Typing at a prompt begins a turn too. A key that answers a question is no reason to doubt one."""
    typing = session.typing
    if turn.result or not typing.draft:
        return True
    return bool(turn.command and typing.entered and typing.entered.mark >= turn.command.mark)


class _Runner:
    def __init__(self, session: Session, request: Finish) -> None:
        self._session = session
        self._request = request
        self.deadline = Deadline(self._timeout())
        self._answerer = Answerer(session, self.deadline, request.answers)

    def _timeout(self) -> float | None:
        timeout = self._request.timeout
        return self._session.tracker.profile.timeout if timeout == "profile" else timeout

    async def begin(self, text: str) -> Turn:
        session = self._session
        verdict = await self._prompt()
        while await self._prepare(text, verdict):
            verdict = await self._prompt()
        self.deadline.timeout = self._timeout()  # by now it is known which program this is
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
        while (verdict := await self._answerer.wait()) and verdict.phase is not Phase.EXITED:
            if verdict.wants is Wants.COMMAND:
                return verdict
            if calls.current().is_human or not sharing.is_held_back(verdict):
                raise blocked(session, verdict, "Nothing was written.")
            sharing.keep_place()
            await sharing.await_place(self.deadline)  # what it is asking is the person's to answer
        raise self._failure("it to be ready; nothing was written")

    async def finish(self, turn: Turn, literal: bool = False) -> Result:
        session = self._session
        try:
            while turn.result is None:
                if turn.command:
                    await self._collect(turn)
                elif turn.pending:
                    await self._enter(turn, literal)
                else:
                    turn.result = await driver_for(session, turn.last_verdict, turn).conclude(turn)
        except ReplDriveError as error:
            error.submitted = session.turns.current is turn
            if error.submitted and error.output is None:
                verdict = session.monitor.verdict()
                # While an agent or an editor is up, its screen is no output of the command that started it.
                error.output = driver_for(session, turn.last_verdict, turn).output_so_far(turn, verdict)
            raise
        if self._request.check and not turn.result.ok:
            raise self._not_ok(turn, turn.result)
        return turn.result

    async def _enter(self, turn: Turn, literal: bool) -> None:
        submission = Submission(self._session, turn.pending[0], self.deadline, literal=literal, turn=turn)
        try:
            await deliver(submission, turn.last_verdict)
        finally:
            if submission.send and turn.pending:
                turn.pending.popleft()

    async def _collect(self, turn: Turn) -> None:
        session, command = self._session, turn.command
        assert command
        self._answerer.leaves_pages = not command.began_on_full_screen
        verdict = await self._answerer.wait()
        held_back = f"Lines of the text that are not sent yet: {len(turn.pending):,}." if turn.pending else ""
        is_paging = verdict is not None and paging.can_page(verdict, command)
        if verdict and wizards.has_ended(turn, verdict, bool(self._answerer.answered)):
            turn.result = wizards.result(session, turn, verdict)
        elif verdict is None or verdict.phase is Phase.EXITED or (is_paging and not self.deadline.remaining):
            paged = f"It has been through {command.pages.count:,} pages of a pager." * bool(command.pages.count)
            way_on = Message(advice.FINISH, " goes on waiting, and ", advice.INTERRUPT, " stops it.")
            awaited = "it to exit" if turn.is_whole_program else f"the end of {turn.text[:80]!r}"
            raise self._failure(awaited, paged, held_back, way_on)
        elif is_paging:
            await paging.turn_page(session, self.deadline)
        elif verdict.wants not in (Wants.COMMAND, Wants.REST_OF_COMMAND):
            raise blocked(session, verdict, held_back, in_turn=True)
        elif turn.is_whole_program and not turn.text:
            raise wizards.at_prompt(session, verdict, bool(self._request.answers))
        else:
            await driver_for(session, verdict, turn).collect(turn, verdict, self.deadline)

    def _not_ok(self, turn: Turn, result: Result) -> CommandError:
        name, command = self._session.name, repr(turn.text[:200])
        message = f"the command {command} failed in {name!r}: {result.error}"
        if result.ok is None:
            problem = f"nothing tells whether the command {command} succeeded in {name!r}."
            message = Message(problem, " Describe the program's errors with ", advice.ERROR_PROFILE, ".")
        details = {"result": result, "exit_code": result.exit_code, "output": result.output, "submitted": True}
        return CommandError(message, name=name, pane=result.pane, **details)

    def _failure(self, awaited: str, *remarks: str) -> ReplDriveError:
        session = self._session
        if session.exited:
            return session.failure(awaited, self.deadline)
        wants = session.monitor.verdict().wants
        if wants is Wants.UNKNOWN:
            remarks += (Message("If the screen shows a prompt, describe it with ", advice.READY_PROFILE, "."),)
        elif wants is Wants.PERHAPS_ANSWER:
            remarks += (Message("If it is one, answer it with ", advice.COMMAND, "."),)
        return session.failure(awaited, self.deadline, session.phase_in_words(), *remarks)
