"""A line on standard error that shows how a long job is going."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

#: Seconds between updates, and before the first, so that a quick job shows none.
TICK = 0.25


@contextlib.contextmanager
def showing(describe: Callable[[], str]) -> Iterator[None]:
    """Only on a terminal. The line is erased at the end."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def show() -> None:
        line = ""
        while not done.wait(TICK):
            line = describe()
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        if line:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    ticker = threading.Thread(target=show, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
