"""Requests about turns that go on with no caller waiting."""

from __future__ import annotations

from msgspec import Struct

from repldrive import checks
from repldrive.protocol.requests import Answer, Run, SessionRequest, TimedRequest, check_answers
from repldrive.protocol.results import Dialog, Result


class Begin(TimedRequest[int], frozen=True):
    """Returns the turn's number, once its text is submitted or queued."""

    writes = True
    text: str
    literal: bool
    answers: dict[str, Answer]

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.text("text", self.text)
        check_answers(self.answers)


class Work(Run, frozen=True):
    """The engine's own request, by which it takes such a turn to its end."""


class AwaitOutcome(SessionRequest[Result | None], frozen=True):
    """Returns when the turn is over; None if it ended in an error."""

    turn: int


class Stop(Struct, frozen=True):
    """What a turn waits to have answered. A screen that takes keys has an id, and no dialog."""

    id: str
    dialog: Dialog | None


class AwaitStop(SessionRequest[Stop | None], frozen=True):
    """Returns None if the turn is over first."""

    turn: int


class GiveAnswer(SessionRequest[None], frozen=True):
    """The turn has it, under a dialog's id, until it is given another. This does not wait."""

    writes = True
    turn: int
    answers: dict[str, Answer]

    def __post_init__(self) -> None:
        super().__post_init__()
        check_answers(self.answers)


class Withdraw(SessionRequest[bool], frozen=True):
    writes = True
    turn: int
