"""Finds every process that a session started, and no other. This runs in the warden.

A process belongs to a session if it descends from a member, is in the program's POSIX session, or carries the session's
marker. On Linux the warden is a subreaper, so a search looks only beneath it, and an orphan with no marker goes with
the last session that is older.
"""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import re
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Iterable

import psutil

from repldrive.constants import SESSION_MARKER
from repldrive.process import procfs

assert sys.platform != "win32"

# A process can shed its environment, its session and its parent, but limits are inherited through all three.
# Linux has ignored this one since 2.4, so its value is free to carry a second copy of the marker.
_RLIMIT_LOCKS = 10
_LOCKS_LIMIT = re.compile(rb"Max file locks\s+(\d+)")
_TAGGED = 1 << 60
# A login, such as su's, resets every limit too. It leaves the timer slack, which is 50,000 ns unless someone sets it,
# so a few more nanoseconds carry a third copy. Only root may read another process's.
_USUAL_SLACK = 50_000
_SLACKS = 5_000
_PR_SET_TIMERSLACK = 29
_PR_SET_CHILD_SUBREAPER = 36

_libc = ctypes.CDLL(None)
_slacks = itertools.cycle(range(_USUAL_SLACK + 1, _USUAL_SLACK + 1 + _SLACKS))


def adopt_orphans() -> bool:
    """Makes this process the parent of whatever its descendants orphan, so that no search need look elsewhere."""
    if sys.platform != "linux" or not procfs.lists_children():
        return False
    return _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _prctl(option: int, value: int) -> bool:
    return bool(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))) == 0)


def free_slack(trees: Iterable[Tree]) -> int:
    """One that none of these has. They are taken in turn, since a process that was spared keeps its own."""
    taken = {tree.slack for tree in trees}
    return next((slack for slack in itertools.islice(_slacks, _SLACKS) if slack not in taken), _USUAL_SLACK)


def tag_this_process(marker: str, slack: int) -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_TIMERSLACK, slack)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(_RLIMIT_LOCKS, (_tag(marker), resource.getrlimit(_RLIMIT_LOCKS)[1]))


def leave_session() -> None:
    """For a server, which must outlive a session that it was started from. Its tag is then no session's."""
    tag_this_process("0", _USUAL_SLACK)


def _tag(marker: str) -> int:
    return _TAGGED | int(marker[:15], 16)


def _tag_of(pid: int) -> int | None:
    with contextlib.suppress(OSError):
        if (limit := _LOCKS_LIMIT.search(procfs.read(f"/proc/{pid}/limits"))) and int(limit[1]) & _TAGGED:
            return int(limit[1])
    return None


def _slack_of(pid: int) -> int | None:
    with contextlib.suppress(OSError, ValueError):
        if _USUAL_SLACK < (slack := int(procfs.read(f"/proc/{pid}/timerslack_ns"))) <= _USUAL_SLACK + _SLACKS:
            return slack
    return None


def _age_mark(pid: int) -> tuple[int, int]:
    """Orders processes by their start, whatever is done to the clock. Within one tick of 10 ms, the ids decide."""
    try:
        return int(procfs.read(f"/proc/{pid}/stat").rpartition(b")")[2].split()[19]), pid
    except (OSError, IndexError):
        return 0, pid


def is_untagged(pid: int) -> bool:
    return _tag_of(pid) is None and _slack_of(pid) is None


class Tree:
    def __init__(self, pid: int, marker: str, *, contained: bool, slack: int | None = None) -> None:
        """`contained` says that all of the tree will stay beneath this process."""
        self.pid = pid
        self.marker = marker
        self.contained = contained
        #: Unlike the marker, it tells sessions apart only beneath this process: every warden uses the same numbers.
        self.slack = slack if contained else None
        self.root_ended_at: float | None = None
        self.began_by_wall_clock = _age_mark(pid)
        # psutil pairs a pid with its start time, so a reused pid is never signalled.
        self._known: set[psutil.Process] = set()

    def members(self, orphans: set[int]) -> list[psutil.Process]:
        """Once seen, a process stays a member, though its parent's death may leave it no sign of that.

        `orphans` are those children of this process that it did not start.
        """
        self._known = {process for process in self._known if self._remains(process)}
        found = self._search_beneath_us(orphans) if self.contained else self._search_everywhere()
        for pid in set(found) - {process.pid for process in self._known}:
            self.take(pid)
        return list(self._known)

    def take(self, pid: int) -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            process.create_time()  # remembered from now on; on macOS it cannot be had once the process has gone
            if self.contained or self._remains(process):
                self._known.add(process)

    def may_have_started(self, pid: int) -> bool:
        return self.began_by_wall_clock <= _age_mark(pid)

    def root_is_running(self) -> bool:
        """For a root that is not our child, and so cannot be waited for."""
        try:
            return self._remains(psutil.Process(self.pid)) and self._is_marked(self.pid)
        except psutil.Error:
            return False

    def _remains(self, process: psutil.Process) -> bool:
        try:
            # A zombie beneath us is about to be reaped. Elsewhere, that is not ours to wait for.
            return process.is_running() and (self.contained or process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False

    def _search_beneath_us(self, orphans: set[int]) -> list[int]:
        root = [] if self.root_ended_at else [self.pid]  # until it is reaped, the id is its own
        return list(procfs.with_descendants([*root, *filter(self.has, orphans)]))

    def _search_everywhere(self) -> list[int]:
        children = defaultdict(list)
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                children[psutil.Process(pid).ppid()].append(pid)
                if self.has(pid):
                    found.append(pid)
        for pid in found:
            found += children.pop(pid, [])
        return found

    def has(self, pid: int) -> bool:
        return any(known.pid == pid for known in self._known) or self._is_in_session(pid) or self._is_marked(pid)

    def _is_in_session(self, pid: int) -> bool:
        try:
            # After the root has gone, its id may come to name someone else's session.
            return os.getsid(pid) == self.pid and psutil.Process(pid).create_time() < (
                self.root_ended_at or time.time() + 1
            )
        except (OSError, psutil.Error):
            return False

    def _is_marked(self, pid: int) -> bool:
        tag = _tag_of(pid)
        if tag == _tag(self.marker) or (tag is None and self.slack is not None and _slack_of(pid) == self.slack):
            return True
        try:
            return psutil.Process(pid).environ().get(SESSION_MARKER) == self.marker
        except (OSError, SystemError, psutil.Error):  # the second is how psutil 7.2.2 reports some refusals on macOS
            return False
