"""What happens in sessions, for a reader who wants to be told."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from repldrive import checks
from repldrive.protocol.agents import Message, ToolCall
from repldrive.protocol.requests import Request, TimedRequest
from repldrive.protocol.results import Dialog, Phase, Result

EventKind = Literal[
    "phase", "dialog", "turn_started", "turn_ended", "message", "tool_call", "tool_result", "exit", "gap"
]


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, repr_omit_defaults=True):
    """One thing that happened. The fields that its kind does not use are None.

    kind: "phase", "dialog", "turn_started", "turn_ended", "message", "tool_call", "tool_result" or "exit"; or "gap",
        in the place of events that were dropped before they were read.
    cursor: Pass this as `since` to go on after it.
    session: Its name. None for a gap among all sessions' events.
    at: As `time.time()`.
    turn: The number of the turn that it belongs to, as `Turn.id`.
    text: What a turn was started with, unless a person typed it; or why it ended with no result.
    result: Without its `pane`, `messages` and `tool_calls`.
    truncated: A long text in it has been cut.
    """

    kind: EventKind
    cursor: int
    session: str | None
    at: float
    phase: Phase | None = None
    dialog: Dialog | None = None
    turn: int | None = None
    text: str | None = None
    result: Result | None = None
    message: Message | None = None
    tool_call: ToolCall | None = None
    exit_code: int | None = None
    truncated: bool = False


def _check_cursor(since: int | None) -> None:
    if since is not None:
        checks.integer("since", since, 0)


class SessionEvents(TimedRequest[list[Event]], frozen=True):
    """Returns once there are some. None at all means that the time is up, or that no more will come."""

    since: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_cursor(self.since)


class AllEvents(Request[list[Event]], frozen=True):
    timeout: float | None
    since: int | None

    def __post_init__(self) -> None:
        checks.seconds("timeout", self.timeout)
        _check_cursor(self.since)
