"""The panel's settings, and the file that remembers them."""

from __future__ import annotations

import itertools
import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
import msgspec.inspect
from msgspec import Meta, Struct

from repldrive.constants import config_folder
from repldrive.errors import InputError
from repldrive.formats.textfile import read_text

VERSION = 1
#: Bytes. The panel writes under a thousand.
MAX_FILE = 64 * 2**10
#: Faults that are named. A file with more is not a settings file at all.
MAX_FAULTS = 5

#: Modifiers and a key, or nothing. With no Ctrl, Alt or Meta, it would take a letter from the program.
Shortcut = Annotated[
    str, Meta(pattern=r"^((?=Ctrl|Alt|Meta)(Ctrl\+)?(Alt\+)?(Meta\+)?(Shift\+)?(?<=\+)[A-Z0-9]\w{0,20})?\Z")
]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    theme: Literal["system", "light", "dark", "solarized-light", "solarized-dark"] = "system"
    #: Empty for the system's own. It goes into a style sheet, so nothing in it may end the quotes or the rule.
    font_family: Annotated[str, Meta(pattern=r'^[^\x00-\x1f"\\,;{}<>\ud800-\udfff]{0,100}\Z')] = ""
    font_size: Annotated[int, Meta(ge=8, le=40)] = 14
    shrink_to_fit: bool = True
    cursor_style: Literal["block", "bar", "underline"] = "block"
    cursor_blink: bool = False
    #: Rows. At the limit, 200 columns take 120 MB in the browser.
    scrollback: Annotated[int, Meta(ge=0, le=50_000)] = 5000
    bell: Literal["flash", "sound", "off"] = "flash"
    notifications: bool = False
    copy_on_select: bool = False
    right_click_pastes: bool = False
    confirm_paste: bool = True
    confirm_close: bool = True
    lease_seconds: Annotated[float, Meta(ge=1, le=600)] = 3
    key_new: Shortcut = "Alt+Shift+N"
    key_close: Shortcut = "Alt+Shift+W"
    key_next: Shortcut = "Alt+Shift+ArrowRight"
    key_previous: Shortcut = "Alt+Shift+ArrowLeft"
    key_first_tab: Shortcut = "Alt+Shift+1"
    key_overview: Shortcut = "Alt+Shift+O"
    key_next_need: Shortcut = "Alt+Shift+J"
    key_leave: Shortcut = "Alt+Shift+L"
    key_keyboard: Shortcut = "Alt+Shift+K"
    key_fit: Shortcut = "Alt+Shift+F"
    key_settings: Shortcut = "Alt+Shift+S"
    key_copy: Shortcut = "Ctrl+Shift+C"
    key_paste: Shortcut = "Ctrl+Shift+V"


class BadValueError(InputError):
    def __init__(self, setting: str, value: object) -> None:
        #: For the page, which puts the setting's label before it.
        self.complaint = f"cannot be {json.dumps(value)[:40]}; it takes {_wanted(setting)}"
        super().__init__(f"the setting {setting} {self.complaint}")


def changed(settings: Settings, name: str, value: object) -> Settings:
    """A shortcut is taken from any other action that has it."""
    if name not in Settings.__struct_fields__:
        raise InputError(f"there is no setting {name[:40]!r}")
    try:
        changes = dict.fromkeys(rivals(settings, name, value), "") | {name: value}
        return msgspec.convert(msgspec.structs.asdict(settings) | changes, Settings)
    except (msgspec.ValidationError, UnicodeError):
        raise BadValueError(name, value) from None


def rivals(settings: Settings, name: str, value: object) -> list[str]:
    """The other shortcuts that answer to the keys which `name` would."""
    others = msgspec.structs.asdict(settings).items()
    return [other for other, keys in others if other != name and _keys(other, keys) & _keys(name, value)]


def _keys(name: str, value: object) -> set[str]:
    if not (name.startswith("key_") and value and isinstance(value, str)):
        return set()
    is_for_digits = name == "key_first_tab" and value.endswith("+1")
    return {value[:-1] + digit for digit in "123456789"} if is_for_digits else {value}


def _wanted(name: str) -> str:
    match msgspec.inspect.type_info(get_type_hints(Settings, include_extras=True)[name]):
        case msgspec.inspect.LiteralType(values=values):
            return "one of " + ", ".join(map(str, values))
        case msgspec.inspect.IntType(ge=low, le=high):
            return f"a whole number from {low} to {high}"
        case msgspec.inspect.FloatType(ge=low, le=high):
            return f"a number from {low:g} to {high:g}"
        case msgspec.inspect.BoolType():
            return "true or false"
    return "keys such as Ctrl+Alt+Shift+N" if name.startswith("key_") else "the name of one font"


def usual_path() -> Path:
    return Path(config_folder(), "panel.json")


def load(path: Path) -> tuple[Settings, list[str]]:
    """All that can be used of the file, and what is wrong with the rest."""
    settings, faults = Settings(), []
    try:
        stored = _read(path)
    except InputError as error:
        return settings, [str(error)]
    if (version := stored.pop("version", VERSION)) != VERSION:
        faults.append(f"{path}: its version is {json.dumps(version)[:40]}, and this repldrive knows {VERSION}")
    for name, value in reversed(stored.items()):  # of two with one shortcut, the first keeps it
        try:
            losers = [other for other in rivals(settings, name, value) if stored.get(other) == getattr(settings, other)]
            settings = changed(settings, name, value)
            faults += [f"{path}: {other} has the keys of {name}, and is turned off" for other in losers]
        except InputError as error:
            faults.append(f"{path}: {error}")
    return settings, faults[:MAX_FAULTS]


def _read(path: Path) -> dict[str, Any]:
    if not os.path.exists(path):
        return {}
    text = read_text(path, MAX_FILE)
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(stored, dict):
        raise InputError(f"{path} does not hold a JSON object")
    return stored


def store(path: Path, name: str, value: object) -> Path | None:
    """Changes one setting, so that another panel's changes stay. Returns where a file with faults has been kept."""
    settings, faults = load(path)
    stored = {"version": VERSION} | msgspec.structs.asdict(changed(settings, name, value))
    path = Path(os.path.realpath(path))  # it may be a link into someone's dotfiles
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, kept = path.with_name(f"{path.name}.{os.getpid()}.tmp"), None
    try:
        draft.write_text(json.dumps(stored, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        if faults:
            names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return kept
