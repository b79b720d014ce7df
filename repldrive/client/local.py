"""An engine in this process."""

from __future__ import annotations

import asyncio
import os
import threading
from concurrent.futures import Future
from typing import TypeVar

from repldrive.engine import loop
from repldrive.engine.engine import Engine
from repldrive.protocol.requests import Actor, Request

T = TypeVar("T")


class _PerProcessEngine:
    """A forked child finds an empty table, and cannot touch its parent's sessions."""

    def __init__(self, max_sessions: int) -> None:
        self._max_sessions = max_sessions
        self._engines: dict[int, Engine] = {}

    def get(self) -> Engine:
        pid = os.getpid()
        return self._engines.get(pid) or self._engines.setdefault(pid, Engine(self._max_sessions))


class LocalClient:
    """A connection to an engine. It acts as one actor for its whole life."""

    def __init__(self, engine: _PerProcessEngine, actor: Actor) -> None:
        self._engine = engine
        self._actor = actor

    @classmethod
    def with_new_engine(cls, max_sessions: int) -> LocalClient:
        return cls(_PerProcessEngine(max_sessions), Actor.AGENT)

    def as_human(self) -> LocalClient:
        return LocalClient(self._engine, Actor.HUMAN)

    def submit(self, request: Request[T]) -> Future[T]:
        """Cancelling the future cancels the request."""
        if threading.current_thread().name == loop.THREAD_NAME:
            raise RuntimeError("repldrive cannot be called from its own thread, for example by a destructor")
        return asyncio.run_coroutine_threadsafe(self._engine.get().handle(request, self._actor), loop.get())
