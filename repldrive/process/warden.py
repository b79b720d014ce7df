"""The warden: a small single-threaded process that starts every child, and ends them all when the host is gone.

Forking is unsafe in a threaded host and slow in a large one, and a host that gets SIGKILL cleans up nothing.

    host to warden:  spawn, adopt, kill          warden to host:  spawned (with the master), failed, exited, killed

If it is killed, the sessions go on, their exit codes are lost, and a new one takes them over.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import resource
import select
import signal
import socket
import sys
import termios
import time
from collections.abc import Generator
from typing import Any, NoReturn

import pexpect
import psutil

from repldrive.process import procfs, tree, wire

assert sys.platform != "win32"

from repldrive.process.tree import Tree  # noqa: E402 (mypy skips what follows that assertion)

#: Each signal of a kill, and the seconds that it is given. A hang-up comes first, as when a terminal closes.
ESCALATION = ((signal.SIGHUP, 0.1), (signal.SIGTERM, 0.5), (signal.SIGKILL, 5.0))
#: Seconds between looks at a dying tree. Only our own children's deaths raise an event.
KILL_INTERVAL = 0.005
#: Seconds between looks at programs that an earlier warden started.
ADOPTED_INTERVAL = 0.25
#: ptyprocess closes descriptors one by one up to the soft limit, which can be a million.
OWN_DESCRIPTOR_LIMIT = 256

_IUTF8 = getattr(termios, "IUTF8", 0x4000)
_HOST_LIMIT = resource.getrlimit(resource.RLIMIT_NOFILE)
_ignored: list[int] = []
_ptsname = ctypes.CDLL(None).ptsname  # os.ptsname needs Python 3.13
_ptsname.restype = ctypes.c_char_p


class Warden:
    def __init__(self, host: socket.socket) -> None:
        self._host: socket.socket | None = host
        self._contains_orphans = tree.adopt_orphans()
        self._trees: dict[str, Tree] = {}
        self._children: dict[int, Tree] = {}
        self._orphans: set[int] = set()
        #: Orphans that a kill of only the program may have meant to leave running.
        self._spared: set[int] = set()
        self._adopted: list[Tree] = []
        self._kills: dict[str, Generator[None, None, list[int]]] = {}

    def serve(self, wakeups: int) -> None:
        received = bytearray()
        while self._host or self._kills:
            interval = KILL_INTERVAL if self._kills else ADOPTED_INTERVAL if self._adopted else None
            sources = [wakeups, self._host.fileno()] if self._host else [wakeups]
            ready, _, _ = select.select(sources, [], [], interval)
            if wakeups in ready:
                os.read(wakeups, 4096)
            if self._host and self._host.fileno() in ready:
                self._receive(received)
            self._notice_exits()
            self._advance_kills()

    def _receive(self, received: bytearray) -> None:
        assert self._host
        try:
            data = self._host.recv(1 << 18)
        except OSError:
            data = b""
        received += data
        for kind, *arguments in wire.take_messages(received):
            {"spawn": self._spawn, "adopt": self._adopt, "kill": self._kill}[kind](*arguments)  # type: ignore[operator]
        if not data:
            self._host = None
            for marker in self._trees:
                self._kill(marker, True)

    def _tell(self, *message: Any, master: int | None = None) -> None:
        if self._host:
            data = wire.encode(*message)
            with contextlib.suppress(ConnectionError):  # the next read finds the host gone
                sent = 0 if master is None else socket.send_fds(self._host, [data], [master])
                self._host.sendall(data[sent:])

    def _spawn(self, marker: str, request: dict[str, Any]) -> None:
        slack = tree.free_slack(self._trees.values())
        try:
            # The program is executed by `_become`, not by pexpect, which would replace argv[0] and split a path.
            child: Any = pexpect.spawn(
                sys.executable, ["-V"], dimensions=request["size"], preexec_fn=lambda: _become(marker, slack, request)
            )
        except Exception as error:
            code = getattr(error, "errno", None) or _errno_in(str(error))
            self._tell("failed", marker, code, os.strerror(code) if code else str(error))
            return
        started = Tree(child.pid, marker, contained=self._contains_orphans, slack=slack)
        self._trees[marker] = self._children[child.pid] = started
        self._tell("spawned", marker, child.pid, _terminal_name(child.child_fd), master=child.child_fd)
        # pexpect's own close, which its destructor calls too, would sleep and then kill the child.
        child.closed = child.ptyproc.closed = True
        child.ptyproc.fileobj.close()

    def _adopt(self, marker: str, pid: int) -> None:
        self._trees[marker] = Tree(pid, marker, contained=False)
        self._adopted.append(self._trees[marker])

    def _kill(self, marker: str, whole_tree: bool) -> None:
        if marker not in self._trees:
            self._tell("killed", marker, [])
        elif marker not in self._kills:
            self._kills[marker] = self._ending(self._trees[marker], whole_tree)

    def _ending(self, doomed: Tree, whole_tree: bool) -> Generator[None, None, list[int]]:
        """Signals harder and harder, yielding between looks. Returns those who could not be ended."""
        alive: list[psutil.Process] = []
        for number, grace in ESCALATION:
            deadline = time.monotonic() + grace
            signalled: set[psutil.Process] = set()
            while True:
                self._settle_strays(doomed, whole_tree)
                alive = doomed.members(self._orphans)
                alive = alive if whole_tree else [process for process in alive if process.pid == doomed.pid]
                if not alive and doomed.root_ended_at:
                    return []
                # Elders first, or a shell would see its command die and go on to the next.
                for process in sorted(set(alive) - signalled, key=lambda process: (process.create_time(), process.pid)):
                    with contextlib.suppress(psutil.Error):
                        process.send_signal(number)
                        process.send_signal(signal.SIGCONT)  # a stopped process acts on no other signal
                signalled.update(alive)
                yield
                if time.monotonic() >= deadline:
                    break
        return [process.pid for process in alive]

    def _settle_strays(self, doomed: Tree, whole_tree: bool) -> None:
        """An orphan that shows no sign of its session goes with the last session that can have started it."""
        others = [each for marker, each in self._trees.items() if marker not in self._kills]
        for pid in self._orphans - self._spared:
            if doomed.may_have_started(pid) and tree.is_untagged(pid):
                if not whole_tree:
                    self._spared.add(pid)
                elif not any(other.may_have_started(pid) for other in others):
                    doomed.take(pid)

    def _advance_kills(self) -> None:
        if self._kills and self._contains_orphans:  # once for all of them, and after the reaping that made them ours
            self._orphans = set(procfs.children(os.getpid())) - self._children.keys()
        for marker, steps in list(self._kills.items()):
            try:
                next(steps)
            except StopIteration as done:
                del self._kills[marker], self._trees[marker]
                self._tell("killed", marker, done.value)

    def _notice_exits(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
                self._spared.discard(reaped[0])
                if ended := self._children.pop(reaped[0], None):
                    self._report_exit(ended, os.waitstatus_to_exitcode(reaped[1]))
        for ended in [adopted for adopted in self._adopted if not adopted.root_is_running()]:
            self._adopted.remove(ended)
            self._report_exit(ended, None)

    def _report_exit(self, ended: Tree, code: int | None) -> None:
        ended.root_ended_at = time.time()
        self._tell("exited", ended.marker, code)


def _become(marker: str, slack: int, request: dict[str, Any]) -> NoReturn:
    """Runs in the forked child, on its new terminal."""
    signal.set_wakeup_fd(-1)
    for number in _ignored:  # exec resets the others
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_NOFILE, _HOST_LIMIT)
    tree.tag_this_process(marker, slack)
    modes = termios.tcgetattr(0)
    modes[0] |= _IUTF8  # so that a backspace in canonical mode erases a whole character
    termios.tcsetattr(0, termios.TCSANOW, modes)
    os.umask(request["umask"])
    os.chdir(request["cwd"])
    os.execve(request["program"], request["argv"], request["env"])


def _terminal_name(master: int) -> str | None:
    name = _ptsname(master)
    return os.fsdecode(name) if name else None


def _errno_in(message: str) -> int | None:
    """ptyprocess passes a child's error on as text; `pty.fork` has its own words for having no terminal left."""
    if message.startswith("[Errno "):
        return int(message[len("[Errno ") : message.index("]")])
    return errno.ENOSPC if "out of pty devices" in message else None


def main() -> None:
    """Its standard input is the line to the host."""
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # a signal meant for the host must leave us to clean up after it
    wakeups, wakeup_writer = os.pipe()
    os.set_blocking(wakeup_writer, False)
    signal.set_wakeup_fd(wakeup_writer, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    _ignored.extend(number for number in signal.valid_signals() if signal.getsignal(number) == signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(OWN_DESCRIPTOR_LIMIT, _HOST_LIMIT[0]), _HOST_LIMIT[1]))
    with socket.socket(fileno=0) as host:
        Warden(host).serve(wakeups)
        os._exit(0)  # the host waits for this, and Python's own clean-up has nothing to do here
