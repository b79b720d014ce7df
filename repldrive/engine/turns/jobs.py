"""Turns that were submitted to go on by themselves, from the queue to their outcome."""

from __future__ import annotations

import asyncio
from collections import ChainMap
from collections.abc import Callable

from repldrive.engine.runtime.waiter import Watchers
from repldrive.engine.turns.turn import Turn
from repldrive.errors import ReplDriveError
from repldrive.protocol.requests import Answer
from repldrive.protocol.results import Result

#: Those that may be waiting in one session.
MAX_JOBS = 10_000
#: Outcomes that are kept, and their characters. The library's `Turn` has its own copy.
KEPT_OUTCOMES = 100
KEPT_TEXT = 2**24


class Job:
    def __init__(self, number: int, text: str, answers: dict[str, Answer]) -> None:
        self.number, self.text = number, text
        #: The last that `on_dialog` has given. `answers` has that too, behind those of the calls that are waiting.
        self.given: dict[str, Answer] = {}
        self.answers = ChainMap(self.given, answers)
        self.task: asyncio.Task[Result] | None = None
        self.get_turn: Callable[[], Turn | None] = lambda: None
        #: Its caller has been given its number: the text has gone in, or is queued.
        self.is_accepted = False
        #: Why it cannot go on by itself, with the id of that question.
        self.obstacle: tuple[ReplDriveError, str] | None = None
        self.outcome: Result | ReplDriveError | None = None
        self.watchers = Watchers()

    @property
    def turn(self) -> Turn | None:
        return self.get_turn()

    @property
    def has_begun(self) -> bool:
        return self.turn is not None and not self.turn.is_tentative

    def accept(self) -> None:
        self.is_accepted = True
        self.watchers.notify()


class Jobs:
    def __init__(self) -> None:
        self.open: dict[int, Job] = {}
        self._ended: dict[int, Job] = {}

    def get(self, number: int) -> Job | None:
        return self.open.get(number) or self._ended.get(number)

    def end(self, job: Job, outcome: Result | ReplDriveError) -> None:
        job.outcome, job.obstacle, job.task = outcome, None, None
        job.get_turn = lambda: None
        self._ended[job.number] = self.open.pop(job.number)
        sizes = [len(each.outcome.output or "") for each in self._ended.values() if each.outcome]
        while len(sizes) > 1 and (len(sizes) > KEPT_OUTCOMES or sum(sizes) > KEPT_TEXT):
            del self._ended[next(iter(self._ended))], sizes[0]
        job.watchers.close()
