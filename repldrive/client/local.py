"""An engine in this process."""

from __future__ import annotations

import os
from collections.abc import Coroutine
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from repldrive.engine.runtime import loop
from repldrive.process import spawning
from repldrive.protocol.requests import Actor, New, Request

if TYPE_CHECKING:
    from repldrive.engine.engine import Engine

T = TypeVar("T")


@cache
def _engine_class() -> type[Engine]:
    """It is slow to import. A client of a server never needs it, and others can start the warden meanwhile."""
    from repldrive.engine.engine import Engine

    return Engine


def start_warden_early() -> None:
    loop.get().call_soon_threadsafe(spawning.get_ready)


class _PerProcessEngine:
    """A forked child finds an empty table, and cannot touch its parent's sessions."""

    def __init__(self, max_sessions: int, idle_timeout: float | None) -> None:
        self._settings = max_sessions, idle_timeout
        self._engines: dict[int, Engine] = {}

    def get(self) -> Engine:
        pid = os.getpid()
        return self._engines.get(pid) or self._engines.setdefault(pid, _engine_class()(*self._settings))


class LocalClient:
    is_far = False

    def __init__(self, engine: _PerProcessEngine, actor: Actor) -> None:
        self._engine = engine
        self._actor = actor

    @classmethod
    def with_new_engine(cls, max_sessions: int, idle_timeout: float | None = None) -> LocalClient:
        return cls(_PerProcessEngine(max_sessions, idle_timeout), Actor.AGENT)

    @property
    def engine(self) -> Engine:
        return self._engine.get()

    def acting_as(self, actor: Actor) -> LocalClient:
        return LocalClient(self._engine, actor)

    def handle(self, request: Request[T]) -> Coroutine[Any, Any, T]:
        if isinstance(request, New) and not _engine_class.cache_info().currsize:
            start_warden_early()
        _engine_class()  # here, so that it does not block the loop
        return self._handle(request)

    async def _handle(self, request: Request[T]) -> T:
        return await self.engine.handle(request, self._actor)
