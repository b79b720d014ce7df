"""`serve`: a server inside the caller's own process."""

from __future__ import annotations

import atexit
from collections.abc import Generator
from typing import Self

from repldrive.api import default
from repldrive.api.blocking import Table, client_of
from repldrive.api.table import AsyncTable
from repldrive.client.errands import block_on
from repldrive.client.local import LocalClient
from repldrive.errors import InputError
from repldrive.server.listener import Server
from repldrive.transport.address import Address


class Serving:
    """What `serve` returns. It goes on until `close()`, the end of a `with`, or the end of the process."""

    def __init__(self, server: Server, /) -> None:
        self._server = server
        #: For `repldrive -L NAME` and `connect(NAME)`.
        self.name = server.address.name

    def close(self) -> None:
        """Disconnects every client. The sessions go on."""
        atexit.unregister(self._server.remove_file)
        block_on(self._server.stop())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __await__(self) -> Generator[None, None, Self]:
        """So that `await aio.serve()` works, as every other call there does."""
        yield from ()
        return self

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Serving {self.name!r}>"


def serve(server: str | None = None, *, table: Table | AsyncTable | None = None) -> Serving:
    """Lets `repldrive attach`, the other commands, the panel and `connect` reach this process's own sessions.

    It returns at once. `server` is the name to serve under; by default `REPLDRIVE_SERVER`, or "default", which must
    not be taken. `table` is a private table to serve in place of the default one.
    """
    client = client_of(default.async_table if table is None else table)
    if not isinstance(client, LocalClient):
        raise InputError(f"table must be a Table of this process, not {type(table).__name__}")
    listener = Server(Address(server), client, "served")
    listener.bind()
    atexit.register(listener.remove_file)
    block_on(listener.start())
    return Serving(listener)
