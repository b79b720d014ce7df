"""Tells progress from a spinner and a clock, which go on when all else has stopped."""

from __future__ import annotations

import regex

from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.runtime import clock, timing
from repldrive.engine.text.patterns import search

#: Seconds between looks at the screen.
INTERVAL = 0.1
#: Screens that are remembered, so that what blinks or goes round counts once.
REMEMBERED = 256

_RESTLESS = regex.compile(r"\b\d+(?:\.\d+)? ?(?:[hms]|ms|sec|min)\b|\b\d+:\d\d(?::\d\d)?\b|[\p{So}\p{Sm}·•\s]+")
_TOKENS = regex.compile(r"[\d.,]+k? (?:tokens|[KM]?B)\b")


class Stall:
    def __init__(self, tracker: Tracker, limit: float) -> None:
        self._tracker, self.limit = tracker, limit
        self._progress_at = self._looked_at = clock.now()
        self._shown: dict[int, None] = {self._essence(): None}

    @property
    def interval(self) -> float:
        """Between looks, for a caller that no output wakes."""
        return min(max(self.limit / 8, INTERVAL), timing.LONG_SILENCE)

    def has_stalled(self) -> bool:
        now = clock.now()
        if now - self._looked_at >= INTERVAL or now - self._progress_at >= self.limit:
            self._looked_at = now
            if (essence := self._tracker.page().once("essence", self._essence)) not in self._shown:
                self._shown = dict.fromkeys([*self._shown, essence][-REMEMBERED:])
                self._progress_at = now
        return now - self._progress_at >= self.limit

    def _essence(self) -> int:
        """An agent's status row changes its words at random, but its count of tokens shows that the model writes."""
        page, profile = self._tracker.page(), self._tracker.profile
        rows = (" ".join(_TOKENS.findall(row)) if search(profile.not_answer, row) else row for row in page.lines)
        lines = 0 if profile.kind == "agent" else page.cursor_line
        return hash((lines, self._tracker.typing.written_at, _RESTLESS.sub("", "".join(rows))))
