"""Requests, replies and errors as JSON, for a connection."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from typing import Any, TypeVar, get_args

import msgspec

from repldrive import errors
from repldrive.advice import Advice, Message
from repldrive.errors import InputError, ReplDriveError, details_of, parts_of
from repldrive.formats import json as snapshot_format
from repldrive.formats.snapshot import Snapshot
from repldrive.protocol.requests import Request
from repldrive.protocol.results import Dialog, Phase, Result

_DETAILS = {"dialog": Dialog | None, "question": Dialog | None, "phase": Phase | None, "result": Result | None}


def encode(number: int, value: object) -> bytes:
    """msgspec's own JSON has no room for what the system may give: a path or a variable that is not UTF-8."""
    if isinstance(value, Snapshot):
        value = [value.version, snapshot_format.render(value)]
    try:
        plain = msgspec.to_builtins(value)
    except TypeError as error:
        raise InputError(f"an argument cannot be sent to a server: {error}") from None
    return json.dumps([number, plain], ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def decode(payload: bytes) -> tuple[int, Any]:
    """A ValueError means that the peer is broken."""
    try:
        number, plain = json.loads(payload)
    except (TypeError, RecursionError) as error:
        raise ValueError(error) from None
    if type(number) is not int:
        raise ValueError("a message without a number")
    return number, plain


def to_request(plain: Any) -> Request[Any]:
    tag = plain.get("type") if isinstance(plain, dict) else None
    if not isinstance(tag, str) or tag not in _kinds():
        raise InputError(f"the server has no operation {tag!r}")
    try:
        request: Request[Any] = msgspec.convert(plain, _kinds()[tag])
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
    return request


def to_reply(request: Request[Any], plain: Any) -> Any:
    kind = _reply_type(type(request))
    if kind is Snapshot:
        return snapshot_format.parse(plain[1], plain[0])
    return msgspec.convert(plain, kind)


def from_error(error: ReplDriveError) -> object:
    message = Message(parts_of(error))
    parts = [part if isinstance(part, str) else (part.library, part.command, part.tool) for part in message.parts]
    return [type(error).__name__, str(message), {**details_of(error), "parts": parts}]


def to_error(plain: Any) -> ReplDriveError:
    name, message, details = msgspec.convert(plain, tuple[str, str, dict[str, Any]])
    parts = msgspec.convert(details.pop("parts", [message]), list[str | tuple[str, str, str]])
    message = Message(*(part if isinstance(part, str) else Advice(*part) for part in parts))
    kind = getattr(errors, name, None)
    if not (isinstance(kind, type) and issubclass(kind, ReplDriveError)):
        kind = ReplDriveError
    return kind(message, **{key: msgspec.convert(value, _DETAILS.get(key, Any)) for key, value in details.items()})


@cache
def _kinds() -> dict[str, type[Request[Any]]]:
    def descendants(kind: type[Request[Any]]) -> Iterator[type[Request[Any]]]:
        for child in kind.__subclasses__():
            yield child
            yield from descendants(child)

    return {kind.__name__: kind for kind in descendants(Request)}


@cache
def _reply_type(kind: type) -> Any:
    declared = (get_args(base) for ancestor in kind.__mro__ for base in vars(ancestor).get("__orig_bases__", ()))
    return next(arguments[0] for arguments in declared if arguments and not isinstance(arguments[0], TypeVar))
