"""The operations. Each checks its own arguments, so that every front end gives the same errors."""

from __future__ import annotations

from enum import StrEnum
from typing import ClassVar, Generic, Literal, TypeVar, get_args

from msgspec import Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.snapshot import Snapshot
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import (
    Access,
    Chunk,
    Dialog,
    Frame,
    Info,
    Match,
    Result,
    SessionRef,
    Signal,
    Stamp,
)

Reply = TypeVar("Reply")

#: Turns of the mouse wheel in one call.
MAX_SCROLL = 10_000


class Actor(StrEnum):
    """Who is at the keyboard. It belongs to a connection, never to a request."""

    AGENT = "agent"
    HUMAN = "human"
    #: An agent that is a language model: it may not enter a password, or end a session that a person has taken.
    MODEL = "model"


class Request(Struct, Generic[Reply], frozen=True, tag=True, omit_defaults=True, forbid_unknown_fields=True):
    """`Reply` is the type of the reply. A change to either needs a new `frames.VERSION`."""


# The table


class Recipe(Struct, frozen=True, kw_only=True):
    """What a caller asks to have started."""

    command: str | list[str] | None
    cwd: str | None
    env: dict[str, str | None]
    inherit_env: bool
    keep_env: list[str]
    record: str | None
    trace: str | None = None


class Origin(Struct, frozen=True):
    """Where a caller stands."""

    #: Empty if it has been removed.
    cwd: str
    env: dict[str, str]
    umask: int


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
    record: str | None = None
    #: A file for its trace, or else a folder in which to make one.
    trace: str | None = None
    trace_folder: str | None = None


class Prepare(Request[Launch], frozen=True):
    """For a caller on another machine. The server answers it, from the origin of the connection."""

    recipe: Recipe


class PaneSetup(Struct, frozen=True):
    """Makes a session's terminal behave as a pane of tmux's."""

    #: Readers that are as after SetTap, but from the first byte.
    taps: list[str] = []
    #: Lines of styled text that it begins with.
    history: list[str] = []
    keeps_cleared: bool = True
    has_alternate: bool = True


class New(Request[SessionRef], frozen=True, kw_only=True):
    name: str
    launch: Launch
    rows: int
    cols: int
    history: int
    profile: Profile | None
    access: Access
    #: Seconds unused after which the session is killed; None leaves that to the table.
    idle_timeout: float | None = None
    #: The program starts exactly as `launch` says: a shell gets no hooks, and history is not turned off.
    untouched: bool = False
    pane: PaneSetup | None = None
    #: The id of an agent's conversation.
    resume: str | None = None

    def __post_init__(self) -> None:
        checks.name(self.name)
        checks.size(self.rows, self.cols)
        checks.integer("history", self.history, 0, checks.MAX_HISTORY)
        checks.seconds("idle_timeout", self.idle_timeout)
        check_access_level(self.access)
        if self.resume is not None:
            checks.text("resume", self.resume)
            if not (self.resume.strip() and self.resume.isprintable()) or self.resume.startswith("-"):
                raise InputError(f"resume must be a conversation_id, as a Result has it; got {self.resume!r}")


def check_access_level(access: object) -> None:
    if access not in get_args(Access):
        raise InputError(f"access must be one of {', '.join(get_args(Access))}; got {access!r}")


class NamingRequest(Request[Reply], frozen=True):
    session: str | SessionRef

    def __post_init__(self) -> None:
        if not isinstance(self.session, SessionRef):
            checks.name(self.session)


class Find(NamingRequest[SessionRef], frozen=True):
    pass


class IsRunning(NamingRequest[bool], frozen=True):
    pass


class AwaitEnd(NamingRequest[None], frozen=True):
    """Like IsRunning, this is open to every actor."""


class Kill(NamingRequest[None], frozen=True):
    tree: bool = True


class KillAll(Request[None], frozen=True):
    pass


class List(Request[list[Info]], frozen=True):
    pass


# Looking at one session


class SessionRequest(NamingRequest[Reply], frozen=True):
    """What the session's access applies to."""

    #: An agent that may only observe is refused it.
    writes: ClassVar[bool] = False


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
        super().__post_init__()
        if not isinstance(self.history, bool):
            checks.integer("history", self.history, 0)


class Read(SessionRequest[Chunk], frozen=True):
    since: int
    limit: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer("since", self.since, 0)
        if self.limit is not None:
            checks.integer("limit", self.limit, 1)


class Watch(SessionRequest[Frame], frozen=True):
    """Returns once there is something newer than `after`, and at once after the exit."""

    after: Stamp | None
    #: The most lines that the frame's `scrolled` may have.
    history: int = 0


class Resize(SessionRequest[None], frozen=True):
    writes = True
    rows: int
    cols: int

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.size(self.rows, self.cols)


# Waiting


class TimedRequest(SessionRequest[Reply], frozen=True):
    timeout: float | None

    def __post_init__(self) -> None:
        super().__post_init__()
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


class WaitForChange(TimedRequest[Snapshot], frozen=True):
    """One step of a wait whose condition stays with its caller."""

    #: The version that did not meet it, and the seconds that have gone so far.
    after: int
    elapsed: float


class WaitForQuiet(TimedRequest[None], frozen=True):
    seconds: float

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.seconds("seconds", self.seconds, optional=False)


class WaitForExit(TimedRequest[int], frozen=True):
    pass


class Choice(Struct, frozen=True):
    """An answer with free text, as `choose(label, text=text)` gives it: `Choice("No", text="Use pnpm instead.")`."""

    label: str | None = None
    text: str | None = None

    def __post_init__(self) -> None:
        if self.label is None and self.text is None:
            raise InputError("a Choice needs a label, a text, or both")
        _check_choice([] if self.label is None else [self.label], self.text)


def _check_choice(labels: list[str], text: str | None) -> None:
    for label in labels:
        checks.text("label", label)
    if text is not None and not checks.command("the text", text).isprintable():
        raise InputError("the text for an option must be one line")


#: A text to type, an option's label, or the labels of the checkboxes to tick. An empty text accepts the default.
Answer = str | list[str] | Choice


class WaitForReady(TimedRequest[None], frozen=True):
    dismiss: bool
    answers: dict[str, Answer]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_answers(self.answers)


def check_answers(answers: object) -> None:
    if not isinstance(answers, dict) or not all(isinstance(words, str) and words.strip() for words in answers):
        raise InputError("answers must be a dict whose keys are words of a question or a dialog, none of them empty")
    for words, answer in answers.items():
        texts = answer if isinstance(answer, list) else [] if isinstance(answer, Choice) else [answer]
        if not all(isinstance(text, str) for text in texts):
            kinds = "a text, a list of labels or a Choice"
            raise InputError(f"the answer to {words!r} must be {kinds}, not {type(answer).__name__}")


# Writing. Each returns the mark taken when it wrote.


class WriteRequest(TimedRequest[int], frozen=True):
    writes = True


class Type(WriteRequest, frozen=True):
    """What a viewer's terminal sent."""

    data: bytes

    def __repr__(self) -> str:
        return f"Type({self.session!r}, ...)"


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

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer("row", self.row, 0)
        checks.integer("col", self.col, 0)


class Scroll(WriteRequest, frozen=True):
    lines: int

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer("lines", self.lines, -MAX_SCROLL, MAX_SCROLL)


class Submit(WriteRequest, frozen=True):
    text: str
    settle: float | None
    literal: bool
    type_ahead: bool = False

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
    labels: list[str]
    text: str | None = None
    #: The id of the dialog that it is meant for.
    dialog: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_choice(self.labels, self.text)
        if self.dialog is not None:
            checks.text("dialog", self.dialog)


# Turns


#: Seconds, no limit, or as long as the program's profile says.
TurnTimeout = float | Literal["profile"] | None


class _TurnOptions(SessionRequest[Result], frozen=True, kw_only=True):
    #: The number of a submitted one. Otherwise it is the caller's last.
    turn: int | None = None
    stall_timeout: float | None = None


class Finish(_TurnOptions, frozen=True):
    writes = True
    timeout: TurnTimeout
    answers: dict[str, Answer]
    check: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.timeout != "profile":
            checks.seconds("timeout", self.timeout)
        checks.seconds("stall_timeout", self.stall_timeout)
        check_answers(self.answers)


class Run(Finish, frozen=True):
    text: str
    literal: bool

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("text", self.text)


class Interrupt(TimedRequest[None], frozen=True):
    writes = True
