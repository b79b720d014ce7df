"""Which turn each write belongs to, and the events that tell of a turn's start and end."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections import deque
from collections.abc import Iterator

from repldrive.engine.detect.boundaries import Boundary
from repldrive.engine.detect.rules import FIELD
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.text.echo import Typed
from repldrive.engine.text.typing_record import Send
from repldrive.engine.turns.agent_log import AgentLog
from repldrive.engine.turns.events import Events
from repldrive.engine.turns.turn import MAX_FOLLOWERS, Command, Turn
from repldrive.protocol.agents import Usage
from repldrive.protocol.results import Result, how_it_ended
from repldrive.vt.screen import Screen

_STARTS_JOB = re.compile(r"(?<![&>|<])&(?![&>])").search


class Turns:
    def __init__(self, screen: Screen, log: AgentLog, events: Events) -> None:
        self._screen, self._log, self._events = screen, log, events
        self.next_number = itertools.count(1).__next__
        self.current: Turn | None = None
        #: The last that was not a person's; and those of an agent that are still open behind the current one.
        self._programs_last: Turn | None = None
        self._overtaken: deque[Turn] = deque(maxlen=MAX_FOLLOWERS)
        self._attended = 0
        self._exit: tuple[int | None] | None = None
        #: Of all that have ended, if the program tells it.
        self.usage: Usage | None = None
        #: The exit code that the shell gave when it was last asked.
        self.probed_status = 0
        #: The last commands that may have started a job in the background.
        self.jobs: deque[str] = deque(maxlen=MAX_FOLLOWERS)

    def last_of(self, is_person: bool) -> Turn | None:
        """A program is not given a person's turn in the place of its own."""
        current, own = self.current, self._programs_last
        return own if current and current.is_persons and own and not (is_person or own.is_dropped) else current

    def overtaken_by(self, verdict: Verdict, is_person: bool, is_whole: bool) -> Turn | None:
        """The turn whose output a text that is typed now would be mixed with, if a caller may yet ask for that."""
        turn = self.current
        begins_turn = not verdict.seen.has_draft if verdict.seen.box is None else is_whole
        if not (turn and turn.command and begins_turn and verdict.wants is Wants.COMMAND):
            return None
        return turn if turn.is_attended or (is_person and not turn.is_persons) else None

    def note_send(
        self,
        send: Send,
        verdict: Verdict,
        *,
        is_one_edit: bool,
        turn: Turn | None = None,
        is_person: bool = False,
        is_whole: bool = True,
    ) -> None:
        """Input at a prompt begins a turn. Other input, such as an answer, belongs to the turn in progress.

        `is_whole` says that the text is being entered, and is not only the start of a line.
        """
        current, seen = self.current, verdict.seen
        self.jobs += (typed.text for typed in send.typed[-1:] if _STARTS_JOB(typed.text))
        text = send.typed[-1].text if send.typed else ""
        if seen.is_agent and seen.box is not None:  # whatever it is doing, what is entered in its box is a prompt
            text = text if text.strip() else seen.box
            if not (is_whole and text):
                return
        elif turn is None and current and current.command and (seen.has_draft or verdict.wants is not Wants.COMMAND):
            # A form draws its answer as it likes. Looking for an echo might take a line of the output for it.
            if not (seen.page.full_screen or verdict.rule == FIELD):
                typed = [each._replace(follows_question=not verdict.is_incomplete) for each in send.typed]
                current.command.follow(send._replace(typed=typed), seen.has_draft)
            if seen.has_draft and not current.is_announced and (bookmark := current.command.bookmark):
                current.text = bookmark.journal.sent[bookmark.number] = text
            return
        turn = turn or Turn(text, verdict)
        if seen.is_agent:
            self._note_later_prompt(turn, send, text)
        self.current, turn.is_persons, turn.is_tentative = turn, is_person, False
        if not (is_person or (turn.is_announced and turn.number is None)):
            self._programs_last = turn
        turn.is_whole_program = verdict.wants is Wants.ANSWER and not (seen.first_prompt or seen.has_hook)
        if seen.profile.error not in turn.error_patterns:
            turn.error_patterns.append(seen.profile.error)
        turn.command = Command(self._screen, send, verdict, is_one_edit)
        if seen.is_agent:
            turn.command.bookmark = self._log.note_prompt(
                seen.profile, text, is_queued=verdict.wants is not Wants.COMMAND
            )
        if is_whole:
            self.announce(turn)

    def _note_later_prompt(self, turn: Turn, send: Send, text: str) -> None:
        earlier = [*self._overtaken, *filter(None, [self.current])]
        self._overtaken.clear()
        for each in earlier:
            if each is not turn and each.command and each.profile.kind == "agent":
                each.command.later.append(Typed(text, send.mark.line, "", False, False, None))
                self._overtaken += [each] * (each.is_attended or each is self._programs_last)

    @property
    def is_whole_program(self) -> bool:
        return self.current is not None and self.current.is_whole_program

    def note_boundary(self, boundary: Boundary) -> None:
        if self.current and self.current.command:
            self.current.command.note(boundary)

    def note_text(self, text: str) -> None:
        if command := self.current and self.current.command:
            command.pages.add(text)
            if command.printed:
                command.printed.add(text)

    # Its start and its end

    def announce(self, turn: Turn) -> None:
        if not turn.is_announced:
            turn.is_announced, turn.number = True, turn.number or self.next_number()
            self._events.add_text("turn_started", turn.number, None if turn.is_persons else turn.text)

    def end(self, turn: Turn, result: Result) -> None:
        self.announce(turn)
        turn.result = result
        if result.usage:
            self.usage = (self.usage or Usage()) + result.usage
        self._events.add_result(turn.number or 0, result)

    def drop(self, turn: Turn, why: str) -> None:
        if turn.number and turn.is_announced and not turn.is_dropped:
            self._events.add_text("turn_ended", turn.number, why)
        turn.is_dropped = True
        self.current = None if turn is self.current else self.current

    @contextlib.contextmanager
    def attending(self, turn: Turn) -> Iterator[None]:
        turn.is_attended = True
        self._attended += 1
        try:
            yield
        finally:
            turn.is_attended = False
            self._attended -= 1
            self._tell_of_exit()

    def note_exit(self, code: int | None) -> None:
        self._exit = (code,)
        self._tell_of_exit()

    def _tell_of_exit(self) -> None:
        """It is the last event, so it waits for a turn that ends with the program."""
        if self._exit and not self._attended:
            (code,), self._exit, turn = self._exit, None, self.current
            if turn and turn.number and turn.is_announced and not turn.result:
                self._events.add_text("turn_ended", turn.number, f"the program {how_it_ended(code)}")
            self._events.note_exit(code)
