"""The panel's connection to its server."""

from __future__ import annotations

import asyncio
import itertools

from repldrive.api.connection import AsyncConnection
from repldrive.api.table import AsyncTable
from repldrive.protocol import requests as r
from repldrive.protocol.results import Info
from repldrive.transport.address import Address
from repldrive.transport.dialing import dial


class Link:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.call = AsyncConnection(address.name)._call.acting_as(r.Actor.HUMAN)
        self._has_met_server = False

    async def sessions(self) -> list[Info]:
        """Looking starts no server: a pipeline that is about to call `serve` needs the name to be free."""
        if not self._has_met_server:
            if not (dialed := await asyncio.to_thread(dial, self.address, r.Actor.HUMAN)):
                return []
            dialed.socket.close()
            self._has_met_server = True
        return await self.call(r.List())

    async def new_shell(self, taken: set[str], rows: int, cols: int) -> str:
        name = next(name for number in itertools.count(1) if (name := f"shell-{number}") not in taken)
        await AsyncTable._using(self.call).new(name, rows=rows, cols=cols)
        return name
