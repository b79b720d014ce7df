"""Helpers that the tests share."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

import repldrive as rd

ROOT = Path(__file__).parent.parent
PYTHON = [sys.executable, "-q"]
BASH = ["bash", "--norc", "--noprofile"]
#: So that no test depends on, or writes to, the user's own set-up.
PLAIN_ENV = {"PS1": "$ ", "HISTFILE": "", "INPUTRC": os.devnull, "PYTHONSTARTUP": None, "PYTHON_BASIC_REPL": "1"}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what a process is waiting for")
#: For a test that takes seconds of real time. Its trace in tests/traces stands in for it, except with --all.
recorded = pytest.mark.long


def missing(what):
    """`scripts/equip.py` has installed everything, so then a skip would hide a fault."""
    (pytest.fail if os.environ.get("REPLDRIVE_TEST_ALL") else pytest.skip)(f"needs {what}")


def need(name):
    path = shutil.which(name)
    if path and Path(path).parent.name == "shims":  # pyenv has one for each command of every version, active or not
        path = path if subprocess.run([path, "--version"], capture_output=True).returncode != 127 else None
    return path or missing(name)


def program(name, *arguments):
    return [sys.executable, str(ROOT / "tests" / "programs" / f"{name}.py"), *map(str, arguments)]


def child(script):
    return ["bash", "-c", script]


def python(source, *arguments):
    return [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]


def terminal(data, rows=4, cols=10, **options):
    made = rd.Terminal(rows=rows, cols=cols, **options)
    made.feed(data.encode() if isinstance(data, str) else data)
    return made


def mini_term(*arguments, stdin=b"", **options):
    done = subprocess.run(
        [sys.executable, "-m", "repldrive.cli.mini_term", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        **options,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Gate:
    """Holds a child at a point of the test's choosing, so that no test has to race a sleep."""

    def __init__(self, path):
        os.mkfifo(path)
        self.path = path
        #: A shell command that blocks until `open` has finished.
        self.wait = f"read _ < {path}"

    def open(self):
        self.path.write_bytes(b"")
