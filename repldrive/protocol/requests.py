"""The operations. Each checks its own arguments, so that every front end gives the same errors."""

from __future__ import annotations

from enum import StrEnum
from typing import Generic, Literal, TypeVar, get_args

from msgspec import Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.snapshot import Snapshot
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import Access, Chunk, Dialog, Info, Match, Result, SessionRef, Signal

Reply = TypeVar("Reply")

#: Turns of the mouse wheel in one call.
MAX_SCROLL = 10_000


class Actor(StrEnum):
    """Who is at the keyboard. It belongs to a connection, never to a request."""

    AGENT = "agent"
    HUMAN = "human"


class Request(Struct, Generic[Reply], frozen=True, tag=True):
    """`Reply` is the type of the reply."""


# The table


class Launch(Struct, frozen=True, kw_only=True):
    """All that a child takes from its caller."""

    program: str
    argv: list[str]
    cwd: str
    env: dict[str, str]
    #: The variables that the caller set or unset by name. Nothing overrides those.
    given: list[str]
    umask: int
    #: Random, and the session's alone: its processes are known by it.
    marker: str
    scrubbed: list[str]


class New(Request[SessionRef], frozen=True, kw_only=True):
    name: str
    launch: Launch
    rows: int
    cols: int
    history: int
    profile: Profile | None
    record: str | None
    access: Access

    def __post_init__(self) -> None:
        checks.name(self.name)
        checks.size(self.rows, self.cols)
        checks.integer("history", self.history, 0, checks.MAX_HISTORY)
        if self.access not in get_args(Access):
            raise InputError(f"access must be one of {', '.join(get_args(Access))}; got {self.access!r}")


class Find(Request[SessionRef], frozen=True):
    session: str | SessionRef


class IsRunning(Request[bool], frozen=True):
    session: str | SessionRef


class AwaitEnd(Request[None], frozen=True):
    """Like IsRunning, this is open to every actor."""

    session: str | SessionRef


class Kill(Request[None], frozen=True):
    session: str | SessionRef
    tree: bool = True


class KillAll(Request[None], frozen=True):
    pass


class List(Request[list[Info]], frozen=True):
    pass


# Looking at one session


class SessionRequest(Request[Reply], frozen=True):
    session: str | SessionRef


class Describe(SessionRequest[Info], frozen=True):
    pass


class Diagnose(SessionRequest[list[Signal]], frozen=True):
    pass


class GetDialog(SessionRequest[Dialog | None], frozen=True):
    pass


class TakeSnapshot(SessionRequest[Snapshot], frozen=True):
    pass


class Capture(SessionRequest[str], frozen=True):
    history: bool | int
    join: bool
    ansi: bool

    def __post_init__(self) -> None:
        if not isinstance(self.history, bool):
            checks.integer("history", self.history, 0)


class Read(SessionRequest[Chunk], frozen=True):
    since: int
    limit: int | None

    def __post_init__(self) -> None:
        checks.integer("since", self.since, 0)
        if self.limit is not None:
            checks.integer("limit", self.limit, 1)


class Resize(SessionRequest[None], frozen=True):
    rows: int
    cols: int

    def __post_init__(self) -> None:
        checks.size(self.rows, self.cols)


# Waiting


class TimedRequest(SessionRequest[Reply], frozen=True):
    timeout: float | None

    def __post_init__(self) -> None:
        checks.seconds("timeout", self.timeout)


class Pattern(Struct, frozen=True):
    source: str
    #: The `regex` package's flags; None for a literal.
    flags: int | None = None


class WaitFor(TimedRequest[Match], frozen=True):
    patterns: list[Pattern]
    since: int | None
    anywhere: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.since is not None:
            checks.integer("since", self.since, 0)
            if self.anywhere:
                raise InputError("anywhere=True searches the screen as it is, so it cannot be combined with since=")


class WaitUntilGone(TimedRequest[None], frozen=True):
    patterns: list[Pattern]


class WaitForQuiet(TimedRequest[None], frozen=True):
    seconds: float

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.seconds("seconds", self.seconds, optional=False)


class WaitForExit(TimedRequest[int], frozen=True):
    pass


class WaitForReady(TimedRequest[None], frozen=True):
    dismiss: bool
    answers: dict[str, str]

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_answers(self.answers)


def _check_answers(answers: object) -> None:
    if not isinstance(answers, dict) or not all(
        isinstance(part, str) and part.strip() for pair in answers.items() for part in pair
    ):
        raise InputError("answers must map text on a dialog to an option's label, neither of them empty")


# Writing. Each returns the mark taken when it wrote.


class WriteRequest(TimedRequest[int], frozen=True):
    pass


class SendText(WriteRequest, frozen=True):
    text: str
    paste: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("text", self.text)


class SendKeys(WriteRequest, frozen=True):
    keys: list[str]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.keys:
            raise InputError("name at least one key")
        for key in self.keys:
            checks.text("a key", key)


class Click(WriteRequest, frozen=True):
    row: int
    col: int


class Scroll(WriteRequest, frozen=True):
    lines: int

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer("lines", self.lines, -MAX_SCROLL, MAX_SCROLL)


class Submit(WriteRequest, frozen=True):
    text: str
    settle: float | None
    literal: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("text", self.text)
        checks.seconds("settle", self.settle)


class SendSecret(WriteRequest, frozen=True):
    text: str

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("the secret", self.text)

    def __repr__(self) -> str:
        return f"SendSecret({self.session!r}, ...)"


class PipeIn(WriteRequest, frozen=True):
    """Stands in for a pipe: types a line once the program asks for one. With no data, its end."""

    data: bytes


class Choose(WriteRequest, frozen=True):
    label: str

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("label", self.label)


# Turns


#: Seconds, no limit, or as long as the program's profile says.
TurnTimeout = float | Literal["profile"] | None


class Finish(SessionRequest[Result], frozen=True):
    timeout: TurnTimeout
    answers: dict[str, str]
    check: bool

    def __post_init__(self) -> None:
        if self.timeout != "profile":
            checks.seconds("timeout", self.timeout)
        _check_answers(self.answers)


class Run(Finish, frozen=True):
    text: str
    literal: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("text", self.text)


class Interrupt(TimedRequest[None], frozen=True):
    pass
