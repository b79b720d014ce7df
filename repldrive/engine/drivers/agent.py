"""A coding agent. It keeps an input box on the screen, repaints all else, and may log its exact answer."""

from __future__ import annotations

import inspect

import msgspec

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import input_box
from repldrive.engine.drivers.driver import Driver, protected, reported_error
from repldrive.engine.drivers.repl import ReplDriver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.drivers.two_steps import TwoSteps
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.text.patterns import search
from repldrive.engine.turns import drawn_answer
from repldrive.engine.turns.turn import Turn
from repldrive.errors import InputError, NotSubmittedError, ReplDriveError
from repldrive.programs.journal import Journal, Logged, Progress

#: Seconds for which an agent may give no sign of a turn. Gemini CLI freezes for a while over a very long line.
NO_SIGN = 120.0
#: Seconds between the first readings of a log that is behind. They then slow down.
JOURNAL_INTERVAL = 0.005

_WAY_ON = Message(advice.FINISH, " goes on waiting.")


class AgentDriver(Driver):
    def plan(self, text: str, verdict: Verdict) -> list[str]:
        if not text.strip():
            raise InputError(f"the prompt for {self.session.name!r} is empty, so it would begin no turn")
        return [text] if verdict.seen.box is not None else super().plan(text, verdict)

    async def submit(self, submission: Submission, verdict: Verdict) -> None:
        repl, seen = ReplDriver(self.session), verdict.seen
        has_plain_prompt = seen.terminal.canonical or (seen.box is None and repl.is_line_editor(verdict))
        await (repl.submit if has_plain_prompt else super().submit)(submission, verdict)

    async def type_then_enter(self, submission: Submission, verdict: Verdict) -> None:
        text = protected(submission, verdict.seen.profile)
        at_enter = await TwoSteps(submission, verdict, text).run(self.pasted(submission, text, verdict))
        if at_enter and at_enter.seen.box:
            await input_box.confirm_enter(self.session, submission.text, at_enter, submission.deadline)

    async def interrupt(self, verdict: Verdict, deadline: Deadline) -> None:
        if verdict.wants is not Wants.COMMAND or verdict.seen.box is None:
            await super().interrupt(verdict, deadline)

    async def after_interrupt(self, verdict: Verdict, had_text: bool, deadline: Deadline) -> None:
        """An agent that is interrupted early puts the prompt back into its box."""
        if verdict.seen.box is not None:
            with await self.session.lock_keyboard(deadline):
                patience = deadline.within(timing.SILENCE if had_text else timing.SETTLE)
                filled = await self.session.until(lambda now: now.seen.box, patience)
                if filled and filled.wants is Wants.COMMAND:
                    await input_box.clear(self.session, filled, deadline)

    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        """It looks ready. But its log may trail its screen, and its screen may not show the turn yet."""
        session, profile = self.session, turn.profile
        journal = None
        if profile.journal:
            journal = session.programs.journal(profile.journal)(
                session.process.pid, turn.began_by_wall_clock, turn.text
            )
        interval, ready_at = JOURNAL_INTERVAL, clock.now()
        while verdict.wants is Wants.COMMAND:
            turn.last_verdict, logged = verdict, await self._read(journal)
            still_for = max(verdict.seen.quiet_for, (clock.now() - ready_at) / 2)  # it may show a clock
            if self._has_answer(turn, logged, still_for):
                return
            if clock.now() - ready_at >= NO_SIGN:
                message = f"{session.name!r} took the text, but has shown no turn for {NO_SIGN:g} s"
                raise session.error(NotSubmittedError, Message(message, ". ", _WAY_ON))
            if not deadline.remaining:
                raise session.failure("its answer", deadline, _WAY_ON)
            await session.watchers.pause(deadline.within(interval))
            interval = min(interval * 1.1, max(timing.SETTLE, still_for) / 4, timing.LONG_PAUSE)
            verdict = await session.verdict()
        if verdict.is_incomplete:  # only an agent on a line editor has such a prompt
            await ReplDriver(session).collect(turn, verdict, deadline)

    def output_so_far(self, turn: Turn, verdict: Verdict) -> str:
        return drawn_answer.on_screen(self.session.screen, turn, verdict).text if turn.command else turn.output

    async def _read(self, journal: Journal | None) -> Logged | Progress:
        try:
            reading = await self.session.tracer.look_up_in_thread("journal", journal.read) if journal else None
            logged: Logged | Progress = msgspec.convert(reading or Progress.NO_LOG, Logged | Progress)
        except Exception as error:  # it may be a plug-in's
            problem = f"{inspect.getfile(type(journal))} could not read the log of {self.session.name!r}: {error!r}"
            raise self.session.error(ReplDriveError, problem) from None
        return logged

    def _has_answer(self, turn: Turn, logged: Logged | Progress, still_for: float) -> bool:
        """If so, the turn has its result."""
        command, profile = turn.command, turn.profile
        assert command
        is_slash_command = bool(search(profile.reads_as_command, command.typed[0].text if command.typed else "/"))
        if isinstance(logged, Logged):
            turn.output, error = logged.text.rstrip(), logged.error
            error = error or (None if is_slash_command else reported_error(turn, None))
            turn.has_shown_effect, source = True, f"the answer is from {profile.name}'s own log"
            turn.result = self.result(turn, error, is_vouched_for=True, source=source, certainty="reported")
        else:
            # A prompt starts a turn, so if none was seen, the agent may only be slow to begin. A command need not.
            was_at_work = self.session.tracker.worked_version > command.mark.version
            has_worked = is_slash_command or turn.was_interrupted or was_at_work
            is_log_due = logged is Progress.UNFINISHED or (logged is Progress.NOT_BEGUN and not is_slash_command)
            is_over = has_worked and (turn.was_interrupted or not is_log_due)
            if still_for < (timing.SETTLE if is_over else timing.SILENCE):
                return False
            drawn = drawn_answer.on_screen(self.session.screen, turn, turn.last_verdict)
            if not (has_worked or (drawn.is_certain and not is_log_due)):
                return False
            turn.output, turn.truncated, turn.has_shown_effect = drawn.text, drawn.truncated, True
            error = drawn.error if is_slash_command else reported_error(turn, drawn.error)
            # An agent draws an error last, so one would show even if the answer's start has scrolled away.
            is_known = profile.error is not None and not turn.last_verdict.is_guess
            source = "the answer is as drawn on the screen"
            turn.result = self.result(turn, error, is_vouched_for=is_known, source=source)
        turn.command = None
        return True
