"""Logging from the engine. A handler is the user's code and may block, so it runs off the loop until the exit."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import weakref
from concurrent import futures
from datetime import UTC, datetime

AUDIT_VERSION = 1

_logger = logging.getLogger("repldrive")
_audit_logger = logging.getLogger("repldrive.audit")

# One thread, so that records keep their order; one for each loop, so that a forked child has its own.
_writers: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, futures.Executor] = weakref.WeakKeyDictionary()


def log(level: int, message: str, *arguments: object) -> asyncio.Future[None]:
    """Await the result where the record must be out before the caller's call returns."""
    return _emit(_logger, level, message, *arguments)


async def flushed() -> None:
    if writer := _writers.get(loop := asyncio.get_running_loop()):
        with contextlib.suppress(RuntimeError):
            await loop.run_in_executor(writer, int)


def audit(session: str, who: str, what: str, **details: object) -> None:
    if _audit_logger.level:  # it holds what agents typed, so a level that it only inherits does not turn it on
        at = datetime.now(UTC).isoformat(timespec="milliseconds")
        entry = {"version": AUDIT_VERSION, "at": at, "session": session, "who": who, "what": what, **details}
        _emit(_audit_logger, logging.INFO, "%s", json.dumps(entry))


def _emit(logger: logging.Logger, level: int, message: str, *arguments: object) -> asyncio.Future[None]:
    loop = asyncio.get_running_loop()
    if logger.isEnabledFor(level):
        try:
            writer = _writers.get(loop) or _writers.setdefault(loop, futures.ThreadPoolExecutor(1, "repldrive-log"))
            return loop.run_in_executor(writer, logger.log, level, message, *arguments)
        except RuntimeError:  # the main thread has ended, and a pool takes no more work
            logger.log(level, message, *arguments)
    nothing = loop.create_future()
    nothing.set_result(None)
    return nothing
