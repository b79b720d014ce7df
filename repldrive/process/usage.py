"""How much a process group has run: from libproc on macOS, and from /proc on Linux."""

from __future__ import annotations

import ctypes
import errno
import os
import sys
from collections.abc import Iterator
from ctypes import c_int32, c_uint32, c_uint64
from functools import cache
from itertools import islice

from repldrive.process import procfs
from repldrive.process.interface import MAX_INSPECTED
from repldrive.process.load import Usage

assert sys.platform != "win32"

_IN_GROUP, _TASK_INFO = 2, 4  # PROC_PGRP_ONLY and PROC_PIDTASKINFO


def is_available() -> bool:
    return sys.platform == "darwin" or procfs.lists_children()


def of_group(root: int, group: int) -> Usage:
    """The group is somewhere under `root`. Raises OSError."""
    usages = list(_libproc().usages(group) if sys.platform == "darwin" else _from_procfs(root, group))
    return Usage(sum(usage.seconds for usage in usages), any(usage.is_running for usage in usages))


def _from_procfs(root: int, group: int) -> Iterator[Usage]:
    for pid in islice(procfs.with_descendants([root]), MAX_INSPECTED):
        for thread in procfs.threads(pid):
            try:
                fields = procfs.status(f"/proc/{pid}/task/{thread}")
            except (FileNotFoundError, ProcessLookupError):
                continue
            if int(fields[2]) == group:
                yield Usage((int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), fields[0] == b"R")


class _TaskInfo(ctypes.Structure):
    """struct proc_taskinfo"""

    _fields_ = (
        ("memory", c_uint64 * 2),
        ("user", c_uint64),
        ("system", c_uint64),
        ("of_living_threads", c_uint64 * 2),
        ("counters", c_int32 * 10),
        ("running_threads", c_int32),
        ("priority", c_int32),
    )


class Libproc:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        library.mach_timebase_info(ratio := (c_uint32 * 2)())
        #: Seconds in a unit of its times, which is a nanosecond only on Intel.
        self._tick: float = ratio[0] / ratio[1] / 1e9

    def usages(self, group: int) -> Iterator[Usage]:
        pids, info = (c_int32 * MAX_INSPECTED)(), _TaskInfo()
        size = self._library.proc_listpids(_IN_GROUP, group, pids, ctypes.sizeof(pids))
        for pid in filter(None, pids[: max(size, 0) // ctypes.sizeof(c_int32)]):
            if self._library.proc_pidinfo(pid, _TASK_INFO, c_uint64(0), ctypes.byref(info), ctypes.sizeof(info)) > 0:
                yield Usage((info.user + info.system) * self._tick, info.running_threads > 0)
            elif (code := ctypes.get_errno()) != errno.ESRCH:  # such as one that belongs to root, under sudo
                raise OSError(code, os.strerror(code))


@cache
def _libproc() -> Libproc:
    return Libproc(ctypes.CDLL(None, use_errno=True))  # it is a part of libSystem, which every program has loaded
