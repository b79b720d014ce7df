"""Requests for a caller that cannot block for long and reads little at a time, as a language model does."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from repldrive import checks
from repldrive.protocol.requests import Pattern, SendKeys, SendText, SessionRequest, TimedRequest
from repldrive.protocol.results import Dialog, Info

Outcome = Literal["ready", "matched", "input", "dialog", "human_required", "queued", "exited", "timeout"]


class Say(TimedRequest[None], frozen=True):
    """Text for whatever is asking: a command at a prompt, the answer to a question, or an option of `dialog`."""

    writes = True
    text: str
    #: The one that the caller has been shown. No other is answered, since any text might be one of its labels.
    dialog: Dialog | None
    #: The version that it last looked at, and whether it was told then that a command is waiting for input.
    seen: int | None
    saw_question: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.command("text", self.text)


class Offered(Struct, frozen=True):
    id: int
    is_queued: bool
    #: The screen's, from just before.
    version: int


class Offer(TimedRequest[Offered], frozen=True):
    """Returns once the write has begun, or as soon as it has to queue. Either way it goes on."""

    writes = True
    write: Say | SendText | SendKeys
    #: The version up to which the caller has been shown the output.
    seen: int | None


class Settled(Struct, frozen=True):
    outcome: Outcome
    #: Of the caller's own last command, if it has ended and nothing has been entered since.
    exit_code: int | None = None
    #: Given once, and only if it is all that the caller has not seen.
    output: str = ""
    #: The line on which that command was entered; None if the history no longer has it.
    line: int | None = None
    truncated: bool = False
    #: The version of the screen up to which that output tells everything.
    version: int | None = None


class Settle(TimedRequest[Settled], frozen=True):
    """Waits until the program will do no more by itself, or for `match`. Running out of time is an outcome."""

    match: Pattern | None
    #: The caller knows of the password prompt, and is waiting for a person to deal with it.
    outwait_password: bool = False
    #: The id of the caller's write, whose own result it wants.
    write: int | None = None


class Excerpt(Struct, frozen=True, kw_only=True):
    info: Info
    dialog: Dialog | None
    version: int
    text: str
    #: "screen"; "rows", for some of its rows, each after its number; or "lines", with soft wraps undone.
    kind: Literal["screen", "rows", "lines"]
    #: Lines that did not fit, and the number of the first of them.
    cut: int = 0
    cut_from: int = 0
    #: Some of what was asked for had left the history.
    is_incomplete: bool = False
    #: What has become of the writes that were offered, each told once.
    notes: list[str]


class Quote(SessionRequest[Excerpt], frozen=True, kw_only=True):
    """The screen; or the last lines, the lines from `start` on, or what has changed since a version."""

    #: Characters.
    limit: int
    tail: int | None = None
    start: int | None = None
    since: int | None = None
