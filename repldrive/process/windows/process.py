"""A program on a Windows pseudo-console."""

from __future__ import annotations

import asyncio
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache

assert sys.platform == "win32"

from repldrive import bundle, win32
from repldrive.errors import SpawnError
from repldrive.process import inspection
from repldrive.process.interface import Member, TerminalView
from repldrive.process.load import Meter, Usage, wanted_view
from repldrive.process.windows import console
from repldrive.process.windows.console import Console
from repldrive.process.windows.job import Job
from repldrive.process.windows.relay import Relay
from repldrive.process.windows.watch import ConsoleWatch, Helper
from repldrive.protocol.requests import Launch
from repldrive.threads import in_thread, start

#: Seconds after exit for which a descendant may still write, before the console is closed.
DRAIN_TIMEOUT = 0.2
#: Seconds of quiet that are taken for the end of output, should some other process hold the pipe open: while the
#: console closes, for which Windows gives its programs 5; and once it has closed.
CLOSING_QUIET, CLOSED_QUIET = 6.0, 0.5


class WindowsProcess:
    #: A console has no canonical mode that we can see.
    line_limit = 2**16
    terminal: str | None = None

    def __init__(self, opened: Console, job: Job) -> None:
        self.pid: int = win32.GetProcessId(job.program)
        self._console: Console | None = opened
        self._job = job
        self.keeps_wraps = console.backend() != "winpty" and not win32.is_wine()
        self._loop = asyncio.get_running_loop()
        self._relay = Relay(opened.output, opened.input, self._output, self._output_ended)
        self._watch = None if wanted_view() == "none" else ConsoleWatch(_helper(), self.pid)
        self._meter = Meter(lambda: Usage(job.processor_time()))
        self._on_output: Callable[[bytes], None] | None = None
        self._on_exit: Callable[[int | None], None] | None = None
        self._exit_code: int | None = None
        self._has_exited = self._at_end = False
        self._quiet = 0.0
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

        def wait() -> None:
            self._loop.call_soon_threadsafe(self._ended, self._job.wait())

        threading.Thread(target=wait, name="repldrive_wait", daemon=True).start()
        self._relay.resume()

    # Output

    def pause_output(self) -> None:
        self._relay.pause()

    def resume_output(self) -> None:
        self._relay.resume()

    def has_output(self) -> bool:
        return self._relay.has_output

    def _output(self, data: bytes) -> None:
        self._note_change()
        if self._on_output:
            self._on_output(data)
        if self._quiet:
            self._finish_after_quiet(self._quiet)

    def _output_ended(self) -> None:
        self._at_end = True
        if self._has_exited:
            self._finish()

    def _ended(self, code: int | None) -> None:
        self._has_exited, self._exit_code = True, code
        if self._at_end:
            self._finish()
        elif not self._finished.is_set():
            self._set_timer(DRAIN_TIMEOUT if self._job.members() else 0, self._close_console)

    def _close_console(self) -> None:
        """Only that ends its output. It may paint once more first, so it is read meanwhile."""
        closing, self._console = self._console, None

        def close(closing: Console) -> None:
            closing.close()
            self._loop.call_soon_threadsafe(self._finish_after_quiet, CLOSED_QUIET)

        if closing:
            self._finish_after_quiet(CLOSING_QUIET)
            start(threading.Thread(target=close, args=(closing,), name="repldrive_close", daemon=True))

    def _finish_after_quiet(self, seconds: float) -> None:
        def check() -> None:
            if self._relay.is_paused or self._relay.has_output:
                self._finish_after_quiet(seconds)
            else:
                self._finish()

        if not self._finished.is_set():
            self._quiet = seconds
            self._set_timer(seconds, check)

    def _set_timer(self, delay: float, callback: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._loop.call_later(delay, callback)

    def _finish(self) -> None:
        self._close_console()
        if self._timer:
            self._timer.cancel()
        self._relay.close()
        on_exit, self._on_exit, self._on_output = self._on_exit, None, None
        if on_exit:
            on_exit(self._exit_code)
        self._finished.set()

    # Input

    def write(self, data: memoryview) -> int:
        self._note_change()
        return self._relay.write(data)

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._relay.when_writable(callback)

    def resize(self, rows: int, cols: int) -> None:
        if self._console and not self._has_exited:
            self._console.resize(rows, cols)

    # Looking

    def _note_change(self) -> None:
        self._meter.restart()
        if self._watch:
            self._watch.note_change()

    def view(self, *, activity: bool = True) -> TerminalView:
        if self._has_exited or not self._watch:
            return TerminalView()
        return self._meter.add_to(self._watch.view()) if activity else TerminalView(console=self._watch.last_mode)

    def has_sleeping_reader(self) -> bool:
        return False

    def discard_input(self) -> None:
        if self._watch and not self._has_exited:
            self._watch.discard_input()

    def foreground_group(self) -> int | None:
        return None

    def foreground_job(self) -> list[int]:
        """The newest process first, since the oldest may be a launcher."""
        return [] if self._has_exited else self._job.members()[::-1]

    def cwd(self) -> str | None:
        return inspection.cwd_of(self.foreground_job())

    def command_lines(self) -> list[list[str]]:
        return inspection.command_lines(self.pid)

    def readers(self) -> list[Member]:
        return []

    async def kill(self, tree: bool) -> list[int]:
        survivors = await in_thread(lambda: self._job.end(tree))
        try:
            async with asyncio.timeout(1):  # a flood's backlog is not worth waiting for
                await self._finished.wait()
        except TimeoutError:
            self._finish()
        self._job.close()
        return survivors


@cache
def _helper() -> Helper:
    def start_helper() -> subprocess.Popen[bytes]:
        argv, env = bundle.helper("repldrive.process.windows.probe", bare=True)
        # With no console at all, the real Python behind a virtual environment's launcher would open a window.
        flags, pipe = subprocess.CREATE_NO_WINDOW, subprocess.PIPE
        return subprocess.Popen(
            argv, 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env, cwd="\\", creationflags=flags
        )

    return Helper(start_helper)
