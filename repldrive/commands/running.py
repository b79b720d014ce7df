"""Runs one command in a server, and turns its failure into a message and an exit status."""

from __future__ import annotations

import shlex
from argparse import Namespace
from collections.abc import Awaitable, Callable

from repldrive import advice
from repldrive.commands import completion, grammar, listing, sessions
from repldrive.commands.output import report
from repldrive.console import status
from repldrive.console.streams import Console
from repldrive.errors import InputError, NoSuchSessionError, ReplDriveError, details_of, parts_of

_COMMANDS: dict[str, Callable[[Console, Namespace], Awaitable[int | None]]] = {
    "new": sessions.new,
    "run": sessions.run,
    "submit": sessions.submit,
    "finish": sessions.finish,
    "cancel": sessions.cancel,
    "events": listing.events,
    "send": sessions.send,
    "keys": sessions.keys,
    "choose": sessions.choose,
    "interrupt": sessions.interrupt,
    "wait": sessions.wait,
    "capture": sessions.capture,
    "has": sessions.has,
    "resize": sessions.resize,
    "kill": sessions.kill,
    "attach": sessions.attach,
    "ls": listing.ls,
    "server": listing.server,
    "complete": completion.complete,
}


async def run(console: Console) -> int:
    try:
        arguments = grammar.parse(console.argv)
    except grammar.Said as said:
        await console.write(said.text, error=said.code != status.OK)
        return said.code
    try:
        if arguments.command not in _COMMANDS:
            raise InputError(f"{arguments.command} does not run in a server")
        return await _COMMANDS[arguments.command](console, arguments) or status.OK
    except ReplDriveError as error:
        name = shlex.quote(error.name or getattr(arguments, "name", None) or "NAME")
        message = advice.in_commands(parts_of(error), name)
        if isinstance(error, NoSuchSessionError) and console.host.kind == "none":
            message = f"there is no session {error.name!r}: {console.host.address} is not running"
        error.args = (message,)
        await report(console, arguments, {"error": type(error).__name__, "message": message, **details_of(error)})
        await console.write(status.harmless(f"{grammar.PROGRAM}: {error}\n"), error=True)
        return status.of_error(error)
