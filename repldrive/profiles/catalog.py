"""Finds profiles: built in, in a file, or by what is known of a program."""

from __future__ import annotations

import os
import re
import sys
import tomllib
from functools import cache
from pathlib import Path, PurePath

import msgspec

from repldrive.errors import InputError
from repldrive.formats.textfile import read_text
from repldrive.profiles.profile import CHOICE_FIELDS, Profile

#: A profile is a page of text; anything this large is some other file.
MAX_FILE_SIZE = 2**20

_NOT_INHERITED = {"version", "name", "extends", "programs", "signature", "dialogs"}


@cache
def builtin() -> dict[str, Profile]:
    profiles = {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.toml"))}
    generic = profiles["generic"]
    return {name: profile if profile is generic else _over(generic, profile) for name, profile in profiles.items()}


def load(profile: Profile | str | os.PathLike[str]) -> Profile:
    """The profile that a caller means, with all that it inherits filled in."""
    source = "profile"
    if isinstance(profile, str | os.PathLike):
        if isinstance(found := locate(profile), str):
            return builtin()[found]
        source, profile = str(found), _read(found)
    elif not isinstance(profile, Profile):
        raise InputError(f"profile must be a name, a path or a Profile, not {type(profile).__name__}")
    if profile.extends not in builtin():
        raise InputError(f"{source}: extends names {profile.extends!r}, which is not built in ({', '.join(builtin())})")
    return _over(builtin()[profile.extends], profile)


def locate(profile: str | os.PathLike[str], cwd: str = "") -> str | Path:
    """A built-in profile's name, or a file."""
    if isinstance(profile, str) and profile in builtin():
        return profile
    if not os.path.isfile(path := os.path.join(cwd, profile)):
        raise InputError(f"the profile {os.fspath(profile)!r} is neither a file nor built in ({', '.join(builtin())})")
    return Path(path)


def for_program(path: str) -> Profile:
    name = PurePath(path).name
    if sys.platform == "win32":
        name = re.sub(r"\.(?:exe|cmd|bat)\Z", "", name.lower())
    return next((profile for profile in builtin().values() if name in profile.programs), builtin()["generic"])


def for_app(app: str | None) -> Profile | None:
    return next((profile for profile in builtin().values() if app and profile.app == app), None)


def _read(path: Path) -> Profile:
    text = read_text(path, MAX_FILE_SIZE)
    try:
        fields = tomllib.loads(text)
        Profile(version=fields.get("version", 1))  # first, since a later version's keys would be the lesser fault
        return msgspec.convert({"name": path.stem, **fields}, Profile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def _over(base: Profile, profile: Profile) -> Profile:
    inherited = {
        field: getattr(base, field)
        for field in Profile.__struct_fields__
        if field not in _NOT_INHERITED and getattr(profile, field) is None
    }
    inherited |= {field: None for field in CHOICE_FIELDS if getattr(profile, field) == "none"}
    return msgspec.structs.replace(profile, dialogs=(*profile.dialogs, *base.dialogs), **inherited)
