"""Stated limits, and the checks that turn a bad argument into an InputError naming it."""

from __future__ import annotations

import math
import os
import re

from repldrive import advice
from repldrive.advice import Message
from repldrive.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import regex

#: Rows or columns. A fully coloured screen of this size takes 32 MB.
MAX_SIZE = 2000
MAX_HISTORY = 1_000_000
#: Characters in one send. Far more than any program's input line, and still quick to encode.
MAX_TEXT = 16 * 2**20
MAX_NAME = 256


def integer(what: str, value: object, low: int, high: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        span = f"{low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{what} must be a whole number, {span}; got {_shown(value)}")


def size(rows: int, cols: int) -> None:
    integer("rows", rows, 1, MAX_SIZE)
    integer("cols", cols, 1, MAX_SIZE)


def seconds(what: str, value: object, *, optional: bool = True) -> None:
    if value is None and optional:
        return
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 0:
        raise InputError(f"{what} must be a number of seconds, 0 or more; got {_shown(value)}")


def text(what: str, value: object) -> None:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a str, not {type(value).__name__}")
    if len(value) > MAX_TEXT:
        raise InputError(f"{what} has {len(value):,} characters; the limit is {MAX_TEXT:,}")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise InputError(f"{what} has a lone surrogate at index {error.start}, which UTF-8 cannot hold") from None


def command(what: str, value: str) -> str:
    """Text to be submitted, with LF for every line ending."""
    text(what, value)
    value = value.replace("\r\n", "\n").replace("\r", "\n")
    if control := re.search(r"[\x00-\x08\x0b-\x1f\x7f]", value):
        found = f"{what} has the control character {control[0]!r} at index {control.start()}"
        way_on = "Remove it, or use ", advice.KEYS, " or ", advice.TEXT, "."
        raise InputError(Message(found, ", which the program would take for a key. Nothing was written. ", *way_on))
    return value


def pattern(what: str, source: str, advice: str = "") -> regex.Pattern[str]:
    import regex  # few commands need it

    text(what, source)
    try:
        return regex.compile(source, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise InputError(f"{what} is not a valid regular expression: {error}{advice}") from None


def system_text(what: str, value: object) -> str:
    """A path, an argument or a variable. It may be a secret, so no message shows it."""
    string = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(string, str):
        raise InputError(f"{what} must be a str or a path, not {type(value).__name__}")
    if "\0" in string:
        raise InputError(f"{what} contains a NUL character")
    try:
        os.fsencode(string)
    except UnicodeEncodeError as error:
        raise InputError(f"{what} has a character that the system cannot take: {error.reason}") from None
    return string


def name(value: object) -> None:
    if not (isinstance(value, str) and 0 < len(value) <= MAX_NAME and value.isprintable()):
        raise InputError(f"a session's name must be 1 to {MAX_NAME} printable characters; got {_shown(value)}")


def _shown(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 60 else shown[:60] + "…"
