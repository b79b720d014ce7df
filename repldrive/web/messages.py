"""What the page's script sends."""

from __future__ import annotations

from typing import Any

import msgspec
from msgspec import Struct

from repldrive.errors import InputError
from repldrive.protocol.overview import Way
from repldrive.protocol.results import Access


class Message(Struct, frozen=True, tag=True):
    def __repr__(self) -> str:
        return f"{type(self).__name__}(...)"  # any of them might hold a password


class Show(Message, frozen=True):
    #: None for the overview.
    session: str | None


class New(Message, frozen=True):
    rows: int
    cols: int


class Set(Message, frozen=True):
    """The page shows the value until it hears that this number is settled, be it stored or refused."""

    number: int
    name: str
    value: Any


class Taken(Message, frozen=True):
    """The receipt for `Browser.deliver`."""

    number: int


class Addressed(Message, frozen=True):
    #: Its id, since a name may pass to another program.
    session: str


class Close(Addressed, frozen=True):
    pass


class Keys(Addressed, frozen=True):
    text: str


class Answer(Addressed, frozen=True):
    need: str
    how: Way
    labels: list[str]
    text: str | None


class TakeOver(Addressed, frozen=True):
    pass


class HandBack(Addressed, frozen=True):
    pass


class Allow(Addressed, frozen=True):
    level: Access


class Cancel(Addressed, frozen=True):
    id: int


class Read(Addressed, frozen=True):
    """Asks for the whole text of a queued write."""

    id: int


class Fit(Addressed, frozen=True):
    rows: int
    cols: int


ForSession = Keys | Answer | TakeOver | HandBack | Allow | Cancel | Read | Fit
ForPage = Show | Close | New | Set | Taken


def parse(plain: object) -> ForPage | ForSession:
    try:
        message: ForPage | ForSession = msgspec.convert(plain, ForPage | ForSession)
    except msgspec.ValidationError:
        raise InputError("the page sent a message that cannot be read; reload it") from None
    return message
