"""The fields of a profile."""

from __future__ import annotations

import msgspec
import regex
from msgspec import Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.vt.keys import encode_key

#: The version of the TOML format that this release reads.
FORMAT_VERSION = 1

_PATTERN_FIELDS = "ready busy input_box prompt question password editor_prompt line_by_line command unsent".split()


class DialogRule(Struct, frozen=True, forbid_unknown_fields=True):
    """How to know one dialog, and what to answer at start-up."""

    #: A pattern for its text, in which any run of white space is one space.
    text: str
    kind: str
    #: A pattern for the option to choose. With neither this nor `key`, it is the caller's to answer.
    answer: str | None = None
    #: A key that closes it, where no option does what is wanted.
    key: str | None = None
    #: Answer only if this pattern matches the command line, or the command line of a program behind it.
    if_argument: str | None = None

    def __post_init__(self) -> None:
        for field in ("text", "answer", "if_argument"):
            _check_pattern(field, getattr(self, field))
        if self.key is not None:
            encode_key(self.key, ())


class Profile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, repr_omit_defaults=True):
    """How one program looks when ready or busy, how to submit to it, and which dialogs it has.

    `Profile(ready=r"db> $")` is enough for most REPLs. A field left out comes from the profile named by `extends`.
    Patterns are regular expressions in which `^` and `$` match at each row.
    """

    version: int = FORMAT_VERSION
    name: str = "custom"
    extends: str = "generic"

    #: Names of the program, and what it calls itself in OSC 7501. A built-in profile is chosen by these.
    programs: tuple[str, ...] = ()
    app: str | None = None

    #: The program's prompt. Once this or `input_box` is set, no other prompt counts as ready.
    ready: str | None = None
    #: On screen while the program works.
    busy: str | None = None
    #: The input area of a program that keeps one on screen. Its first group is the text typed so far.
    input_box: str | None = None
    #: Seconds that the box must stand at start-up, for a program that draws it before its last dialog.
    startup_hold: float | None = None
    #: How the cursor's row ends at an ordinary prompt, at a question and at a password prompt.
    prompt: str | None = None
    question: str | None = None
    password: str | None = None

    #: Prompts of line editors, which take text and Enter together.
    editor_prompt: str | None = None
    #: Of those, prompts at which each line is entered by itself, even if the program takes pastes.
    line_by_line: str | None = None
    #: Seconds between seeing the text taken and sending Enter, for all but line editors.
    enter_pause: float | None = None
    #: Paste line by line, and at most this many characters at a time.
    paste_limit: int | None = None
    #: Text that the program would read as a command, and what `literal=True` puts before it.
    command: str | None = None
    literal_prefix: str | None = None
    #: Text that Enter would not submit. A space is put after it.
    unsent: str | None = None

    dialogs: tuple[DialogRule, ...] = ()

    def __post_init__(self) -> None:
        if self.version != FORMAT_VERSION:
            raise InputError(f"version {self.version!r} is not known; this release reads version {FORMAT_VERSION}")
        for field in _PATTERN_FIELDS:
            _check_pattern(field, getattr(self, field))
        if self.input_box and not regex.compile(self.input_box).groups:
            raise InputError("input_box needs a group around the typed text")
        if self.literal_prefix is not None:
            checks.text("literal_prefix", self.literal_prefix)
        checks.seconds("startup_hold", self.startup_hold)
        checks.seconds("enter_pause", self.enter_pause)
        if self.paste_limit is not None:
            checks.integer("paste_limit", self.paste_limit, 1)
        try:  # so that Python callers can write a dialog as a dict, as TOML does
            dialogs = msgspec.convert(self.dialogs, tuple[DialogRule, ...])
        except msgspec.ValidationError as error:
            raise InputError(f"dialogs: {error}") from None
        msgspec.structs.force_setattr(self, "dialogs", dialogs)


def _check_pattern(field: str, pattern: object) -> None:
    if pattern is None:
        return
    if not isinstance(pattern, str) or not pattern:
        raise InputError(f"{field} must be a regular expression in a str, and not empty; got {pattern!r}")
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"{field} is not a valid regular expression: {error}") from None
