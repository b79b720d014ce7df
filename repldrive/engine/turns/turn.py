"""What is remembered of a turn, from its submission to its result, so that `finish` can go on with it."""

from __future__ import annotations

import re
import time
from collections import deque
from typing import NamedTuple

from repldrive.engine.detect.boundaries import Boundary, Kind
from repldrive.engine.io.keyboard import Send
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime import clock
from repldrive.engine.text.echo import Typed
from repldrive.protocol.results import Phase, Result

#: Answers, and commands typed ahead, that one entry keeps apart from its output.
MAX_FOLLOWERS = 256

_STARTS_JOB = re.compile(r"(?<![&>|<])&(?![&>])").search


class Span(NamedTuple):
    """One command's output. With no `begin`, it starts after the echo."""

    begin: Boundary | None
    end: Boundary


class Entry:
    """One text that was entered at a prompt, and the boundaries that have come since."""

    def __init__(self, send: Send, look: Look, is_one_edit: bool) -> None:
        self.mark = send.mark
        #: An agent's screen at that moment.
        self.screen = send.screen
        #: What was typed: the command, then any answers.
        self.typed: list[Typed] = send.typed[-1:]
        self.is_echoed = bool(send.typed)
        self.spans: deque[Span] = deque(maxlen=MAX_FOLLOWERS)
        #: Of the output that has not ended yet.
        self.begin: Boundary | None = None
        #: Where a line editor that is up now began.
        self.edit: Boundary | None = None
        #: The editor will say where the echo ends.
        self.ends_with_edit = is_one_edit and look.facts.page.takes_paste

    @property
    def is_early(self) -> bool:
        return self.is_echoed and self.typed[0].early

    def follow(self, send: Send, continues_line: bool) -> None:
        if continues_line and self.typed and send.typed:
            self.typed.pop()
        if len(self.typed) < MAX_FOLLOWERS:
            self.typed += send.typed[-1:]

    def note(self, boundary: Boundary) -> None:
        match boundary.kind:
            case Kind.OUTPUT:
                self.begin = boundary
            case Kind.DONE:
                if self.begin or not self.spans:
                    self.spans.append(Span(self.begin, boundary))
                self.begin = None
            case Kind.PROMPT_DRAWN | Kind.CONTINUATION if not (self.begin and self.begin.kind is Kind.OUTPUT):
                self.begin = boundary
            case Kind.EDIT_BEGAN:
                self.edit = self.edit or boundary
            case Kind.EDIT_ENDED:
                self.edit = None
                if self.ends_with_edit and not (self.begin or self.spans):
                    self.begin = boundary


class Turn:
    """One call's text. A REPL that takes a line at a time gets it as several entries."""

    def __init__(self, text: str, look: Look) -> None:
        self.text = text
        self.profile = look.facts.profile
        self.prompt = look.facts.last_prompt
        self.began, self.began_at = clock.now(), time.time()
        self.pending: deque[str] = deque()
        #: Its caller can plan it afresh, since none of it has been written.
        self.is_tentative = False
        #: The one whose end is awaited.
        self.entry: Entry | None = None
        # Of the entries that have ended.
        self.output = ""
        self.truncated = False
        self.exit_code: int | None = None
        self.last_look = look
        self.was_interrupted = False
        self.result: Result | None = None


class Turns:
    def __init__(self) -> None:
        self.current: Turn | None = None
        #: The exit code that the shell gave when it was last asked.
        self.probed_status = 0
        #: The last commands that may have started a job in the background.
        self.jobs: deque[str] = deque(maxlen=MAX_FOLLOWERS)

    def note_send(self, send: Send, look: Look, *, is_one_edit: bool, turn: Turn | None = None) -> None:
        """Input at a prompt begins a turn. Other input, such as an answer, belongs to the turn in progress."""
        current, facts = self.current, look.facts
        self.jobs += (typed.text for typed in send.typed[-1:] if _STARTS_JOB(typed.text))
        if turn is None and current and current.entry and (facts.has_draft or look.phase is not Phase.READY):
            current.entry.follow(send, facts.has_draft)
            return
        self.current = turn or Turn(send.typed[-1].text if send.typed else "", look)
        self.current.is_tentative = False
        self.current.entry = Entry(send, look, is_one_edit)

    def note_boundary(self, boundary: Boundary) -> None:
        if self.current and self.current.entry:
            self.current.entry.note(boundary)
