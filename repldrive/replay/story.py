"""What happened in a replay, in words."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.io.trace import Trace
from repldrive.engine.io.tracer import quoted, summary
from repldrive.engine.sharing.calls import Call
from repldrive.errors import ReplDriveError
from repldrive.protocol import requests as r
from repldrive.protocol.results import Result

_READS: dict[type, str] = {r.Describe: "info", r.GetDialog: "dialog"}


class Line(NamedTuple):
    at: float
    #: "call", "write", "end", "note", or a phase.
    subject: str
    text: str


class Story:
    def __init__(self, recorded: Trace, now: Callable[[], float]) -> None:
        self._recorded = recorded
        self._now = now
        self.lines: list[Line] = []
        #: By a call's number: what it returns or raises now; and the summary of what it did when it was traced.
        self.outcomes: dict[int, object] = {}
        self.recorded_outcomes: dict[int, str] = {}
        self.verdicts: list[Verdict] = []
        #: The engine did not write what the trace has.
        self.has_parted = False
        #: The screen, at the time that was asked for or else at the end.
        self.screen: str | None = None
        self._names: dict[int, str] = {}
        self._is_over = False

    def call(self, number: int, call: Call) -> None:
        self._names[number] = _READS.get(type(call.request), call.action)
        self._add("call", f"{self._names[number]} {quoted(call.preview) if call.preview else ''}".rstrip())

    def input(self, text: str | None) -> None:
        self._add("write", "(hidden)" if text is None else quoted(text))

    def verdict(self, verdict: Verdict) -> None:
        last = self.verdicts[-1] if self.verdicts else None
        if not self._is_over and (last is None or (last.phase, last.rule) != (verdict.phase, verdict.rule)):
            self.verdicts.append(verdict)
            self._add(verdict.phase, f"{verdict.rule} ({verdict.certainty}): {verdict.evidence}")

    def outcome(self, number: int, outcome: object) -> None:
        if self._is_over:
            return
        self.outcomes[number], why = outcome, ""
        if isinstance(outcome, ReplDriveError):
            why = f": {outcome.args[0]}"
        elif isinstance(outcome, Result):
            why = f"; {outcome.certainty}: {outcome.evidence}"
        self._add("end", f"{self._names[number]} {summary(outcome)}{why}")

    def recorded_outcome(self, number: int, why: str) -> None:
        """For a call that is not made again."""
        self._add("end", f"{self._names[number]} {self.recorded_outcomes.get(number, 'had not ended')} ({why})")

    def note(self, text: str) -> None:
        self._add("note", text)

    def parted(self, how: str) -> None:
        self.has_parted = True
        self.note(f"the replay parts from the trace: {how}")

    def end(self, open_calls: list[int], verdict: Verdict) -> None:
        if self._recorded.damage:
            self.note(f"the trace is read only this far: {self._recorded.damage}")
        elif not verdict.seen.has_exited:
            self.note("the trace ends here, before the program did")
        for number in open_calls:
            self.note(f"{self._names[number]} has not ended, since the phase is {verdict.phase}: {verdict.evidence}")
        self._is_over = True

    def differences(self) -> list[str]:
        """The calls that ended otherwise when they were traced, as under another release."""
        return [
            f"When it was traced, {self._names[number]} {recorded}; in this replay it {summary(self.outcomes[number])}."
            for number, recorded in self.recorded_outcomes.items()
            if number in self.outcomes and summary(self.outcomes[number]) != recorded
        ]

    def render(self, *, times: bool = True) -> str:
        return "".join(f"{line.at:9.3f}  " * times + f"{line.subject:9}{line.text}\n" for line in self.lines)

    def _add(self, subject: str, text: str) -> None:
        if not self._is_over:
            self.lines.append(Line(self._now(), subject, text))
