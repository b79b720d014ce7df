"""The engine's only source of time. It is the running loop's, so a replay can bring a loop whose time is virtual."""

from __future__ import annotations

import asyncio
import selectors
import time
from collections.abc import Callable

#: Virtual time starts here, since 0 stands for "never" throughout the engine.
_EPOCH = 1000.0
#: Each reading of the virtual clock moves it on by this, so that one event is always later than another.
_TICK = 1e-8


def now() -> float:
    # A real loop's time is the monotonic clock's, and a turn reads it some twenty times.
    return asyncio.get_running_loop().time() if VirtualLoop.is_in_use else time.monotonic()


class VirtualLoop(asyncio.SelectorEventLoop):
    """When there is nothing to do, it jumps to its next timer. It serves no I/O and no threads."""

    #: One has been made in this process.
    is_in_use = False

    def __init__(self) -> None:
        VirtualLoop.is_in_use = True
        self._now = _EPOCH
        super().__init__(_JumpingSelector(self._jump))

    def time(self) -> float:
        self._now += _TICK
        return self._now

    def _jump(self, seconds: float) -> None:
        self._now += seconds


class _JumpingSelector(selectors.SelectSelector):
    def __init__(self, jump: Callable[[float], None]) -> None:
        super().__init__()
        self._jump = jump

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout is None:
            raise RuntimeError("every task is waiting, and no timer is set")
        self._jump(timeout)
        return []
