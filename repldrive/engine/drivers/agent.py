"""A coding agent. It keeps an input box on the screen, repaints all else, and may log its exact answer."""

from __future__ import annotations

from functools import reduce
from operator import add

from msgspec.structs import replace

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
from repldrive.engine.turns.turn import Command, Drawn, Turn
from repldrive.errors import InputError, NotReadyError, NotSubmittedError
from repldrive.programs.journal import Progress, failure
from repldrive.programs.journal.turn import Logged
from repldrive.protocol.agents import ErrorKind
from repldrive.protocol.results import Result

#: Seconds for which an agent may give no sign of a turn. Gemini CLI freezes for a while over a very long line.
NO_SIGN = 120.0
#: Seconds between the first readings of a log that is behind. They then slow down.
JOURNAL_INTERVAL = 0.005

_WAY_ON = Message(advice.FINISH, " goes on waiting.")
_LOG_FAULTS = {
    Progress.NO_LOG: "cannot be read",
    Progress.NOT_BEGUN: "lacks this turn",
    Progress.UNFINISHED: "breaks off",
}


class AgentDriver(Driver):
    # Submitting

    def plan(self, text: str, verdict: Verdict) -> list[str]:
        if not text.strip():
            raise InputError(f"the prompt for {self.session.name!r} is empty, so it would begin no turn")
        return [text] if verdict.seen.box is not None else super().plan(text, verdict)

    async def submit(self, submission: Submission, verdict: Verdict) -> None:
        repl, seen = ReplDriver(self.session), verdict.seen
        await self.check_resumed(verdict)
        has_plain_prompt = seen.terminal.canonical or (seen.box is None and repl.is_line_editor(verdict))
        await (repl.submit if has_plain_prompt else super().submit)(submission, verdict)

    async def check_resumed(self, verdict: Verdict) -> None:
        session, log, profile = self.session, self.session.log, verdict.seen.profile
        patience = Deadline(timing.LONG_SILENCE)  # it may load the conversation after it has drawn its box
        while log.to_resume and (found := await log.find_conversation(profile)) != log.to_resume:
            if session.exited or not patience.remaining:
                state = f"it is in the conversation {found!r}" if found else "no log of its own shows that conversation"
                message = f"{session.name!r} has not resumed {log.to_resume!r}: {state}. No prompt was written."
                raise session.error(NotReadyError, message, reason="exited" if session.exited else "blocked")
            await session.watchers.pause(patience.within(timing.PROMPT_HOLD))
        log.to_resume = None

    async def type_then_enter(self, submission: Submission, verdict: Verdict) -> None:
        text = protected(submission, verdict.seen.profile)
        at_enter = await TwoSteps(submission, verdict, text).run(self.pasted(submission, text, verdict))
        if at_enter and at_enter.seen.box:
            await input_box.confirm_enter(self.session, submission.text, at_enter, submission.deadline)

    # Interrupting

    async def interrupt(self, verdict: Verdict, deadline: Deadline) -> None:
        seen = verdict.seen
        if verdict.wants is Wants.COMMAND and seen.box is not None:
            return
        if verdict.wants is Wants.CHOICE or not seen.profile.interrupt_texts:
            await self.press_interrupt_key(verdict, deadline)
        else:
            await input_box.press_while_busy(self.session, seen.profile.interrupt_texts, deadline)

    async def after_interrupt(self, verdict: Verdict, had_text: bool, deadline: Deadline) -> None:
        """An agent that is interrupted early puts the prompt back into its box."""
        if verdict.seen.box is not None:
            await input_box.clear_if_filled(self.session, timing.SILENCE if had_text else timing.SETTLE, deadline)

    # The answer

    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        """It looks ready. But its log may trail its screen, and its screen may not show the turn yet."""
        session, command = self.session, turn.command
        interval, ready_at = JOURNAL_INTERVAL, clock.now()
        while verdict.wants is Wants.COMMAND and command and not command.drawn:
            turn.last_verdict, logged = verdict, await self._read(turn, command)
            still_for = max(verdict.seen.quiet_for, (clock.now() - ready_at) / 2)  # it may show a clock
            if turn.command is not command or self._has_answer(turn, command, logged, still_for):
                await self._take_back_prompt(turn, command, deadline)
                return
            if clock.now() - ready_at >= (limit := timing.LONG_SILENCE if verdict.seen.undescribed else NO_SIGN):
                message = f"{session.name!r} took the text, but has shown no turn for {limit:g} s"
                raise session.error(NotSubmittedError, Message(message, ". ", _WAY_ON))
            if not deadline.remaining:
                raise session.failure("its answer", deadline, _WAY_ON)
            await session.watchers.pause(deadline.within(interval))
            interval = min(interval * 1.1, max(timing.SETTLE, still_for) / 4, timing.LONG_PAUSE)
            verdict = await session.verdict()
        if verdict.is_incomplete:  # only an agent on a line editor has such a prompt
            await ReplDriver(session).collect(turn, verdict, deadline)

    def close(self, turn: Turn, verdict: Verdict) -> None:
        if turn.command and not turn.command.drawn and self._has_worked(turn, turn.command):
            turn.last_verdict, turn.command.drawn = verdict, self._drawn(turn, verdict)

    async def collect_overtaken(self, turn: Turn) -> bool:
        """Another prompt has been entered since. False if this one's end is still to be waited for."""
        command, patience = turn.command, Deadline(timing.SILENCE)
        assert command
        while True:
            logged = await self._read(turn, command)
            if logged.is_followed or (logged.progress is Progress.OVER and command.drawn):
                self._take_logged(turn, logged, "the next prompt has begun")
            elif command.drawn and (logged.progress is Progress.NO_LOG or not patience.remaining):
                self._take_drawn(turn, command, command.drawn, logged)
            if turn.command is not command or not command.drawn:
                return turn.command is not command
            await self.session.watchers.pause(patience.within(timing.SHORT_PAUSE))

    async def follow(self, turn: Turn, verdict: Verdict) -> None:
        """Tells what is new in the log. If no call is waiting for the turn, it also takes an answer that is there."""
        if command := turn.command:
            logged = await self._read(turn, command)
            if verdict.wants is Wants.COMMAND and turn.command is command and not (turn.is_attended or command.drawn):
                turn.last_verdict = verdict
                self._has_answer(turn, command, logged, verdict.seen.quiet_for)

    def output_so_far(self, turn: Turn, verdict: Verdict) -> str:
        return (turn.command.drawn or self._drawn(turn, verdict)).text if turn.command else turn.output

    async def conclude(self, turn: Turn) -> Result:
        """A turn has several prompts if a refusal's text had to be sent as one."""
        if not turn.replies:
            return await super().conclude(turn)
        facts = {
            field: [getattr(reply, field) for reply in turn.replies] for field in ("messages", "tool_calls", "usage")
        }
        return replace(
            turn.replies[-1], **{field: reduce(add, told) for field, told in facts.items() if None not in told}
        )

    async def _read(self, turn: Turn, command: Command) -> Logged:
        logged = await self.session.log.turn(command.bookmark)
        if command.bookmark and turn.number:
            command.bookmark.tell(logged, self.session.events, turn.number)
        return logged

    def _drawn(self, turn: Turn, verdict: Verdict) -> Drawn:
        return drawn_answer.on_screen(self.session.screen, turn, verdict)

    def _has_worked(self, turn: Turn, command: Command) -> bool:
        """A prompt starts a turn, so if none was seen, the agent may only be slow to begin. A command need not."""
        was_at_work = self.session.tracker.worked_version > command.mark.version
        return was_at_work or turn.was_interrupted or _is_slash_command(turn, command)

    def _has_answer(self, turn: Turn, command: Command, logged: Logged, still_for: float) -> bool:
        """If so, the turn has taken it."""
        if logged.progress is Progress.OVER:
            self._take_logged(turn, logged, None)
            return True
        is_command, has_worked = _is_slash_command(turn, command), self._has_worked(turn, command)
        is_log_due = logged.progress is Progress.UNFINISHED or (
            logged.progress is Progress.NOT_BEGUN and not is_command
        )
        is_over = has_worked and (turn.was_interrupted or not is_log_due)
        if still_for < (timing.SETTLE if is_over else timing.SILENCE):
            return False
        drawn = self._drawn(turn, turn.last_verdict)
        is_vouched_for = is_command or turn.was_interrupted or turn.last_verdict.seen.report is not None
        if not (drawn.text or drawn.error or is_vouched_for) and still_for < timing.LONG_SILENCE:
            return False  # the work that was seen may have been its own loading, with the turn still to come
        if undescribed := turn.last_verdict.seen.undescribed:  # any change passes for work, so there must be words
            has_worked = (
                bool(drawn.text) or turn.was_interrupted or (has_worked and turn.last_verdict.seen.report is not None)
            )
        if has_worked or (drawn.is_certain and not (is_log_due or undescribed)):
            self._take_drawn(turn, command, drawn, logged)
        return turn.command is None

    def _take_logged(self, turn: Turn, logged: Logged, why_over: str | None) -> None:
        assert turn.command
        is_reported = not (logged.is_followed or _is_slash_command(turn, turn.command))
        error = logged.error or (reported_error(turn, None) if is_reported else None)
        turn.output, turn.has_shown_effect, turn.command = logged.text.rstrip(), True, None
        source = "it shares its turn with another prompt; " * logged.is_shared
        source += f"the answer is from {turn.profile.name}'s own log"
        result = self.result(turn, error, is_vouched_for=True, source=source, certainty="reported")
        if why_over:
            result = replace(result, evidence=f"{why_over}; {source}", certainty="reported")
        was_at_tool = bool(logged.tool_calls) and not (logged.tool_calls[-1].ok or logged.text)
        kind = "refused" if logged.error_kind == "interrupted" and was_at_tool else logged.error_kind
        facts = {"messages": logged.messages, "tool_calls": logged.tool_calls, "usage": logged.usage}
        self._take(turn, replace(result, retry_at=logged.retry_at, **facts), kind, logged)

    def _take_drawn(self, turn: Turn, command: Command, drawn: Drawn, logged: Logged) -> None:
        profile, is_command = turn.profile, _is_slash_command(turn, command)
        turn.output, turn.truncated, turn.has_shown_effect, turn.command = drawn.text, drawn.truncated, True, None
        error = (
            drawn.error if is_command or (command.later and not command.drawn) else reported_error(turn, drawn.error)
        )
        # An agent draws an error last, so one would show even if the answer's start has scrolled away.
        is_known = profile.error is not None and not turn.last_verdict.is_guess and not drawn.is_lost
        source = f"{profile.name}'s own log {_LOG_FAULTS[logged.progress]}; " * bool(profile.journal and not is_command)
        result = self.result(
            turn, error, is_vouched_for=is_known, source=source + "the answer is as drawn on the screen"
        )
        self._take(turn, replace(result, ok=result.ok and None) if drawn.is_lost else result, None, logged)

    def _take(self, turn: Turn, result: Result, kind: ErrorKind | None, logged: Logged) -> None:
        kind = kind or (failure(result.error).kind if result.error else None)
        kind = "interrupted" if turn.was_interrupted and kind in ("refused", "other") else kind
        turn.replies.append(replace(result, error_kind=kind, conversation_id=logged.conversation))

    async def _take_back_prompt(self, turn: Turn, command: Command, deadline: Deadline) -> None:
        """Claude Code puts one that a hook has blocked back into its box, where the next would be joined to it."""
        reply = turn.replies[-1] if turn.replies else None
        if reply and reply.error_kind == "refused" and not reply.tool_calls and command.typed:
            await input_box.clear_if_filled(self.session, timing.SETTLE, deadline, command.typed[0].text)


def _is_slash_command(turn: Turn, command: Command) -> bool:
    return bool(search(turn.profile.reads_as_command, command.typed[0].text if command.typed else "/"))
