"""Events one at a time, from requests that return them in batches."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable

from repldrive.api.calling import Caller
from repldrive.protocol.events import Event
from repldrive.protocol.requests import Request


async def one_by_one(
    call: Caller, ask: Callable[[int | None], Request[list[Event]]], since: int | None
) -> AsyncIterator[Event]:
    while events := await call(ask(since)):
        since = events[-1].cursor
        for event in events:
            yield event
