"""Stands in for a traced program: it shows the system as the trace has it, and swallows what is written."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.io import trace
from repldrive.process.interface import Activity, Member, TerminalView


class ReplayedProcess:
    terminal: str | None = None

    def __init__(self, header: trace.Header) -> None:
        self.pid, self.line_limit, self.keeps_wraps = header.pid, header.line_limit, header.keeps_wraps
        self._view = TerminalView()
        self._has_output = False
        #: What the engine has written, and the trace has not come to yet.
        self.unmatched = ""

    def start(self, on_output: Callable[[bytes], None], on_exit: Callable[[int | None], None]) -> None:
        self._on_output, self.exit = on_output, on_exit

    # What the trace says

    def show(self, event: trace.System) -> None:
        self._view, self._has_output = trace.view_of(event)

    def output(self, data: bytes) -> None:
        self._on_output(data)

    def take_input(self, text: str) -> None:
        """Until the trace shows the system again, the program is taken not to have dealt with it."""
        self._view = _woken(self._view, text)

    # What the engine asks

    def view(self, *, activity: bool = True) -> TerminalView:
        return _woken(self._view, self.unmatched)

    def has_output(self) -> bool:
        return self._has_output

    def foreground_group(self) -> int | None:
        return self._view.foreground

    def write(self, data: memoryview) -> int:
        return len(data)

    def has_sleeping_reader(self) -> bool:
        return False

    def foreground_job(self) -> list[int]:
        return []

    def cwd(self) -> str | None:
        return None

    def command_lines(self) -> list[list[str]]:
        return []

    def readers(self) -> list[Member]:
        return []

    async def kill(self, tree: bool) -> list[int]:
        return []

    def pause_output(self) -> None: ...

    def resume_output(self) -> None: ...

    def when_writable(self, callback: Callable[[], None]) -> None: ...

    def resize(self, rows: int, cols: int) -> None: ...

    def discard_input(self) -> None: ...


def _woken(terminal: TerminalView, text: str) -> TerminalView:
    if not text or (terminal.canonical and text.isprintable()):  # the kernel keeps half a line to itself
        return terminal
    activity = terminal.activity if terminal.activity is Activity.UNKNOWN else Activity.WORKING
    return terminal._replace(unread=None if terminal.unread is None else True, activity=activity)
