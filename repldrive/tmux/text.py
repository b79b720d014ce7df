"""How tmux reads numbers, quotes words and reports failure."""

from __future__ import annotations

import re

from repldrive.errors import ReplDriveError

MAX_INT = 2**31 - 1

_SPELLED = {"\a": "a", "\b": "b", "\t": "t", "\n": "n", "\v": "v", "\f": "f", "\r": "r", "\\": "\\"}
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\\\udc80-\udcff]|\$(?=[A-Za-z_{])")


class TmuxError(ReplDriveError):
    """Its message is the whole line that the client prints."""


def unsupported(what: str) -> TmuxError:
    return TmuxError(f"repldrive-tmux does not support {what}")


def integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"\s*[-+]?[0-9]{1,20}", text) else None


def number(what: str, text: str, low: int = 0, high: int = MAX_INT, *, after: str = "") -> int:
    value = integer(text)
    if value is None or not low <= value <= high:
        raise TmuxError(f"{what} {'invalid' if value is None else 'too small' if value < low else 'too large'}{after}")
    return value


def share(what: str, text: str, whole: int, high: int = MAX_INT) -> int:
    """A number, or a percentage of the whole."""
    return whole * number(what, text[:-1], 0, 100) // 100 if text.endswith("%") else number(what, text, 0, high)


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def visible(text: str) -> str:
    def spell(found: re.Match[str]) -> str:
        char = found[0]
        return "\\" + (char if char == "$" else _SPELLED.get(char) or f"{ord(char) & 0xFF:03o}")

    return _INVISIBLE.sub(spell, text)


def quote(word: str) -> str:
    """As one word of a command."""
    mark = '"' if re.search(r"[ #';${}%]", word) else "'" if '"' in word or not word else ""
    if len(word) == 1 and word != " " and (mark or word == "~"):
        return "\\" + word
    body = visible(word).replace('"', '\\"') if mark == '"' else visible(word)
    return mark + "\\" * (word.startswith("~") and mark != "'") + body + mark
