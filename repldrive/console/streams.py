"""A command's client, as the front end that runs in the server sees it. Everything here runs on the engine's loop."""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple, Protocol

from repldrive.api.calling import HostedCaller
from repldrive.api.table import AsyncTable
from repldrive.client.line import Line
from repldrive.client.local import LocalClient
from repldrive.errors import InputError
from repldrive.protocol.requests import Actor, Origin
from repldrive.transport import frames
from repldrive.transport.address import Address

#: Bytes of output in one frame.
CHUNK = 2**18
#: Frames of input that are held, before the client is made to wait.
MAX_UNREAD = 64


class Size(NamedTuple):
    rows: int
    cols: int


class Host(Protocol):
    """The server that a command runs in."""

    address: Address
    client: LocalClient
    #: "background"; "served", for a program that called `serve()`; or "none", for an empty stand-in in the client.
    kind: str
    started_at: float
    #: Seconds without a session or a client after which it leaves; None if it never does.
    linger: float | None

    async def stop(self) -> None:
        """Returns when no new client can come, and the sessions that it owns have ended. The caller's line stays."""


class Console:
    def __init__(self, line: Line, host: Host, origin: Origin, fields: list[str]) -> None:
        self._line = line
        self._input: asyncio.Queue[tuple[bytes, bytes]] = asyncio.Queue()
        self._is_raw = False
        self.host = host
        self.origin = origin
        self.dialect, pid, terminal, writes_to_terminal, rows, cols, *self.argv = fields
        self.pid = int(pid)
        #: The name of the terminal on its standard input, if that is one.
        self.terminal = terminal or None
        self.writes_to_terminal = writes_to_terminal == "1"
        #: (0, 0) if it has no terminal.
        self.size = Size(int(rows), int(cols))

    def caller(self, actor: Actor = Actor.AGENT) -> HostedCaller:
        return HostedCaller(self.host.client.acting_as(actor), self.origin)

    def table(self, actor: Actor = Actor.AGENT) -> AsyncTable:
        """The server's sessions. New ones get this client's folder and environment."""
        return AsyncTable._using(self.caller(actor))

    @property
    def has_room(self) -> bool:
        return self._line.has_room.is_set()

    async def write(self, output: str | bytes, *, error: bool = False) -> None:
        """Waits while the client is behind."""
        data = output.encode(errors="replace") if isinstance(output, str) else output
        for start in range(0, len(data), CHUNK):
            self._line.send(frames.ERR if error else frames.OUT, data[start : start + CHUNK])
            await self._line.has_room.wait()

    async def read(self, path: str | None, limit: int) -> bytes:
        """A whole file as the client sees it, or with None its standard input. Raises OSError."""
        self._line.send(frames.READ, frames.pack(limit, path or ""))
        data = bytearray()
        while (received := await self._next())[0] != frames.END:
            data += received[1][: limit + 1 - len(data)]
        if code := int(received[1]):
            raise OSError(code, os.strerror(code))
        if len(data) > limit:
            raise InputError(f"{path or 'standard input'} is larger than the limit of {limit:,} bytes")
        return bytes(data)

    @contextlib.contextmanager
    def raw(self, epilogue: str) -> Iterator[None]:
        """The client's terminal is raw meanwhile. The client writes `epilogue` at the end, even if we are killed."""
        is_inner, self._is_raw = self._is_raw, True
        if not is_inner:
            self._line.send(frames.RAW, epilogue.encode())
        try:
            yield
        finally:
            self._is_raw = is_inner
            self._line.send(*(frames.OUT, epilogue.encode()) if is_inner else (frames.COOKED, b""))

    def listen(self) -> None:
        """Has standard input come as `events`, with no change to a terminal."""
        self._line.send(frames.LISTEN)

    async def events(self) -> AsyncIterator[bytes | Size]:
        """In raw mode: keys and changes of size, until the terminal hangs up."""
        while True:
            kind, payload = await self._next()
            if kind == frames.SIZE:
                self.size = Size(*map(int, frames.unpack(payload)))
                yield self.size
            elif payload:
                yield payload
            else:
                return

    def frame_received(self, kind: bytes, payload: bytes) -> None:
        self._input.put_nowait((kind, payload))
        if self._input.qsize() >= MAX_UNREAD:
            self._line.transport.pause_reading()

    async def _next(self) -> tuple[bytes, bytes]:
        if self._input.empty():
            self._line.transport.resume_reading()
        return await self._input.get()
