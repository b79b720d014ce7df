"""A session's input: written in order without blocking."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable

from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock
from repldrive.engine.text.typing_record import TypingRecord
from repldrive.process.interface import Process
from repldrive.vt.keys import CTRL_C

#: Bytes of replies held for a program that asks and never reads. Further ones are dropped, as a terminal would.
MAX_QUEUED_REPLIES = 65_536
CLEAR_LINE = "\x15"  # Ctrl-U

# In canonical mode, each of these hands the line over or throws it away.
_LINE_END = re.compile(rb"[\r\n\x03\x04\x15\x1a\x1c]")
_ONLY_MOVES = re.compile(rb"(?:\x1b[\[O][A-DHF]|\x1b\[[56]~|[\t ])*").fullmatch


class Outgoing:
    """Bytes on their way to the terminal."""

    def __init__(self, data: bytes) -> None:
        self.size = len(data)
        self.rest = memoryview(data)

    @property
    def written(self) -> int:
        return self.size - len(self.rest)


class Keyboard:
    def __init__(self, process: Process, typing: TypingRecord, tracer: Tracer, on_progress: Callable[[], None]) -> None:
        self._process = process
        self.typing = typing
        self._tracer = tracer
        self._on_progress = on_progress
        self._queue: deque[Outgoing] = deque()
        self._queued_replies = 0
        self._line_length = 0

    def longest_line(self, data: bytes) -> int:
        """In bytes, counting what is already on the line."""
        first, *others = _LINE_END.split(data)
        return max([self._line_length + len(first) if first else 0, *map(len, others)])

    def start_writing(self, data: bytes, canonical: bool | None) -> Outgoing:
        *ended, last = _LINE_END.split(data[-2 * self._process.line_limit :])
        self._line_length = len(last) + (0 if ended else self._line_length) if canonical else 0
        self.typing.written_at, self.typing.was_ctrl_c = clock.now(), data.endswith(CTRL_C.encode())
        self.typing.decisions += not _ONLY_MOVES(data)
        return self._enqueue(data)

    def abandon(self, outgoing: Outgoing) -> None:
        """What has not been written by now never will be."""
        if outgoing in self._queue:
            self._queue.remove(outgoing)

    def reply(self, data: bytes) -> None:
        self.typing.replied_at = clock.now()
        self._queued_replies = self._queued_replies + len(data) if self._queue else 0
        if self._queued_replies <= MAX_QUEUED_REPLIES:
            self._tracer.reply(data)
            self._enqueue(data)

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
