"""The few calls of the Windows API that the standard library lacks."""

from __future__ import annotations

import ctypes
import sys
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, UINT
from typing import Any

assert sys.platform == "win32"

# Our own instance, so that these prototypes cannot clash with the host's.
_library = ctypes.WinDLL("kernel32", use_last_error=True)


def _function(name: str, returns: Any, *takes: Any) -> Any:
    function = getattr(_library, name)
    function.restype, function.argtypes = returns, takes
    return function


AllocConsole = _function("AllocConsole", BOOL)
AssignProcessToJobObject = _function("AssignProcessToJobObject", BOOL, HANDLE, HANDLE)
CloseHandle = _function("CloseHandle", BOOL, HANDLE)
CreateJobObject = _function("CreateJobObjectW", HANDLE, LPVOID, LPVOID)
FreeConsole = _function("FreeConsole", BOOL)
GetConsoleWindow = _function("GetConsoleWindow", HANDLE)
GetExitCodeProcess = _function("GetExitCodeProcess", BOOL, HANDLE, LPVOID)
GetStdHandle = _function("GetStdHandle", HANDLE, DWORD)
OpenProcess = _function("OpenProcess", HANDLE, DWORD, BOOL, DWORD)
QueryInformationJobObject = _function("QueryInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID)
SetConsoleCtrlHandler = _function("SetConsoleCtrlHandler", BOOL, LPVOID, BOOL)
SetInformationJobObject = _function("SetInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD)
SetStdHandle = _function("SetStdHandle", BOOL, DWORD, HANDLE)
TerminateJobObject = _function("TerminateJobObject", BOOL, HANDLE, UINT)
TerminateProcess = _function("TerminateProcess", BOOL, HANDLE, UINT)
WaitForSingleObject = _function("WaitForSingleObject", DWORD, HANDLE, DWORD)


def checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
