"""The weaker view, for systems that do not show what a process waits for: only whether it is using the processor.

That a program computes suggests that it is not waiting for input. That it does not says nothing, since it may sleep.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from repldrive.process.interface import TerminalView

#: Seconds over which the use of the processor is taken. Windows counts it in steps of 16 ms.
WINDOW = 0.1
#: The share of one core from which that counts as work. An idle event loop's timers stay far below it.
BUSY_SHARE = 0.2


def wanted_view() -> Literal["none", "weak", "all"]:
    """A user can take the system's view away, or leave only what macOS has, to see how a program fares."""
    wanted = os.environ.get("REPLDRIVE_KERNEL_VIEW")
    return "none" if wanted == "0" else "weak" if wanted == "weak" else "all"


class Usage(NamedTuple):
    #: Of processor time, so far.
    seconds: float
    #: A thread is running, or is ready to.
    is_running: bool = False


class Meter:
    def __init__(self, sample: Callable[[], Usage], clock: Callable[[], float] = time.monotonic) -> None:
        """`sample` raises OSError if the system will not tell."""
        self._sample, self._clock = sample, clock
        self.restart()

    def restart(self) -> None:
        """At input or output. The work that led up to a prompt must not count against it."""
        self._start: tuple[float, float] | None = None
        self._was_busy = False

    def add_to(self, view: TerminalView) -> TerminalView:
        try:
            usage, now = self._sample(), self._clock()
        except OSError as error:
            return view._replace(problem=view.problem or f"its use of the processor is hidden: {error.strerror}")
        began, used = self._start = self._start or (now, usage.seconds)
        if now - began >= WINDOW:
            self._start, self._was_busy = (now, usage.seconds), usage.seconds - used >= BUSY_SHARE * (now - began)
        return view._replace(is_computing=usage.is_running or self._was_busy)
