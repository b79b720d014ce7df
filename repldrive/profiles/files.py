"""Reads a profile from its TOML file, and fills in what it inherits."""

from __future__ import annotations

import tomllib
from pathlib import Path

import msgspec

from repldrive.errors import InputError
from repldrive.formats.textfile import read_text
from repldrive.profiles.profile import OPTIONAL_FIELDS, Profile

#: A profile is a page of text; anything this large is some other file.
MAX_FILE_SIZE = 2**20

# Those by which a program is recognised are among them, or two profiles would claim it.
_NOT_INHERITED = {"version", "name", "extends", "programs", "signature", "dialogs", "history_off"}


def read(path: Path, name: str) -> Profile:
    """`name` is for a file that gives none."""
    text = read_text(path, MAX_FILE_SIZE)
    try:
        fields = tomllib.loads(text)
        Profile(version=fields.get("version", 1))  # first, since a later version's keys would be the lesser fault
        return msgspec.convert({"name": name, **fields}, Profile)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None


def inherit(base: Profile, profile: Profile) -> Profile:
    # One that takes the place of a profile of the same name is recognised as that was.
    own = {"version", "name", "extends", "dialogs"} if profile.name == base.name else _NOT_INHERITED
    fields = {
        field: getattr(base, field)
        for field in Profile.__struct_fields__
        if field not in own and (getattr(profile, field) is None or (field == "programs" and not profile.programs))
    }
    fields |= {field: None for field in OPTIONAL_FIELDS if getattr(profile, field) == "none"}
    if profile.kind is None and (profile.input_box or profile.status_probe or profile.hooks not in (None, "none")):
        fields["kind"] = "agent" if profile.input_box else "shell"
    return msgspec.structs.replace(profile, dialogs=(*profile.dialogs, *base.dialogs), **fields)
