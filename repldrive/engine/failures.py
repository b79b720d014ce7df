"""Errors about one session. Each has its screen."""

from __future__ import annotations

from typing import Any, TypeVar

from repldrive.advice import sentences
from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.runtime.waiter import Deadline
from repldrive.errors import ExitedError, ReplDriveError, WaitTimeoutError
from repldrive.formats.text import capture
from repldrive.protocol.results import how_it_ended
from repldrive.vt.screen import Screen

E = TypeVar("E", bound=ReplDriveError)


class Failures:
    def __init__(self, name: str, screen: Screen, tracker: Tracker) -> None:
        self.name, self._screen, self._tracker = name, screen, tracker

    def error(self, kind: type[E], message: str, **details: Any) -> E:
        return kind(message, name=self.name, pane=capture(self._screen), **details)

    def failure(self, awaited: str, deadline: Deadline, *remarks: str, **details: Any) -> ReplDriveError:
        """For a wait that came to nothing, because of the exit or else the time."""
        if self._tracker.has_exited:
            code = self._tracker.exit_code
            message = f"{self.name!r} {how_it_ended(code)} while we waited for {awaited}."
            return self.error(ExitedError, sentences(message, *remarks), exit_code=code, **details)
        message = f"{self.name!r}: waited {deadline} for {awaited}."
        return self.error(WaitTimeoutError, sentences(message, *remarks), **details)
