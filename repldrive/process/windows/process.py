"""A program on a Windows pseudo-console."""

from __future__ import annotations

import asyncio
import sys
import threading
import time
from collections.abc import Callable

assert sys.platform == "win32"

from winpty import PTY, WinptyError, __version__

from repldrive.errors import SpawnError
from repldrive.process import inspection
from repldrive.process.interface import Member, TerminalView
from repldrive.process.windows import console
from repldrive.process.windows.job import Job
from repldrive.process.windows.relay import Relay
from repldrive.protocol.requests import Launch
from repldrive.threads import in_thread

#: Seconds of quiet after exit that are taken for the end of output. pywinpty 2 pauses 0.1 s between reads.
DRAIN_QUIET = 0.5
#: Seconds after exit for which a descendant that still writes is listened to.
DRAIN_LIMIT = 5.0


class WindowsProcess:
    #: A console has no canonical mode that we can see.
    line_limit = 2**16
    terminal: str | None = None

    def __init__(self, pty: PTY, job: Job) -> None:
        assert pty.pid
        self.pid = pty.pid
        self._pty: PTY | None = pty
        self._job = job
        self.keeps_wraps = console.backend() == "conpty" and not console.is_wine()
        self._loop = asyncio.get_running_loop()
        self._relay = Relay(pty, __version__, self._output, self._output_ended)
        self._on_output: Callable[[bytes], None] | None = None
        self._on_exit: Callable[[int | None], None] | None = None
        self._exited_at: float | None = None
        self._exit_code: int | None = None
        self._at_end = False
        self._timer: asyncio.TimerHandle | None = None
        self._finished = asyncio.Event()

    @classmethod
    async def spawn(cls, launch: Launch, rows: int, cols: int) -> WindowsProcess:
        try:
            return cls(*await in_thread(lambda: console.start(launch, rows, cols)))
        except OSError as error:
            raise SpawnError(f"cannot start {launch.program}: {error.strerror}", errno=error.errno) from None

    def start(self, on_output: Callable[[bytes], None], on_exit: Callable[[int | None], None]) -> None:
        self._on_output, self._on_exit = on_output, on_exit

        def watch() -> None:
            self._loop.call_soon_threadsafe(self._ended, self._job.wait())

        threading.Thread(target=watch, name="repldrive_wait", daemon=True).start()

    # Output

    def pause_output(self) -> None:
        self._relay.pause()

    def resume_output(self) -> None:
        self._relay.resume()

    def has_output(self) -> bool:
        return self._relay.has_output

    def _output(self, data: bytes) -> None:
        if self._on_output:
            self._on_output(data)
        self._drain()

    def _output_ended(self) -> None:
        self._at_end = True
        self._drain()

    def _ended(self, code: int | None) -> None:
        self._exited_at, self._exit_code = time.monotonic(), code
        self._drain()

    def _drain(self) -> None:
        """The end of output may come before the exit, long after it, or never."""
        if self._exited_at is None:
            return
        if self._timer:
            self._timer.cancel()
        if self._at_end or (time.monotonic() - self._exited_at > DRAIN_LIMIT and self._job.members()):
            self._finish()
        else:
            self._timer = self._loop.call_later(DRAIN_QUIET, self._drained)

    def _drained(self) -> None:
        (self._drain if self._relay.is_paused or self._relay.has_output else self._finish)()

    def _finish(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._pty = None
        self._relay.close()
        on_exit, self._on_exit, self._on_output = self._on_exit, None, None
        if on_exit:
            on_exit(self._exit_code)
        self._finished.set()

    # Input

    def write(self, data: memoryview) -> int:
        return self._relay.write(data)

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._relay.when_writable(callback)

    def resize(self, rows: int, cols: int) -> None:
        try:
            if self._pty and self._exited_at is None:
                self._pty.set_size(cols, rows)
        except WinptyError as error:
            raise OSError(str(error)) from None

    # Looking

    def view(self, *, activity: bool = True) -> TerminalView:
        return TerminalView()

    def has_sleeping_reader(self) -> bool:
        return False

    def discard_input(self) -> None:
        """A console never shows unread input, so this is never due."""

    def foreground_group(self) -> int | None:
        return None

    def foreground_job(self) -> list[int]:
        """The newest process first, since the oldest may be a launcher."""
        return self._job.members()[::-1] if self._exited_at is None else []

    def cwd(self) -> str | None:
        return inspection.cwd_of(self.foreground_job())

    def command_lines(self) -> list[list[str]]:
        return inspection.command_lines(self.pid)

    def readers(self) -> list[Member]:
        return []

    async def kill(self, tree: bool) -> list[int]:
        survivors = await in_thread(lambda: self._job.end(tree))
        try:
            async with asyncio.timeout(2 * DRAIN_QUIET):  # a flood's backlog is not worth waiting for
                await self._finished.wait()
        except TimeoutError:
            self._finish()
        self._job.close()
        return survivors
