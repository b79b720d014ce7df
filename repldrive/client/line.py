"""One end of a connection, on the engine's loop: frames in, frames out."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from typing import cast

from repldrive.transport import frames


class Line(asyncio.Protocol, ABC):
    """A subclass says what the frames mean. One that raises ValueError there ends the connection, and only that."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.received = bytearray()
        self.has_room = asyncio.Event()
        self.has_room.set()

    @abstractmethod
    def frame_received(self, kind: bytes, payload: bytes) -> None: ...

    @abstractmethod
    def malformed(self, error: ValueError) -> None: ...

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        if not self.transport.is_closing():
            self.transport.write(frames.frame(kind, payload))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        try:
            while not self.transport.is_closing() and (taken := frames.take_frame(self.received)):
                self.frame_received(*taken)
        except ValueError as error:
            self.malformed(error)
            self.transport.abort()

    def pause_writing(self) -> None:
        self.has_room.clear()

    def resume_writing(self) -> None:
        self.has_room.set()
