"""A table that lives in a server."""

from __future__ import annotations

import shlex
from collections.abc import Generator, Sequence
from typing import Any, Self

from repldrive.api.blocking import Table
from repldrive.api.calling import BlockingCaller, Caller, without_loop
from repldrive.api.table import AsyncTable
from repldrive.client.remote import RemoteClient, Route
from repldrive.errors import InputError
from repldrive.process import launch
from repldrive.process.launch import Command
from repldrive.transport.address import DEFAULT, Address

REMOTE_COMMAND = ("repldrive",)


class AsyncConnection(AsyncTable):
    """The sessions of a server. `await` it, or use `async with`; the end of that leaves the sessions running."""

    def __init__(
        self, server: str | None = None, *, via: Command = None, remote_command: Sequence[str] = REMOTE_COMMAND
    ) -> None:
        self._client = RemoteClient.along(_route(server, via, remote_command))
        self._call = Caller(self._client)

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        await self._call.run(self._client.open())
        return self

    async def close(self) -> None:
        """Disconnects. The sessions go on."""
        await self._call.run(self._client.close())


class Connection(Table):
    """The sessions of a server; `connect` makes one. The end of a `with` disconnects, and leaves them running."""

    def __init__(self, twin: AsyncConnection, /) -> None:
        twin._call = BlockingCaller(twin._client)
        self._aio = without_loop(twin.__aenter__())

    def close(self) -> None:
        """Disconnects. The sessions go on."""
        without_loop(self._aio.close())


def connect(
    server: str | None = None, *, via: Command = None, remote_command: Sequence[str] = REMOTE_COMMAND
) -> Connection:
    """The same calls as a `Table`, on a background server, whose sessions outlive this process.

    The server is started if need be. `server` is its name; by default `REPLDRIVE_SERVER`, or "default".
    `via=["ssh", "host"]` reaches the server of another machine through that command, to which `remote_command` is
    added; sessions then get the folder and the environment that it has there.
    """
    return Connection(AsyncConnection(server, via=via, remote_command=remote_command))


def connect_async(
    server: str | None = None, *, via: Command = None, remote_command: Sequence[str] = REMOTE_COMMAND
) -> AsyncConnection:
    """As `repldrive.connect`, for `await` or `async with`: the calls of a `Table`, on a background server."""
    return AsyncConnection(server, via=via, remote_command=remote_command)


def _route(server: str | None, via: Command, remote_command: Sequence[str]) -> Route:
    if via is None:
        address = Address(server)
        return Route(address, None, str(address))
    address = Address(DEFAULT if server is None else server)
    try:
        carrier, program = launch.argv_of(via), launch.argv_of(remote_command)
    except InputError as error:
        raise InputError(f"via and remote_command are commands, as argv is: {error}") from None
    choice = [] if server is None else ["-L", server]
    label = f"{'the server' if server is None else address} behind `{shlex.join(carrier)}`"
    return Route(address, [*carrier, *program, *choice, "server", "bridge"], label)
