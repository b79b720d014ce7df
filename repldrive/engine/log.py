"""Logging from the engine. A handler is the user's code and may block, so it never runs on the loop."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

AUDIT_VERSION = 1

_logger = logging.getLogger("repldrive")
_audit_logger = logging.getLogger("repldrive.audit")

# One thread, so that records keep their order; one for each loop, so that a forked child has its own.
_writers: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, ThreadPoolExecutor] = weakref.WeakKeyDictionary()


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
        writer = _writers.get(loop) or _writers.setdefault(loop, ThreadPoolExecutor(1, "repldrive-log"))
        try:
            return loop.run_in_executor(writer, logger.log, level, message, *arguments)
        except RuntimeError:  # the interpreter is shutting down and starts no more threads
            pass
    nothing = loop.create_future()
    nothing.set_result(None)
    return nothing
