"""One text on its way to a program: what its caller asked for, and the steps that every driver types it with."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any

from repldrive import checks
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.drivers.limits import check_line_limit, room_for
from repldrive.engine.drivers.reader import ReaderSearch
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.typing_record import Send
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError, ReplDriveError

Steps = Coroutine[Any, Any, None]


class Submission:
    def __init__(
        self,
        session: Session,
        text: str,
        deadline: Deadline,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        turn: Turn | None = None,
        question: str | None = None,
    ) -> None:
        """The text is a part of `turn`, the answer to `question`, or else a `send_command`."""
        self.session, self.deadline = session, deadline
        self.text = checks.command("the text", text)
        self.settle, self.literal, self.type_ahead, self.turn = settle, literal, type_ahead, turn
        self._reader = ReaderSearch(session, deadline, type_ahead=type_ahead, turn=turn, question=question)
        #: Keys that go before the text.
        self.preface = ""
        #: Set just before the first byte is written.
        self.send: Send | None = None

    async def deliver(self, type_it: Callable[[Submission, Verdict], Steps], known: Verdict | None = None) -> None:
        """Takes the keyboard, waits for the right reader, and has a driver type. `known` is a fresh verdict."""
        with await self.session.lock_keyboard(self.deadline) as self._lock:
            verdict = await self._reader.find(self.text, known)
            check_line_limit(self.session, self.text, verdict)
            if verdict.seen.terminal.canonical:
                await room_for(self.session, self.text.encode(), Deadline(0))
            await type_it(self, verdict)

    async def to_the_end(self, steps: Steps) -> None:
        """Half a submission would fuse with the next one, so these steps go on even if the caller gives up."""
        await calls.current().shielded(steps, self._lock.hand_on())

    def note(self, verdict: Verdict, text: str, *, enter: bool, is_one_edit: bool = False) -> None:
        """`is_one_edit` says that a line editor takes all of its lines as one command."""
        session, seen = self.session, verdict.seen
        ahead = not verdict.takes_text
        session.tracker.has_had_turn = True
        self.send = session.typing.note(
            text,
            seen.terminal._replace(line_editor=is_one_edit),
            enter=enter,
            ahead=ahead,
            early=(ahead or verdict.is_guess) and not (seen.has_had_input or seen.prompt_text),
            repaints=seen.is_agent or seen.page.full_screen,
        )
        is_one_edit, is_person = is_one_edit or "\n" not in text, calls.current().is_human
        session.turns.note_send(self.send, verdict, is_one_edit=is_one_edit, turn=self.turn, is_person=is_person)
        if self.turn and len(self.turn.pending) > 1:
            session.typing.entered_with_more = self.send

    async def write(self, verdict: Verdict, keys: str) -> None:
        typing = self.session.typing
        had_unsent_text, typing.has_unsent_text = typing.has_unsent_text, True  # so it stays if the write fails
        keys, self.preface = self.preface + keys, ""
        await self.session.write(keys.encode(), self.deadline, canonical=verdict.seen.terminal.canonical)
        typing.has_unsent_text = had_unsent_text

    async def next_line(self, line: str, count: int, total: int, *, may_answer: bool) -> Verdict:
        """Waits for the prompt of a later line of the text, and notes that line."""
        session, typing = self.session, self.session.typing
        typing.entered_with_more = typing.entered
        verdict = await self._reader.find_for_next_line(line, may_answer=may_answer)
        if verdict is None:
            typing.entered_with_more, verdict = None, session.monitor.verdict()
            message = f"only {count} of {total} lines were submitted to {session.name!r}"
            raise session.error(
                NotSubmittedError, f"{message}; then its phase was {verdict.phase} ({verdict.evidence})"
            )
        typing.note_next_line(line, verdict.seen.terminal, ahead=not verdict.takes_text)
        return verdict

    def not_entered(self, why: str) -> ReplDriveError:
        session = self.session
        if session.exited:
            return session.failure("it to take the text; Enter was not sent", self.deadline)
        message = f"the text was written to {session.name!r}, but {why}; Enter was not sent"
        return session.error(NotSubmittedError, message)
