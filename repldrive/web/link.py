"""The panel's connection to its server."""

from __future__ import annotations

import asyncio
import itertools

from repldrive.api.connection import AsyncConnection
from repldrive.api.table import AsyncTable
from repldrive.protocol import requests as r
from repldrive.transport.address import Address
from repldrive.transport.dialing import dial


class Link:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.call = AsyncConnection(address.name)._call.acting_as(r.Actor.HUMAN)
        self._has_met_server = False

    async def has_server(self) -> bool:
        """Looking starts no server: a pipeline that is about to call `serve` needs the name to be free."""
        if not self._has_met_server:
            if not (dialed := await asyncio.to_thread(dial, self.address, r.Actor.HUMAN)):
                return False
            dialed.socket.close()
            self._has_met_server = True
        return True

    async def new_shell(self, rows: int, cols: int) -> str:
        taken = {info.name for info in await self.call(r.List())} if await self.has_server() else set()
        name = next(name for number in itertools.count(1) if (name := f"shell-{number}") not in taken)
        await AsyncTable._using(self.call).new(name, rows=rows, cols=cols)
        return name
