"""The ways to wait for a request."""

from __future__ import annotations

import asyncio
import copy
import threading
import weakref
from collections.abc import Coroutine
from typing import Any, Self, TypeVar, cast

from repldrive.client.errands import Errand, await_on_own_loop, block_on, cannot_wait
from repldrive.client.interface import Client
from repldrive.errors import ReplDriveError
from repldrive.process import launch
from repldrive.protocol.requests import Actor, Kill, KillAll, Launch, Origin, Prepare, Recipe, Request

T = TypeVar("T")

__tracebackhide__ = True  # for pytest


class Caller:
    """Awaits a request on the caller's own loop."""

    def __init__(self, client: Client) -> None:
        self.client = client
        #: By a session's id, the event that its exit will set.
        self.exit_events: weakref.WeakValueDictionary[str, threading.Event] = weakref.WeakValueDictionary()

    async def __call__(self, request: Request[T]) -> T:
        return await self.run(self.client.handle(request))

    async def run(self, job: Coroutine[Any, Any, T]) -> T:
        return await await_on_own_loop(job)

    async def prepare(self, recipe: Recipe) -> Launch:
        return await self(Prepare(recipe)) if self.client.is_far else launch.prepare(recipe, launch.own_origin())

    def acting_as(self, actor: Actor) -> Self:
        other = copy.copy(self)
        other.client = self.client.acting_as(actor)
        return other


class BlockingCaller(Caller):
    """Waits for it without ever suspending, so a coroutine that uses it needs no loop."""

    async def __call__(self, request: Request[T]) -> T:
        if isinstance(request, Kill | KillAll) and cannot_wait():
            Errand(self.client.handle(request), lambda: None)
            return cast(T, None)
        return await self.run(self.client.handle(request))

    async def run(self, job: Coroutine[Any, Any, T]) -> T:
        try:
            return block_on(job)
        except ReplDriveError as error:
            raise error.with_traceback(None)  # noqa: B904 (the engine's frames would only bury the message)


class HostedCaller(Caller):
    """For a front end that a server runs on the engine's own loop, for a caller who stands at `origin`."""

    def __init__(self, client: Client, origin: Origin) -> None:
        super().__init__(client)
        self.origin = origin

    async def run(self, job: Coroutine[Any, Any, T]) -> T:
        return await job

    async def prepare(self, recipe: Recipe) -> Launch:
        return await asyncio.to_thread(launch.prepare, recipe, self.origin)


def without_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose only awaits are on a BlockingCaller."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise AssertionError("a blocking call suspended")
