"""Finds the processes that a terminal's input goes to."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
from itertools import islice

from repldrive.process import procfs
from repldrive.process.interface import MAX_INSPECTED, Member

assert sys.platform != "win32"

_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC


def readers(root: int, group: int, *, through_relays: bool) -> list[Member]:
    """Process group `group`, under `root`. A relay such as sudo hands the input on, to a terminal of its own."""
    import psutil

    try:
        members = [pid for pid in _family(root) if _group_of(pid) == group]
        if through_relays and members and (inner := _inner_terminal(members[0])):
            return readers(*inner, through_relays=True)
        if len(members) == 1 and _may_be_a_copy(members[0]):
            return []
        processes = [psutil.Process(pid) for pid in members]
        parents = {each.ppid() for each in processes}
        return [
            Member(each.pid, each.cmdline(), each.pid not in parents and _may_control_jobs(each.pid, group))
            for each in processes
        ]
    except (psutil.Error, OSError, SystemError):
        return []


def _family(root: int) -> list[int]:
    import psutil

    if procfs.lists_children():
        return list(islice(procfs.with_descendants([root]), MAX_INSPECTED))
    return [root, *(child.pid for child in psutil.Process(root).children(recursive=True))]


def _group_of(pid: int) -> int | None:
    with contextlib.suppress(OSError):
        return os.getpgid(pid)
    return None


def _inner_terminal(relay: int) -> tuple[int, int] | None:
    """The first descendant that is on another terminal, and that terminal's foreground group."""
    own, _ = _terminal_of(relay)
    for pid in _family(relay):
        terminal, group = _terminal_of(pid)
        if terminal not in (0, own) and group > 0:
            return pid, group
    return None


def _terminal_of(pid: int) -> tuple[int, int]:
    terminal, group = _status(pid)[4:6]
    return int(terminal), int(group)


def _may_be_a_copy(pid: int) -> bool:
    """A subshell has its parent's command line, and so has any command until it has been loaded."""
    import psutil

    if sys.platform == "linux":
        return bool(int(_status(pid)[6]) & _FORKED_WITHOUT_EXEC)
    process = psutil.Process(pid)
    return process.cmdline() == psutil.Process(process.ppid()).cmdline()


def _status(pid: int) -> list[bytes]:
    return procfs.status(f"/proc/{pid}")


def _may_control_jobs(pid: int, group: int) -> bool:
    """An interactive shell leads its group, and is neither stopped nor ended by these signals."""
    if pid != group or sys.platform != "linux":
        return pid == group
    ignored, caught = map(int, _status(pid)[30:32])
    return bool(ignored >> signal.SIGTERM - 1 & 1 or (ignored | caught) >> signal.SIGTTOU - 1 & 1)
