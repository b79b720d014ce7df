"""Blocking work off a loop, in a way that still works while Python exits."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """`asyncio.to_thread` has few threads, takes no work once the main thread has ended, and holds up the exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    if not start(threading.Thread(target=run, name="repldrive-work", daemon=True)):
        run()
    return await asyncio.wrap_future(outcome)


def start(thread: threading.Thread) -> bool:
    """False if it is too late for a new thread. In Python 3.12 that is so for exit handlers already."""
    if sys.is_finalizing():
        return False
    try:
        thread.start()
    except RuntimeError:
        return False
    return True
