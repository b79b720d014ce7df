"""A tool: its schema, and a call that turns every failure into a reply that a model can act on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec

from repldrive import checks
from repldrive.advice import in_tools
from repldrive.api import default
from repldrive.api.blocking import Table, client_of
from repldrive.api.calling import BlockingCaller, Caller, without_loop
from repldrive.api.table import AsyncTable
from repldrive.client.interface import Client
from repldrive.errors import InputError, ReplDriveError, parts_of
from repldrive.protocol.requests import Actor
from repldrive.tools import arguments as a
from repldrive.tools import replies
from repldrive.tools.terminals import Refused, Terminals

#: Characters of the screen that an error shows.
ERROR_SCREEN = 2000

_KINDS = (a.Open, a.Send, a.Wait, a.Snapshot, a.Key, a.Resize, a.Close, a.List)


class Reply(str):
    """The text for the model. With `is_error`, the call was refused or failed, and the text says what to do."""

    is_error = False
    _undo: Callable[[], None]

    def __reduce__(self) -> tuple[object, ...]:
        return Reply, (str(self),), {"is_error": self.is_error}  # a copy has no tools to go back to


class Tool:
    """One of the tools that `create_terminal_tools` makes.

    Give a model its `name`, `description` and `input_schema` (JSON Schema), and pass what it answers to `call`.
    """

    def __init__(self, kind: type[a.Arguments], terminals: Terminals, client: Client, /) -> None:
        self._kind = kind
        self._act = getattr(terminals, kind.__name__.lower())
        self._terminals = terminals
        self._client = client
        self.name = f"terminal_{kind.__name__.lower()}"
        self.description = " ".join((kind.__doc__ or "").split())
        schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
        self.input_schema: dict[str, Any] = {
            "type": "object",
            "properties": {name: _without_null(field) for name, field in schema["properties"].items()},
            "required": schema["required"],
            "additionalProperties": False,
        }

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"

    def call(self, arguments: Mapping[str, Any] | None = None) -> Reply:
        """Blocks until there is a reply. A failure is a reply too, and is never raised."""
        return without_loop(self._call(BlockingCaller(self._client), arguments))

    async def call_async(self, arguments: Mapping[str, Any] | None = None) -> Reply:
        """As `call`, awaitable."""
        return await self._call(Caller(self._client), arguments)

    async def _call(self, call: Caller, arguments: Mapping[str, Any] | None) -> Reply:
        name = arguments.get("name") if isinstance(arguments, Mapping) else None
        undo = self._terminals.undoer(name if isinstance(name, str) else None)
        text, is_error = await self._attempt(call, arguments)
        reply = Reply(text := replies.with_missed(text, self._terminals.take_missed()))
        reply.is_error, reply._undo = is_error, partial(undo, text)
        return reply

    async def _attempt(self, call: Caller, arguments: Mapping[str, Any] | None) -> tuple[str, bool]:
        try:
            return await self._act(call, self._parse(arguments)), False
        except Refused as refusal:
            return refusal.args[0], True
        except ReplDriveError as error:
            message = replies.clipped(in_tools(parts_of(error)), replies.MAX_REMARK)
            screen = f"\n[The end of its screen:]\n{error.pane[-ERROR_SCREEN:]}" if error.pane else ""
            return f"error={type(error).__name__} {message}{screen}", True

    def _parse(self, arguments: object) -> a.Arguments:
        try:
            if isinstance(arguments, Mapping):  # models write null for what they mean to leave out
                arguments = {name: value for name, value in arguments.items() if value is not None}
            return msgspec.convert({} if arguments is None else arguments, self._kind, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            names = ", ".join(self._kind.__struct_fields__) or "no arguments"
            raise InputError(f"{error}. {self.name} takes {names}.") from None


def take_back(reply: Reply) -> None:
    """It did not reach the model, so the next reply brings it along."""
    reply._undo()


def _without_null(field: dict[str, Any]) -> dict[str, Any]:
    """Some vendors' APIs take no null type, and leaving the argument out says the same."""
    choices = [choice for choice in field.pop("anyOf", []) if choice != {"type": "null"}]
    field = {key: value for key, value in field.items() if value is not None}
    return field | ({"anyOf": choices} if choices[1:] else choices[0] if choices else {})


def create_terminal_tools(
    client: Table | AsyncTable | None = None, *, max_sessions: int | None = None, idle_timeout: float | None = None
) -> list[Tool]:
    """The eight `terminal_*` tools, for one model. Each has `name`, `description`, `input_schema` and `call`.

    `client` is a table or a connection; by default, this process's own table. `max_sessions` limits the terminals
    that these tools have open at once, and `idle_timeout` kills one of those that is unused for so many seconds.
    """
    if max_sessions is not None:
        checks.integer("max_sessions", max_sessions, 1)
    checks.seconds("idle_timeout", idle_timeout)
    if not (table := client_of(default.async_table if client is None else client)):
        raise InputError(f"client must be a Table or a Connection, not {type(client).__name__}")
    terminals, model = Terminals(max_sessions, idle_timeout), table.acting_as(Actor.MODEL)
    return [Tool(kind, terminals, model) for kind in _KINDS]
