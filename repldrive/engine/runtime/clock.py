"""The engine's only source of time. It is the running loop's, so a replay can bring a loop whose time is virtual."""

from __future__ import annotations

import asyncio
import selectors
from collections.abc import Callable

#: Virtual time starts here, since 0 stands for "never" throughout the engine.
_EPOCH = 1000.0
#: Each reading of the virtual clock moves it on by this, so that one event is always later than another.
_TICK = 1e-8


def now() -> float:
    return asyncio.get_running_loop().time()


class VirtualLoop(asyncio.SelectorEventLoop):
    """When there is nothing to do, it jumps to its next timer. It serves no I/O and no threads."""

    def __init__(self) -> None:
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
