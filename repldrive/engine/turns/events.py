"""The last events of a session, or of a whole table. Adding one never waits for a reader, who brings a cursor."""

from __future__ import annotations

import time
from collections import deque
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline, Watchers
from repldrive.errors import InputError
from repldrive.protocol.agents import Message, ToolCall
from repldrive.protocol.events import Event, EventKind
from repldrive.protocol.results import Phase, Result

#: Characters of any one text in an event.
MAX_TEXT = 2**16
#: What an event weighs apart from its texts, in characters.
OVERHEAD = 400
#: The weight that is kept for a session, which is some 2,500 small events; and for a table.
KEPT_FOR_SESSION = 2**20
KEPT_FOR_TABLE = 2**23
#: Events in one reply.
BATCH = 500


class EventLog:
    def __init__(self, limit: int, start: int | None = None) -> None:
        self._limit, self._weight = limit, 0
        #: Each with its weight, and whether only a person may see it.
        self._kept: deque[tuple[Event, int, bool]] = deque()
        # Cursors begin at the time, so one from a server that has since been restarted is known to be out of date.
        self.latest = self._start = self._dropped_until = time.time_ns() // 1000 if start is None else start
        self.readers = Watchers()
        #: Someone has asked for them, so it is worth watching sessions that no call is waiting for.
        self.is_read = False

    def add(self, event: Event, weight: int, is_private: bool) -> None:
        self._kept.append((event, weight, is_private))
        self._weight += weight
        self.latest = event.cursor
        while self._weight > self._limit and len(self._kept) > 1:
            dropped, weight, _ = self._kept.popleft()
            self._weight -= weight
            self._dropped_until = dropped.cursor
        self.readers.notify()

    async def after(self, since: int | None, deadline: Deadline, *, name: str | None, is_person: bool) -> list[Event]:
        cursor = since or self._start

        def news() -> list[Event]:
            newer = takewhile(lambda kept: kept[0].cursor > cursor, reversed(self._kept))
            events = [event for event, _, is_private in newer if is_person or not is_private]
            if cursor < self._dropped_until:
                events.append(Event(kind="gap", cursor=self._dropped_until, session=name, at=time.time()))
            return events[::-1][:BATCH]

        return await self.readers.until(news, deadline) or []

    def check_cursor(self, since: int | None) -> None:
        if since and since > self.latest:
            raise InputError(f"since={since} is the cursor of no event here; the last is {self.latest}")


class Events:
    """One session's."""

    def __init__(self, name: str, table: EventLog | None) -> None:
        self._name = name
        self.table = table or EventLog(0)
        self.log = EventLog(KEPT_FOR_SESSION, self.table.latest)
        self.is_sealed = self.is_followed = False
        #: As last told, and since when.
        self.phase, self.phase_since = Phase.STARTING, clock.now()

    def note_verdict(self, verdict: Verdict) -> None:
        """A menu or a prompt that is still being drawn is not yet a phase. The exit is told with its code."""
        if verdict.phase is not self.phase and verdict.wants is not Wants.EXITED:
            if verdict.has_stopped or verdict.phase in (Phase.BUSY, Phase.UNKNOWN):
                seen = verdict.seen  # if nobody was looking, it began at the last output or input
                began = seen.now - seen.quiet_for if verdict.has_stopped else seen.input_at
                self.note_phase(verdict.phase, None if self.is_followed else began)

    def note_phase(self, phase: Phase, since: float | None = None) -> None:
        if phase is not self.phase and not self.log.readers.closed:
            self.phase, self.phase_since = phase, since or clock.now()
            self.add("phase", phase=phase)

    def note_exit(self, code: int | None) -> None:
        self.note_phase(Phase.EXITED)
        self.add("exit", exit_code=code)
        self.log.readers.close()

    def add(self, kind: EventKind, size: int = 0, **fields: Any) -> None:
        """`size` is the length of its texts."""
        event = Event(kind=kind, cursor=self.table.latest + 1, session=self._name, at=time.time(), **fields)
        for log in (self.log, self.table) if not self.log.readers.closed else ():
            log.add(event, OVERHEAD + size, self.is_sealed)

    def add_text(self, kind: EventKind, turn: int, text: str | None) -> None:
        cut = text and text[:MAX_TEXT]
        self.add(kind, len(cut or ""), turn=turn, text=cut, truncated=cut != text)

    def add_result(self, turn: int, result: Result) -> None:
        output, is_cut = result.output[:MAX_TEXT], len(result.output) > MAX_TEXT
        brief = replace(
            result, output=output, truncated=result.truncated or is_cut, pane="", messages=None, tool_calls=None
        )
        self.add("turn_ended", len(output), turn=turn, result=brief, truncated=is_cut)

    def add_message(self, turn: int, message: Message) -> None:
        cut = replace(message, text=message.text[:MAX_TEXT])
        self.add("message", len(cut.text), turn=turn, message=cut, truncated=cut != message)

    def add_call(self, kind: EventKind, turn: int, call: ToolCall) -> None:
        cut = replace(call, output=call.output and call.output[:MAX_TEXT])
        self.add(kind, len(cut.output or "") + len(str(call.input)), turn=turn, tool_call=cut, truncated=cut != call)
