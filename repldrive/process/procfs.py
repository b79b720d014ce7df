"""Small reads of Linux's /proc, where psutil has no answer or would scan every process for it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

_PAGE = 4096


def read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        data = os.read(descriptor, _PAGE)
        while len(data) > _PAGE // 2 and (more := os.read(descriptor, _PAGE)):  # a long file comes in whole records
            data += more
        return data
    finally:
        os.close(descriptor)


def status(folder: str) -> list[bytes]:
    """The fields of a process's or a thread's `stat` that follow its name."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()


def lists_children() -> bool:
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


def threads(pid: int) -> list[int]:
    try:
        if os.stat(f"/proc/{pid}/task").st_nlink == 3:  # itself, its parent and one thread; cheaper than a listing
            return [pid]
        return [int(name) for name in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


def children(pid: int) -> list[int]:
    found: list[int] = []
    for thread in threads(pid):
        try:
            found += map(int, read(f"/proc/{pid}/task/{thread}/children").split())
        except OSError:
            continue
    return found


def with_descendants(pids: Iterable[int]) -> Iterator[int]:
    waiting = list(pids)
    for pid in waiting:
        yield pid
        waiting += children(pid)
