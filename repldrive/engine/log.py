"""Logging from the engine. A handler is the user's code and may block, so it never runs on the loop."""

from __future__ import annotations

import asyncio
import logging

_logger = logging.getLogger("repldrive")


def log(level: int, message: str, *arguments: object) -> asyncio.Future[None]:
    """Await the result where the record must be out before the caller's call returns."""
    loop = asyncio.get_running_loop()
    if _logger.isEnabledFor(level):
        try:
            return loop.run_in_executor(None, _logger.log, level, message, *arguments)
        except RuntimeError:  # the interpreter is shutting down and starts no more threads
            pass
    nothing = loop.create_future()
    nothing.set_result(None)
    return nothing
