"""A session's way to its agent's own log. Each reading is made in a thread, and goes into the trace."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec

from repldrive.engine.failures import Failures
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.turns.events import Events
from repldrive.errors import ReplDriveError
from repldrive.profiles.profile import Profile
from repldrive.programs.journal import Asked, Journal, Progress
from repldrive.programs.journal.turn import Logged
from repldrive.programs.registry import Registry
from repldrive.protocol.agents import Tool, ToolCall

T = TypeVar("T")


class Bookmark:
    """One prompt's place in the log, and how much of its turn has been told as events."""

    def __init__(self, journal: Journal, text: str) -> None:
        self.journal, self.number = journal, len(journal.sent)
        journal.sent.append(text)
        self._messages = 0
        self._has_returned: list[bool] = []

    def tell(self, logged: Logged, events: Events, turn: int) -> None:
        def tell_messages(count: int) -> None:
            for message in logged.messages[self._messages : count]:
                events.add_message(turn, message)
            self._messages = max(self._messages, count)

        for at, (call, place) in enumerate(zip(logged.tool_calls, logged.places, strict=True)):
            if at == len(self._has_returned):
                tell_messages(place)
                events.add_call("tool_call", turn, ToolCall(call.name, call.input))
                self._has_returned.append(False)
            if call.output is not None and not self._has_returned[at]:
                events.add_call("tool_result", turn, call)
                self._has_returned[at] = True
        may_grow = bool(logged.text) and logged.progress is not Progress.OVER
        tell_messages(len(logged.messages) - may_grow)


class AgentLog:
    def __init__(self, pid: int, programs: Registry, tracer: Tracer, failures: Failures, resume: str | None) -> None:
        self._pid, self._programs, self._tracer, self._failures = pid, programs, tracer, failures
        #: The conversation that it was last found in; and one that it is still to be found in.
        self.conversation: str | None = None
        self.to_resume = resume
        self._started_at = time.time()
        #: It has all since the agent was last seen idle.
        self._journal: Journal | None = None

    def note_prompt(self, profile: Profile, text: str, *, is_queued: bool) -> Bookmark | None:
        if not profile.journal:
            return None
        if self._journal and not is_queued:
            self._journal.sent.append(text)  # an earlier turn may still be read, and must not take this one's
        journal = self._journal = self._current(profile) if is_queued else self._open(profile, time.time())
        return Bookmark(journal, text)

    def _open(self, profile: Profile, since: float) -> Journal:
        kind = self._programs.journal(profile.journal or "")
        return kind(self._pid, since, self.conversation or self.to_resume, self.conversation is not None)

    def _current(self, profile: Profile) -> Journal:
        if type(self._journal) is not self._programs.journal(profile.journal or "") or self._journal is None:
            self._journal = self._open(profile, self._started_at)
        return self._journal

    async def turn(self, bookmark: Bookmark | None) -> Logged:
        logged = Logged(progress=Progress.NO_LOG)
        if bookmark:
            journal = bookmark.journal
            logged = await self._read("journal", journal, partial(journal.answer, bookmark.number), Logged) or logged
        self.conversation = logged.conversation or self.conversation
        return logged

    async def tool(self, profile: Profile, asked: Asked) -> Tool | Progress:
        journal = self._current(profile)
        return (
            await self._read("tool", journal, lambda: journal.tool_asked_about(asked), Tool | Progress)
            or Progress.NO_LOG
        )

    async def find_conversation(self, profile: Profile) -> str | None:
        """As it is now, or else as it was last found."""
        if profile.journal:
            journal = self._current(profile)
            found = await self._read("conversation", journal, journal.find_conversation, str)
            self.conversation = found or self.conversation
        return self.conversation

    async def _read(self, question: str, journal: Journal, read: Callable[[], T], kind: Any) -> T | None:
        try:
            plain = await self._tracer.look_up_in_thread(question, lambda: msgspec.to_builtins(read()))
            found: T | None = msgspec.convert(plain, kind | None)
        except Exception as error:  # it may be a plug-in's
            problem = f"{inspect.getfile(type(journal))} could not read the log of {self._failures.name!r}: {error!r}"
            raise self._failures.error(ReplDriveError, problem) from None
        return found
