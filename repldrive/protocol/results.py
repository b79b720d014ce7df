"""What requests return."""

from __future__ import annotations

import re
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from repldrive.protocol.agents import ErrorKind, Message, Tool, ToolCall, Usage

Access = Literal["collaborate", "observe", "sealed"]
#: The program said so; the system showed it; the screen suggests it; or only time does.
Certainty = Literal["reported", "observed", "inferred", "guessed"]
DIALOG_ID = re.compile(r"dialog-\d+-[0-9a-f]{8}")


class Phase(StrEnum):
    """What a program is doing. At `input`, a running command waits for a line."""

    STARTING = "starting"
    READY = "ready"
    BUSY = "busy"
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
    """A session at one moment.

    pid: None, with most other facts, if the session is sealed.
    cwd: The folder that it is in now, as far as that can be told.
    evidence: Why the phase is what it is. It starts with "guess" when nothing better was to be had.
    certainty: How sure that is: "reported" by the program, "observed" by the system, "inferred" or "guessed".
    exit_code: None while it runs, or if it cannot be known; negative for a signal.
    profile: The name of the one in use.
    scrubbed: The caller's variables that the child did not get.
    last_output_at: As `time.time()`; None before any output.
    keyboard: "human" while a person holds the lease, or has left a line unfinished.
    queued: Writes that are waiting for that person.
    conversation_id: An agent's, for `resume=`, once its log has begun.
    """

    name: str
    argv: list[str]
    pid: int | None
    cwd: str | None
    rows: int
    cols: int
    phase: Phase
    evidence: str
    certainty: Certainty = "inferred"
    exit_code: int | None
    title: str
    profile: str
    access: Access
    scrubbed: list[str]
    last_output_at: float | None
    keyboard: Literal["agent", "human"] = "agent"
    queued: int = 0
    conversation_id: str | None = None


class Queued(Struct, frozen=True):
    """An agent's write that is waiting for a person to hand the keyboard back.

    id: For `cancel_queued`.
    action: The call, such as "run" or "send_keys".
    text: What it would write.
    """

    id: int
    action: str
    text: str
    #: In a `Status`, a long text is only begun.
    truncated: bool = False


class Status(Struct, frozen=True):
    """What a viewer shows beside the screen."""

    phase: Phase
    exit_code: int | None
    access: Access
    #: Why the agent's writes wait: a person keeps the keyboard, has typed just now, or has left a line unfinished.
    hold: Literal["kept", "lease", "line"] | None
    queued: list[Queued]


class Stamp(Struct, frozen=True):
    """What a viewer has seen, so that the engine need remember nothing of it."""

    version: int
    status: Status
    history_end: int
    #: The earliest time for the next frame, on the engine's clock.
    next_at: float


class Frame(Struct, frozen=True, kw_only=True):
    """A whole screen, to be painted."""

    stamp: Stamp
    #: Styled text, one for each row.
    lines: list[str]
    #: The rows whose line goes on in the next.
    wrapped: list[int]
    cols: int
    cursor: tuple[int, int]
    cursor_shape: int
    modes: list[int]
    title: str
    #: How often the program has rung, in all.
    bells: int
    #: The last of the whole lines that have gone into the history since the frame before.
    scrolled: list[str]


class Dialog(Struct, frozen=True):
    """A question that is waiting for one of its options to be chosen.

    options: The labels on the screen, without their numbers; a list that scrolls has more. Empty if there is no menu.
    selected: The highlighted label.
    kind: The profile's or the program's word for it, such as "trust" or "permission"; or "pager"; else "unknown".
        For `on_dialog`, one that takes a typed answer is a "question" or a "password", and has no options.
    truncated: The start of `text` may be missing, since it did not fit on the screen.
    id: The same while it waits, wherever its highlight is. If it is asked again, it has another.
    multiple: Its options are checkboxes.
    checked: The labels of those that are ticked.
    tool: The call that an agent asks about, from its own log. None where that does not show which call it is.
    plan: What an agent asks to have approved before it begins, from its own log.
    """

    text: str
    options: list[str]
    selected: str | None
    kind: str
    truncated: bool = False
    id: str = ""
    multiple: bool = False
    checked: list[str] = []
    tool: Tool | None = None
    plan: str | None = None


class Match(Struct, frozen=True):
    """What a wait found.

    index: Which of the awaited things it was.
    text: What matched.
    groups: A pattern's groups.
    """

    index: int
    text: str
    groups: tuple[str | None, ...]


class Result(Struct, frozen=True, kw_only=True):
    """One finished turn.

    output: No echo, prompt or escapes; soft wraps undone; no final newline.
    ok: True if the program or its profile says that it succeeded, False for a known failure, else None.
    exit_code: From a shell with hooks; else None.
    error: What went wrong, when `ok` is False.
    truncated: Some of the output is missing.
    evidence: Why the turn was judged over. It starts with "guess" when nothing better was to be had.
    certainty: How sure that is: "reported" by the program, "observed" by the system, "inferred" or "guessed".
    duration: Seconds from the submission to the end.
    pane: The screen at the end.

    The rest are an agent's, and None where it does not tell.

    messages: The prompt, and all that the agent said.
    tool_calls: In order, with those of its subagents.
    usage: The tokens of this turn.
    conversation_id: For `new(resume=...)`.
    error_kind: "api", "usage_limit", "auth", "interrupted", "refused" or "other".
    retry_at: When a usage limit ends, as `time.time()`.
    """

    output: str
    ok: bool | None
    exit_code: int | None
    error: str | None
    truncated: bool
    evidence: str
    certainty: Certainty = "inferred"
    duration: float
    pane: str
    messages: list[Message] | None = None
    tool_calls: list[ToolCall] | None = None
    usage: Usage | None = None
    conversation_id: str | None = None
    error_kind: ErrorKind | None = None
    retry_at: float | None = None

    def __repr__(self) -> str:
        at = self.__struct_fields__.index("pane")
        told = [field for field in self.__struct_fields__[at + 1 :] if getattr(self, field) is not None]
        shown = (f"{field}={getattr(self, field)!r}" for field in (*self.__struct_fields__[:at], *told))
        return f"Result({', '.join(shown)})"


class Signal(Struct, frozen=True):
    """One thing by which a program's phase can be told."""

    name: str
    #: False if it is expected and missing; None if it is not expected, or cannot be tried without a turn.
    seen: bool | None
    detail: str


class Chunk(Struct, frozen=True):
    """A stretch of output.

    cursor: Pass this as `since` to go on from here.
    dropped: Lines before this text that the history limit had already taken, in whole or in part.
    """

    text: str
    cursor: int
    dropped: int


def how_it_ended(exit_code: int | None) -> str:
    if exit_code is None:
        return "exited, with a code that cannot be known"
    return f"exited with code {exit_code}" if exit_code >= 0 else f"was ended by signal {-exit_code}"
