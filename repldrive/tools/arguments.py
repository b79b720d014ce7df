"""Each tool's description and arguments. A model reads all of this, so it is short and says what to do."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

from repldrive import checks
from repldrive.constants import COLS, ROWS

#: Seconds. A host gives up on a tool call that takes much longer, and the model can always wait again.
MAX_TIMEOUT = 600
TIMEOUT = 30.0

Name = Annotated[str, Meta(description="The terminal's name.")]
Size = Annotated[int, Meta(ge=1, le=checks.MAX_SIZE)]
Timeout = Annotated[float, Meta(ge=0, le=MAX_TIMEOUT, description="Seconds to wait. The program goes on after them.")]
Match = Annotated[
    str | None,
    Meta(description="A regular expression. Wait for it in the output since your last input, and not for a prompt."),
]


class Arguments(Struct, forbid_unknown_fields=True):
    pass


class Open(Arguments):
    """Start a program on a terminal that lasts between calls, and that a person can watch and type into. Use it for
    shells, REPLs, debuggers, ssh, installers, servers and anything that asks questions. Returns when it is ready."""

    name: Annotated[str | None, Meta(description="By default, one is made up.")] = None
    command: Annotated[
        str | list[str] | None,
        Meta(description="A program and its arguments, run with no shell between. By default, the user's shell."),
    ] = None
    cwd: Annotated[str | None, Meta(description="The folder to start in.")] = None
    env: Annotated[dict[str, str] | None, Meta(description="Variables to add to its environment.")] = None
    rows: Size = ROWS
    cols: Size = COLS


class Send(Arguments):
    """Type text, press Enter, and wait until the program is ready again, asks something, or exits. Returns the output,
    and a shell's exit code. At a dialog that you have been shown, send an option's label to choose it. Never send a
    password: at outcome human_required, ask the person to type it, and call terminal_wait."""

    name: Name
    text: Annotated[str, Meta(description="It may have several lines. For keys such as Ctrl-C, use terminal_key.")]
    submit: Annotated[bool, Meta(description="False types the text without Enter, as for an editor.")] = True
    match: Match = None
    timeout: Timeout = TIMEOUT


class Wait(Arguments):
    """Wait, without typing, until the program is ready, asks something, or exits. Use it after outcome timeout, queued
    or human_required, in place of sleeping. Returns what is new."""

    name: Name
    match: Match = None
    timeout: Timeout = TIMEOUT


class Snapshot(Arguments):
    """Read a terminal now, without typing or waiting: its screen, or else what one of the other arguments selects."""

    name: Name
    tail: Annotated[
        Annotated[int, Meta(ge=1)] | None, Meta(description="The last lines, with those that have scrolled off.")
    ] = None
    since: Annotated[
        Annotated[int, Meta(ge=0)] | None, Meta(description="Only what has changed since an earlier reply's version.")
    ] = None
    start: Annotated[
        Annotated[int, Meta(ge=0)] | None, Meta(description="Lines from this number on, to get what a reply has cut.")
    ] = None


class Key(Arguments):
    """Press one key, and return what it did. C-c interrupts a command."""

    name: Name
    key: Annotated[
        str, Meta(description="Enter, Escape, Tab, Backspace, Up, PageDown, F1, C-c, M-x and so on; or a character.")
    ]


class Resize(Arguments):
    """Change a terminal's size."""

    name: Name
    rows: Size
    cols: Size


class Close(Arguments):
    """End a terminal's program and all that it started. Close each terminal that you have finished with."""

    name: Name


class List(Arguments):
    """List the terminals, with what each is doing."""
