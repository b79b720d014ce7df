"""Picks one prompt's turn out of a log's entries. No I/O."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from msgspec import Struct

from repldrive.programs.journal.entries import Called, Ended, Entry, Notified, Prompt, Returned, Said, Used
from repldrive.protocol.agents import ErrorKind, Message, ToolCall, Usage

#: Letters of a prompt by which it is known inside what an agent has put around it.
PROBE = 200


class Progress(StrEnum):
    NO_LOG = auto()
    NOT_BEGUN = auto()
    UNFINISHED = auto()
    OVER = auto()


class Line(NamedTuple):
    entry: Entry
    #: It is a subagent's. Its tool calls and tokens count for the turn; its words do not.
    is_helpers: bool = False


class Logged(Struct, kw_only=True, omit_defaults=True):
    """One turn, as far as the log has it."""

    progress: Progress
    conversation: str | None = None
    #: What was said after the last tool call.
    text: str = ""
    error: str | None = None
    error_kind: ErrorKind | None = None
    retry_at: float | None = None
    usage: Usage | None = None
    messages: list[Message] = []
    tool_calls: list[ToolCall] = []
    #: For each tool call, how many messages came before it.
    places: list[int] = []
    #: A later prompt has begun a turn of its own.
    is_followed: bool = False
    #: It shares its turn with another prompt.
    is_shared: bool = False


def _letters(text: str) -> str:
    """Agents trim a prompt, expand its tabs, compose its accents and escape its signs."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def is_same_prompt(sent: str, logged: str) -> bool:
    return _letters(sent[: 4 * PROBE])[:PROBE] in _letters(logged)


def own_start(lines: Sequence[Line], sent: Sequence[str], number: int) -> int | None:
    """Where the turn of `sent[number]` begins. `sent` is every prompt that was entered since the first of `lines`."""
    logged = [
        (at, entry.text) for at, (entry, helpers) in enumerate(lines) if isinstance(entry, Prompt) and not helpers
    ]
    if len(sent) == 1:  # a slash command may be logged as what it stands for
        return logged[0][0] if logged else None
    own = _letters(sent[number])
    if equal := [at for at, text in logged if _letters(text) == own]:
        repeats = sum(_letters(text) == own for text in sent[:number])
        return equal[repeats] if repeats < len(equal) else None
    others = set(map(_letters, sent))
    return next(
        (at for at, text in logged if _letters(text) not in others and is_same_prompt(sent[number], text)), None
    )


def of_turn(lines: Sequence[Line]) -> Logged:
    """`lines` begin with its prompt."""
    turn = _Turn()
    for at, (entry, is_helpers) in enumerate(lines):
        if at and isinstance(entry, Prompt) and not (entry.is_absorbed or is_helpers):
            turn.logged.is_followed = True
            turn.end = turn.end or Ended("another prompt began before this one was answered", "interrupted")
            break
        turn.add(entry, is_helpers)
    return turn.summed_up()


class _Turn:
    def __init__(self) -> None:
        self.logged = Logged(progress=Progress.UNFINISHED)
        self.end: Ended | None = None
        self._calls: dict[str, ToolCall] = {}
        self._used: dict[str, Usage] = {}
        self._said_ids: set[str | None] = set()
        #: What the last message goes on with, if more is said; None if that would be a new one.
        self._joint: str | None = None

    def add(self, entry: Entry, is_helpers: bool) -> None:
        logged = self.logged
        match entry:
            case Used():
                self._used[entry.id] = Usage(entry.input, entry.output, entry.cached)
            case Returned() if call := self._calls.get(entry.id):
                self._calls[entry.id] = ToolCall(call.name, call.input, entry.output, entry.ok)
            case Called() if entry.id not in self._calls:
                self._calls[entry.id] = ToolCall(entry.name, entry.input)
                logged.places.append(len(logged.messages))
                if not is_helpers:
                    self.end = self._joint = None
            case _ if is_helpers:
                pass
            case Prompt():
                logged.messages.append(Message("user", entry.text))
                logged.is_shared |= entry.is_absorbed
                self.end = self._joint = None
            case Notified():
                self.end = self._joint = None
            case Said() if entry.text and (entry.id is None or entry.id not in self._said_ids):
                earlier = "" if self._joint is None else logged.messages.pop().text
                earlier = earlier.rstrip("\n") + self._joint if self._joint else earlier
                logged.messages.append(Message("assistant", earlier + entry.text))
                self._said_ids.add(entry.id)
                self.end, self._joint = None, "" if entry.is_cut else "\n\n"
            case Ended() if not (self.end and self.end.error):  # the first word of a failure has its cause
                self.end = entry

    def summed_up(self) -> Logged:
        logged = self.logged
        logged.text = "" if self._joint is None else logged.messages[-1].text
        logged.tool_calls = list(self._calls.values())
        logged.usage = (
            sum(self._used.values(), Usage()) if any(each != Usage() for each in self._used.values()) else None
        )
        if self.end:
            logged.progress = Progress.OVER
            logged.error, logged.error_kind, logged.retry_at = self.end
        return logged


def unanswered(lines: Sequence[Line]) -> list[Called]:
    """The tool calls that have not returned, oldest first."""
    returned = {entry.id for entry, _ in lines if isinstance(entry, Returned)}
    return list(
        {entry.id: entry for entry, _ in lines if isinstance(entry, Called) and entry.id not in returned}.values()
    )
