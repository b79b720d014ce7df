"""The few calls of the Windows API that the standard library lacks."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Mapping, Sequence
from ctypes import byref, c_size_t, c_void_p, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, LPWSTR, UINT
from typing import Any, NamedTuple

assert sys.platform == "win32"

# Our own instance, so that these prototypes cannot clash with the host's.
kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def function(library: ctypes.CDLL, name: str, returns: Any, *takes: Any) -> Any:
    found = getattr(library, name)
    found.restype, found.argtypes = returns, takes
    return found


def checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


def is_wine() -> bool:
    return hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


AssignProcessToJobObject = function(kernel32, "AssignProcessToJobObject", BOOL, HANDLE, HANDLE)
CloseHandle = function(kernel32, "CloseHandle", BOOL, HANDLE)
CreateJobObject = function(kernel32, "CreateJobObjectW", HANDLE, LPVOID, LPVOID)
GetExitCodeProcess = function(kernel32, "GetExitCodeProcess", BOOL, HANDLE, LPVOID)
GetProcessId = function(kernel32, "GetProcessId", DWORD, HANDLE)
OpenProcess = function(kernel32, "OpenProcess", HANDLE, DWORD, BOOL, DWORD)
QueryInformationJobObject = function(kernel32, "QueryInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID)
SetConsoleCtrlHandler = function(kernel32, "SetConsoleCtrlHandler", BOOL, LPVOID, BOOL)
SetInformationJobObject = function(kernel32, "SetInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD)
TerminateJobObject = function(kernel32, "TerminateJobObject", BOOL, HANDLE, UINT)
TerminateProcess = function(kernel32, "TerminateProcess", BOOL, HANDLE, UINT)
WaitForSingleObject = function(kernel32, "WaitForSingleObject", DWORD, HANDLE, DWORD)

_begin_attributes = function(kernel32, "InitializeProcThreadAttributeList", BOOL, LPVOID, DWORD, DWORD, LPVOID)
_end_attributes = function(kernel32, "DeleteProcThreadAttributeList", None, LPVOID)
_set_attribute = function(
    kernel32, "UpdateProcThreadAttribute", BOOL, LPVOID, DWORD, c_size_t, LPVOID, c_size_t, LPVOID, LPVOID
)
_create_process = function(
    kernel32, "CreateProcessW", BOOL, LPCWSTR, LPWSTR, LPVOID, LPVOID, BOOL, DWORD, LPVOID, LPCWSTR, LPVOID, LPVOID
)

_UNICODE_ENVIRONMENT, _EXTENDED_STARTUP, _USE_STANDARD_HANDLES = 0x400, 0x8_0000, 0x100
_PARENT_PROCESS, _JOB_LIST, _PSEUDOCONSOLE = 0x2_0000, 0x2_000D, 0x2_0016


class _Startup(ctypes.Structure):
    """STARTUPINFOEXW"""

    _fields_ = (
        ("size", DWORD),
        ("names", c_void_p * 3),
        ("window", DWORD * 7),
        ("flags", DWORD),
        ("show", DWORD),
        ("reserved", c_void_p),
        ("streams", HANDLE * 3),
        ("attributes", c_void_p),
    )


class _Created(ctypes.Structure):
    """PROCESS_INFORMATION"""

    _fields_ = (("process", HANDLE), ("thread", HANDLE), ("ids", DWORD * 2))


class Command(NamedTuple):
    line: str
    env: Mapping[str, str]
    cwd: str

    def environment_block(self) -> ctypes.Array[ctypes.c_wchar]:
        """Windows requires the names in order, without regard to case."""
        entries = (f"{name}={self.env[name]}\0" for name in sorted(self.env, key=str.upper))
        return ctypes.create_unicode_buffer("".join(entries) + "\0")


def create_process(
    command: Command, flags: int = 0, *, parent: int = 0, job: int = 0, console: int = 0, streams: Sequence[int] = ()
) -> int:
    """Takes handles, and returns one. The process inherits none of ours, not even the standard streams."""
    values = {_PARENT_PROCESS: HANDLE(parent), _JOB_LIST: HANDLE(job), _PSEUDOCONSOLE: HANDLE(console)}
    size, created = c_size_t(), _Created()
    _begin_attributes(None, len(values), 0, byref(size))
    attributes = ctypes.create_string_buffer(size.value)
    checked(_begin_attributes(attributes, len(values), 0, byref(size)))
    try:
        for name, value in values.items():
            if value:
                given = value if name == _PSEUDOCONSOLE else byref(value)
                checked(_set_attribute(attributes, 0, name, given, sizeof(value), None, None))
        startup = _Startup(size=sizeof(_Startup), flags=_USE_STANDARD_HANDLES, streams=(*streams,))
        startup.attributes = ctypes.addressof(attributes)
        line, env = ctypes.create_unicode_buffer(command.line), command.environment_block()
        flags |= _UNICODE_ENVIRONMENT | _EXTENDED_STARTUP
        checked(_create_process(None, line, None, None, False, flags, env, command.cwd, byref(startup), byref(created)))
    finally:
        _end_attributes(attributes)
    CloseHandle(created.thread)
    return int(created.process)
