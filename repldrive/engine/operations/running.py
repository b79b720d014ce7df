"""`run` and `finish`: take a turn to its end, and make its result."""

from __future__ import annotations

import contextlib
import re

from repldrive import advice, checks
from repldrive.advice import Message
from repldrive.engine.detect import phase, prompts
from repldrive.engine.drivers import agent_answer, entries, shell_probes
from repldrive.engine.drivers.reader import StillStartingError
from repldrive.engine.drivers.submit import Submission
from repldrive.engine.drivers.text_forms import check_line_limit
from repldrive.engine.io.observer import Look
from repldrive.engine.operations.auto_answer import Answerer
from repldrive.engine.operations.interrupting import cancel_incomplete
from repldrive.engine.operations.sending import room_for
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.patterns import last_match, message_of
from repldrive.engine.turns import drawn_answer, output
from repldrive.engine.turns.turn import Entry, Turn
from repldrive.errors import CommandError, InputError, NotSubmittedError, ReplDriveError
from repldrive.formats.text import capture
from repldrive.process.interface import Activity
from repldrive.protocol.requests import Finish, Run
from repldrive.protocol.results import Phase, Result

#: Characters of an output's end that are searched for an error message.
ERROR_REACH = 65_536

_HAS_COMMAND = re.compile(r"(?m)^\s*[^#\s]").search


async def run(session: Session, request: Run) -> Result:
    text = checks.command("the text", request.text)
    driver = _Driver(session, request)
    session.sharing.keep_place()
    with await session.hold_run(driver.deadline):
        await session.sharing.await_place(driver.deadline)
        while True:
            with contextlib.suppress(StillStartingError):
                return await driver.finish(await driver.begin(text), request.literal)


async def finish(session: Session, request: Finish) -> Result:
    driver = _Driver(session, request)
    with await session.hold_run(driver.deadline):
        turn = session.turns.current
        if turn is None or not is_submitted(session, turn):
            raise session.error(InputError, f"{session.name!r} has no turn to finish: nothing has been submitted")
        return await driver.finish(turn)


def is_submitted(session: Session, turn: Turn) -> bool:
    """Typing at a prompt begins a turn too. A key that answers a question is no reason to doubt one."""
    keyboard = session.keyboard
    if turn.result or not keyboard.draft:
        return True
    return bool(turn.entry and keyboard.entered and keyboard.entered.mark >= turn.entry.mark)


class _Driver:
    def __init__(self, session: Session, request: Finish) -> None:
        self._session = session
        self._request = request
        self.deadline = Deadline(self._timeout())
        self._answerer = Answerer(session, self.deadline, request.answers)

    def _timeout(self) -> float | None:
        timeout = self._request.timeout
        return self._session.observer.profile.timeout if timeout == "profile" else timeout

    async def _wait(self) -> Look | None:
        return await self._answerer.wait(lambda look: stops(look) or shell_probes.has_lost_hooks(self._session, look))

    async def begin(self, text: str) -> Turn:
        session, sharing = self._session, self._session.sharing
        look = await self._wait()
        is_agent = not calls.current().is_human
        while is_agent and look and look.phase not in (Phase.READY, Phase.EXITED) and sharing.is_held_back(look):
            sharing.keep_place()
            await sharing.await_place(self.deadline)  # what it is asking is the person's to answer
            look = await self._wait()
        if look and shell_probes.has_lost_hooks(session, look):
            await shell_probes.reinstall_hooks(session, look, Turn("", look), self.deadline)
            look = await self._wait()
        if look is None or look.phase is Phase.EXITED:
            raise self._failure("it to be ready; nothing was written")
        if look.phase is not Phase.READY:
            raise blocked(session, look, "Nothing was written.")
        self.deadline.timeout = self._timeout()  # by now it is known which program this is
        if look.facts.profile.input_box and not text.strip():
            raise InputError(f"the prompt for {session.name!r} is empty, so it would begin no turn")
        if look.facts.terminal.canonical:
            await room_for(session, text.encode(), Deadline(0))
        check_line_limit(session, text, look)
        await shell_probes.reset_status(session, look, text)
        turn = Turn(text, look)
        turn.is_tentative = True
        turn.pending += entries.split(text, look)
        return turn

    async def finish(self, turn: Turn, literal: bool = False) -> Result:
        session = self._session
        try:
            while turn.result is None:
                if turn.entry:
                    await self._await_end(turn)
                elif turn.pending:
                    await self._enter(turn, literal)
                else:
                    await self._end_at_prompt(turn)
        except ReplDriveError as error:
            error.submitted = session.turns.current is turn
            if error.submitted and error.output is None:
                error.output = self._so_far(turn)
            raise
        result = turn.result
        if self._request.check and not result.ok:
            message = f"the command {turn.text[:200]!r} failed in {session.name!r}: {result.error}"
            details = {"result": result, "exit_code": result.exit_code, "output": result.output, "submitted": True}
            raise CommandError(message, name=session.name, pane=result.pane, **details)
        return result

    async def _enter(self, turn: Turn, literal: bool) -> None:
        submission = Submission(self._session, turn.pending[0], self.deadline, literal=literal, turn=turn)
        try:
            await submission.run(turn.last_look)
        finally:
            if submission.send and turn.pending:
                turn.pending.popleft()

    async def _await_end(self, turn: Turn) -> None:
        session, entry = self._session, turn.entry
        assert entry
        look = await self._wait()
        if look is None or look.phase is Phase.EXITED:
            way_on = Message(advice.FINISH, " goes on waiting, and ", advice.INTERRUPT, " stops it.")
            raise self._failure(f"the end of {turn.text[:80]!r}", _held_back(turn), way_on)
        if shell_probes.has_lost_hooks(session, look):
            self._take_output(turn, entry, look)
            turn.output = turn.output[: turn.output.rfind("\n") + 1]  # the last line is the new prompt
            await shell_probes.reinstall_hooks(session, look, turn, self.deadline)
            return
        if not (look.phase is Phase.READY or look.state.is_incomplete):
            raise blocked(session, look, _held_back(turn), in_turn=True)
        if turn.profile.input_box and look.facts.profile.input_box:
            if answer := await agent_answer.of_turn(session, turn, look, self.deadline):
                turn.output, turn.truncated = answer.text, answer.truncated
                self._conclude(turn, f"{look.state.evidence}; {answer.source}", answer.error, capture(session.screen))
            return
        was_blank = not (entry.typed and entry.typed[0].text.strip())
        self._take_output(turn, entry, look)
        # At the first prompt a blank line does nothing at best, and in a debugger it repeats the last command.
        while turn.pending and not turn.pending[0].strip() and _is_at_first_prompt(turn, look):
            turn.pending.popleft()
        if look.state.is_incomplete and not turn.pending:
            if look.facts.profile.syntax != "python" or was_blank:
                raise await self._incomplete(turn, entry, look)
            turn.pending.append("")  # this ends a block

    async def _end_at_prompt(self, turn: Turn) -> None:
        session, look = self._session, turn.last_look
        pane = capture(session.screen)
        if not look.state.is_marked:
            turn.exit_code = await shell_probes.status(session, look)
        turn.output = output.tidy(session.turns, turn, turn.output, exact=look.state.is_marked)
        self._conclude(turn, look.state.evidence, _error_of(turn), pane)

    def _take_output(self, turn: Turn, entry: Entry, look: Look) -> None:
        text, truncated = output.of_entry(self._session, entry, look)
        if not (look.state.is_marked or look.state.is_incomplete or turn.profile.fixed_prompt):
            text = re.sub(r"(?:\A|(?<=\n))\n\Z", "", text)  # many prompts begin with a blank line
        turn.output += text
        turn.truncated |= truncated
        turn.entry, turn.last_look = None, look
        if not look.state.is_marked:
            turn.exit_code = None
        elif entry.spans and (not entry.is_echoed or any(_HAS_COMMAND(typed.text) for typed in entry.typed)):
            turn.exit_code = entry.spans[-1].end.status
        else:  # a comment leaves the shell's status as it was
            turn.exit_code = turn.exit_code or 0

    def _so_far(self, turn: Turn) -> str:
        session = self._session
        look = session.observer.look()
        if turn.profile.input_box and turn.entry:
            return drawn_answer.on_screen(session.screen, turn, look).text
        rest = output.of_entry(session, turn.entry, look).text if turn.entry else ""
        return output.tidy(session.turns, turn, turn.output + rest, exact=False)

    def _conclude(self, turn: Turn, evidence: str, error: str | None, pane: str) -> None:
        if turn.was_interrupted and turn.exit_code is None:
            error = error or "interrupted"
        turn.entry = None
        turn.result = Result(
            output=turn.output,
            ok=error is None,
            exit_code=turn.exit_code,
            error=error,
            truncated=turn.truncated,
            evidence=evidence,
            duration=clock.now() - turn.began,
            pane=pane,
        )

    async def _incomplete(self, turn: Turn, entry: Entry, look: Look) -> ReplDriveError:
        session = self._session
        pane, so_far = capture(session.screen), output.tidy(session.turns, turn, turn.output, exact=False)
        if not await cancel_incomplete(session, look):
            turn.entry, turn.output = entry, ""
            return blocked(session, look, "", in_turn=True)
        session.turns.current = None
        message = (
            f"the command {turn.text[:200]!r} is incomplete: {session.name!r} asked for more of it."
            " The unfinished part was cancelled, and the session is ready again."
        )
        return NotSubmittedError(message, name=session.name, pane=pane, output=so_far)

    def _failure(self, awaited: str, *remarks: str) -> ReplDriveError:
        session = self._session
        if session.exited:
            return session.failure(awaited, self.deadline)
        if session.observer.look().phase is Phase.UNKNOWN:
            remarks += (Message("If the screen shows a prompt, describe it with ", advice.READY_PROFILE, "."),)
        return session.failure(awaited, self.deadline, session.phase_in_words(), *remarks)


def stops(look: Look) -> bool:
    """Whether the program will do no more until it is given something."""
    facts, state = look.facts, look.state
    is_seen = facts.terminal.activity in (Activity.READING, Activity.POLLING)
    if state.phase is Phase.READY and state.is_guess and not (facts.touched or facts.last_prompt):
        return facts.quiet_for >= phase.DOUBT  # it may still be loading, and its prompt would pass for output
    if state.phase is Phase.PASSWORD:  # the last one's reader may not have turned the echo back on yet
        return facts.terminal.activity is Activity.READING or facts.untouched_for > phase.PROMPT_HOLD
    if state.is_incomplete and not state.is_marked:  # an editor may repaint such a row as it accepts its text
        return is_seen or facts.terminal.line_editor or facts.row_steady_for >= phase.PROMPT_HOLD
    if state.phase is Phase.INPUT and state.is_guess:  # "Fetching: " is no question
        is_new_reader = is_seen and not prompts.has_same_reader(facts)
        return is_new_reader or facts.terminal.line_editor or not facts.page.before_cursor.endswith(": ")
    return state.phase not in (Phase.STARTING, Phase.BUSY, Phase.UNKNOWN)


def _is_at_first_prompt(turn: Turn, look: Look) -> bool:
    return look.phase is Phase.READY and look.facts.last_prompt == turn.prompt


def _held_back(turn: Turn) -> str:
    return f"Lines of the text that are not sent yet: {len(turn.pending):,}." if turn.pending else ""


def _error_of(turn: Turn) -> str | None:
    if turn.exit_code is not None:
        return f"exit code {turn.exit_code}" if turn.exit_code else None
    found = last_match(turn.profile.error, turn.output[-ERROR_REACH:])
    return message_of(found) if found else None
