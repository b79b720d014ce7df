"""A Job Object: a program and all that it starts. Windows ends them when its last handle closes, as at our death."""

from __future__ import annotations

import contextlib
import ctypes
import sys
import time
from ctypes import c_int64, c_size_t, c_uint32

assert sys.platform == "win32"

import psutil

from repldrive.process.windows import kernel32 as k

#: The exit code of a program that is killed. Windows has no signals.
KILLED = 1
#: Seconds for the processes to be gone, which a driver's pending request can delay.
KILL_TIMEOUT = 5.0
#: Members that are listed at a time.
MAX_LISTED = 1024

_FOREVER = 0xFFFF_FFFF
_SYNCHRONIZE, _QUERY, _SET_QUOTA, _TERMINATE = 0x10_0000, 0x1000, 0x100, 0x1
_PROCESS_IDS, _EXTENDED_LIMITS = 3, 9
_KILL_ON_JOB_CLOSE = 0x2000


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
        ("io", c_int64 * 6),
        ("memory", c_size_t * 4),
    )


class _Members(ctypes.Structure):
    """JOBOBJECT_BASIC_PROCESS_ID_LIST"""

    _fields_ = (("assigned", c_uint32), ("listed", c_uint32), ("ids", c_size_t * MAX_LISTED))


class Job:
    def __init__(self) -> None:
        self._job = k.checked(k.CreateJobObject(None, None))
        self._program = 0
        self._limit(_KILL_ON_JOB_CLOSE)

    def _limit(self, flags: int) -> None:
        limits = _Limits(flags=flags)
        k.checked(k.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)))

    def adopt(self, pid: int) -> None:
        self._program = k.checked(k.OpenProcess(_SYNCHRONIZE | _QUERY | _SET_QUOTA | _TERMINATE, False, pid))
        if not k.AssignProcessToJobObject(self._job, self._program):
            error = ctypes.WinError(ctypes.get_last_error())
            if k.WaitForSingleObject(self._program, 100):  # it is not that it has ended already
                k.TerminateProcess(self._program, KILLED)
                raise error
        # pywinpty cannot start it suspended, so a quick launcher has a child by now.
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(pid).children(recursive=True):
                if handle := k.OpenProcess(_SET_QUOTA | _TERMINATE, False, child.pid):
                    k.AssignProcessToJobObject(self._job, handle)
                    k.CloseHandle(handle)

    def wait(self) -> int | None:
        """Blocks until the program itself has ended. Unlike pywinpty's, this takes 259 for an exit code too."""
        k.WaitForSingleObject(self._program, _FOREVER)
        code = c_uint32()
        return code.value if k.GetExitCodeProcess(self._program, ctypes.byref(code)) else None

    def members(self) -> list[int]:
        found = _Members()
        k.QueryInformationJobObject(self._job, _PROCESS_IDS, ctypes.byref(found), ctypes.sizeof(found), None)
        return list(found.ids[: found.listed])

    def end(self, tree: bool) -> list[int]:
        """Blocks until they are gone, and returns the ids of those that are not."""
        if not tree:
            self._limit(0)
            k.TerminateProcess(self._program, KILLED)
            k.WaitForSingleObject(self._program, int(KILL_TIMEOUT * 1000))
            return []
        handles = {pid: k.OpenProcess(_SYNCHRONIZE, False, pid) for pid in self.members()}
        k.TerminateJobObject(self._job, KILLED)
        end, survivors = time.monotonic() + KILL_TIMEOUT, []
        for pid, handle in handles.items():
            if handle:
                survivors += [pid] * bool(k.WaitForSingleObject(handle, int(max(end - time.monotonic(), 0) * 1000)))
                k.CloseHandle(handle)
        return survivors

    def close(self) -> None:
        for handle in filter(None, (self._job, self._program)):
            k.CloseHandle(handle)
        self._job = self._program = 0
