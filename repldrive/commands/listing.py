"""`ls`, `events` and `server`: what a server holds, and the server itself."""

from __future__ import annotations

import os
import shlex
import time
from argparse import Namespace

from repldrive.commands.output import report, warn
from repldrive.console import layout, status
from repldrive.console.streams import Console
from repldrive.console.watchlist import Watchlist
from repldrive.constants import VERSION
from repldrive.errors import ServerError
from repldrive.protocol.results import Info, Phase
from repldrive.transport import frames

#: Characters of a command line that the list shows.
COMMAND_WIDTH = 40

_NEEDS = {Phase.DIALOG: "needs an answer", Phase.PASSWORD: "needs a password", Phase.INPUT: "waits for input"}


async def ls(console: Console, arguments: Namespace) -> None:
    await (_watch(console) if arguments.watch else _list(console, arguments))


async def _watch(console: Console) -> None:
    if console.host.kind == "none":
        raise ServerError(f"{console.host.address} is not running; `repldrive new NAME` starts it")
    await Watchlist(console).run()


async def _list(console: Console, arguments: Namespace) -> None:
    infos = await console.table().list_sessions()
    if arguments.json:
        await report(console, arguments, infos)
    elif infos:
        rows = [["", "NAME", "PHASE", "QUIET", "SIZE", "COMMAND", ""], *map(_row, infos)]
        is_coloured = console.writes_to_terminal and not console.origin.env.get("NO_COLOR")
        lines = (
            f"\x1b[1;33m{line}\x1b[0m" if is_coloured and line[0] == "!" else line for line in layout.aligned(rows)
        )
        await console.write("".join(line + "\n" for line in lines))
    elif console.writes_to_terminal:
        await warn(console, "there are no sessions; `repldrive new NAME` starts one")


async def events(console: Console, arguments: Namespace) -> None:
    table, arguments.json = console.table(), True
    source = table if arguments.name is None else await table.get(arguments.name)
    async for event in source.events(arguments.since, timeout=arguments.timeout):
        await report(console, arguments, event)


def _row(info: Info) -> list[str]:
    command = status.harmless(shlex.join(info.argv)).replace("\n", " ").replace("\t", " ")
    notes = [
        _NEEDS.get(info.phase),
        f"exit code {info.exit_code}" if info.exit_code is not None else None,
        info.access != "collaborate" and info.access,
        info.keyboard == "human" and "a person has the keyboard",
        info.queued and f"{info.queued} queued",
    ]
    return [
        "!" * (info.phase in _NEEDS),
        info.name,
        info.phase,
        "-" if info.last_output_at is None else layout.span(time.time() - info.last_output_at),
        f"{info.rows}x{info.cols}",
        command if len(command) <= COMMAND_WIDTH else command[: COMMAND_WIDTH - 1] + "…",
        "; ".join(str(note) for note in notes if note),
    ]


async def server(console: Console, arguments: Namespace) -> int:
    host, address = console.host, console.host.address
    if arguments.action == "stop":
        await host.stop()
        if host.kind == "served":
            await warn(console, f"{address} was the program with pid {os.getpid()}, which keeps its sessions")
    if host.kind == "none" or arguments.action == "stop":
        is_asked = arguments.action != "stop"
        await report(
            console, arguments, {"name": address.name, "running": False}, f"{address} is not running" * is_asked
        )
        return status.NO if is_asked else status.OK
    table, is_background = host.client.engine.table, host.kind == "background"
    facts = {
        "name": address.name,
        "running": True,
        "pid": os.getpid(),
        "kind": host.kind,
        "version": VERSION,
        "protocol": frames.VERSION,
        "socket": address.path,
        "log": address.file("log") if is_background else None,
        "audit": address.file("audit"),
        "uptime": round(time.time() - host.started_at),
        "sessions": len(table),
        "max_sessions": table.max_sessions,
        "idle_timeout": table.idle_timeout,
        "linger": host.linger,
    }
    lines = (f"{key}: {value}" for key, value in facts.items() if value is not None and key != "running")
    await report(console, arguments, facts, "\n".join(lines))
    return status.OK
