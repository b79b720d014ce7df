"""Waits until a text would reach the reader that it is meant for, or says why it would not."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message
from repldrive.constants import PROMPT_SETTLE
from repldrive.engine.detect import phase
from repldrive.engine.detect.prompts import TAIL
from repldrive.engine.drivers.unforeseen import CallersView
from repldrive.engine.io.observer import Look
from repldrive.engine.refusals import blocked, not_ready
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.echo import squash
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity
from repldrive.protocol.results import Phase

BLOCKED = (Phase.DIALOG, Phase.PASSWORD)
TAKES_INPUT = (Phase.READY, Phase.INPUT)


class StillStartingError(Exception):
    """A turn was planned for a program that only seemed ready. Nothing of it has been written."""


class ReaderSearch:
    def __init__(
        self,
        session: Session,
        text: str,
        deadline: Deadline,
        *,
        type_ahead: bool,
        turn: Turn | None,
        question: str | None,
    ) -> None:
        """With `turn`, it raises unless the program is at its prompt: the text is not typed ahead, nor an answer.

        With `question`, it raises if a person has answered that meanwhile.
        """
        self._call = calls.current()
        self._session = session
        #: What is to be typed next.
        self.text = text
        self._deadline = deadline
        self._type_ahead = type_ahead
        self._turn = turn
        self._question = question
        self._callers_view = None if type_ahead or turn or question else CallersView(session.observer.page())

    async def find(self, seen: Look | None) -> Look:
        """Waits until text would reach the program that it is meant for."""
        session, keyboard = self._session, self._session.keyboard
        if seen and session.is_current(seen) and self.can_type(seen):
            look = seen
        else:
            look = await self._wait() or session.observer.look()
        if self._is_outdated(look):
            raise StillStartingError
        if look.phase is Phase.EXITED:
            raise session.failure("it to take a command; nothing was written", self._deadline)
        if look.phase in BLOCKED or (self._turn and look.phase is Phase.INPUT and not look.state.is_incomplete):
            raise blocked(session, look, "Nothing was written.")
        if not self.can_type(look):
            may_type_ahead = self._callers_view and look.phase is not Phase.STARTING
            or_else = Message(" ", advice.TYPE_AHEAD, " would write without waiting.") if may_type_ahead else ""
            raise not_ready(session, look, self._deadline, Message("Nothing was written.", or_else))
        if self._callers_view and self._callers_view.has_missed_question(look):
            raise blocked(session, look, "That began after this call. Nothing was written.")
        if session.sharing.has_other_reader(self._call, look):
            message = f"while this was queued, a person started or left a program in {session.name!r}"
            raise session.error(NotSubmittedError, f"{message}. Nothing was written.")
        if self._question not in (None, look.facts.page.before_cursor) and session.sharing.line.is_theirs:
            raise session.error(NotSubmittedError, f"a person has answered {session.name!r}. Nothing was written.")
        box = look.facts.box
        is_leftover = box and not keyboard.draft and self._is_leftover(box)
        if (keyboard.stranded and box != "") or is_leftover or (self._turn and self._shows_draft(look)):
            problem = f"{session.name!r} has unsent text on its input line, which this would be joined to."
            way_on = "Clear the line with ", advice.INTERRUPT, ", or submit it with ", advice.ENTER, "."
            raise session.error(NotSubmittedError, Message(problem, " Nothing was written. ", *way_on))
        return look

    async def find_for_next_line(self, line: str, *, may_answer: bool) -> Look | None:
        """For a text that goes in a line at a time. None if something else comes, or another caller interrupts."""
        session, self.text = self._session, line

        def is_interrupted() -> bool:
            return any(ticket.clears_line for ticket in session.sharing.arbiter.contenders())

        look = await session.until_look(lambda now: self.can_type(now) or is_interrupted(), self._deadline)
        if look is None or look.phase in (*BLOCKED, Phase.EXITED) or not self.can_type(look):
            return None
        is_asking = look.phase is Phase.INPUT and not look.state.is_incomplete
        return None if is_asking and not (may_answer or self._type_ahead) else look

    async def _wait(self) -> Look | None:
        def is_decided(look: Look) -> bool:
            if clock.now() - began > PROMPT_SETTLE and self._callers_view and look.phase is not Phase.STARTING:
                self._session.sharing.let_keys_pass(self._call)
            return self._is_outdated(look) or self.can_type(look)

        began = clock.now()
        return await self._session.until_look(is_decided, self._deadline)

    def _is_outdated(self, look: Look) -> bool:
        session, turn = self._session, self._turn
        if not (turn and turn.is_tentative) or session.observer.engaged or session.sharing.line.is_theirs:
            return False
        return look.phase is not Phase.READY or look.facts.profile is not turn.profile

    def _shows_draft(self, look: Look) -> bool:
        draft, facts = self._session.keyboard.draft, look.facts
        if draft is None or not (tail := squash(draft.text)[-TAIL:]):
            return False
        return bool(facts.box) or squash(facts.page.line_before_cursor).endswith(tail)

    def _is_leftover(self, box: str) -> bool:
        """An agent that is interrupted puts the prompt back into its box."""
        entered = self._session.keyboard.entered
        return entered is not None and any(squash(box) in squash(typed.text) for typed in entered.typed)

    def can_type(self, look: Look) -> bool:
        session, facts = self._session, look.facts
        if self._turn and facts.has_draft and facts.box == "" and facts.untouched_for < phase.SILENCE:
            return False  # the box has yet to show what was typed
        if look.phase in (*TAKES_INPUT, *BLOCKED, Phase.EXITED):
            return True
        if self._turn or session.sharing.has_other_reader(self._call, look):
            return False
        if facts.profile.input_box and (facts.box is not None or not facts.terminal.canonical):
            return facts.box is not None and look.phase is not Phase.STARTING  # an agent queues its prompts
        if not self._type_ahead:
            return False
        if look.phase is Phase.STARTING:
            is_blind = facts.terminal.activity is Activity.UNKNOWN and not (
                facts.profile.input_box or facts.awaits_first_mark
            )
            return is_blind and clock.now() - session.observer.started_at > phase.SILENCE
        if facts.home and not facts.home.canonical:
            # Typed ahead, a tab would complete and a long line would be cut; those wait for the editor to be back.
            if "\t" in self.text or session.keyboard.longest_line(self.text.encode()) > session.process.line_limit:
                return not facts.terminal.canonical and not facts.home.line_editor
            # Most commands end, or ask their question, in a moment. Until then the modes are in flux.
            return clock.now() - session.keyboard.entered_at > PROMPT_SETTLE
        return True
