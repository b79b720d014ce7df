"""Starts a process that outlives its caller on Windows, and tells whether one is running."""

import _winapi
import os
import sys

from repldrive.constants import SESSION_MARKER

assert sys.platform == "win32"

_QUERY_LIMITED, _CREATE_PROCESS = 0x1000, 0x80
_UNICODE_ENVIRONMENT, _EXTENDED_STARTUP = 0x400, 0x8_0000
_PARENT_PROCESS = 0x2_0000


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

    line, flags = subprocess.list2cmdline(argv), _winapi.CREATE_NO_WINDOW
    if outsider := _ancestor_outside_session():
        return _spawn_as_child_of(outsider, line, env, cwd, flags)
    startup = subprocess.STARTUPINFO(dwFlags=_winapi.STARTF_USESTDHANDLES)  # none, or it would hold our pipes open
    try:
        made = _winapi.CreateProcess(
            None, line, None, None, False, flags | _winapi.CREATE_BREAKAWAY_FROM_JOB, env, cwd, startup
        )
    except PermissionError:  # the job allows none
        made = _winapi.CreateProcess(None, line, None, None, False, flags, env, cwd, startup)
    for handle in made[:2]:
        _winapi.CloseHandle(handle)
    return made[2]


def _ancestor_outside_session() -> int | None:
    import psutil

    if marker := os.environ.get(SESSION_MARKER):
        try:
            ancestors = psutil.Process().parents()
            return next((process.pid for process in ancestors if process.environ().get(SESSION_MARKER) != marker), None)
        except (psutil.Error, OSError):
            pass
    return None


def _spawn_as_child_of(parent: int, line: str, env: dict[str, str], cwd: str, flags: int) -> int:
    """A session's job allows no breaking away, or Git Bash would do it for every command. But a job is inherited
    from the parent, and the parent can be named."""
    import ctypes
    from ctypes import byref, c_size_t, c_uint32, c_void_p, sizeof

    class Startup(ctypes.Structure):  # STARTUPINFOEXW
        _fields_ = (
            ("size", c_uint32),
            ("names", c_void_p * 3),
            ("window", c_uint32 * 7),
            ("flags", c_uint32),
            ("show", c_uint32),
            ("handles", c_void_p * 4),
            ("attributes", c_void_p),
        )

    class Made(ctypes.Structure):  # PROCESS_INFORMATION
        _fields_ = (("handles", c_void_p * 2), ("pid", c_uint32), ("thread", c_uint32))

    kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
    size, made = c_size_t(), Made()
    kernel32.InitializeProcThreadAttributeList(None, 1, 0, byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    startup = Startup(size=sizeof(Startup), flags=_winapi.STARTF_USESTDHANDLES, attributes=ctypes.addressof(attributes))
    block = ctypes.create_unicode_buffer("".join(f"{name}={env[name]}\0" for name in sorted(env, key=str.upper)))
    command, flags = ctypes.create_unicode_buffer(line), flags | _UNICODE_ENVIRONMENT | _EXTENDED_STARTUP
    handle = _winapi.OpenProcess(_CREATE_PROCESS, False, parent)
    value = c_void_p(handle)
    try:
        if not (
            kernel32.InitializeProcThreadAttributeList(attributes, 1, 0, byref(size))
            and kernel32.UpdateProcThreadAttribute(
                attributes, 0, c_size_t(_PARENT_PROCESS), byref(value), c_size_t(sizeof(value)), None, None
            )
            and kernel32.CreateProcessW(None, command, None, None, 0, flags, block, cwd, byref(startup), byref(made))
        ):
            raise ctypes.WinError(ctypes.get_last_error())
    finally:
        _winapi.CloseHandle(handle)
    for made_handle in made.handles:
        _winapi.CloseHandle(made_handle)
    return int(made.pid)
