"""The host's end of the line to its warden."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from repldrive import bundle
from repldrive.process import wire

assert sys.platform != "win32"

#: Seconds that an exiting host waits for the warden to end the sessions: a little over its longest kill.
SHUTDOWN_TIMEOUT = 8.0

_ONE_DESCRIPTOR = socket.CMSG_LEN(4)
_CLOSE_ON_EXEC = getattr(socket, "MSG_CMSG_CLOEXEC", 0)  # `socket.recv_fds` would drop this flag


class Spawned(NamedTuple):
    pid: int
    master: int
    terminal: str | None


class _Ward(NamedTuple):
    pid: int
    on_exit: Callable[[int | None], None]


class _Farewell:
    """Keeps an exiting host until its wardens have ended the sessions.

    Exit handlers and destructors may use the sessions, so this has to come after them all. It is the destructor of a
    value in `sys`, the last module that Python tears down. By then no global name can be relied on.
    """

    def __init__(self) -> None:
        self.wardens: dict[socket.socket, subprocess.Popen[bytes]] = {}
        self._writing, self._timeout = socket.SHUT_WR, SHUTDOWN_TIMEOUT
        self._close, self._reap, self._failure = socket.SocketType.close, os.waitpid, OSError

    def __del__(self) -> None:
        for line, warden in self.wardens.items():
            warden.returncode = 0  # or it would warn that nobody has waited for it
            try:
                line.shutdown(self._writing)
                line.settimeout(self._timeout)
                while line.recv(4096):  # its end closes only as it exits
                    pass
                self._reap(warden.pid, 0)
            except self._failure:
                pass
            self._close(line)


_wardens = vars(sys).setdefault("_repldrive_farewell", _Farewell()).wardens


class WardenLink:
    """Starts a warden when one is needed. If it dies, another takes over its sessions."""

    def __init__(self) -> None:
        self._warden: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket | None = None
        self._outgoing = bytearray()
        self._incoming = bytearray()
        self._masters: deque[int | None] = deque()
        self._spawning: dict[str, tuple[asyncio.Future[Spawned], Callable[[int | None], None]]] = {}
        self._killing: dict[str, tuple[asyncio.Future[list[int]], bool]] = {}
        self._wards: dict[str, _Ward] = {}
        self._heard_from = False

    def start_early(self) -> None:
        if self._socket is None:
            with contextlib.suppress(OSError):  # `spawn` tries again, and reports it
                self._start()

    async def spawn(self, marker: str, request: dict[str, Any], on_exit: Callable[[int | None], None]) -> Spawned:
        """Raises OSError."""
        self._send("spawn", marker, request)
        future = asyncio.get_running_loop().create_future()
        self._spawning[marker] = future, on_exit
        spawned: Spawned = await future
        return spawned

    async def kill(self, marker: str, tree: bool) -> list[int]:
        self._send("kill", marker, tree)
        future = asyncio.get_running_loop().create_future()
        self._killing[marker] = future, tree
        survivors: list[int] = await future
        return survivors

    def _send(self, *message: Any) -> None:
        if self._socket is None:
            self._start()
        self._outgoing += wire.encode(*message)
        self._flush()

    def _flush(self) -> None:
        assert self._socket
        with contextlib.suppress(BlockingIOError, ConnectionError):  # the reader notices a dead warden
            del self._outgoing[: self._socket.send(self._outgoing)]
        if self._outgoing:
            asyncio.get_running_loop().add_writer(self._socket, self._flush)
        else:
            asyncio.get_running_loop().remove_writer(self._socket)

    def _start(self) -> None:
        argv, env = bundle.helper("repldrive.process.warden", bare=True, needs=("pexpect", "ptyprocess", "psutil"))
        ours, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.enter_context(ours)
            self._warden = subprocess.Popen(
                argv,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=env,
                start_new_session=True,
            )
            on_failure.pop_all()
        self._socket = ours
        _wardens[ours] = self._warden
        self._heard_from = False
        ours.setblocking(False)
        asyncio.get_running_loop().add_reader(ours, self._receive)
        for marker, ward in self._wards.items():
            self._send("adopt", marker, ward.pid)
        for marker, (_, tree) in self._killing.items():
            self._send("kill", marker, tree)

    def _receive(self) -> None:
        assert self._socket
        try:
            data, control, flags, _ = self._socket.recvmsg(1 << 16, _ONE_DESCRIPTOR, _CLOSE_ON_EXEC)
        except BlockingIOError:
            return
        except OSError as error:
            if error.errno in (errno.EMSGSIZE, errno.EMFILE):  # macOS's MSG_CTRUNC. The message is still to be read
                self._masters.append(None)
                return
            data = b""
        if not data:
            self._warden_died()
            return
        self._heard_from = True
        masters = [int.from_bytes(number, sys.byteorder) for _, _, number in control if number]
        self._masters += masters or [None] * bool(flags & socket.MSG_CTRUNC)  # we had no descriptor free for it
        self._incoming += data
        for kind, marker, *details in wire.take_messages(self._incoming):
            self._handle(kind, marker, *details)

    def _handle(self, kind: str, marker: str, *details: Any) -> None:
        if kind == "spawned":
            pid, terminal = details
            future, on_exit = self._spawning.pop(marker)
            self._wards[marker] = _Ward(pid, on_exit)
            master = self._masters.popleft()
            if master is None:
                future.set_exception(OSError(errno.EMFILE, os.strerror(errno.EMFILE)))
            else:
                future.set_result(Spawned(pid, master, terminal))
        elif kind == "failed":
            self._spawning.pop(marker)[0].set_exception(OSError(*details))
        elif kind == "exited" and marker in self._wards:
            self._wards[marker].on_exit(*details)
        elif kind == "killed":
            self._wards.pop(marker, None)
            if marker in self._killing:
                self._killing.pop(marker)[0].set_result(*details)

    def _warden_died(self) -> None:
        assert self._socket and self._warden
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._socket)
        loop.remove_writer(self._socket)
        _wardens.pop(self._socket, None)
        self._socket.close()
        self._socket = None
        self._outgoing.clear()
        self._incoming.clear()
        self._warden.wait()  # its end of the socket closes only as it exits
        failure = OSError(None, f"repldrive's helper process ({sys.executable}) ended with {self._warden.returncode}")
        while self._spawning:
            self._spawning.popitem()[1][0].set_exception(failure)
        if self._wards:
            # One that died without a word may be unable to start at all, and must not be restarted in a tight loop.
            loop.call_later(0 if self._heard_from else 1, self._restart)

    def _restart(self) -> None:
        if self._socket is None:
            try:
                self._start()
            except OSError:
                asyncio.get_running_loop().call_later(1, self._restart)

    def disown(self) -> None:
        """In a forked child, whose copy of the socket would hide the host's death from the warden."""
        if self._socket:
            _wardens.pop(self._socket, None)
            os.close(self._socket.detach())
        if self._warden:
            self._warden.returncode = 0  # it is not this process's child, so there is nothing to wait for


_links: dict[object, WardenLink] = {}


def current() -> WardenLink:
    """A host that has given up privileges gets another warden, or its children would still have them."""
    identity = os.getuid(), os.geteuid(), os.getgid(), os.getegid(), *os.getgroups()
    return _links.get(identity) or _links.setdefault(identity, WardenLink())


def _after_fork() -> None:
    while _links:
        _links.popitem()[1].disown()


os.register_at_fork(after_in_child=_after_fork)
