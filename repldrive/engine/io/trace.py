"""The format of a trace: all that the engine observed of one session. docs/formats.md describes it for users.

It is JSON lines. The first is the header, and each of the others is an event: its kind, its time, and its fields.
"""

from __future__ import annotations

import io
import json
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.process.interface import Activity, ConsoleMode, TerminalView
from repldrive.protocol.requests import Actor

VERSION = 1
#: Bytes after which tracing stops. A reader holds a whole trace in memory.
MAX_SIZE = 256 * 2**20
#: A month. A later time is damage.
MAX_SECONDS = 31 * 24 * 3600

_Size = Annotated[int, Meta(ge=1, le=checks.MAX_SIZE)]


class Header(Struct, frozen=True, kw_only=True):
    """A trace leaves out the program's arguments, folder and environment, since those may hold secrets."""

    #: The format's version.
    repldrive_trace: int = VERSION
    release: str
    platform: str
    name: str
    program: str
    pid: int
    rows: _Size
    cols: _Size
    history: Annotated[int, Meta(ge=0, le=checks.MAX_HISTORY)]
    #: A built-in profile's name, or all the fields of another; and whether the caller named it.
    profile: str | dict[str, Any]
    is_profile_given: bool
    #: What the marks of the shell's hook carry.
    nonce: str | None
    #: As in `Process`.
    line_limit: Annotated[int, Meta(ge=1)]
    keeps_wraps: bool
    is_pane: bool = False


class Event(Struct, frozen=True, array_like=True):
    #: Seconds since the start.
    at: Annotated[float, Meta(ge=0, le=MAX_SECONDS)]


class Output(Event, frozen=True, tag="out"):
    text: str


class Input(Event, frozen=True, tag="in"):
    text: str
    #: The call that wrote it, if that is in the trace.
    call: int | None


class HiddenInput(Event, frozen=True, tag="hidden"):
    """A password, or a person's keys, which may be one. Not even the length is kept."""

    ends_line: bool


class Reply(Event, frozen=True, tag="reply"):
    """The terminal's own answer to a query."""

    text: str


class System(Event, frozen=True, tag="system"):
    """The terminal as the system showed it. It holds until the next."""

    #: Words such as "raw editor reading". See `describe`.
    state: str
    foreground: int | None
    problem: str = ""


class Resize(Event, frozen=True, tag="resize"):
    rows: _Size
    cols: _Size


class Exit(Event, frozen=True, tag="exit"):
    code: int | None


class Call(Event, frozen=True, tag="call"):
    """Its text and its answers are left out, since they may be a password that is about to be refused."""

    id: int
    request: dict[str, Any]
    actor: Actor = Actor.AGENT


class Queued(Event, frozen=True, tag="queued"):
    """A call had to wait for a person."""

    call: int


class Disclosure(Event, frozen=True, tag="text"):
    """Fields of a call that have now been typed in the open."""

    call: int
    fields: dict[str, Any]


class Return(Event, frozen=True, tag="return"):
    call: int
    outcome: str


class Lookup(Event, frozen=True, tag="lookup"):
    """What the engine found outside the terminal, such as in an agent's log."""

    question: str
    answer: Any


class Overflow(Event, frozen=True, tag="overflow"):
    """The trace reached `MAX_SIZE`."""


_AnyEvent = (
    Output
    | Input
    | HiddenInput
    | Reply
    | System
    | Resize
    | Exit
    | Call
    | Queued
    | Disclosure
    | Return
    | Lookup
    | Overflow
)


class Trace(NamedTuple):
    header: Header
    events: list[Event]
    #: Why it could not be read to its end.
    damage: str | None = None


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


_CONSOLE_MODES = {
    "console-line": ConsoleMode.LINE,
    "console-hidden": ConsoleMode.HIDDEN_LINE,
    "console-raw": ConsoleMode.RAW,
}


def describe(terminal: TerminalView, has_output: bool) -> str:
    """Of a pair such as "canonical" and "raw", neither is there if the system cannot tell."""
    words = {
        "canonical": terminal.canonical,
        "raw": terminal.canonical is False,
        "echo": terminal.echo,
        "editor": terminal.line_editor,
        "transparent": terminal.may_be_relay,
        "unread": terminal.unread,
        "all-read": terminal.unread is False,
        terminal.activity.name.lower(): terminal.activity is not Activity.UNKNOWN,
        "no-reader": terminal.has_no_reader,
        **{word: terminal.console is mode for word, mode in _CONSOLE_MODES.items()},
        "computing": terminal.is_computing,
        "pending": terminal.is_pending,
        "output-waits": has_output,
    }
    return " ".join(word for word, applies in words.items() if applies)


def view_of(event: System) -> tuple[TerminalView, bool]:
    """The arguments of `describe`."""
    words = event.state.split()
    has_modes = "canonical" in words or "raw" in words
    terminal = TerminalView(
        canonical="canonical" in words if has_modes else None,
        echo="echo" in words if has_modes else None,
        line_editor="editor" in words,
        unread="unread" in words if "unread" in words or "all-read" in words else None,
        foreground=event.foreground,
        activity=next((activity for activity in Activity if activity.name.lower() in words), Activity.UNKNOWN),
        may_be_relay="transparent" in words,
        has_no_reader="no-reader" in words,
        console=next((mode for word, mode in _CONSOLE_MODES.items() if word in words), None),
        is_computing="computing" in words,
        is_pending="pending" in words,
        problem=event.problem,
    )
    return terminal, "output-waits" in words


def encode(line: Header | Event) -> bytes:
    """A byte that is not UTF-8 is written as the escape of a lone surrogate, which msgspec's own JSON refuses."""
    return json.dumps(msgspec.to_builtins(line), ensure_ascii=False).encode(errors="backslashreplace")


def read(path: Path) -> Trace:
    """As far as it makes sense. Only a file with no header that can be used is an error."""
    try:
        with path.open("rb") as file:
            data = file.read(2 * MAX_SIZE + 1)  # an editor may have saved it as UTF-16
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > 2 * MAX_SIZE:
        raise InputError(f"{path} is larger than any trace")
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace")
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    trace = Trace(_header(path, next(lines, (1, ""))[1]), [])
    for number, line in lines:
        try:
            event: Event = msgspec.convert(json.loads(line), _AnyEvent)
            to_bytes(getattr(event, "text", ""))
        except (ValueError, msgspec.ValidationError, RecursionError):
            return trace._replace(damage=f"line {number} is " + ("damaged" if line.endswith("\n") else "cut off"))
        if isinstance(event, Overflow):
            return trace._replace(damage=f"tracing stopped at the limit of {MAX_SIZE // 2**20} MiB")
        trace.events.append(event)
    return trace


def _header(path: Path, line: str) -> Header:
    try:
        fields = json.loads(line)
        if (version := fields["repldrive_trace"]) == VERSION:
            return msgspec.convert(fields, Header)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: the trace's header is damaged: {error}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is not a trace, or its first line is damaged; new(trace=PATH) writes one") from None
    raise InputError(f"{path}: version {version!r} is not known; this release reads version {VERSION}")
