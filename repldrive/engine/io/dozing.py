"""An agent draws its spinner all through a long turn. While callers only wait for the end, that need not be looked at.

Its output is still read at once. Parsing and judging are put off, until it says something that is more than drawing.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import clock, timing
from repldrive.engine.text.patterns import search

# Any escape but one that moves, erases, colours, sets a mode or names the window: a report, a query, or half of one.
_IS_MORE_THAN_DRAWING = re.compile(rb"\x1b(?!\[[\d;:?]*[A-HJ-MPSTX@dfhlmr]|\[\d? q|\][028];|[78M\\]|\(B)").search


class Dozing:
    def __init__(self, tracker: Tracker, patience: Callable[[], float]) -> None:
        """`patience` gives the seconds by which the screen may trail, as far as the session's callers go."""
        self._tracker, self._patience = tracker, patience
        self._at_work: Verdict | None = None

    def note_verdict(self, verdict: Verdict) -> None:
        seen = verdict.seen
        is_at_work = seen.is_agent and verdict.wants is Wants.NOTHING_YET and seen.has_started and seen.box is not None
        self._at_work = verdict if is_at_work and (verdict.certainty == "reported" or seen.looks_busy) else None

    def delay_for(self, data: bytes, *, joins_earlier: bool) -> float:
        """Seconds for which this output may lie unparsed."""
        if _IS_MORE_THAN_DRAWING(data):
            self._at_work = None
        elif joins_earlier:
            return timing.LONG_SILENCE
        return self._patience() if self._will_report_its_end() else 0.0

    def least_interval(self) -> float:
        """Seconds between judgements that no output has called for."""
        if not self._is_left_alone():
            return 0.0
        return max(self._patience() if self._will_report_its_end() else 0.0, READY_POLL_INTERVAL)

    def _is_left_alone(self) -> bool:
        return self._at_work is not None and clock.now() - self._tracker.typing.written_at > timing.LONG_PAUSE

    def _will_report_its_end(self) -> bool:
        verdict = self._at_work
        if not (verdict and verdict.certainty == "reported" and verdict.seen.report and self._is_left_alone()):
            return False
        return not search(verdict.seen.profile.background_report, verdict.seen.report.message)
