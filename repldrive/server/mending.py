"""Puts a server's socket back. Cleaners of /tmp remove old files, which would leave its sessions out of reach."""

from __future__ import annotations

import asyncio
import contextlib
import socket
import sys
from collections.abc import Awaitable, Callable

from repldrive.errors import ServerError
from repldrive.transport.address import Address, is_own_user

#: Seconds between looks at whether the socket is still there.
MEND_INTERVAL = 5.0


class Mender:
    """Mends on a timer, and at once for a client that rings, which would otherwise start a second server."""

    def __init__(self, address: Address, mend: Callable[[], Awaitable[None]]) -> None:
        self._mend = mend
        self.doorbell: socket.socket | None = None
        if sys.platform == "linux" and address.doorbell:
            doorbell = socket.socket(socket.AF_UNIX)
            try:
                doorbell.bind(address.doorbell)
                doorbell.listen()
                doorbell.setblocking(False)
                self.doorbell = doorbell
            except OSError:  # anyone may take such a name; the timer remains
                doorbell.close()
        self._task = asyncio.create_task(self._watch())

    def stop(self) -> None:
        self._task.cancel()
        if self.doorbell:
            asyncio.get_running_loop().remove_reader(self.doorbell)
            self.doorbell.close()
            self.doorbell = None

    async def _watch(self) -> None:
        while True:
            caller = await self._next_caller()
            with caller or contextlib.nullcontext():
                try:
                    await self._mend()
                except ServerError as error:
                    with contextlib.suppress(OSError):
                        if caller and is_own_user(caller):
                            caller.send(error.args[0].encode(errors="replace"))

    async def _next_caller(self) -> socket.socket | None:
        """None when it is time to look anyway."""
        loop, rung = asyncio.get_running_loop(), asyncio.Event()
        if self.doorbell:
            loop.add_reader(self.doorbell, rung.set)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(rung.wait(), MEND_INTERVAL)
        if self.doorbell:
            loop.remove_reader(self.doorbell)
            try:
                return self.doorbell.accept()[0]
            except BlockingIOError:
                pass
            except OSError:  # out of descriptors, so the bell would ring again at once
                await asyncio.sleep(MEND_INTERVAL)
        return None
