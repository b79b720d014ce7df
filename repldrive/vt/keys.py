"""What a terminal sends for a key, a paste or the mouse, in the modes that the program has set."""

from __future__ import annotations

import difflib
import re
from collections.abc import Container

from repldrive import advice
from repldrive.advice import Message
from repldrive.errors import InputError
from repldrive.vt.modes import MOUSE_TRACKING, Mode

PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
CTRL_C = "\x03"

_SHIFT, _ALT, _CONTROL = 1, 2, 4
_MODIFIERS = {"s": _SHIFT, "shift": _SHIFT, "m": _ALT, "meta": _ALT, "alt": _ALT}
_MODIFIERS |= dict.fromkeys(("c", "ctrl", "control"), _CONTROL)
_MODIFIER = re.compile(rf"({'|'.join(_MODIFIERS)})[-+](?=.)", re.IGNORECASE)

_CHARACTERS = {"enter": "\r", "tab": "\t", "escape": "\x1b", "space": " ", "backspace": "\x7f"}
_CURSOR_KEYS = {"up": "A", "down": "B", "right": "C", "left": "D", "home": "H", "end": "F"}
_SS3_KEYS = {"f1": "P", "f2": "Q", "f3": "R", "f4": "S"}
_TILDE_KEYS = {"insert": 2, "delete": 3, "pageup": 5, "pagedown": 6}
_TILDE_KEYS |= {f"f{n}": code for n, code in enumerate((15, 17, 18, 19, 20, 21, 23, 24), start=5)}
_ALIASES = {
    "return": "enter",
    "esc": "escape",
    "bspace": "backspace",
    "ic": "insert",
    "dc": "delete",
    "del": "delete",
    "ppage": "pageup",
    "pgup": "pageup",
    "npage": "pagedown",
    "pgdn": "pagedown",
    **{f"arrow{way}": way for way in ("up", "down", "left", "right")},
}
_CONTROL_OF = {" ": "\0", "2": "\0", "6": "\x1e", "/": "\x1f", "-": "\x1f", "?": "\x7f", "\x7f": "\b"}
#: The X10 mouse encoding has one byte for a coordinate.
_MAX_X10_COORDINATE = 223


def encode_key(key: str, modes: Container[int]) -> str:
    name, held = key, 0
    while modifier := _MODIFIER.match(name):
        name, held = name[modifier.end() :], held | _MODIFIERS[modifier[1].lower()]
    if len(name) == 2 and name[0] == "^":
        name, held = name[1], held | _CONTROL
    if len(name) == 1:
        return _character(key, name, held)
    name = re.sub("[-_ ]", "", name.lower())
    name = _ALIASES.get(name, name)
    if name in ("btab", "backtab") or (name == "tab" and held & _SHIFT):
        return "\x1b[Z"
    if name in _CHARACTERS:
        return _character(key, _CHARACTERS[name], held)
    if name in _TILDE_KEYS:
        return f"\x1b[{_TILDE_KEYS[name]}{f';{held + 1}' if held else ''}~"
    if final := _CURSOR_KEYS.get(name) or _SS3_KEYS.get(name):
        if held:
            return f"\x1b[1;{held + 1}{final}"
        return f"\x1bO{final}" if name in _SS3_KEYS or Mode.APP_CURSOR in modes else f"\x1b[{final}"
    close = difflib.get_close_matches(name, [*_CHARACTERS, *_CURSOR_KEYS, *_TILDE_KEYS], n=1)
    way_on = f"did you mean {close[0]!r}?" if close else Message("to type text, use ", advice.TEXT)
    raise InputError(Message(f"unknown key {key!r}; ", way_on))


def _character(key: str, char: str, held: int) -> str:
    if held & _SHIFT:
        char = char.upper()
    if held & _CONTROL:
        if char in _CONTROL_OF:
            char = _CONTROL_OF[char]
        elif char.isascii() and "@" <= char.upper() <= "_":
            char = chr(ord(char.upper()) & 0x1F)
        elif char >= " ":
            raise InputError(f"a terminal has no code for the key {key!r}")
    return "\x1b" + char if held & _ALT else char


def encode_paste(text: str, modes: Container[int]) -> str:
    """The markers go only to a program that asked for them."""
    if PASTE_END in text:
        raise InputError("the text contains ESC[201~, which would end the paste early and have the rest typed")
    return PASTE_START + text + PASTE_END if Mode.BRACKETED_PASTE in modes else text


def encode_click(row: int, col: int, modes: set[int]) -> tuple[bytes, bytes]:
    """The press, and the release."""
    if modes.isdisjoint(MOUSE_TRACKING):
        raise InputError("the program has not turned the mouse on, so a click cannot reach it")
    press = _mouse(0, row, col, modes)
    return press, b"" if Mode.MOUSE_X10 in modes else _mouse(0, row, col, modes, release=True)


def encode_scroll(lines: int, row: int, col: int, modes: set[int]) -> bytes:
    """Positive is down."""
    if not modes.isdisjoint(MOUSE_TRACKING):
        return _mouse(65 if lines > 0 else 64, row, col, modes) * abs(lines)
    if Mode.ALT_SCREEN in modes:  # as terminals do, so that the wheel works in a pager
        return encode_key("down" if lines > 0 else "up", modes).encode() * abs(lines)
    raise InputError("the program does not take the wheel; for what scrolled off, use capture(history=True)")


def encode_mouse(button: int, row: int, col: int, modes: set[int], release: bool) -> bytes:
    """A viewer's event; nothing if the program does not take it, or its encoding cannot reach that far."""
    is_beyond = Mode.MOUSE_SGR not in modes and (max(row, col) >= _MAX_X10_COORDINATE or button > 255 - 32)
    return b"" if is_beyond or modes.isdisjoint(MOUSE_TRACKING) else _mouse(button, row, col, modes, release)


def _mouse(button: int, row: int, col: int, modes: set[int], release: bool = False) -> bytes:
    if Mode.MOUSE_SGR in modes:
        return f"\x1b[<{button};{col + 1};{row + 1}{'m' if release else 'M'}".encode()
    if max(row, col) >= _MAX_X10_COORDINATE:
        raise InputError(f"the program's mouse encoding cannot reach past row or column {_MAX_X10_COORDINATE - 1}")
    return b"\x1b[M" + bytes((32 + (3 if release else button), 33 + col, 33 + row))
