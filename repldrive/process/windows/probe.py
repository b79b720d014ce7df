"""A helper process that looks at consoles. A process can be attached to only one, and the host must keep its own.

It reads lines of `look PID` or `discard PID`, and answers each with `MODE UNREAD`, or with `! PROBLEM`.
"""

from __future__ import annotations

import ctypes
import msvcrt
import sys
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, WORD

assert sys.platform == "win32"

from repldrive import win32

#: Events that are looked through for a key.
MAX_PEEKED = 64

_AttachConsole = win32.function(win32.kernel32, "AttachConsole", BOOL, DWORD)
_FreeConsole = win32.function(win32.kernel32, "FreeConsole", BOOL)
_GetConsoleMode = win32.function(win32.kernel32, "GetConsoleMode", BOOL, HANDLE, LPVOID)
_PeekConsoleInput = win32.function(win32.kernel32, "PeekConsoleInputW", BOOL, HANDLE, LPVOID, DWORD, LPVOID)
_FlushConsoleInputBuffer = win32.function(win32.kernel32, "FlushConsoleInputBuffer", BOOL, HANDLE)

_KEY_EVENT = 1


class _Event(ctypes.Structure):
    """INPUT_RECORD, as it is for a key."""

    _fields_ = (("kind", WORD), ("is_down", BOOL), ("codes", WORD * 3), ("character", WORD), ("modifiers", DWORD))


def main() -> None:
    _FreeConsole()
    win32.SetConsoleCtrlHandler(None, True)  # a Ctrl-C goes to all who are attached at that moment
    with open(0, "rb", closefd=False) as requests, open(1, "wb", buffering=0, closefd=False) as answers:
        for request in requests:
            action, pid = request.split()
            try:
                answer = _visit(int(pid), discard=action == b"discard")
            except OSError as error:
                answer = "! " + " ".join(str(error.strerror).split())
            answers.write(f"{answer}\n".encode())


def _visit(pid: int, *, discard: bool) -> str:
    win32.checked(_AttachConsole(pid))
    try:
        with open("CONIN$", "r+b", buffering=0) as keyboard:
            handle = msvcrt.get_osfhandle(keyboard.fileno())
            mode, count, events = DWORD(), DWORD(), (_Event * MAX_PEEKED)()
            if discard:
                win32.checked(_FlushConsoleInputBuffer(handle))
            win32.checked(_GetConsoleMode(handle, byref(mode)))
            win32.checked(_PeekConsoleInput(handle, events, MAX_PEEKED, byref(count)))
    finally:
        _FreeConsole()
    # The release of the last key stays behind when a line has been read.
    unread = sum(
        event.kind == _KEY_EVENT and bool(event.is_down and event.character) for event in events[: count.value]
    )
    return f"{mode.value} {unread}"
