"""Draws a client's status line as its options say, or a message in its place."""

from __future__ import annotations

import math
import time

from repldrive.console.canvas import Canvas
from repldrive.errors import ReplDriveError
from repldrive.tmux import styles
from repldrive.tmux.context import Context
from repldrive.tmux.jobs import Job
from repldrive.tmux.model import Client, Target
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import decode

#: Shell commands whose output is remembered, and the bytes of each that are.
MAX_COMMANDS = 100
MAX_OUTPUT = 4096


class StatusLine:
    def __init__(self, state: State, client: Client) -> None:
        self._state, self._client = state, client
        #: For each `#(...)`: the last line that it printed, and when it ended. That is infinity while it runs.
        self._results: dict[str, tuple[str, float]] = {}

    def draw(self, canvas: Canvas, rows: range) -> dict[int, list[tuple[range, str]]]:
        """Returns what a click means, for each of its rows."""
        client, options, ranges = self._client, self._client.session.options, {}
        colours = [f"{part}={options[f'status-{part}']}" for part in ("fg", "bg")]
        base = styles.parse(",".join(colours), styles.parse(self.expand(options["status-style"])))
        given = options.find("status-format")
        for number, row in enumerate(rows):
            text = self.expand(given.get(number, "")) if isinstance(given, dict) else ""
            canvas.lines[row], ranges[row] = styles.lay_out(text, base, canvas.cols)
        if client.notice and time.monotonic() < client.notice_until:
            style = styles.parse(self.expand(options["message-style"]))
            canvas.lines[client.message_row(canvas)] = styles.lay_out(
                client.notice.replace("#", "##"), style, canvas.cols
            )[0]
        return ranges

    def expand(self, text: str) -> str:
        scope = Context(self._state).scope(Target.of(self._client.session), self._client)
        scope.run_shell = self._result_of
        return scope.expand_or_explain(text, dated=True)

    def _result_of(self, command: str) -> str:
        """As in tmux, what it printed last time; it runs again every status-interval."""
        line, ended_at = self._results.get(command, ("", -math.inf))
        interval = int(self._client.session.options["status-interval"]) or math.inf
        is_due = command not in self._results or time.monotonic() - ended_at >= interval
        if is_due and sum(at == math.inf for _, at in self._results.values()) < MAX_COMMANDS:
            self._results = dict(sorted(self._results.items(), key=lambda item: item[1][1])[-MAX_COMMANDS:])
            self._results[command] = line, math.inf
            in_background(self._run(command, line))
        return line

    async def _run(self, command: str, line: str) -> None:
        session, output = self._client.session, b""
        try:
            job = await Job.start(self._state, session, command, session.folder, reads=False, writes=True)
            while data := await job.read():
                output = (output + data)[-MAX_OUTPUT:]
                self._results[command] = (line := decode(output).rstrip("\n").rpartition("\n")[2]), math.inf
                self._client.changed.set()
        except ReplDriveError as error:
            line = error.args[0]
        self._results[command] = line * bool(output), time.monotonic()
