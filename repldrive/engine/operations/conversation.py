"""What is remembered of the writes that a session has been offered, from one call of a model's to the next."""

from __future__ import annotations

import asyncio
import weakref
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from repldrive.advice import in_tools
from repldrive.engine.session import Session
from repldrive.engine.sharing.calls import Call
from repldrive.engine.turns.turn import Turn
from repldrive.errors import BlockedError, ExitedError, parts_of
from repldrive.protocol.requests import Pattern

#: Notes, and writes, that are held for a caller who does not come back for them.
KEPT = 200


@dataclass
class Written:
    job: asyncio.Task[Any]
    #: The turn that it began or went on with, and the line on which that began.
    turn: Turn | None
    line: int
    #: That turn's output is all that the caller has not seen.
    is_plain: bool


class Conversation:
    def __init__(self) -> None:
        self.jobs: dict[asyncio.Task[Any], Call] = {}
        self.notes: deque[str] = deque(maxlen=KEPT)
        #: Until its caller asks what came of it. Calls may overlap, and each wants its own result.
        self.unclaimed: dict[int, Written] = {}
        self.last: Written | None = None
        #: Where a match is looked for; and for a pattern that has been found, where its next occurrence is.
        self.mark: int | None = None
        self.found: dict[Pattern, int] = {}
        #: The version at the last write that was raw, and so was not seen to be taken.
        self.unseen_since: int | None = None

    def start(self, session: Session, call: Call, handle: Callable[[], Awaitable[Any]]) -> asyncio.Task[Any]:
        def on_end(job: asyncio.Task[Any]) -> None:
            del self.jobs[job]
            error = None if job.cancelled() else job.exception()
            if error and call.question_when_queued is not None and not call.has_written:
                self.note_queued(call, f"failed: {in_tools(parts_of(error))}")
            elif error and call.has_written and not isinstance(error, ExitedError):
                if not isinstance(error, BlockedError) or session.typing.has_unsent_text:  # the outcome says the rest
                    self.notes.append(in_tools(parts_of(error)))

        job = asyncio.create_task(session.serve(call, handle))
        self.jobs[job] = call
        job.add_done_callback(on_end)
        return job

    def note_queued(self, call: Call, fate: str) -> None:
        self.notes.append(f"The queued {call.preview[:80]!r} (#{call.ticket.id}) {fate}")

    def take_notes(self) -> list[str]:
        return [self.notes.popleft() for _ in range(len(self.notes))]


_conversations: weakref.WeakKeyDictionary[Session, Conversation] = weakref.WeakKeyDictionary()


def of(session: Session) -> Conversation:
    return _conversations.get(session) or _conversations.setdefault(session, Conversation())
