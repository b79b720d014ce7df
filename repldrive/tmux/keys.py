"""tmux's names for keys. To send-keys, any other word is text, so the library's wider choice would be wrong."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import lru_cache

from repldrive.errors import InputError
from repldrive.vt.keys import encode_key
from repldrive.vt.modes import Mode

_KEYPAD = dict(zip("0123456789/*-+.", "pqrstuvwxyojmkn", strict=True)) | {"Enter": "M"}
_NAMES = {
    name.lower(): name
    for name in (
        *"Home End IC DC NPage PPage Tab BTab Space BSpace Enter Escape Up Down Left Right".split(),
        *(f"F{n}" for n in range(1, 13)),
        *(f"KP{key}" for key in _KEYPAD),
    )
} | {"insert": "IC", "delete": "DC", "pagedown": "NPage", "pgdn": "NPage", "pageup": "PPage", "pgup": "PPage"}
_NAMES[" "] = "Space"
_SCREENS_KEYS = {b"\x1b[H": b"\x1b[1~", b"\x1bOH": b"\x1b[1~", b"\x1b[F": b"\x1b[4~", b"\x1bOF": b"\x1b[4~"}
_KEY = re.compile(r"(\^(?=.))?((?:[CMS]-(?=.))*)(.+)", re.IGNORECASE | re.DOTALL)
#: They can be bound, and not sent.
_EVENT = re.compile(
    r"(?:(?:Mouse(?:Down|Up|Drag|DragEnd)|(?:Second|Double|Triple)Click)\d{1,2}|Wheel(?:Up|Down))"
    r"(?:Pane|Border|Status(?:Left|Right|Default)?)|User\d{1,3}|Any",
    re.IGNORECASE,
)


def canonical(word: str) -> str | None:
    """The name as tmux prints it; None if it is no key."""
    if re.fullmatch(r"0x[0-9a-fA-F]{1,5}", word):
        return chr(int(word, 16)).encode(errors="replace").decode()
    if not (found := _KEY.fullmatch(word)):
        return None
    caret, modifiers, name = found.groups()
    known = _NAMES.get(name.lower()) or (name if (len(name) == 1 and name >= " ") or _EVENT.fullmatch(name) else None)
    held = "".join(f"{letter}-" for letter in "CMS" if letter in modifiers.upper() or (caret and letter == "C"))
    return known and held + (known.lower() if "C" in held and len(known) == 1 else known)


@lru_cache(1024)
def codes(name: str) -> frozenset[bytes]:
    """All that a terminal may send for the key."""
    if canonical(name) is None or _EVENT.search(name):
        return frozenset()
    sent = {encode(name, modes).encode() for modes in ((), (Mode.APP_CURSOR, Mode.APP_KEYPAD))}
    return frozenset(sent | {for_terminal(code, "screen") for code in sent})


def for_terminal(key: bytes, term: str) -> bytes:
    """xterm's key as that kind of terminal sends it."""
    return _SCREENS_KEYS.get(key, key) if term.startswith(("screen", "tmux")) else key


def encode(word: str, modes: Container[int]) -> str:
    """A word that names no key is sent as it is. A key that a terminal has no code for sends nothing."""
    if (key := canonical(word)) is None or _EVENT.search(key):
        return word
    if len(key) == 1:
        return key
    if key.startswith("KP"):
        return f"\x1bO{_KEYPAD[key[2:]]}" if Mode.APP_KEYPAD in modes else key[2:].replace("Enter", "\n")
    if re.search(r"S-(?:.|Enter|Tab|Space|BSpace|Escape)$", key):
        return word
    try:
        return encode_key(key, modes)
    except InputError:
        return ""
