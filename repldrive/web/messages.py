"""What the page's script sends."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from repldrive.errors import InputError
from repldrive.protocol.results import Access


class Message(Struct, frozen=True, tag=True):
    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"  # any of them might hold a password


class Show(Message, frozen=True):
    """A name may pass to another program, so a tab is known by both."""

    name: str
    pid: int


class Close(Message, frozen=True):
    name: str
    pid: int


class New(Message, frozen=True):
    rows: int
    cols: int


class Set(Message, frozen=True):
    """The page shows the value until it hears that this number is settled, be it stored or refused."""

    number: int
    name: str
    value: Any


class Painted(Message, frozen=True):
    number: int


# For the session that is shown


class Keys(Message, frozen=True):
    text: str


class Secret(Message, frozen=True):
    text: str


class Choose(Message, frozen=True):
    label: str


class Hold(Message, frozen=True):
    """Takes the keyboard and keeps it, or hands it back."""

    is_held: bool


class Allow(Message, frozen=True):
    level: Access


class Cancel(Message, frozen=True):
    id: int


class Fit(Message, frozen=True):
    rows: int
    cols: int


ForSession = Keys | Secret | Choose | Hold | Allow | Cancel | Fit
ForPage = Show | Close | New | Set | Painted


def parse(plain: object) -> ForPage | ForSession:
    try:
        message: ForPage | ForSession = msgspec.convert(plain, ForPage | ForSession)
    except msgspec.ValidationError:
        raise InputError("the page sent a message that cannot be read; reload it") from None
    return message
