"""Waits until a text would reach the reader that it is meant for, or says why it would not."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect import key_screens, prompts
from repldrive.engine.detect.rules import CTRL_C_PUT_OFF
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.late_questions import CallersView
from repldrive.engine.refusals import blocked, check_not_persons_program, check_still_meant, not_ready
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.echo import squash
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity
from repldrive.protocol.results import Phase


class StillStartingError(Exception):
    """A turn was planned for a program that only seemed ready. Nothing of it has been written."""


class ReaderSearch:
    def __init__(
        self, session: Session, deadline: Deadline, *, type_ahead: bool, turn: Turn | None, question: str | None
    ) -> None:
        """A `turn` goes only to a prompt. The answer to a `question` is dropped if a person answers first."""
        self._call = calls.current()
        self._session = session
        self._deadline = deadline
        self._type_ahead = type_ahead
        self._turn = turn
        self._question = question
        self._callers_view = (
            None if type_ahead or turn or question else CallersView(session.tracker.page(), clock.now())
        )

    async def find(self, text: str, known: Verdict | None) -> Verdict:
        """`known` is a verdict that the caller has just had."""
        session, began = self._session, clock.now()

        def is_decided(verdict: Verdict) -> bool:
            if verdict.seen.now - began > timing.SETTLE and self._callers_view and verdict.seen.has_started:
                session.sharing.let_keys_pass(self._call)
            return self._is_outdated(verdict) or self._ends_wait(verdict, text)

        if known and session.monitor.still_holds(known) and self._ends_wait(known, text):
            verdict = known
        else:
            verdict = await session.until(is_decided, self._deadline) or session.monitor.verdict()
        self._check_program(verdict, text)
        self._check_line(verdict)
        return verdict

    async def find_for_next_line(self, line: str, *, may_answer: bool) -> Verdict | None:
        """For a text that goes in a line at a time. None if something else comes, or another caller interrupts."""
        session = self._session

        def is_interrupted() -> bool:
            return any(ticket.clears_line for ticket in session.sharing.arbiter.contenders())

        verdict = await session.until(lambda now: self._ends_wait(now, line) or is_interrupted(), self._deadline)
        if verdict is None or verdict.refuses_text or session.exited or not self._ends_wait(verdict, line):
            return None
        return None if verdict.wants is Wants.ANSWER and not (may_answer or self._type_ahead) else verdict

    def _check_program(self, verdict: Verdict, text: str) -> None:
        session = self._session
        if self._is_outdated(verdict):
            raise StillStartingError
        if verdict.phase is Phase.EXITED:
            raise session.failure("it to take a command; nothing was written", self._deadline)
        if self._call.meant_for:
            check_still_meant(session, verdict)
        is_callers_key = verdict.wants is Wants.KEYS and self._question is not None
        if (verdict.refuses_text and not is_callers_key) or (self._turn and verdict.wants is Wants.ANSWER):
            raise blocked(session, verdict, "Nothing was written.")
        is_no_answer = len(text) > 1 and text.casefold() not in ("yes", "no") and self._question is None
        if is_no_answer and verdict.takes_text and not verdict.is_marked and key_screens.lists_its_keys(verdict.seen):
            raise blocked(session, verdict._replace(wants=Wants.KEYS), "Nothing was written.")
        if not self._ends_wait(verdict, text):
            may_type_ahead = self._callers_view and verdict.seen.has_started
            or_else = Message(" ", advice.TYPE_AHEAD, " would write without waiting.") if may_type_ahead else ""
            raise not_ready(session, verdict, self._deadline, Message("Nothing was written.", or_else))
        check_not_persons_program(session, verdict, is_deliberate=self._type_ahead or self._question is not None)
        if self._callers_view and self._callers_view.has_missed_question(verdict):
            raise blocked(session, verdict, "That began after this call. Nothing was written.")
        if self._question not in (None, verdict.seen.page.before_cursor) and session.sharing.line.is_theirs:
            raise session.error(NotSubmittedError, f"a person has answered {session.name!r}. Nothing was written.")

    def _check_line(self, verdict: Verdict) -> None:
        seen, typing = verdict.seen, self._session.typing
        # An agent that is interrupted puts the last prompt back into its box.
        entered = typing.entered.typed if typing.entered and not typing.draft else []
        is_put_back = seen.box and any(squash(seen.box) in squash(typed.text) for typed in entered)
        is_edited = verdict.has_edited_line and verdict.rule != CTRL_C_PUT_OFF  # the driver drops that line
        has_draft = is_edited or (seen.has_draft and (seen.box or prompts.shows_draft(seen)))
        if (typing.has_unsent_text and seen.box != "") or is_put_back or (self._turn and has_draft):
            problem = f"{self._session.name!r} has unsent text on its input line, which this would be joined to."
            way_on = "Clear the line with ", advice.INTERRUPT, ", or submit it with ", advice.ENTER, "."
            raise self._session.error(NotSubmittedError, Message(problem, " Nothing was written. ", *way_on))

    def _is_outdated(self, verdict: Verdict) -> bool:
        session, turn = self._session, self._turn
        if not (turn and turn.is_tentative) or session.tracker.has_had_turn or session.sharing.line.is_theirs:
            return False
        return verdict.wants is not Wants.COMMAND or verdict.seen.profile is not turn.profile

    def _ends_wait(self, verdict: Verdict, text: str) -> bool:
        """The program has stopped, or this caller need not wait for that."""
        seen = verdict.seen
        if self._turn and seen.has_draft and seen.box == "" and seen.untouched_for < timing.SILENCE:
            return False  # the box has yet to show what was typed
        if self._turn and verdict.may_predate_keys:
            return False
        if verdict.is_marked and self._session.replies.is_awaited(seen.terminal):
            return False
        if verdict.has_stopped:
            return True
        if self._turn or verdict.refuses_text or self._session.sharing.has_other_reader(self._call, verdict):
            return False
        if verdict.wants is Wants.PERHAPS_ANSWER and not self._type_ahead:
            return self._callers_view is None or self._callers_view.shows_question(seen)
        if seen.is_agent and (seen.box is not None or not seen.terminal.canonical):
            return seen.box is not None and seen.has_started  # an agent queues its prompts
        return self._type_ahead and self._can_type_ahead(verdict, text)

    def _can_type_ahead(self, verdict: Verdict, text: str) -> bool:
        session, seen, first = self._session, verdict.seen, verdict.seen.first_prompt
        if not seen.has_started:
            is_blind = seen.terminal.activity is Activity.UNKNOWN and not (seen.is_agent or seen.awaits_first_mark)
            return is_blind and seen.now - session.tracker.started_at > timing.SILENCE
        if first is None or first.canonical:
            return True
        # Typed ahead, a tab would complete and a long line would be cut; those wait for the editor to be back.
        if "\t" in text or session.keyboard.longest_line(text.encode()) > session.process.line_limit:
            return not seen.terminal.canonical and not first.line_editor
        # Most commands end, or ask their question, in a moment. Until then the modes are in flux.
        return seen.untouched_for > timing.SETTLE
