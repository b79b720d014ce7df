"""How another thread, or another loop, gets work onto the engine's loop."""

from __future__ import annotations

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.engine.runtime import loop
from repldrive.errors import ReplDriveError

T = TypeVar("T")

# On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
_PATIENCE = READY_POLL_INTERVAL if sys.platform == "win32" else -1
# A loop holds its tasks only weakly.
_tasks: set[asyncio.Task[None]] = set()


class Errand(Generic[T]):
    """A coroutine, started on the engine's loop.

    `run_coroutine_threadsafe` does the same, but its futures and its extra round of the loop cost more than most
    requests do.
    """

    def __init__(self, job: Coroutine[Any, Any, T], on_done: Callable[[], object]) -> None:
        """`on_done` is called on that loop."""
        self._job, self._on_done, self._loop = job, on_done, loop.get()
        self._value: T
        self._error: BaseException | None = None
        self._loop.call_soon_threadsafe(self._start)

    def _start(self) -> None:
        self._task = self._loop.create_task(self._run())
        _tasks.add(self._task)

    async def _run(self) -> None:
        try:
            self._value = await self._job
        except (Exception, asyncio.CancelledError) as error:
            self._error = error
        _tasks.discard(self._task)
        self._on_done()

    def cancel(self) -> None:
        # A round later, so that the task has begun, and will end by itself.
        self._loop.call_soon_threadsafe(self._loop.call_soon, lambda: self._task.cancel())

    def result(self) -> T:
        error, self._error = self._error, None  # its traceback holds this object
        if error is None:
            return self._value
        try:
            raise error
        finally:
            del error


def cannot_wait() -> bool:
    """The garbage collector runs a destructor in whatever thread it is in, and this is the engine's own."""
    return loop.is_current()


def block_on(job: Coroutine[Any, Any, T]) -> T:
    """Blocks. Ctrl-C cancels the job."""
    if cannot_wait():
        job.close()
        raise RuntimeError("repldrive cannot wait in its own thread, for example in a destructor")
    if loop.is_left_to_caller():
        return _at_exit(job)
    done = threading.Lock()
    done.acquire()
    errand = Errand(job, done.release)
    try:
        while not done.acquire(timeout=_PATIENCE):
            pass
    except BaseException:
        errand.cancel()
        raise
    return errand.result()


def _at_exit(job: Coroutine[Any, Any, T]) -> T:
    is_done = False

    def stop() -> None:
        nonlocal is_done
        is_done = True
        loop.get().stop()

    errand = Errand(job, stop)
    loop.turn_until_stopped()
    if not is_done:
        errand.cancel()
        raise ReplDriveError("this call was given up, since Python is exiting; make it from an atexit handler instead")
    return errand.result()


async def await_on_own_loop(job: Coroutine[Any, Any, T]) -> T:
    if loop.is_left_to_caller():
        return _at_exit(job)
    own, done = asyncio.get_running_loop(), asyncio.Event()

    def wake() -> None:
        with contextlib.suppress(RuntimeError):  # that loop has been closed
            own.call_soon_threadsafe(done.set)

    errand = Errand(job, wake)
    try:
        await done.wait()
    except BaseException:
        errand.cancel()
        raise
    return errand.result()
