"""A program on a POSIX pseudo-terminal. The warden starts and ends it; reads and writes are ours."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import fcntl
import math
import os
import select
import struct
import sys
import termios
import time
from collections.abc import Callable, Iterator

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.errors import LimitError, SpawnError
from repldrive.process import activity as kernel
from repldrive.process import inspection, jobs, link, usage
from repldrive.process.interface import Activity, Member, TerminalView
from repldrive.process.load import Meter, wanted_view
from repldrive.protocol.requests import Launch

assert sys.platform != "win32"

#: Bytes read in one go. The kernel hands over at most 4 KiB a call.
READ_LIMIT = 65_536
#: Seconds for them. Even a non-blocking read waits for the kernel to refill, if the writer is slow.
READ_TIME = 0.002
#: Seconds after exit to wait for the end of output, which a background descendant can hold off for ever.
DRAIN_TIMEOUT = 0.2
#: Full reads at the end of that time: more than a terminal holds, so that only a live writer is cut off.
FINAL_READS = 4

_EXHAUSTED = {
    errno.EMFILE: "this process is out of file descriptors; kill a session or raise `ulimit -n`",
    errno.ENFILE: "the system is out of file descriptors",
    errno.ENOSPC: "the system is out of pseudo-terminals; kill a session",
    errno.EAGAIN: "the system allows no more processes or terminals; kill a session",
    errno.ENOMEM: "the system is out of memory",
}
_DISABLED_KEY = b"\xff" if sys.platform == "darwin" else b"\0"
_SELECT_LIMIT = 1024
_open_masters: set[int] = set()


class PosixProcess:
    line_limit = 4095 if sys.platform == "linux" else 1023
    keeps_wraps = True

    def __init__(self, marker: str) -> None:
        self.pid = 0
        self._marker = marker
        self._loop = asyncio.get_running_loop()
        self._link = link.current()
        self._master = -1
        self.terminal: str | None = None
        self._device: int | None = None
        #: Only where the kernel does not show what a process waits for.
        self._meter: Meter | None = None
        self._on_output: Callable[[bytes], None] | None = None
        self._on_exit: Callable[[int | None], None] | None = None
        self._exited = self._at_end = self._paused = self._is_all_read = False
        self._exit_code: int | None = None
        self._timer: asyncio.TimerHandle | None = None

    @classmethod
    async def spawn(cls, launch: Launch, rows: int, cols: int) -> PosixProcess:
        self = cls(launch.marker)
        request = {
            "program": os.fsencode(launch.program),
            "argv": [*map(os.fsencode, launch.argv)],
            "cwd": os.fsencode(launch.cwd),
            "env": {os.fsencode(name): os.fsencode(value) for name, value in launch.env.items()},
            "umask": launch.umask,
            "size": (rows, cols),
        }
        try:
            self.pid, self._master, self.terminal = await self._link.spawn(self._marker, request, self._ended)
        except OSError as error:
            if error.errno == errno.EMFILE:  # it may have started, with no descriptor free here for its terminal
                with contextlib.suppress(OSError):
                    await self.kill(tree=True)
            raise _spawn_error(launch, error) from None
        _open_masters.add(self._master)
        os.set_inheritable(self._master, False)
        os.set_blocking(self._master, False)
        if self.terminal and kernel.is_available():
            with contextlib.suppress(OSError):
                self._device = os.stat(self.terminal).st_rdev
        elif wanted_view() != "none" and usage.is_available():
            self._meter = Meter(lambda: usage.of_group(self.pid, self.foreground_group() or self.pid))
        return self

    def start(self, on_output: Callable[[bytes], None], on_exit: Callable[[int | None], None]) -> None:
        self._on_output, self._on_exit = on_output, on_exit
        self.resume_output()

    # Output

    def pause_output(self) -> None:
        if not self._paused and self._master >= 0:
            self._paused = True
            self._loop.remove_reader(self._master)

    def resume_output(self) -> None:
        if self._master >= 0:
            self._paused = False
            self._loop.add_reader(self._master, self._readable)

    def has_output(self) -> bool:
        return self._master >= 0 and not self._at_end and _is_readable(self._master)

    def _readable(self) -> None:
        self._read(READ_TIME)
        if self._at_end and self._exited:
            self._finish()
        elif self._at_end:
            # Usually the exit is about to be reported. But a program may close its terminal and open it again.
            self._loop.remove_reader(self._master)
            self._set_timer(READY_POLL_INTERVAL, self.resume_output)

    def _read(self, seconds: float = math.inf) -> int:
        chunks = []
        size = 0
        self._at_end = False
        end = time.monotonic() + seconds
        while size < READ_LIMIT and not self._at_end and (not size or time.monotonic() < end):
            try:
                chunks.append(os.read(self._master, READ_LIMIT - size))
            except BlockingIOError:
                break
            except OSError:  # Linux says EIO where others return nothing
                chunks.append(b"")
            size += len(chunks[-1])
            self._at_end = not chunks[-1]
        if size and self._meter:
            self._meter.restart()
        if size and self._on_output:
            self._on_output(b"".join(chunks))
        return size

    def _ended(self, code: int | None) -> None:
        if not self._exited:
            self._exited, self._exit_code = True, code
            self._set_timer(0 if self._at_end else DRAIN_TIMEOUT, self._finish)

    def _set_timer(self, delay: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(delay, callback)

    def _finish(self) -> None:
        if self._master < 0:
            return
        for _ in range(FINAL_READS):
            if self._read() < READ_LIMIT:
                break
        if self._timer:
            self._timer.cancel()
        self._loop.remove_reader(self._master)
        self._loop.remove_writer(self._master)
        _open_masters.discard(self._master)
        os.close(self._master)
        self._master = -1
        on_exit, self._on_exit, self._on_output = self._on_exit, None, None
        if on_exit:
            on_exit(self._exit_code)

    # Input

    def write(self, data: memoryview) -> int:
        self._is_all_read = False
        if self._meter:
            self._meter.restart()
        try:
            return os.write(self._master, data)
        except OSError:  # full, or closed at the other end; either way the writer races against exit
            return 0

    def when_writable(self, callback: Callable[[], None]) -> None:
        def writable() -> None:
            self._loop.remove_writer(self._master)
            callback()

        if self._master < 0:
            return
        if self._at_end:  # a closed terminal always polls as ready
            self._loop.call_later(READY_POLL_INTERVAL, callback)
        else:
            self._loop.add_writer(self._master, writable)

    def resize(self, rows: int, cols: int) -> None:
        with contextlib.suppress(OSError, ValueError):
            fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, cols, 0, 0))

    # Looking

    def view(self, *, activity: bool = True) -> TerminalView:
        try:
            _, output, _, flags, _, _, keys = termios.tcgetattr(self._master)
        except (termios.error, ValueError):
            return TerminalView()
        canonical = bool(flags & termios.ICANON)
        # readline, libedit and zle keep the signal keys, and take Ctrl-V for themselves.
        line_editor = not canonical and bool(flags & termios.ISIG) and keys[termios.VLNEXT] == _DISABLED_KEY
        may_be_relay = not (canonical or flags & termios.ISIG or (output & termios.OPOST and output & termios.ONLCR))
        view = TerminalView(canonical, bool(flags & termios.ECHO), line_editor, may_be_relay=may_be_relay)
        if not activity:
            return view
        # In this order: a reader that is asleep with nothing left to read has dealt with all that it was sent.
        unread, group = not self._is_all_read and self._has_unread_input(), self.foreground_group()
        self._is_all_read |= unread is False and not canonical  # in canonical mode, half a line does not show
        if self._exited:
            doing = Activity.WORKING
        elif self._device is None or group is None:
            doing = Activity.UNKNOWN
        else:
            doing = kernel.activity(self.pid, group, self._device, canonical)
        has_no_reader = canonical and doing is Activity.POLLING and not self.has_sleeping_reader()
        view = view._replace(unread=unread, foreground=group, activity=doing, has_no_reader=has_no_reader)
        return self._meter.add_to(view) if self._meter and not self._exited else view

    def _has_unread_input(self) -> bool | None:
        try:
            if sys.platform == "darwin":
                # There this counts the program's input. Opening the terminal could block, and lose the last output.
                return any(fcntl.ioctl(self._master, termios.FIONREAD, bytes(4)))
            with self._programs_side() as terminal:
                return _is_readable(terminal)
        except OSError:
            return None

    def has_sleeping_reader(self) -> bool:
        if self._device is None:
            return False
        try:
            with self._programs_side() as terminal:
                os.read(terminal, 0)  # Linux lets one reader in at a time, and turns away one that will not wait
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def discard_input(self) -> None:
        with contextlib.suppress(OSError, termios.error):
            if sys.platform == "darwin":
                termios.tcflush(self._master, termios.TCIFLUSH)
            else:
                with self._programs_side() as terminal:
                    termios.tcflush(terminal, termios.TCIFLUSH)

    @contextlib.contextmanager
    def _programs_side(self) -> Iterator[int]:
        terminal = os.open(self.terminal or "", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            yield terminal
        finally:
            os.close(terminal)

    def foreground_group(self) -> int | None:
        try:
            return os.tcgetpgrp(self._master) or None
        except OSError:
            return None

    def foreground_job(self) -> list[int]:
        return [*filter(None, (self.foreground_group(), None if self._exited else self.pid))]

    def cwd(self) -> str | None:
        return inspection.cwd_of(self.foreground_job())

    def command_lines(self) -> list[list[str]]:
        return inspection.command_lines(self.pid)

    def readers(self) -> list[Member]:
        group = self.foreground_group()
        is_relayed = self._device is not None and self.view(activity=False).may_be_relay
        return jobs.readers(self.pid, group, through_relays=is_relayed) if group else []

    async def kill(self, tree: bool) -> list[int]:
        survivors = await self._link.kill(self._marker, tree)
        self._exited = True
        self._finish()
        return survivors


def _is_readable(descriptor: int) -> bool:
    if sys.platform != "linux":  # macOS cannot poll a terminal, and select has a limit
        return descriptor < _SELECT_LIMIT and bool(select.select([descriptor], [], [], 0)[0])
    poller = select.poll()  # unlike FIONREAD, this counts bytes still on their way through the kernel
    poller.register(descriptor, select.POLLIN)
    events = poller.poll(0)
    return bool(events and events[0][1] & select.POLLIN)


def _spawn_error(launch: Launch, error: OSError) -> Exception:
    if error.errno in _EXHAUSTED:
        return LimitError(f"cannot start {launch.argv[0]!r}: {_EXHAUSTED[error.errno]}")
    hint = {
        errno.ENOENT: " (is the interpreter on its #! line installed?)",
        errno.ENOEXEC: " (a script needs a #! line)",
        errno.EACCES: f" (on the program, or on the folder {launch.cwd})",
    }.get(error.errno or 0, "")
    return SpawnError(f"cannot start {launch.program}: {error.strerror}{hint}", errno=error.errno)


def _close_inherited_masters() -> None:
    """A forked worker's copies would keep the parent's terminals from ever hanging up."""
    while _open_masters:
        os.close(_open_masters.pop())


os.register_at_fork(after_in_child=_close_inherited_masters)
