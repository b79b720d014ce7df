"""Starts a program on a pseudo-console of the kind that is asked for. It blocks.

pywinpty supplies the libraries, and they are called directly. Its own API decodes each read alone, which destroys a
character that is split, and reads without limit.
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib.util
import os
import sys
from pathlib import Path
from typing import Protocol

assert sys.platform == "win32"

from repldrive import win32
from repldrive.errors import InputError, SpawnError
from repldrive.process.windows import commandline, lookup
from repldrive.process.windows.conpty import ConPty
from repldrive.process.windows.job import Job
from repldrive.process.windows.machine import this_machine
from repldrive.process.windows.winpty import WinPty
from repldrive.protocol.requests import Launch

BACKEND = "REPLDRIVE_BACKEND"


class Console(Protocol):
    #: File descriptors that carry UTF-8. Whoever uses them closes them.
    output: int
    input: int

    def spawn(self, command: win32.Command, job: Job) -> int:
        """Returns a handle of the process, which is in the job from its first instruction."""

    def resize(self, rows: int, cols: int) -> None: ...

    def close(self) -> None:
        """Ends whatever is still attached, and then the output. It may block until that has been read."""


def backend() -> str:
    name = os.environ.get(BACKEND, "").strip().lower() or "conpty"
    if name not in ("conpty", "system", "winpty"):
        raise InputError(f"{BACKEND} must be conpty, system or winpty; got {os.environ[BACKEND]!r}")
    return name


def library() -> Path | None:
    """None for Windows' own ConPTY. pywinpty 2 ships no other, and the one in 3 needs a driver that Wine lacks."""
    if backend() == "system":
        return None
    spec = importlib.util.find_spec("winpty")
    if not (spec and spec.origin):
        raise SpawnError(f"pywinpty is not installed. Install it, or set {BACKEND}=system for Windows' own ConPTY")
    path = Path(spec.origin).with_name(f"{backend()}.dll")
    return path if backend() == "winpty" or (path.is_file() and not win32.is_wine()) else None


def start(launch: Launch, rows: int, cols: int) -> tuple[Console, Job]:
    machine = this_machine(launch.env)
    reader = lookup.reader_of(launch.program, machine)
    program, arguments = commandline.join(launch.program, launch.argv[1:], reader, machine.comspec)
    command = win32.Command(f'"{program}" {arguments}'.rstrip(" "), launch.env, launch.cwd)
    win32.SetConsoleCtrlHandler(None, False)  # a child inherits the flag that ignores Ctrl-C
    with contextlib.ExitStack() as undo:
        job = Job()
        undo.callback(job.close)
        console = _open(rows, cols)
        undo.callback(console.close)
        for descriptor in (console.output, console.input):
            undo.callback(os.close, descriptor)
        job.program = console.spawn(command, job)
        undo.pop_all()
    return console, job


def _open(rows: int, cols: int) -> Console:
    name, path = backend(), library()
    try:
        if name == "winpty":
            return WinPty(ctypes.CDLL(str(path)), rows, cols)
        return ConPty(ctypes.WinDLL(str(path or "kernel32")), rows, cols)
    except (OSError, AttributeError) as error:  # the last, from a Windows that has no ConPTY
        others = f"{BACKEND}=system uses Windows' own ConPTY, and winpty works before Windows 10 1809"
        raise SpawnError(f"cannot open a console with {path or 'ConPTY'}: {error}. {others}") from None
