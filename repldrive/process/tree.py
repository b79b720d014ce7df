"""Finds every process that a session started, and no other. This runs in the warden."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import resource
import sys
import time
from collections import defaultdict

import psutil

from repldrive.constants import SESSION_MARKER
from repldrive.process import procfs

assert sys.platform != "win32"

# A process can shed its environment, its session and its parent, but limits are inherited through all three.
# Linux has ignored this one since 2.4, so its value is free to carry a second copy of the marker.
_RLIMIT_LOCKS = 10
_LOCKS_LIMIT = re.compile(rb"Max file locks\s+(\d+)")
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> bool:
    """Makes this process the parent of whatever its descendants orphan, so that no search need look elsewhere."""
    if sys.platform != "linux" or not procfs.lists_children():
        return False
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0)


def tag_this_process(marker: str) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(_RLIMIT_LOCKS, (_tag(marker), resource.getrlimit(_RLIMIT_LOCKS)[1]))


def untag_this_process() -> None:
    if sys.platform == "linux":
        most = resource.getrlimit(_RLIMIT_LOCKS)[1]
        resource.setrlimit(_RLIMIT_LOCKS, (most, most))


def _tag(marker: str) -> int:
    return 1 << 60 | int(marker[:15], 16)


class Tree:
    def __init__(self, pid: int, marker: str, *, contained: bool) -> None:
        """`contained` says that all of the tree will stay beneath this process."""
        self.pid = pid
        self.marker = marker
        self.contained = contained
        self.root_ended_at: float | None = None
        # psutil pairs a pid with its start time, so a reused pid is never signalled.
        self._known: set[psutil.Process] = set()

    def members(self, orphans: set[int]) -> list[psutil.Process]:
        """Once seen, a process stays a member, though its parent's death may leave it no sign of that.

        `orphans` are those children of this process that it did not start.
        """
        self._known = {process for process in self._known if self._remains(process)}
        found = self._search_beneath_us(orphans) if self.contained else self._search_everywhere()
        for pid in set(found) - {process.pid for process in self._known}:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                process.create_time()  # remembered from now on; on macOS it cannot be had once the process has gone
                if self.contained or self._remains(process):
                    self._known.add(process)
        return list(self._known)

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
        return list(procfs.with_descendants([*root, *filter(self._belongs, orphans)]))

    def _search_everywhere(self) -> list[int]:
        children = defaultdict(list)
        found = []
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error):
                children[psutil.Process(pid).ppid()].append(pid)
                if self._belongs(pid):
                    found.append(pid)
        for pid in found:
            found += children.pop(pid, [])
        return found

    def _belongs(self, pid: int) -> bool:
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
        with contextlib.suppress(OSError):
            limit = _LOCKS_LIMIT.search(procfs.read(f"/proc/{pid}/limits"))
            if limit and int(limit[1]) == _tag(self.marker):
                return True
        try:
            return psutil.Process(pid).environ().get(SESSION_MARKER) == self.marker
        except (OSError, SystemError, psutil.Error):  # the second is how psutil 7.2.2 reports some refusals on macOS
            return False
