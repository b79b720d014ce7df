"""All sessions at a glance, for a person who supervises them."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from repldrive import checks
from repldrive.protocol.agents import Usage
from repldrive.protocol.persons import PersonsRequest
from repldrive.protocol.requests import Request
from repldrive.protocol.results import Dialog, SessionRef, Status

Way = Literal["option", "ticks", "text", "secret", "interrupt"]


class Need(Struct, frozen=True):
    """What a program is waiting to have from a person."""

    #: How it is given. With "terminal", only by keys: it is a pager, say, or an answer has been begun there.
    how: Literal["option", "ticks", "text", "secret", "terminal"]
    dialog: Dialog
    #: For "ticks", the options that can be ticked.
    checkboxes: list[str] = []


class Summary(Struct, frozen=True, kw_only=True):
    ref: SessionRef
    #: What has the terminal now, and what the session was started with.
    program: str
    command: str
    title: str
    cwd: str
    status: Status
    #: On the engine's clock: when the phase began, and when a person's lease ends.
    since: float
    lease_ends_at: float | None
    lines: list[str]
    need: Need | None
    #: An agent's last prompt, and the tokens of all its turns that have ended.
    is_agent: bool
    prompt: str
    usage: Usage | None


class Moment(Struct, frozen=True):
    version: int
    #: On the engine's clock.
    time: float


class Overview(Struct, frozen=True):
    moment: Moment
    #: Of all sessions, oldest first.
    ids: list[str]
    changed: list[Summary]


class Survey(Request[Overview], frozen=True):
    """Returns once something has changed since `after`. It is for a person only, as it shows sealed sessions too."""

    after: Moment | None


class Respond(PersonsRequest[None], frozen=True):
    """Meets a `Need`, or does nothing if that has gone. With "option", a text is an answer in the agent's own field."""

    #: The id of the need's dialog.
    need: str
    how: Way
    labels: list[str]
    text: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("the answer", self.text or "")

    def __repr__(self) -> str:
        return f"Respond({self.session!r}, ...)"
