"""ConPTY. Windows' own and the newer one that pywinpty ships have the same three functions."""

from __future__ import annotations

import _winapi
import contextlib
import ctypes
import msvcrt
import os
import sys
import threading
from ctypes import byref
from ctypes.wintypes import _COORD, DWORD, HANDLE, LPVOID
from functools import cache

assert sys.platform == "win32"

from repldrive import win32
from repldrive.process.windows.job import Job
from repldrive.process.windows.relay import READ_LIMIT


class ConPty:
    def __init__(self, library: ctypes.CDLL, rows: int, cols: int) -> None:
        create = win32.function(library, "CreatePseudoConsole", ctypes.HRESULT, _COORD, HANDLE, HANDLE, DWORD, LPVOID)
        self._resize = win32.function(library, "ResizePseudoConsole", ctypes.HRESULT, HANDLE, _COORD)
        self._close = win32.function(library, "ClosePseudoConsole", None, HANDLE)
        self._handle = HANDLE()
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            their_input, our_input = _winapi.CreatePipe(None, 0)
            our_output, their_output = _winapi.CreatePipe(None, READ_LIMIT)
            self.output = msvcrt.open_osfhandle(our_output, os.O_RDONLY | os.O_NOINHERIT)
            self.input = msvcrt.open_osfhandle(our_input, os.O_WRONLY | os.O_NOINHERIT)
            for descriptor, handle in ((self.input, their_input), (self.output, their_output)):
                ours.callback(os.close, descriptor)
                theirs.callback(win32.CloseHandle, handle)  # the console has copies, and ours would hide its end
            with _creating:
                create(_COORD(cols, rows), their_input, their_output, 0, byref(self._handle))
            ours.pop_all()

    def spawn(self, command: win32.Command, job: Job) -> int:
        streams = _wines_streams() if win32.is_wine() else ()
        return win32.create_process(command, job=job.handle, console=self._handle.value or 0, streams=streams)

    def resize(self, rows: int, cols: int) -> None:
        self._resize(self._handle, _COORD(cols, rows))

    def close(self) -> None:
        self._close(self._handle)


# A console's pipes are inheritable while it is being made, and another console must not be given them.
_creating = threading.Lock()


@cache
def _wines_streams() -> tuple[int, int, int]:
    """Windows gives a child its console's streams in place of none. Wine needs these, which follow their holder."""
    access, shared, existing = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 3, _winapi.OPEN_EXISTING
    reading, writing = (
        _winapi.CreateFile(rf"\\?\GLOBALROOT\Device\ConDrv\{name}", access, shared, 0, existing, 0, 0)
        for name in ("Input", "Output")
    )
    return reading, writing, writing
