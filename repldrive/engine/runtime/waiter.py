"""Waiting: a check is run again whenever something happens, until it has an answer or time is up."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.engine.runtime import clock

T = TypeVar("T")

#: Seconds to the first timed check after an event. A program needs about this long to go from its prompt to its read.
FIRST_INTERVAL = 0.001
INTERVAL_GROWTH = 1.4


class Deadline:
    def __init__(self, timeout: float | None, elapsed: float = 0.0) -> None:
        self._began = clock.now() - elapsed
        self.timeout = timeout

    @property
    def remaining(self) -> float:
        return math.inf if self.timeout is None else max(self._began + self.timeout - clock.now(), 0.0)

    def within(self, seconds: float) -> Deadline:
        return Deadline(min(max(seconds, 0.0), self.remaining))

    def at_least(self, seconds: float) -> Deadline:
        """For tidying up, which is done even if the caller's time has run out."""
        return self if self.remaining >= seconds else Deadline(seconds)

    def __str__(self) -> str:
        return f"{self.timeout:g} s" if self.timeout is not None else "no time limit"


class Turnstile:
    """A lock with a deadline, which costs next to nothing when it is free. Leaving its `with` releases it."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._users = 0

    async def enter(self, deadline: Deadline) -> bool:
        self._users += 1
        try:
            if self._users == 1 or deadline.remaining == math.inf:
                return await self._lock.acquire()
            async with asyncio.timeout(deadline.remaining):
                return await self._lock.acquire()
        except BaseException as error:
            self._users -= 1
            if isinstance(error, TimeoutError):
                return False
            raise

    @property
    def is_taken(self) -> bool:
        return self._users > 0

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._users -= 1
        self._lock.release()


class _Watcher(Generic[T]):
    """It has one timer at a time: for its deadline or, if it polls, for its next check."""

    def __init__(
        self, check: Callable[[], T | None], deadline: Deadline, poll: bool, least_interval: Callable[[], float]
    ) -> None:
        self._check, self._deadline, self._poll, self._least_interval = check, deadline, poll, least_interval
        self._timer: asyncio.TimerHandle | None = None
        self.answer: asyncio.Future[T | None] = asyncio.get_running_loop().create_future()
        self._check_after(FIRST_INTERVAL if poll else math.inf)

    def check(self, is_last: bool = False, interval: float = 0.0) -> None:
        if self.answer.done():
            return
        try:
            found = self._check()
        except Exception as error:
            self.answer.set_exception(error)
            return
        if found or is_last or (self._poll and not self._deadline.remaining):
            self.answer.set_result(found or None)
        elif self._poll:
            self._check_after(interval)

    def _check_after(self, interval: float) -> None:
        self.stop()
        interval = max(interval, self._least_interval())
        remaining, following = self._deadline.remaining, max(interval * INTERVAL_GROWTH, FIRST_INTERVAL)
        if (delay := min(interval, remaining)) < math.inf:
            arguments = remaining <= interval, min(following, READY_POLL_INTERVAL)
            self._timer = self.answer.get_loop().call_later(delay, self.check, *arguments)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class Watchers:
    """Checks run inside `notify`, so each sees every state of the screen before the next output replaces it."""

    def __init__(self, least_interval: Callable[[], float] = float) -> None:
        """`least_interval` gives the seconds between timed checks, for times when those are of little use."""
        self._least_interval = least_interval
        self._waiting: dict[_Watcher[Any], None] = {}
        self.closed = False

    def notify(self) -> None:
        for watcher in self._waiting:
            watcher.check(is_last=self.closed)

    def close(self) -> None:
        """Nothing more will happen, so every wait ends."""
        self.closed = True
        self.notify()

    async def until(self, check: Callable[[], T | None], deadline: Deadline, *, poll: bool = False) -> T | None:
        """The check's first true result, or None at the deadline or at exit.

        `poll` is for checks of things that raise no event: they are also run on a timer that slows down.
        """
        found = check()
        if found or self.closed or not deadline.remaining:
            return found or None
        watcher = _Watcher(check, deadline, poll, self._least_interval)
        self._waiting[watcher] = None
        try:
            return await watcher.answer
        finally:
            del self._waiting[watcher]
            watcher.stop()

    async def pause(self, deadline: Deadline) -> None:
        """Lets time pass, unless the program exits."""
        await self.until(lambda: None, deadline)
