"""The two ways to wait for a request, and how a blocking method is made from a coroutine."""

from __future__ import annotations

import asyncio
import functools
import sys
from collections.abc import Callable, Coroutine
from concurrent import futures
from typing import Any, Concatenate, ParamSpec, TypeVar

from repldrive.client.local import LocalClient
from repldrive.constants import READY_POLL_INTERVAL
from repldrive.errors import ReplDriveError
from repldrive.protocol.requests import Request

T = TypeVar("T")
P = ParamSpec("P")


class Caller:
    """Awaits a request's future on the caller's own loop."""

    def __init__(self, client: LocalClient) -> None:
        self.client = client

    async def __call__(self, request: Request[T]) -> T:
        return await asyncio.wrap_future(self.client.submit(request))

    def as_human(self) -> Caller:
        return type(self)(self.client.as_human())


class BlockingCaller(Caller):
    """Waits for the same future without ever suspending, so a coroutine that uses it needs no loop."""

    async def __call__(self, request: Request[T]) -> T:
        future = self.client.submit(request)
        try:
            # On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
            while sys.platform == "win32" and not futures.wait([future], READY_POLL_INTERVAL).done:
                pass
            return future.result()
        except ReplDriveError as error:
            raise error.with_traceback(None)  # noqa: B904 (the engine's frames would only bury the message)
        except BaseException:
            future.cancel()  # after Ctrl-C; it does nothing to a finished one
            raise
        finally:
            del future  # an error's traceback holds this frame, and the future holds the error


def finish(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose only awaits are on a BlockingCaller."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise AssertionError("a blocking call suspended")


def blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    """The method for a class that keeps its awaitable twin in `_aio`. Signature and docstring carry over."""

    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return finish(method(self._aio, *args, **kwargs))

    call.__qualname__ = call.__qualname__.removeprefix("Async")
    return call
