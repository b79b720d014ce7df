"""Whether a job is waiting for its terminal, read from the system call that each thread sleeps in. Linux only."""

from __future__ import annotations

import errno
import os
import re
import stat
import struct
import sys
from itertools import islice

from repldrive.process import procfs
from repldrive.process.interface import MAX_INSPECTED, Activity
from repldrive.process.load import wanted_view

assert sys.platform != "win32"

_SYSTEM_CALLS = {
    "x86_64": {0: "read", 19: "read", 275: "read", 23: "select", 270: "select", 7: "poll", 271: "ppoll"}
    | dict.fromkeys((232, 281, 441), "epoll"),
    "aarch64": {63: "read", 65: "read", 76: "read", 72: "select", 73: "ppoll", 22: "epoll", 441: "epoll"},
}.get(os.uname().machine if sys.platform == "linux" else "", {})
_CONTROLLING_TERMINAL = os.makedev(5, 0)  # /dev/tty
_READABLE = 1  # POLLIN and EPOLLIN
_EPOLL_ENTRY = re.compile(rb"tfd:\s*(\d+) events:\s*([0-9a-f]+)")


def is_available() -> bool:
    return bool(_SYSTEM_CALLS) and wanted_view() == "all" and procfs.lists_children()


def activity(root: int, group: int, device: int, canonical: bool) -> Activity:
    """What process group `group`, somewhere under `root`, is doing with the terminal numbered `device`."""
    seen = set()
    for index, pid in enumerate(islice(procfs.with_descendants([root]), MAX_INSPECTED + 1)):
        if index == MAX_INSPECTED:
            return Activity.UNKNOWN
        try:
            threads = procfs.threads(pid) if os.getpgid(pid) == group else []
            for thread in threads:
                found = _thread_activity(f"/proc/{pid}/task/{thread}", device, canonical)
                if found is Activity.READING and len(threads) == 1:
                    return found
                if found in (Activity.READING, Activity.POLLING):
                    return Activity.POLLING  # one thread may read while another works
                seen.add(found)
        except PermissionError:
            seen.add(Activity.UNKNOWN)
        except OSError as error:  # it ended while we looked, unless we have no descriptor to look with
            seen.add(Activity.UNKNOWN if error.errno in (errno.EMFILE, errno.ENFILE) else Activity.WORKING)
        except (ValueError, struct.error):  # it moved on
            seen.add(Activity.WORKING)
    return Activity.UNKNOWN if Activity.UNKNOWN in seen else Activity.WORKING


def _thread_activity(task: str, device: int, canonical: bool) -> Activity:
    number, *fields = (sleeping_in := procfs.read(f"{task}/syscall")).split()
    call = _SYSTEM_CALLS.get(int(number)) if number != b"running" else None
    if call is None:
        return Activity.WORKING
    watched, nothing_else = _watched(task, call, [int(field, 16) for field in fields])
    if any(_is_terminal(f"{task}/fd/{descriptor}", device) for descriptor in watched[:MAX_INSPECTED]):
        # A shell that was reading a pipe may have put the terminal back in that descriptor's place since.
        if procfs.read(f"{task}/syscall") != sleeping_in:
            return Activity.WORKING
        return Activity.READING if nothing_else and len(watched) == 1 else Activity.POLLING
    # With the terminal in raw mode, it may have been handed to another process, as ssh's multiplexer does.
    return Activity.WORKING if canonical else Activity.UNKNOWN


def _watched(task: str, call: str, arguments: list[int]) -> tuple[list[int], bool]:
    """The descriptors that the call waits to read, and whether nothing but they can end it."""
    if call == "read":
        return arguments[:1], True
    if call == "epoll":
        entries = _EPOLL_ENTRY.findall(procfs.read(f"{task}/fdinfo/{arguments[0]}"))
        return [int(descriptor) for descriptor, events in entries if int(events, 16) & _READABLE], False
    if call == "select":
        count = min(arguments[0], 1024) if arguments[1] else 0
        # A count of one leaves only descriptor 0, which is how readline waits.
        bits = 1 if count == 1 else int.from_bytes(_memory(task, arguments[1], (count + 7) // 8), sys.byteorder)
        return [descriptor for descriptor in range(count) if bits >> descriptor & 1], arguments[4] == 0
    polled = struct.iter_unpack("ihh", _memory(task, arguments[0], 8 * min(arguments[1], MAX_INSPECTED)))
    endless = arguments[2] == 0 if call == "ppoll" else bool(arguments[2] & 0x8000_0000)
    return [descriptor for descriptor, events, _ in polled if events & _READABLE and descriptor >= 0], endless


def _memory(task: str, address: int, size: int) -> bytes:
    if not size:
        return b""
    descriptor = os.open(f"{task}/mem", os.O_RDONLY)
    try:
        return os.pread(descriptor, size, address)
    finally:
        os.close(descriptor)


def _is_terminal(path: str, device: int) -> bool:
    status = os.stat(path)
    return stat.S_ISCHR(status.st_mode) and status.st_rdev in (device, _CONTROLLING_TERMINAL)
