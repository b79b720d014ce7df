"""Accepts connections to one table. It runs on the engine's loop."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import secrets
import socket
import sys
import threading
import time
import weakref

from repldrive.client.local import LocalClient
from repldrive.engine.runtime.log import flushed, log
from repldrive.errors import ServerError
from repldrive.protocol.requests import KillAll
from repldrive.server import logs
from repldrive.server.connection import Connection
from repldrive.server.mending import Mender
from repldrive.threads import in_thread
from repldrive.transport.address import Address
from repldrive.transport.dialing import dial
from repldrive.transport.frames import COMMAND_ROLE

#: Clients that may be waiting to be accepted.
BACKLOG = 1024


class Server:
    def __init__(self, address: Address, client: LocalClient, kind: str, linger: float | None = None) -> None:
        self.address = address
        self.client = client
        self.kind = kind
        self.linger = linger
        self.started_at = time.time()
        #: What a client must say, and what it expects to hear. On POSIX the kernel vouches for both ends instead.
        self._token, self._proof = (secrets.token_hex(16) if sys.platform == "win32" else "-" for _ in range(2))
        #: Set when it has stopped, and its last client has gone.
        self.finished = threading.Event()
        self._socket: socket.socket | None = None
        self._file: os.stat_result | None = None
        self._listener: asyncio.Server | None = None
        self._mender: Mender | None = None
        self._connections: set[Connection] = set()
        self._stopping: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._audit = contextlib.ExitStack()
        _servers.add(self)

    def bind(self) -> None:
        """It blocks, so it is not for the loop."""
        from repldrive.transport.launching import locked

        path = self.address.path
        if self._file is None and (other := dial(self.address, COMMAND_ROLE)):  # one without a socket then mends it
            other.socket.close()
        with locked(self.address, "lock"):
            if other := dial(self.address, COMMAND_ROLE, ring=False):
                other.socket.close()
                raise ServerError(f"{other.server} is running already; stop it, or use another name")
            try:
                with contextlib.suppress(FileNotFoundError):
                    _withdraw(path)  # left by a server that was killed
                self._socket = self._open_socket(path)
                self._file = os.stat(path)
                self._audit.close()
                self._audit.enter_context(logs.keeping_audit(self.address))
            except OSError as error:
                raise ServerError(f"cannot listen at {path}: {error.strerror}") from None

    def _open_socket(self, path: str) -> socket.socket:
        if sys.platform == "win32":
            listening = socket.socket()
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            listening.bind(("127.0.0.1", 0))
            listening.listen(BACKLOG)
            with open(path, "w", encoding="ascii") as file:
                file.write(f"{os.getpid()} {listening.getsockname()[1]} {self._token} {self._proof}\n")
            return listening
        listening = socket.create_server(path, family=socket.AF_UNIX, backlog=BACKLOG)
        os.chmod(path, 0o600)
        return listening

    async def _mend(self) -> None:
        if self._file and not os.path.lexists(self.address.path):
            await in_thread(self.bind)
            await self.start()

    async def start(self) -> None:
        assert self._socket
        loop = asyncio.get_running_loop()
        if self._listener:
            self._listener.close()
        self._listener = await loop.create_server(self._new_connection, sock=self._socket, backlog=BACKLOG)
        self._mender = self._mender or Mender(self.address, self._mend)
        self._wait_to_leave()

    async def adopt(self, peer: socket.socket) -> None:
        """Serves one command of this very process."""
        await asyncio.get_running_loop().connect_accepted_socket(lambda: self._new_connection(COMMAND_ROLE), peer)

    def _new_connection(self, role: str | None = None) -> Connection:
        return Connection(
            self, token=self._token, proof=self._proof, on_open=self._joined, on_close=self._left, role=role
        )

    def _joined(self, connection: Connection) -> None:
        self._connections.add(connection)
        if self._stopping:
            connection.transport.abort()

    def _left(self, connection: Connection) -> None:
        self._connections.discard(connection)
        self._wait_to_leave()

    def _wait_to_leave(self, was_empty: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        is_empty = not len(self.client.engine.table)
        if self._connections:
            return
        if self._stopping:
            self._stopping.add_done_callback(lambda _: self.finished.set())
        elif was_empty and is_empty:
            log(logging.INFO, "empty for %g s", self.linger)
            self._begin_to_stop(None)
        elif self.linger is not None:  # sessions can also go while no client is here
            delay = self.linger if is_empty else max(self.linger, 1.0)
            self._timer = asyncio.get_running_loop().call_later(delay, self._wait_to_leave, is_empty)

    async def stop(self) -> None:
        await asyncio.shield(self._begin_to_stop(asyncio.current_task()))

    def _begin_to_stop(self, asker: asyncio.Task[object] | None) -> asyncio.Task[None]:
        if self._stopping is None:
            # In this order, so that nobody takes the file for stale, replaces it, and then loses theirs to us.
            if self._mender:
                self._mender.stop()
            self.remove_file()
            if self._listener:
                self._listener.close()
            for connection in self._connections:
                if asker not in connection.tasks.values():
                    connection.transport.abort()
            self._stopping = asyncio.create_task(self._end_sessions())
            self._wait_to_leave()
        return self._stopping

    async def _end_sessions(self) -> None:
        if self.kind == "background":
            await self.client.handle(KillAll())
        await flushed()
        self._audit.close()

    def remove_file(self) -> None:
        file, self._file = self._file, None
        with contextlib.suppress(OSError):
            if file and os.path.samestat(file, os.stat(self.address.path)):
                _withdraw(self.address.path)

    def _disown(self) -> None:
        """In a forked child, whose copies of the sockets would make a dead server look like a stopped one."""
        self._file = None
        doorbell = self._mender.doorbell if self._mender else None
        sockets = [self._socket, doorbell, *(peer.transport.get_extra_info("socket") for peer in self._connections)]
        with open(os.devnull, "rb") as nothing:
            for descriptor in (held.fileno() for held in sockets if held and held.fileno() >= 0):
                os.dup2(nothing.fileno(), descriptor, inheritable=False)


def _withdraw(path: str) -> None:
    if sys.platform == "win32":
        os.truncate(path, 0)  # a file cannot be deleted while a client reads it, or read while it is being deleted
    else:
        os.unlink(path)


_servers: weakref.WeakSet[Server] = weakref.WeakSet()


def _after_fork() -> None:
    for server in _servers:
        server._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
