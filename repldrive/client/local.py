"""An engine in this process."""

from __future__ import annotations

import os
from typing import TypeVar

from repldrive.engine.engine import Engine
from repldrive.protocol.requests import Actor, Request

T = TypeVar("T")


class _PerProcessEngine:
    """A forked child finds an empty table, and cannot touch its parent's sessions."""

    def __init__(self, max_sessions: int, idle_timeout: float | None) -> None:
        self._settings = max_sessions, idle_timeout
        self._engines: dict[int, Engine] = {}

    def get(self) -> Engine:
        pid = os.getpid()
        return self._engines.get(pid) or self._engines.setdefault(pid, Engine(*self._settings))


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

    async def handle(self, request: Request[T]) -> T:
        return await self.engine.handle(request, self._actor)
