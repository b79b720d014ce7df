"""Starts a background server: one, however many callers race."""

from __future__ import annotations

import contextlib
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock

from repldrive import bundle
from repldrive.constants import SESSION_MARKER
from repldrive.errors import ServerError
from repldrive.transport.address import Address
from repldrive.transport.dialing import Dialed, dial

#: Seconds for a server to start listening, on a machine that is very busy.
START_TIMEOUT = 60.0
#: Seconds between tries of a lock or of the socket, neither of which raises an event.
RETRY = 0.01


def dial_or_start(address: Address, role: str, settings: Mapping[str, float | None] | None = None) -> Dialed:
    if dialed := dial(address, role):
        return dialed
    with locked(address, "start"):
        return dial(address, role) or _start(address, role, settings or {})


@contextlib.contextmanager
def locked(address: Address, purpose: str) -> Iterator[None]:
    address.make_folder()
    lock = filelock.FileLock(address.file(purpose), mode=0o600)
    try:
        lock.acquire(START_TIMEOUT, RETRY)
    except OSError as error:
        raise ServerError(f"cannot start {address}: {error}") from None
    try:
        yield
    finally:
        lock.release()


def _start(address: Address, role: str, settings: Mapping[str, float | None]) -> Dialed:
    log = Path(address.file("log"))
    try:
        argv, env = bundle.helper("repldrive.server.daemon")
        env.pop(SESSION_MARKER, None)  # with that of the session that we may be in, it would be ended with that session
        pid = _spawn_detached([*argv, address.name, json.dumps(settings)], env | {"REPLDRIVE_DIR": address.folder}, log)
    except (OSError, subprocess.CalledProcessError) as error:
        raise ServerError(f"cannot start {address}: {error}") from None
    deadline = time.monotonic() + START_TIMEOUT
    while True:
        had_ended = _has_ended(pid)
        if dialed := dial(address, role):
            return dialed
        if had_ended or time.monotonic() > deadline:
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2] if log.exists() else ""
            raise ServerError(f"{address} did not start. The end of {log}: {last_words or '(nothing)'}")
        time.sleep(RETRY)


def _spawn_detached(argv: list[str], env: dict[str, str], log: Path) -> int:
    if sys.platform == "win32":
        from repldrive.transport.windows import spawn_detached

        return spawn_detached(argv, env, str(log.parent))
    # The shell exits at once, so the server is nobody's descendant and nobody's zombie.
    detach = ["/bin/sh", "-c", '"$@" </dev/null >/dev/null 2>>"$0" & echo $!', str(log), *argv]
    return int(subprocess.check_output(detach, stdin=subprocess.DEVNULL, env=env, cwd="/", start_new_session=True))


def _has_ended(pid: int) -> bool:
    import psutil  # only now, while the server starts

    try:
        return not psutil.pid_exists(pid) or (
            sys.platform != "win32" and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return True
