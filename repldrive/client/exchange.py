"""The caller's end of one open connection: many requests at once, and a watch on the server's signs of life."""

from __future__ import annotations

import asyncio
import itertools
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from repldrive.client.line import Line
from repldrive.errors import InputError, ServerError
from repldrive.protocol import codec
from repldrive.protocol.requests import Request
from repldrive.protocol.results import SessionRef
from repldrive.transport import frames
from repldrive.transport.dialing import gone, unreachable

T = TypeVar("T")


class Exchange(Line):
    def __init__(self, server: str, silence_limit: int, has_ended: Callable[[], bool]) -> None:
        super().__init__()
        self.server = server
        self._silence_limit = silence_limit
        self._has_ended = has_ended
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[tuple[bytes, Any]]] = {}
        # Filled by the garbage collector, on any thread, and sent with the next request.
        self._dropped: deque[str] = deque()
        self._silent_ticks = 0
        self._timer: asyncio.TimerHandle | None = None
        self._why_closed: ServerError | None = None

    async def call(self, request: Request[T]) -> T:
        """Raises ConnectionError if the other end hangs up."""
        loop, number = asyncio.get_running_loop(), next(self._numbers)
        payload = codec.encode(number, request)
        if len(payload) > frames.MAX_FRAME:
            raise InputError(f"the request has {len(payload):,} bytes; a server takes {frames.MAX_FRAME:,}")
        while self._dropped:
            self.send(frames.RELEASE, self._dropped.pop().encode())
        self.send(frames.CALL, payload)
        answer = self._waiting[number] = loop.create_future()
        if self._timer is None:
            self._silent_ticks, self._timer = 0, loop.call_later(frames.HEARTBEAT, self._tick)
        try:
            kind, plain = await answer
        except asyncio.CancelledError:
            self.send(frames.CANCEL, frames.pack(number))
            raise
        finally:
            del self._waiting[number], answer
        try:
            if kind == frames.ERROR:
                raise codec.to_error(plain)
            reply: T = codec.to_reply(request, plain)
        except (TypeError, LookupError) as error:
            raise ServerError(f"{self.server} sent a reply that cannot be read: {error}") from None
        if isinstance(reply, SessionRef):
            weakref.finalize(reply, self._dropped.append, reply.id).atexit = False
        return reply

    def close(self, why: ServerError) -> None:
        self._why_closed = self._why_closed or why
        self.transport.abort()

    def _tick(self) -> None:
        # Ticks are counted, and not time, so that a caller which was itself stopped does not blame the server.
        self._silent_ticks += 1
        self._timer = None
        if self._waiting and self._silent_ticks > 1 and self._has_ended():
            self.close(gone(self.server))
        elif self._waiting and self._silent_ticks >= self._silence_limit:
            self.close(unreachable(self.server, self._silence_limit))
        elif self._waiting:
            self._timer = asyncio.get_running_loop().call_later(frames.HEARTBEAT, self._tick)

    def data_received(self, data: bytes) -> None:
        self._silent_ticks = 0
        super().data_received(data)

    def frame_received(self, kind: bytes, payload: bytes) -> None:
        if kind in (frames.REPLY, frames.ERROR):
            number, plain = codec.decode(payload)
            if (answer := self._waiting.get(number)) and not answer.done():
                answer.set_result((kind, plain))

    def malformed(self, error: ValueError) -> None:
        self.close(ServerError(f"{self.server} sent what cannot be read: {error}"))

    def connection_lost(self, _: Exception | None) -> None:
        why = self._why_closed
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(ServerError(*why.args, **vars(why)) if why else ConnectionResetError())
