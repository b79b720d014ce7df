"""An engine in a server. A connection that is lost is opened again by the next call; no request is ever sent twice."""

from __future__ import annotations

import asyncio
import os
import socket
import weakref
from typing import TypeVar

from repldrive.client.exchange import Exchange
from repldrive.engine.runtime import loop
from repldrive.errors import ServerError
from repldrive.protocol import requests as r
from repldrive.threads import in_thread
from repldrive.transport import frames, tunnel
from repldrive.transport.address import Address
from repldrive.transport.dialing import Dialed, dial, gone
from repldrive.transport.tunnel import Tunnel

T = TypeVar("T")

#: Seconds between tries to learn, over a connection that was lost, whether a session has ended.
RETRY_INTERVAL = 5.0


class Route:
    """The way to one server, and a connection along it for each actor that has needed one."""

    def __init__(self, address: Address, command: list[str] | None, label: str) -> None:
        self._address = address
        self.command = command
        self._label = label
        self._is_closed = False
        self._has_connected = False
        self._links: dict[r.Actor, asyncio.Task[tuple[Exchange, Tunnel | None]]] = {}
        _routes.add(self)

    async def call(self, request: r.Request[T], actor: r.Actor) -> T:
        exchange, carrier = await self.link(actor, may_start=isinstance(request, r.New | r.Prepare))
        try:
            return await exchange.call(request)
        except ConnectionError:
            if carrier is None:
                raise gone(exchange.server) from None
        raise ServerError(
            f"the connection to {exchange.server} was lost: {await in_thread(carrier.last_words)}\nIts sessions may"
            " well be running, and what was being sent may or may not have arrived. The next call connects again.",
            reason="unreachable",
        )

    async def link(self, actor: r.Actor, *, may_start: bool) -> tuple[Exchange, Tunnel | None]:
        if self._is_closed:
            raise self._closed()
        link = self._links.get(actor)
        if link and link.done() and not link.exception() and not link.result()[0].transport.is_closing():
            return link.result()
        if link is None or link.done():
            # A server that has gone is not replaced in silence, since its sessions would seem never to have been.
            link = self._links[actor] = asyncio.create_task(self._open(actor, may_start or not self._has_connected))
            link.add_done_callback(asyncio.Task.exception)  # it is seen, though its caller may have given up
        return await asyncio.shield(link)

    async def _open(self, actor: r.Actor, may_start: bool) -> tuple[Exchange, Tunnel | None]:
        carrier = Tunnel(self.command) if self.command else None
        dialed = await in_thread(lambda: self._dial(carrier, actor, may_start))
        patience = tunnel.SILENCE_LIMIT if carrier else frames.SILENCE_LIMIT
        exchange = Exchange(dialed.server, patience, lambda: not carrier and dialed.has_ended())
        line = socket.socket(fileno=dialed.socket.detach())
        await asyncio.get_running_loop().create_connection(lambda: exchange, sock=line)
        self._has_connected = True
        if self._is_closed:
            exchange.close(self._closed())
            raise self._closed()
        return exchange, carrier

    def _dial(self, carrier: Tunnel | None, actor: r.Actor, may_start: bool) -> Dialed:
        if carrier:
            return carrier.open(self._label, actor, may_start)
        if dialed := dial(self._address, actor):
            return dialed
        if not may_start:
            raise gone(self._label)
        from repldrive.transport.launching import dial_or_start

        return dial_or_start(self._address, actor)

    async def close(self) -> None:
        for carrier in self.hang_up():
            await in_thread(carrier.last_words)

    def hang_up(self) -> list[Tunnel]:
        self._is_closed = True
        opened = self._opened()
        for exchange, _ in opened:
            exchange.close(self._closed())
        return [carrier for _, carrier in opened if carrier]

    def _opened(self) -> list[tuple[Exchange, Tunnel | None]]:
        return [link.result() for link in self._links.values() if link.done() and not link.exception()]

    def _closed(self) -> ServerError:
        return ServerError(f"this connection to {self._label} has been closed", reason="closed")

    def _disown(self) -> None:
        """In a forked child, whose copies would keep the server from seeing the parent hang up."""
        with open(os.devnull, "rb") as nothing:
            for exchange, _ in self._opened():
                if not exchange.transport.is_closing():
                    os.dup2(nothing.fileno(), exchange.transport.get_extra_info("socket").fileno(), inheritable=False)
        self._links = {}


class _Holder:
    """Shared by a route's clients. The connections close when the last of those is dropped."""

    def __init__(self, route: Route) -> None:
        self.route = route
        weakref.finalize(self, _hang_up, route, loop.get(), os.getpid()).atexit = False


class RemoteClient:
    def __init__(self, holder: _Holder, actor: r.Actor) -> None:
        self._holder = holder
        self._actor = actor
        self.is_far = holder.route.command is not None

    @classmethod
    def along(cls, route: Route) -> RemoteClient:
        return cls(_Holder(route), r.Actor.AGENT)

    def acting_as(self, actor: r.Actor) -> RemoteClient:
        return RemoteClient(self._holder, actor)

    async def open(self) -> None:
        await self._holder.route.link(self._actor, may_start=True)

    async def close(self) -> None:
        await self._holder.route.close()

    async def handle(self, request: r.Request[T]) -> T:
        while True:
            try:
                return await self._holder.route.call(request, self._actor)
            except ServerError as error:
                # Nobody is there to be told of this one's failure, and asking again does no harm.
                if not (isinstance(request, r.AwaitEnd) and error.reason == "unreachable"):
                    raise
            await asyncio.sleep(RETRY_INTERVAL)


def _hang_up(route: Route, home: asyncio.AbstractEventLoop, pid: int) -> None:
    if pid == os.getpid():
        home.call_soon_threadsafe(route.hang_up)


_routes: weakref.WeakSet[Route] = weakref.WeakSet()


def _after_fork() -> None:
    for route in _routes:
        route._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
