"""The life of a background server."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import signal
import sys

from repldrive.client.errands import block_on
from repldrive.client.local import LocalClient, start_warden_early
from repldrive.constants import VERSION
from repldrive.server import logs
from repldrive.transport.address import Address

#: Running sessions, unless `server start` says otherwise.
MAX_SESSIONS = 1000
#: Seconds without a session or a client after which a server that started by itself leaves.
LINGER = 30.0
#: Descriptors wanted for clients and the like, beside two for each session.
SPARE_DESCRIPTORS = 1024

_logger = logging.getLogger("repldrive")


def main() -> None:
    name, settings = sys.argv[1:]
    try:
        run(Address(name), **json.loads(settings))
    except Exception:
        _logger.exception("the server failed")
        sys.exit(1)


def run(
    address: Address,
    max_sessions: int = MAX_SESSIONS,
    linger: float | None = LINGER,
    idle_timeout: float | None = None,
) -> None:
    address.make_folder()
    _prepare_process(max_sessions)
    logs.keep_log(address)
    start_warden_early()
    from repldrive.server.listener import Server

    server = Server(address, LocalClient.with_new_engine(max_sessions, idle_timeout), "background", linger)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    server.bind()
    try:
        _logger.info("repldrive %s listens at %s", VERSION, address.path)
        block_on(server.start())
        while not server.finished.wait(5.0 if sys.platform == "win32" else None):
            pass  # on Windows, a signal cannot interrupt a wait that has no time limit
    except SystemExit as signalled:
        _logger.info("ended by signal %s", int(signalled.code or 0) - 128)
    finally:
        block_on(server.stop())
        _logger.info("stopped")


def _prepare_process(max_sessions: int) -> None:
    os.umask(0o077)
    if sys.platform != "win32":
        import resource

        from repldrive.process import tree

        tree.leave_session()
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * max_sessions + SPARE_DESCRIPTORS
        with contextlib.suppress(ValueError, OSError):
            if 0 <= soft < wanted:
                resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))
