"""Starts a program on a pseudo-console, and leaves the host's own console as it was. It blocks."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import threading
from collections.abc import Iterator
from functools import cache

assert sys.platform == "win32"

from winpty import PTY, Backend, WinptyError

from repldrive.errors import InputError, SpawnError
from repldrive.process.windows import commandline, lookup
from repldrive.process.windows import kernel32 as k
from repldrive.process.windows.job import Job
from repldrive.process.windows.machine import this_machine
from repldrive.protocol.requests import Launch

BACKEND = "REPLDRIVE_BACKEND"

_BACKENDS = {"conpty": Backend.ConPTY, "winpty": Backend.WinPTY}
_STANDARD_HANDLES = {0xFFFF_FFF6: "Input", 0xFFFF_FFF5: "Output", 0xFFFF_FFF4: "Output"}
_lock = threading.Lock()


def backend() -> str:
    name = os.environ.get(BACKEND, "").strip().lower() or "conpty"
    if name not in _BACKENDS:
        raise InputError(f"{BACKEND} must be conpty or winpty; got {os.environ[BACKEND]!r}")
    return name


def start(launch: Launch, rows: int, cols: int) -> tuple[PTY, Job]:
    name, machine = backend(), this_machine(launch.env)
    reader = lookup.reader_of(launch.program, machine)
    program, arguments = commandline.join(launch.program, launch.argv[1:], reader, machine.comspec)
    if name == "conpty":  # pywinpty joins the two as they are; WinPTY is given them apart
        program = f'"{program}"'
    with contextlib.ExitStack() as undo:
        job = Job()
        undo.callback(job.close)
        with _lock, _host_handles_kept():
            pty = _open(name, rows, cols)
            _hide_standard_handles()
            k.SetConsoleCtrlHandler(None, False)  # a child inherits the flag that ignores Ctrl-C
            try:
                pty.spawn(program, arguments or None, launch.cwd, commandline.environment_block(launch.env))
            except WinptyError as error:
                raise SpawnError(f"cannot start {launch.program}: {error}") from None
        assert pty.pid
        job.adopt(pty.pid)
        undo.pop_all()
    return pty, job


def _open(name: str, rows: int, cols: int) -> PTY:
    _own_a_console()
    try:
        return PTY(cols, rows, backend=_BACKENDS[name])  # with none, it would fall back on WinPTY in silence
    except WinptyError as error:
        advice = f" It needs Windows 10 1809 or later; {BACKEND}=winpty is the older way." * (name == "conpty")
        raise SpawnError(
            f"cannot open a {name} console: {str(error).rstrip('.') or 'no reason was given'}.{advice}"
        ) from None


def _own_a_console() -> None:
    """Otherwise pywinpty makes one, and frees it with this session while others still need it."""
    try:
        os.close(os.open("CONOUT$", os.O_RDWR))
    except OSError:
        k.FreeConsole()
        if k.AllocConsole() and (window := k.GetConsoleWindow()):
            ctypes.WinDLL("user32").ShowWindow(ctypes.c_void_p(window), 0)


@contextlib.contextmanager
def _host_handles_kept() -> Iterator[None]:
    """Before 3.1, pywinpty replaces them for good."""
    saved = {number: k.GetStdHandle(number) for number in _STANDARD_HANDLES}
    try:
        yield
    finally:
        for number, handle in saved.items():
            k.SetStdHandle(number, handle)


def _hide_standard_handles() -> None:
    """If the host's are pipes or files, a child would get those and not its console."""
    for number, direction in _STANDARD_HANDLES.items():
        k.SetStdHandle(number, _wine_handle(direction) if is_wine() else None)


def is_wine() -> bool:
    return hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


@cache
def _wine_handle(direction: str) -> int:
    """Wine gives a child nothing in place of no handle. This kind follows whichever console its holder is on."""
    import _winapi

    access, shared = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 3
    return _winapi.CreateFile(rf"\\?\GLOBALROOT\Device\ConDrv\{direction}", access, shared, 0, 3, 0, 0)
