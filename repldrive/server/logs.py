"""A server's two logs. Each is bounded."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler

from repldrive.transport.address import Address

#: Bytes in a log, after which it is moved to NAME.1 and begun again.
LOG_SIZE = 4 * 2**20


def keep_log(address: Address) -> None:
    handler = _handler(address.file("log"))
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("repldrive").setLevel(logging.INFO)


@contextlib.contextmanager
def keeping_audit(address: Address) -> Iterator[None]:
    logger, handler = logging.getLogger("repldrive.audit"), _handler(address.file("audit"))
    was_off = not logger.level
    logger.addHandler(handler)
    if was_off:  # then the host has not asked to have what agents type in its own log
        logger.setLevel(logging.INFO)
        logger.propagate = False
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()
        if was_off and not any(isinstance(other, RotatingFileHandler) for other in logger.handlers):
            logger.setLevel(logging.NOTSET)
            logger.propagate = True


def _handler(path: str) -> logging.Handler:
    return RotatingFileHandler(path, maxBytes=LOG_SIZE, backupCount=1, encoding="utf-8", errors="backslashreplace")
