"""What every driver does, and how it does that for a program of which nothing more is known.

A turn goes `prepare`, `plan`, then `submit` and `collect` for each command of the plan, and `conclude`. The judge has
said that the program has stopped before any of them is called. The driver is chosen anew at each step, since a command
may start another kind of program.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod

from repldrive.engine.detect import reports
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import cancelling
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.drivers.two_steps import TwoSteps
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import last_match, message_of, replace, search
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import Certainty, Result
from repldrive.vt.keys import encode_key, encode_paste

#: Characters that are typed, and not pasted. To an editor such as vim, a paste is never a command.
MAX_TYPED = 200
#: Characters of a text's end that are searched for `Profile.unsent`.
UNSENT_REACH = 24


class Driver(ABC):
    def __init__(self, session: Session) -> None:
        self.session = session

    async def prepare(self, text: str, verdict: Verdict, deadline: Deadline) -> bool:
        """Whatever must happen before a turn. True if something did, so that the verdict is out of date."""
        return False

    def plan(self, text: str, verdict: Verdict) -> list[str]:
        """The commands in a text, each of which is entered at a prompt of its own."""
        return [text.rstrip("\n")]

    async def submit(self, submission: Submission, verdict: Verdict) -> None:
        """Types the text, and enters it exactly once. The keyboard is locked, and `verdict` shows the right reader."""
        await submission.to_the_end(self.type_then_enter(submission, verdict))

    @abstractmethod
    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        """At a prompt: moves the output of `turn.command` into the turn, and sets that to None if it is over."""

    @abstractmethod
    def close(self, turn: Turn, verdict: Verdict) -> None:
        """Likewise, but at once and with no writing, since the next command is about to be typed."""

    @abstractmethod
    def output_so_far(self, turn: Turn, verdict: Verdict) -> str: ...

    async def conclude(self, turn: Turn) -> Result:
        """Once every command has been collected."""
        matches = filter(None, (last_match(pattern, turn.output) for pattern in turn.error_patterns))
        found = max(matches, key=lambda match: match.end(), default=None)
        return self.result(turn, reported_error(turn, message_of(found) if found else None))

    async def interrupt(self, verdict: Verdict, deadline: Deadline) -> None:
        """Presses what stops a command, or empties the line. The keyboard is locked."""
        if texts := verdict.seen.profile.interrupt_texts:
            await cancelling.press_in_turn(self.session, verdict, texts, deadline)
        else:
            await self.press_interrupt_key(verdict, deadline)

    async def press_interrupt_key(self, verdict: Verdict, deadline: Deadline) -> None:
        session, profile = self.session, verdict.seen.profile
        key = encode_key(profile.interrupt_key or "C-c", session.screen.mode)
        has_editor = verdict.wants is Wants.COMMAND or reports.shell_has_terminal(verdict.seen)
        is_editing = has_editor and key in (profile.cancel_texts or ())
        await (cancelling.press_in_editor if is_editing else cancelling.press)(session, verdict, key, deadline)

    async def after_interrupt(self, verdict: Verdict, had_text: bool, deadline: Deadline) -> None:  # noqa: B027
        """At the prompt that follows."""

    # Parts of those

    async def type_then_enter(self, submission: Submission, verdict: Verdict) -> None:
        text = protected(submission, verdict.seen.profile)
        is_pasted = submission.literal or len(text) > MAX_TYPED or "\n" in text or "\t" in text
        await TwoSteps(submission, verdict, text).run(self.pasted(submission, text, verdict) if is_pasted else text)

    def pasted(self, submission: Submission, text: str, verdict: Verdict) -> str:
        profile, modes = verdict.seen.profile, self.session.screen.mode
        limit, separator = profile.paste_limit, profile.paste_separator or ""
        if limit is None or (submission.literal and not separator):
            return encode_paste(text, modes) if text else ""
        if separator:  # Copilot also trims each paste
            pieces = re.findall(rf"(?s).{{1,{limit}}}\Z|.{{0,{limit - 1}}}\S(?=\S)|.{{1,{limit}}}", text)
        else:
            lines = re.findall(".*\n|.+", text)
            pieces = [line[at : at + limit] for line in lines for at in range(0, len(line), limit)]
        return separator.join(encode_paste(piece, modes) for piece in pieces)

    def result(
        self,
        turn: Turn,
        error: str | None,
        *,
        is_vouched_for: bool = False,
        source: str | None = None,
        certainty: Certainty | None = None,
    ) -> Result:
        """No error is not yet success. The program must say so, or a profile that knows its errors must find none."""
        verdict, report = turn.last_verdict, turn.last_verdict.seen.report
        state = report.state if report and report.version > turn.version else None
        if turn.exit_code is not None:
            error, is_vouched_for = f"exit code {turn.exit_code}" if turn.exit_code else None, True
        elif turn.was_interrupted:
            error = error or "interrupted"
        elif not (turn.has_shown_effect or turn.output or state or error) and turn.text.strip():
            message = f"{self.session.name!r} shows neither the text nor any effect of it, so it may have dropped it"
            self.session.turns.drop(turn, message)
            raise self.session.error(NotSubmittedError, message)
        has_seen_all = not (turn.truncated or verdict.is_guess)
        is_vouched_for |= state == "done" or (has_seen_all and all(turn.error_patterns))
        return Result(
            output=turn.output,
            ok=False if error is not None else is_vouched_for or None,
            exit_code=turn.exit_code,
            error=error,
            truncated=turn.truncated,
            evidence=verdict.evidence + (f"; {source}" if source else ""),
            certainty=verdict.certainty if certainty is None or verdict.is_guess else certainty,
            duration=clock.now() - turn.began,
            pane=self.session.tracker.page().pane,
        )


def reported_error(turn: Turn, shown: str | None) -> str | None:
    """What the program has reported of this turn (OSC 7501), or else what it has `shown`."""
    report = turn.last_verdict.seen.report
    if report and report.version > turn.version and report.state in ("error", "blocked"):
        return report.message or shown or f"the program reports {report.state}"
    return shown


def protected(submission: Submission, profile: Profile) -> str:
    """The text, with what keeps the program from reading more into it."""
    text = submission.text
    if submission.literal:
        text = replace(profile.mention, text, r"\\\g<0>")
        text = (profile.literal_prefix or "") * bool(search(profile.reads_as_command, text)) + text
    return text + " " * bool(search(profile.unsent, text[-UNSENT_REACH:]))
