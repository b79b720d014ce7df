"""Reads a command line here, and sends it where it belongs. Each part is imported only if it is wanted."""

from __future__ import annotations

import math
import sys
from argparse import Namespace
from importlib import import_module
from typing import Any

from repldrive import checks
from repldrive.commands import completion, grammar
from repldrive.console import status
from repldrive.errors import InputError
from repldrive.transport import forwarding, frames
from repldrive.transport.address import Address
from repldrive.transport.dialing import Dialed, dial

#: Seconds for which a server that was started by hand stays while empty. It has settings that would be lost.
STARTED_LINGER = 3600.0

#: The commands that run in this process. Each is a module here, with a function of the same name.
_LOCAL = ("ask", "doctor", "explain", "mcp", "web", "tmux_shim")


def dispatch(words: list[str]) -> int:
    try:
        arguments = grammar.parse(words)
    except grammar.Said as said:
        print(said.text, end="", file=sys.stderr if said.code else sys.stdout, flush=True)
        return said.code
    command = arguments.command.replace("-", "_")
    if command in _LOCAL:
        return int(getattr(import_module(f"{__package__}.{command}"), command)(arguments))
    if command == "completion":
        status.write(completion.SCRIPTS[arguments.shell])
        return status.OK
    address = Address(completion.server_named(arguments.program) if command == "complete" else arguments.server)
    action = arguments.action if command == "server" else None
    settings = _settings(arguments) if action else {}
    if action == "bridge":
        from repldrive.transport.tunnel import bridge

        return bridge(address)
    if action and arguments.foreground:
        from repldrive.server import daemon

        settings.setdefault("linger", None)
        daemon.run(address, **settings)
        return status.OK
    dialed = _reach(address, command, action, settings)
    return forwarding.forward(dialed, grammar.PROGRAM, words, starts_session=command == "new")


def _reach(address: Address, command: str, action: str | None, settings: dict[str, Any]) -> Dialed:
    if dialed := dial(address, frames.COMMAND_ROLE):
        if settings:
            dialed.socket.close()
            raise InputError(f"{dialed.server} is running already, and its settings cannot change; stop it first")
        return dialed
    if command in ("new", "events") or action == "start":  # sessions that are yet to be started have events too
        from repldrive.transport.launching import dial_or_start

        return dial_or_start(address, frames.COMMAND_ROLE, {"linger": STARTED_LINGER} | settings if action else None)
    from repldrive.server.stand_in import stand_in

    return stand_in(address)


def _settings(arguments: Namespace) -> dict[str, Any]:
    names = ("max_sessions", "idle_timeout", "linger")
    settings = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if (settings or arguments.foreground) and arguments.action != "start":
        raise InputError(f"server {arguments.action} takes no settings; they are for server start")
    checks.integer("--max-sessions", settings.get("max_sessions", 1), 1)
    checks.seconds("--idle-timeout", arguments.idle_timeout)
    checks.seconds("--linger", arguments.linger)
    return {name: None if value == math.inf else value for name, value in settings.items()}
