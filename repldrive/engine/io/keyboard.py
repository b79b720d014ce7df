"""A session's input: written in order without blocking, with a record of what was sent."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock
from repldrive.engine.text.echo import Typed
from repldrive.engine.text.transcript import Mark, live_lines, mark_cursor
from repldrive.process.interface import Process, TerminalView
from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen

#: Sends whose echo a wait can still leave out.
REMEMBERED_SENDS = 32
#: Characters of a line typed in pieces that are remembered as one.
MAX_DRAFT = 65_536
#: Bytes of replies held for a program that asks and never reads. Further ones are dropped, as a terminal would.
MAX_QUEUED_REPLIES = 65_536
CLEAR_LINE = "\x15"  # Ctrl-U

# In canonical mode, each of these hands the line over or throws it away.
_LINE_END = re.compile(rb"[\r\n\x03\x04\x15\x1a\x1c]")
_KEY = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Send(NamedTuple):
    mark: Mark
    typed: list[Typed]
    #: The screen's lines at the time, kept only for a program that repaints them.
    screen: tuple[str, ...]


class Outgoing:
    """Bytes on their way to the terminal."""

    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self.rest = memoryview(data)

    @property
    def written(self) -> int:
        return self.size - len(self.rest)


class Keyboard:
    def __init__(self, process: Process, screen: Screen, tracer: Tracer, on_progress: Callable[[], None]) -> None:
        self._tracer = tracer
        self._process = process
        self._screen = screen
        self._on_progress = on_progress
        self._queue: deque[Outgoing] = deque()
        self._queued_replies = 0
        self._line_length = 0
        self.sends: deque[Send] = deque(maxlen=REMEMBERED_SENDS)
        #: Where a wait starts by default.
        self.last_mark = Mark()
        #: Text typed since the last Enter.
        self.draft: Typed | None = None
        #: The last send that ended in Enter, and when.
        self.entered: Send | None = None
        self.entered_at = self.written_at = self.replied_at = 0.0
        #: Where a line editor will show typed-ahead text again.
        self.usual_prompt: str | None = None
        #: The last send that was a line of a longer text, and not its last.
        self.partial: Send | None = None
        #: A failed submission left its text on the line.
        self.stranded = False

    def note(
        self,
        text: str | None,
        view: TerminalView,
        *,
        enter: bool,
        ahead: bool = False,
        early: bool = False,
        repaints: bool = False,
    ) -> Send:
        """Takes the mark for a send that is about to be written. `text` is what may be echoed."""
        mark, prompt = mark_cursor(self._screen)
        typed = []
        if text is None or _KEY.search(text) or (view.canonical and not view.echo):
            self.draft = None
        else:
            typed.append(Typed(text, mark.line, prompt, bool(view.echo), ahead, self.usual_prompt, early=early))
            if self.draft and len(self.draft.text) < MAX_DRAFT:
                typed.append(self.draft._replace(text=self.draft.text + text))
            if view.line_editor and self._is_tall_paste(typed[-1].text):
                typed[-1] = typed[-1]._replace(garbled=True)
            self.draft = typed[-1]
        shown = tuple(line.text.rstrip(" ") for line in live_lines(self._screen)) if repaints else ()
        send = Send(mark, typed, shown)
        self.sends.append(send)
        self.last_mark = mark
        self.stranded = False
        if enter:
            self.note_enter(send)
        return send

    def _is_tall_paste(self, text: str) -> bool:
        screen = self._screen
        most_rows = text.count("\n") + 2 * len(text) // screen.columns + 2
        return Mode.BRACKETED_PASTE in screen.mode and most_rows >= screen.lines

    def note_enter(self, send: Send) -> None:
        self.draft, self.entered, self.entered_at = None, send, clock.now()

    def note_next_line(self, text: str, view: TerminalView, *, ahead: bool) -> None:
        """For a text that is entered line by line: its send stays one, but the next prompt must follow this line."""
        mark, prompt = mark_cursor(self._screen)
        typed = Typed(text, mark.line, prompt, bool(view.echo), ahead, self.usual_prompt)
        if ahead:
            self.sends[-1].typed.append(typed)
        self.note_enter(Send(mark, [typed], ()))

    def longest_line(self, data: bytes) -> int:
        """In bytes, counting what is already on the line."""
        first, *others = _LINE_END.split(data)
        return max([self._line_length + len(first) if first else 0, *map(len, others)])

    def start_writing(self, data: bytes, canonical: bool | None) -> Outgoing:
        *ended, last = _LINE_END.split(data[-2 * self._process.line_limit :])
        self._line_length = len(last) + (0 if ended else self._line_length) if canonical else 0
        self.written_at = clock.now()
        return self._enqueue(data)

    def abandon(self, outgoing: Outgoing) -> None:
        """What has not been written by now never will be."""
        if outgoing in self._queue:
            self._queue.remove(outgoing)

    def reply(self, data: bytes) -> None:
        self.replied_at = clock.now()
        self._queued_replies = self._queued_replies + len(data) if self._queue else 0
        if self._queued_replies <= MAX_QUEUED_REPLIES:
            self._tracer.reply(data)
            self._enqueue(data)

    @property
    def has_just_replied(self) -> bool:
        """The last thing written is the answer to a query, which may be lying on the line."""
        return self.replied_at > self.written_at

    def _enqueue(self, data: bytes) -> Outgoing:
        outgoing = Outgoing(data)
        self._queue.append(outgoing)
        if len(self._queue) == 1:
            self._flush()
        return outgoing

    def _flush(self) -> None:
        while self._queue:
            outgoing = self._queue[0]
            outgoing.rest = outgoing.rest[self._process.write(outgoing.rest) :]
            if outgoing.rest:
                self._process.when_writable(self._resume)
                return
            self._queue.popleft()

    def _resume(self) -> None:
        waiting = len(self._queue)
        self._flush()
        if len(self._queue) < waiting:
            self._on_progress()
