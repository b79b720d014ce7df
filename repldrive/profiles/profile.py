"""The fields of a profile."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.vt.keys import encode_key

#: The version of the TOML format that this release reads.
FORMAT_VERSION = 1

Kind = Literal["shell", "repl", "agent", "screen"]
#: TOML has no null, so "none" is how a file turns off what these would inherit.
OPTIONAL_FIELDS = ("hooks", "journal", "syntax")

_PATTERN_FIELDS = (
    "signature process ready busy busy_title background_report provisional prompt continuation question "
    "password pager editor_prompt line_by_line reads_as_command mention unsent error notice status_reader "
    "answer_start not_answer"
).split()
_are_patterns_trusted = ContextVar("are_patterns_trusted", default=False)
_CHOICES = {"kind": get_args(Kind), "syntax": ("python", "none")}
_Variable = Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_]*\Z")]
_Value = Annotated[str, Meta(pattern=r"\A[^\0]*\Z")]


class DialogRule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, repr_omit_defaults=True):
    """How to know one dialog, and what `wait_for_ready` answers to it at start-up.

    text: A pattern for its text, in which any run of white space is one space.
    kind: Shown as `Dialog.kind`.
    answer: A pattern for the option to choose. With neither this nor `key`, it is the caller's to answer.
    key: A key that closes it, where no option does what is wanted.
    if_argument: Answer only if this pattern matches the command line, or that of a program behind it.
    answered: A pattern for what it says once it has been answered, if it stays on the screen then.
    menuless: It has no options, so `text` is looked for on the whole screen.
    layout: A pattern for the whole dialog on the screen, where its options are not found by themselves. Each capture of
        its first group is one.
    typed: It is answered by typing, and Enter: an option's first letter, or if it is `menuless`, a text.
    text_option: A pattern for the options that take free text, as they are highlighted or after `text_key`.
    no_text_key: The key that takes such an option with no text, where Enter does not.
    confirm_key: The key that submits checkboxes, if no row does. By default, Enter.
    in_turn: Its answer is given in a turn too, and not only at start-up.
    """

    text: str
    kind: str
    answer: str | None = None
    key: str | None = None
    if_argument: str | None = None
    answered: str | None = None
    menuless: bool = False
    layout: str | None = None
    typed: bool = False
    text_option: str | None = None
    text_key: str | None = None
    no_text_key: str | None = None
    confirm_key: str | None = None
    in_turn: bool = False

    def __post_init__(self) -> None:
        for field in ("text", "answer", "if_argument", "answered", "text_option"):
            _check_pattern(field, getattr(self, field))
        _check_pattern("layout", self.layout, group_around="an option")
        for field in ("key", "text_key", "no_text_key", "confirm_key"):
            _check_key(field, getattr(self, field))


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, repr_omit_defaults=True):
    """How one program looks when ready or busy, how to submit to it, and which dialogs it has.

    `Profile(ready=r"db> $")` teaches it an odd prompt. A field left out comes from the profile named by `extends`.
    Patterns are regular expressions in which `^` and `$` match at each row.

    ready: The prompt. Once this is set, no other prompt counts.
    continuation: The prompt inside an incomplete command.
    busy: On the screen while the program works.
    error: In the output of a turn that failed. Its first group, if it has one, is the message.
    dialogs: DialogRules, which are tried before the inherited ones.
    timeout: Seconds that `run` waits by default.

    docs/profile-fields.md describes the other fields.
    """

    version: int = FORMAT_VERSION
    name: str = "custom"
    extends: str = "generic"
    #: Which driver takes its turns.
    kind: Kind | None = None

    #: Names of the program, and what it calls itself in OSC 7501. A registered profile is chosen by these.
    programs: Sequence[str] = ()
    app: str | None = None
    #: What shows that the program has the terminal, whatever started it. `\Z` matches at the cursor.
    signature: str | None = None
    #: For a signature that other programs show too: where its processes can be seen, one's name must match this.
    process: str | None = None
    #: The shell whose hook marks its output and its exit codes.
    hooks: str | None = None
    #: Variables that keep it out of the user's history file. Every child gets them, since any may start it.
    history_off: dict[str, str] | None = None

    #: The program's prompt. Once this or `input_box` is set, no other prompt counts as ready.
    ready: str | None = None
    #: On screen while the program works.
    busy: str | None = None
    busy_title: str | None = None
    #: In a report that it is working (OSC 7501), when the turn is over and only jobs in the background remain.
    background_report: str | None = None
    #: The input area of a program that keeps one on screen. Its first group is the text typed so far.
    input_box: str | None = None
    #: Seconds that the box must stand at start-up, for a program that draws it before its last dialog.
    startup_hold: float | None = None
    #: A box that is only a stand-in while the program loads. It must stand far longer.
    provisional: str | None = None
    #: How the cursor's row ends at an ordinary prompt, inside an incomplete command, at a question, and at a
    #: password prompt.
    prompt: str | None = None
    continuation: str | None = None
    question: str | None = None
    password: str | None = None
    #: How it ends where a pager waits. `run` presses the space bar there, or Enter if the prompt says so.
    pager: str | None = None
    #: It has no prompts but those in `editor_prompt`, so any other is a question.
    fixed_prompt: bool | None = None

    #: Prompts of line editors, which take text and Enter together.
    editor_prompt: str | None = None
    #: Of those, prompts at which each line is entered by itself, even if the program takes pastes.
    line_by_line: str | None = None
    #: Keys that insert a line break and a tab, in a shell that takes no paste.
    newline_key: str | None = None
    tab_key: str | None = None
    #: The language, where blank lines have to be added or removed for it to be entered line by line.
    syntax: Literal["python", "none"] | None = None
    #: Seconds between seeing the text taken and sending Enter, for all but line editors.
    enter_pause: float | None = None
    #: Paste line by line, and at most this many characters at a time.
    paste_limit: int | None = None
    #: A key that changes nothing, to go between those pastes if the program would join them again.
    paste_separator: str | None = None
    #: Its editor leaves an empty row below a command that ends exactly at the right margin.
    pads_full_line: bool | None = None
    #: Characters in a line, past which the program would drop the rest.
    line_limit: int | None = None
    #: Text that the program would read as a command, and what `literal=True` puts before it.
    reads_as_command: str | None = None
    literal_prefix: str | None = None
    #: What the program would read as the name of a file to attach. `literal=True` puts a backslash before it.
    mention: str | None = None
    #: Text that Enter would not submit. A space is put after it.
    unsent: str | None = None

    #: Seconds that `run` waits by default.
    timeout: float | None = None
    interrupt_key: str | None = None
    #: For a program that no one key stops: these are typed in its place, one after another.
    interrupt_texts: Sequence[str] | None = None
    #: Empties the line, which may hold an answer to a query that nobody read. readline and its kin need none here.
    clear_key: str | None = None
    #: Typed one after another, until an incomplete command is gone.
    cancel_texts: Sequence[str] | None = None
    #: In the output of a turn that failed. The first group, if there is one, is the message.
    error: str | None = None
    #: For a shell with no hooks: a command that prints the last exit code, and one that makes it 0. That one is
    #: entered after a failure, before the next command, unless `status_reader` shows that it wants the code.
    status_probe: str | None = None
    status_reset: str | None = None
    status_reader: str | None = None
    #: What a shell says of a background job, which is no command's output. The first group is the job's command.
    notice: str | None = None
    #: The agent whose own log holds the exact answer.
    journal: str | None = None
    #: The arguments with which it goes on with the conversation `{id}`.
    resume: Sequence[str] | None = None
    #: For an answer read off the screen: what its first row starts with, and rows that are no part of it.
    answer_start: str | None = None
    not_answer: str | None = None

    dialogs: Sequence[DialogRule] = ()

    def __post_init__(self) -> None:
        if self.version != FORMAT_VERSION:
            raise InputError(f"version {self.version!r} is not known; this release reads version {FORMAT_VERSION}")
        for field in _PATTERN_FIELDS:
            _check_pattern(field, getattr(self, field))
        _check_pattern("input_box", self.input_box, group_around="the typed text")
        for field in ("literal_prefix", "status_probe", "status_reset"):
            if getattr(self, field) is not None:
                checks.command(field, getattr(self, field))
        for field in ("startup_hold", "enter_pause", "timeout"):
            checks.seconds(field, getattr(self, field))
        for field in ("interrupt_key", "clear_key", "newline_key", "tab_key"):
            _check_key(field, getattr(self, field))
        for field, choices in _CHOICES.items():
            if getattr(self, field) not in (None, *choices):
                raise InputError(f"{field} must be one of {', '.join(choices)}; got {getattr(self, field)!r}")
        for field in ("paste_limit", "line_limit"):
            if getattr(self, field) is not None:
                checks.integer(field, getattr(self, field), 1)
        # So that Python callers can write these as TOML does, and get the same errors.
        self._convert("dialogs", tuple[DialogRule, ...])
        for field in ("name", "extends"):
            self._convert(field, str)
        for field in ("fixed_prompt", "pads_full_line"):
            self._convert(field, bool | None)
        for field in ("app", "hooks", "journal"):
            self._convert(field, str | None)
        self._convert("history_off", dict[_Variable, _Value] | None)
        self._convert("programs", tuple[str, ...])
        for field in ("cancel_texts", "interrupt_texts", "resume"):
            self._convert(field, tuple[str, ...] | None)

    def _convert(self, field: str, kind: object) -> None:
        try:
            msgspec.structs.force_setattr(self, field, msgspec.convert(getattr(self, field), kind))
        except msgspec.ValidationError as error:
            raise InputError(f"{field}: {error}") from None


def _check_key(field: str, key: str | None) -> None:
    if key is not None:
        checks.text(field, key)
        try:
            encode_key(key, ())
        except InputError as error:
            raise InputError(f"{field}: {error}") from None


@contextlib.contextmanager
def trusting_patterns() -> Iterator[None]:
    """For our own profiles, which the tests check. Compiling all their patterns would take 0.1 s of the first call."""
    token = _are_patterns_trusted.set(True)
    try:
        yield
    finally:
        _are_patterns_trusted.reset(token)


def _check_pattern(field: str, pattern: object, group_around: str = "") -> None:
    if pattern is None or _are_patterns_trusted.get():
        return
    if not isinstance(pattern, str) or not pattern:
        raise InputError(f"{field} must be a regular expression in a str, and not empty; got {pattern!r}")
    if not checks.pattern(field, pattern).groups and group_around:
        raise InputError(f"{field} needs a group around {group_around}")
