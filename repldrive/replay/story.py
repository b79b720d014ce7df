"""What happened in a replay, in words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from repldrive.engine.io.trace import Trace
from repldrive.engine.io.tracer import quoted, summary
from repldrive.engine.sharing.calls import Call
from repldrive.errors import ReplDriveError
from repldrive.protocol import requests as r


class Line(NamedTuple):
    at: float
    #: "call", "write", "note", a phase, or a call's name for its outcome.
    subject: str
    text: str


class Story:
    def __init__(self, recorded: Trace, now: Callable[[], float]) -> None:
        self._recorded = recorded
        self._now = now
        self.lines: list[Line] = []
        #: By a call's number: what it returns or raises now, and the summary of what it did then.
        self.outcomes: dict[int, object] = {}
        self.recorded_outcomes: dict[int, str] = {}
        #: The engine did not write what the trace has.
        self.has_parted = False
        self.screen: str | None = None
        self._names: dict[int, str] = {}
        self._last_verdict: object = None
        self._is_over = False

    def _add(self, subject: str, text: str) -> None:
        if not self._is_over:
            self.lines.append(Line(self._now(), subject, text))

    def call(self, number: int, call: Call) -> None:
        self._names[number] = {r.Describe: "info", r.GetDialog: "dialog"}.get(type(call.request), call.action)
        self._add("call", f"{self._names[number]} {quoted(call.preview) if call.preview else ''}".rstrip())

    def input(self, text: str) -> None:
        self._add("write", quoted(text))

    def hidden_input(self) -> None:
        self._add("write", "(hidden)")

    def verdict(self, verdict: Any) -> None:
        if verdict.state[:2] != self._last_verdict:
            self._last_verdict = verdict.state[:2]
            self._add(verdict.phase, verdict.state.evidence)

    def outcome(self, number: int, outcome: object) -> None:
        if not self._is_over:
            self.outcomes[number] = outcome
            why = f": {outcome.args[0]}" if isinstance(outcome, ReplDriveError) else ""
            self._add("end", f"{self._names[number]} {summary(outcome)}{why}")

    def parted(self, how: str) -> None:
        self.has_parted = True
        self._add("note", f"the replay parts from the trace: {how}")

    def end(self, open_calls: list[int], verdict: Any) -> None:
        self._is_over = True
