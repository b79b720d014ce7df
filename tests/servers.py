"""Servers that are a test's own, and the commands that reach them."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

import repldrive as rd
from repldrive.transport.address import Address
from repldrive.transport.dialing import dial
from repldrive.transport.frames import COMMAND_ROLE

REPLDRIVE = [sys.executable, "-m", "repldrive"]


def cli(*arguments, stdin="", **options):
    done = subprocess.run(
        [*REPLDRIVE, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def server_facts(name="default"):
    return json.loads(cli("-L", name, "server", "status", "--json").stdout)


def server_process(name="default"):
    dialed = dial(Address(name), COMMAND_ROLE)
    if dialed is None:
        return None
    dialed.socket.close()
    return psutil.Process(dialed.pid)


@contextlib.contextmanager
def private_servers(monkeypatch):
    """Every server that is started meanwhile lives in a folder of its own, and is stopped at the end."""
    # Not in tmp_path, which can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rd-", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("REPLDRIVE_DIR", folder)
        monkeypatch.delenv("REPLDRIVE_SERVER", raising=False)
        try:
            yield Path(folder)
        finally:
            monkeypatch.setenv("REPLDRIVE_DIR", folder)
            Path(folder).chmod(0o700)
            for path in Path(folder).iterdir():
                if path.suffix in (".sock", ".port") and (process := server_process(path.stem)):
                    if process.pid != psutil.Process().pid:
                        process.terminate()
                        wait_until_ended(process)


def suspend(process):
    """The signal takes effect only once one of its threads gets to run, and until then the others go on."""
    process.suspend()
    while process.status() != psutil.STATUS_STOPPED:
        os.sched_yield()


def wait_until_ended(process):
    """It is nobody's child, and in a container it may stay a zombie."""
    for _ in range(3000):
        with contextlib.suppress(psutil.TimeoutExpired):
            return process.wait(0.01)
        with contextlib.suppress(psutil.NoSuchProcess):
            if sys.platform != "win32" and process.status() == psutil.STATUS_ZOMBIE:
                return None
    raise AssertionError(f"{process} is still running")


@pytest.fixture
def servers(monkeypatch):
    with private_servers(monkeypatch) as folder:
        yield folder


@pytest.fixture
def server(servers):
    """A connection to a background server."""
    with rd.connect() as connection:
        yield connection
