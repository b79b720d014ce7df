"""An agent draws its spinner all through a long turn. While callers only wait for the end, that need not be looked at.

Its output is still read at once, but parsing and judging are put off. If it reports its state, that lasts until it
says something that is more than drawing. Otherwise it lasts until a frame comes that is not like those before.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import clock, timing
from repldrive.engine.text.patterns import search

# Any escape but one that moves, erases, colours, sets a mode or names the window: a report, a query, or half of one.
_IS_MORE_THAN_DRAWING = re.compile(rb"\x1b(?!\[[\d;:?]*[A-HJ-MPSTX@dfhlmr]|\[\d? q|\][028];|[78M\\]|\(B)").search
# Two frames have the same shape if they differ only in numbers, and in signs that are not ASCII.
_ONE_SIGN, _DIGITS = bytes(min(byte, 128) for byte in range(256)), b"0123456789"
#: Shapes that are remembered. A word that shimmers, as in Codex, has one for each letter.
KEPT_SHAPES = 128


class Dozing:
    def __init__(self, tracker: Tracker, patience: Callable[[], float]) -> None:
        """`patience` gives the seconds by which the screen may trail, as far as the session's callers go."""
        self._tracker, self._patience = tracker, patience
        self._at_work: Verdict | None = None
        self._shapes: set[int] = set()

    def note_verdict(self, verdict: Verdict) -> None:
        seen = verdict.seen
        is_at_work = seen.is_agent and verdict.wants is Wants.NOTHING_YET and seen.has_started and seen.box is not None
        self._at_work = verdict if is_at_work and (verdict.certainty == "reported" or seen.looks_busy) else None
        # With no words to go by, only change shows work. Frames that are looked at a second apart may be equal.
        if not self._at_work or (seen.undescribed and not seen.undescribed.has_sign_of_work):
            self._shapes.clear()

    def delay_for(self, data: bytes, *, joins_earlier: bool) -> float:
        """Seconds for which this output may lie unparsed."""
        if _IS_MORE_THAN_DRAWING(data):
            self._at_work = None
        if self._will_report_its_end():
            longest = math.inf
        elif self._is_left_alone() and self._is_familiar(data):
            longest = timing.LONG_PAUSE
        else:
            return 0.0
        return timing.LONG_SILENCE if joins_earlier else min(self._patience(), longest)

    def _is_familiar(self, data: bytes) -> bool:
        if (shape := hash(data.translate(_ONE_SIGN, _DIGITS))) in self._shapes:
            return True
        if len(self._shapes) >= KEPT_SHAPES:
            self._shapes.clear()
        self._shapes.add(shape)
        return False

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
