"""What the helper in `probe` has seen of a console. A console can be slow to answer, and the loop must not wait."""

from __future__ import annotations

import contextlib
import math
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import IO, cast

from repldrive.process.interface import ConsoleMode, TerminalView

#: Seconds for which the loop does wait, if the helper is free. That spares the verdict a round of its timer.
GLANCE = 0.003
#: Seconds after which the console is asked again; and after which its last answer no longer counts.
REFRESH, EXPIRY = 0.02, 0.5
#: Seconds for which a verdict is put off for an answer.
PATIENCE = 0.15
#: Seconds after which a helper that has not answered is replaced; and before one that has failed is tried again.
STUCK, RETRY = 10.0, 5.0

_LINE_INPUT, _ECHO_INPUT = 0x2, 0x4


class Helper:
    """One serves all sessions, through a thread. It ends when its input does, and so with the host."""

    def __init__(self, start: Callable[[], subprocess.Popen[bytes]]) -> None:
        self._start = start
        self._process: subprocess.Popen[bytes] | None = None
        self._requests: queue.SimpleQueue[tuple[str, Future[TerminalView]]] = queue.SimpleQueue()
        self._failure = (-math.inf, "")
        self._busy_since: float | None = time.monotonic()
        threading.Thread(target=self._serve, name="repldrive-probe", daemon=True).start()

    def ask(self, action: str, pid: int) -> Future[TerminalView]:
        answer: Future[TerminalView] = Future()
        busy_since, process = self._busy_since, self._process
        self._requests.put((f"{action} {pid}\n", answer))
        if busy_since is None:
            wait([answer], GLANCE)
        elif process and time.monotonic() - busy_since > STUCK:
            process.kill()
        return answer

    def _serve(self) -> None:
        while True:
            self._busy_since = None
            request, answer = self._requests.get()
            self._busy_since = time.monotonic()
            view = _parsed(self._exchange(request))
            self._busy_since = None
            answer.set_result(view)

    def _exchange(self, request: str) -> str:
        failed_at, problem = self._failure
        if time.monotonic() - failed_at < RETRY:
            return problem
        was_working = self._process is not None
        try:
            process = self._process = self._process or self._start()
            cast(IO[bytes], process.stdin).write(request.encode())
            if answer := cast(IO[bytes], process.stdout).readline():
                return answer.decode(errors="replace")
            problem = "! its helper process ended"
        except OSError as error:
            problem = f"! its helper process failed: {error}"
        if self._process:
            with contextlib.suppress(OSError), self._process:
                self._process.kill()
        # A console that closes takes along whoever is attached, so one death says nothing of the next helper.
        self._process, self._failure = None, (-math.inf if was_working else time.monotonic(), problem)
        return problem


def _parsed(answer: str) -> TerminalView:
    if answer.startswith("!"):
        return TerminalView(problem=f"the console's modes could not be read: {answer[1:].strip().rstrip('.')}")
    mode, unread = map(int, answer.split())
    line = ConsoleMode.LINE if mode & _ECHO_INPUT else ConsoleMode.HIDDEN_LINE
    # Keys may still be in the pipe, so that there are none in the console does not show that all were read.
    return TerminalView(console=line if mode & _LINE_INPUT else ConsoleMode.RAW, unread=True if unread else None)


class ConsoleWatch:
    def __init__(self, helper: Helper, pid: int) -> None:
        self._helper, self._pid = helper, pid
        self._changed_at = -math.inf
        #: Each with the time when it was asked for.
        self._pending: tuple[float, Future[TerminalView]] | None = None
        self._latest = (-math.inf, TerminalView())

    @property
    def last_mode(self) -> ConsoleMode | None:
        return self._latest[1].console

    def note_change(self) -> None:
        """After input or output, an earlier answer says nothing."""
        self._changed_at = time.perf_counter()

    def view(self) -> TerminalView:
        self._collect()
        if not self._pending and self._is_older_than(REFRESH):
            self._pending = time.perf_counter(), self._helper.ask("look", self._pid)
            self._collect()
        if not (self._pending and self._is_older_than(EXPIRY)):
            return self._latest[1]
        if time.perf_counter() - self._pending[0] < PATIENCE:
            return TerminalView(is_pending=True)
        return TerminalView(problem="the console has not answered")

    def discard_input(self) -> None:
        self.note_change()
        self._helper.ask("discard", self._pid)

    def _collect(self) -> None:
        if self._pending and self._pending[1].done():
            self._latest, self._pending = (self._pending[0], self._pending[1].result()), None

    def _is_older_than(self, seconds: float) -> bool:
        return self._latest[0] < max(self._changed_at, time.perf_counter() - seconds)
