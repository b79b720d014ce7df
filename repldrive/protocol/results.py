"""What requests return."""

from __future__ import annotations

from enum import StrEnum
from typing import Literal

from msgspec import Struct

Access = Literal["collaborate", "observe", "sealed"]


class Phase(StrEnum):
    """What a program is doing."""

    STARTING = "starting"
    READY = "ready"
    BUSY = "busy"
    #: A running command waits for a line.
    INPUT = "input"
    DIALOG = "dialog"
    PASSWORD = "password"
    EXITED = "exited"
    UNKNOWN = "unknown"


class SessionRef(Struct, frozen=True, weakref=True):
    """One session, whatever becomes of its name. An engine keeps a killed session while this object lives."""

    id: str
    name: str
    pid: int


class Info(Struct, frozen=True, kw_only=True):
    """A session at one moment."""

    name: str
    argv: list[str]
    pid: int | None
    cwd: str | None
    rows: int
    cols: int
    phase: Phase
    #: Why the phase is what it is. It starts with "guess" when nothing better was to be had.
    evidence: str
    exit_code: int | None
    title: str
    profile: str
    access: Access
    #: The caller's variables that the child did not get.
    scrubbed: list[str]
    #: As `time.time()`; None before any output.
    last_output_at: float | None


class Dialog(Struct, frozen=True):
    """A question that is waiting for one of its options to be chosen."""

    text: str
    #: The labels, without their numbers. Empty if the program reports a dialog that has no menu on screen.
    options: list[str]
    #: The highlighted label.
    selected: str | None
    #: The profile's or the program's word for it, such as "trust" or "permission"; else "unknown".
    kind: str


class Match(Struct, frozen=True):
    """What a wait found."""

    #: Which of the awaited things it was.
    index: int
    text: str
    groups: tuple[str | None, ...]


class Result(Struct, frozen=True, kw_only=True):
    """One finished turn."""

    #: No echo, prompt or escapes; soft wraps undone; no final newline.
    output: str
    ok: bool
    #: From a shell with hooks; else None.
    exit_code: int | None
    #: What went wrong, when it is not `ok`.
    error: str | None
    #: The start of the output is missing.
    truncated: bool
    #: Why the turn was judged over. It starts with "guess" when nothing better was to be had.
    evidence: str
    #: Seconds from the submission to the end.
    duration: float
    #: The screen at the end.
    pane: str

    def __repr__(self) -> str:
        shown = (f"{field}={getattr(self, field)!r}" for field in self.__struct_fields__ if field != "pane")
        return f"Result({', '.join(shown)})"


class Signal(Struct, frozen=True):
    """One thing by which a program's phase can be told."""

    name: str
    #: False if it is expected and missing; None if it is not expected, or cannot be tried without a turn.
    seen: bool | None
    detail: str


class Chunk(Struct, frozen=True):
    """A stretch of output."""

    text: str
    #: Pass this as `since` to go on from here.
    cursor: int
    #: Lines before this text that the history limit had already taken, in whole or in part.
    dropped: int
