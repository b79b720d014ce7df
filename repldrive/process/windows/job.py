"""A Job Object: a program and all that it starts. Windows ends them when its last handle closes, as at our death."""

from __future__ import annotations

import ctypes
import sys
import time
from ctypes import c_int64, c_size_t, c_uint32

assert sys.platform == "win32"

from repldrive import win32

#: The exit code of a program that is killed. Windows has no signals.
KILLED = 1
#: Seconds for the processes to be gone, which a driver's pending request can delay.
KILL_TIMEOUT = 5.0
#: Members that are listed at a time.
MAX_LISTED = 1024

_FOREVER = 0xFFFF_FFFF
_SYNCHRONIZE = 0x10_0000
_ACCOUNTING, _PROCESS_IDS, _EXTENDED_LIMITS = 1, 3, 9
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


class _Accounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION. Times are in units of 100 ns."""

    _fields_ = (("user", c_int64), ("kernel", c_int64), ("this_period", c_int64 * 2), ("counts", c_uint32 * 4))


class Job:
    def __init__(self) -> None:
        self.handle = win32.checked(win32.CreateJobObject(None, None))
        #: A handle of the process that was started. It is closed with the job's.
        self.program = 0
        self._helper = 0
        self._limit(_KILL_ON_JOB_CLOSE)

    def _limit(self, flags: int) -> None:
        limits = _Limits(flags=flags)
        win32.checked(
            win32.SetInformationJobObject(self.handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        )

    def add_helper(self, process: int) -> None:
        """One that is ended with the others, but is not listed among them."""
        win32.checked(win32.AssignProcessToJobObject(self.handle, process))
        self._helper = win32.GetProcessId(process)

    def wait(self) -> int | None:
        """Blocks until the program itself has ended."""
        win32.WaitForSingleObject(self.program, _FOREVER)
        code = c_uint32()
        return code.value if win32.GetExitCodeProcess(self.program, ctypes.byref(code)) else None

    def members(self) -> list[int]:
        found = _Members()
        win32.QueryInformationJobObject(self.handle, _PROCESS_IDS, ctypes.byref(found), ctypes.sizeof(found), None)
        return [pid for pid in found.ids[: found.listed] if pid != self._helper]

    def processor_time(self) -> float:
        """Seconds, for all that have been in it."""
        used = _Accounting()
        win32.checked(
            win32.QueryInformationJobObject(self.handle, _ACCOUNTING, ctypes.byref(used), ctypes.sizeof(used), None)
        )
        if not used.user + used.kernel:  # as always under Wine
            raise OSError(None, "none has been counted")
        return float(used.user + used.kernel) / 1e7

    def end(self, tree: bool) -> list[int]:
        """Blocks until they are gone, and returns the ids of those that are not."""
        if not tree:
            self._limit(0)
            win32.TerminateProcess(self.program, KILLED)
            win32.WaitForSingleObject(self.program, int(KILL_TIMEOUT * 1000))
            return []
        handles = {pid: win32.OpenProcess(_SYNCHRONIZE, False, pid) for pid in self.members()}
        win32.TerminateJobObject(self.handle, KILLED)
        end, survivors = time.monotonic() + KILL_TIMEOUT, []
        for pid, handle in handles.items():
            if handle:
                survivors += [pid] * bool(win32.WaitForSingleObject(handle, int(max(end - time.monotonic(), 0) * 1000)))
                win32.CloseHandle(handle)
        return survivors

    def close(self) -> None:
        for handle in filter(None, (self.handle, self.program)):
            win32.CloseHandle(handle)
        self.handle = self.program = 0
