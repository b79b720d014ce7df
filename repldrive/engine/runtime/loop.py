"""The one private event loop on which every session of this process lives, to the very end of the process.

It runs in a daemon thread, which Python freezes wherever it stands once the exit handlers are over. Destructors and
suspended generators run after that, and may still call us. So the thread is parked first, and from then on the thread
that is exiting turns the loop itself, for one call at a time.
"""

from __future__ import annotations

import asyncio
import atexit
import os
import sys
import threading
from collections.abc import Callable

from repldrive import threads

THREAD_NAME = "repldrive-engine"
#: Seconds for the loop to finish its round when it is parked.
PARKING_TIME = 5.0
#: Seconds for a call from a destructor at exit, whatever its own timeout. What it waits for may have been torn down.
LAST_CALL_TIME = 30.0


class _Runner:
    def __init__(self) -> None:
        self.loop = asyncio.SelectorEventLoop()  # whatever policy the host has set
        self.parked_by: int | None = None
        self._pid = os.getpid()
        self._thread = threading.Thread(target=self.loop.run_forever, name=THREAD_NAME, daemon=True)
        if not threads.start(self._thread):
            self.parked_by = threading.get_ident()
        else:
            atexit.register(_AfterExitHandlers(self._park))

    def _park(self) -> None:
        if os.getpid() == self._pid:
            self.loop.call_soon_threadsafe(self.loop.stop)
            self._thread.join(PARKING_TIME)
            vars(sys)["_repldrive_loop"] = self.loop  # or it would be collected, in the same sweep as those who call
            self.parked_by = None if self._thread.is_alive() else threading.get_ident()


class _AfterExitHandlers:
    """Handlers that were registered before ours run after it. But atexit lets go of all only when the last has run."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def __call__(self) -> None:
        pass

    def __del__(self) -> None:
        self._action()


_lock = threading.RLock()  # a destructor may call us while it is held
_runner: _Runner | None = None
# A forked child shares its parent's epoll set, so it must never close or collect the parent's loop.
_inherited: list[_Runner | None] = []


def get() -> asyncio.AbstractEventLoop:
    """Starts it on first use."""
    global _runner
    if _runner is None:
        with _lock:
            _runner = _runner or _Runner()
    return _runner.loop


def is_current() -> bool:
    return threading.current_thread().name == THREAD_NAME


def is_left_to_caller() -> bool:
    """The process is exiting, and nothing will turn the loop unless this thread does."""
    return sys.is_finalizing() or (_runner is not None and _runner.parked_by == threading.get_ident())


def turn_until_stopped() -> None:
    """For the thread that is exiting. It gives up at the time limit, or when a callback fails."""
    if _runner is not None and _runner.parked_by is not None:
        loop = _runner.loop
        loop.set_exception_handler(lambda *_: loop.stop())
        limit = loop.call_later(LAST_CALL_TIME, loop.stop)
        loop.run_forever()
        limit.cancel()


def _after_fork() -> None:
    global _lock, _runner
    _inherited.append(_runner)
    _lock, _runner = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
