"""Starts a process that outlives its caller on Windows, and tells whether one is running."""

import _winapi
import os
import sys

from repldrive.constants import SESSION_MARKER

assert sys.platform == "win32"

_QUERY_LIMITED, _CREATE_PROCESS = 0x1000, 0x80


def is_running(pid: int) -> bool:
    try:
        handle = _winapi.OpenProcess(_QUERY_LIMITED, False, pid)
    except OSError:
        return False
    try:
        return _winapi.GetExitCodeProcess(handle) == _winapi.STILL_ACTIVE
    finally:
        _winapi.CloseHandle(handle)


def spawn_detached(argv: list[str], env: dict[str, str], cwd: str) -> int:
    """With a hidden console of its own, and outside our Job Object if there is a way out."""
    import subprocess

    from repldrive import win32

    command, flags = win32.Command(subprocess.list2cmdline(argv), env, cwd), _winapi.CREATE_NO_WINDOW
    if outsider := _ancestor_outside_session():
        # A session's job allows no breaking away, or Git Bash would do it for every command. But a job is inherited
        # from the parent, and the parent can be named.
        parent = _winapi.OpenProcess(_CREATE_PROCESS, False, outsider)
        try:
            process = win32.create_process(command, flags, parent=parent)
        finally:
            _winapi.CloseHandle(parent)
    else:
        try:
            process = win32.create_process(command, flags | _winapi.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # the job allows none
            process = win32.create_process(command, flags)
    pid: int = win32.GetProcessId(process)
    _winapi.CloseHandle(process)
    return pid


def _ancestor_outside_session() -> int | None:
    import psutil

    if marker := os.environ.get(SESSION_MARKER):
        try:
            # WinPTY's agent has no marker, but is in the session's job.
            ancestors = (each for each in psutil.Process().parents() if "winpty-agent" not in str(each.cmdline()[:1]))
            return next((process.pid for process in ancestors if process.environ().get(SESSION_MARKER) != marker), None)
        except (psutil.Error, OSError):
            pass
    return None
