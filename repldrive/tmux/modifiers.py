"""What a format's modifiers do to a text. They know nothing of sessions."""

from __future__ import annotations

import fnmatch
import math
import operator
import re
import time
from collections.abc import Callable
from typing import Any

import regex

from repldrive.tmux.text import TmuxError, integer
from repldrive.vt.cells import fitting, to_cells, to_text

#: Seconds for one pattern, which runs on the engine's loop.
PATTERN_TIMEOUT = 0.1
#: Columns that a text may be padded to, and digits after the point.
MAX_PADDING = 10_000

_STYLE = re.compile(r"((?<!#)#\[[^\]]*\])")

COMPARISONS: dict[str, Callable[[Any, Any], object]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"m": math.fmod, "%": math.fmod}


def is_true(text: str | None) -> bool:
    return bool(text) and text != "0"


def matches(pattern: str, text: str, flags: str) -> bool:
    source = pattern if "r" in flags else r"\A" + fnmatch.translate(pattern)
    return bool(_with_pattern(source, flags, lambda found: found.search(text, timeout=PATTERN_TIMEOUT)))


def substitute(text: str, pattern: str, replacement: str, flags: str = "") -> str:
    def fill(found: regex.Match[str]) -> str:
        groups = dict(zip("0123456789", (found[0], *found.groups()), strict=False))
        return re.sub(r"\\(.)", lambda escape: groups.get(escape[1]) or escape[1], replacement)

    changed = _with_pattern(pattern, flags, lambda found: found.sub(fill, text, timeout=PATTERN_TIMEOUT))
    return text if changed is None else str(changed)


def _with_pattern(source: str, flags: str, use: Callable[[regex.Pattern[str]], object]) -> object:
    try:
        return use(regex.compile(source, regex.IGNORECASE if "i" in flags else 0))
    except (regex.error, RecursionError):
        return None
    except TimeoutError:
        raise TmuxError(f"a pattern in the format took more than {PATTERN_TIMEOUT:g} s") from None


def width(text: str) -> int:
    """Styles take no room."""
    return len(to_cells("".join(_STYLE.split(text)[::2])))


def trim(text: str, limit: str, marker: str = "") -> str:
    """To its first columns, or with a negative limit its last. All of its styles stay."""
    columns, parts = integer(limit) or 0, _STYLE.split(text)
    if not columns or width(text) <= abs(columns):
        return text
    room = abs(columns)
    for at in range(0, len(parts), 2)[:: 1 if columns > 0 else -1]:
        cells = to_cells(parts[at])
        kept = cells[: fitting(cells, 0, room)] if columns > 0 and room else cells[max(len(cells) - room, 0) :]
        parts[at], room = to_text(kept), max(room - len(cells), 0)
    return "".join(parts) + marker if columns > 0 else marker + "".join(parts)


def pad(text: str, limit: str) -> str:
    columns = integer(limit) or 0
    blanks = " " * (min(abs(columns), MAX_PADDING) - width(text))
    return text + blanks if columns > 0 else blanks + text


def calculate(left: str, right: str, name: str = "", flags: str = "", digits: str = "") -> str:
    is_real = "f" in flags
    try:
        a, b = (float(side or 0) if is_real else int(float(side or 0)) for side in (left, right))
        result = (COMPARISONS | _ARITHMETIC)[name](a, b)
        assert isinstance(result, int | float)
        return f"{result if is_real else int(result):.{min(int(digits or 2 * is_real), MAX_PADDING)}f}"
    except (ValueError, KeyError, ArithmeticError):
        return ""


def format_time(value: str, flags: str = "", layout: str = "") -> str:
    if not 0 < (seconds := integer(value) or 0) < 2**32:
        return ""
    if "p" in flags:
        days = (time.time() - seconds) / 86_400
        layout = "%H:%M" if days < 1 else "%a%d" if days < 28 else "%d%b" if days < 365 else "%b%y"
    return dated(layout, seconds) if layout else time.ctime(seconds)


def dated(text: str, seconds: float | None = None) -> str:
    def convert(found: re.Match[str]) -> str:
        try:
            return time.strftime(found[0], time.localtime(seconds))
        except ValueError:  # Windows knows fewer
            return found[0]

    return re.sub(r"%[-_0^]?[0-9]{0,2}[A-Za-z%]", convert, text)
