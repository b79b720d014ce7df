"""The handle of a submitted turn, and waits for several of them."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterable
from types import EllipsisType
from typing import TYPE_CHECKING, TypeVar

from repldrive import checks
from repldrive.api.answering import Answers, OnDialog, as_dict, consult, turn_timeout, with_dialogs
from repldrive.client.errands import Errand
from repldrive.errors import ExitedError, InputError, ReplDriveError, WaitTimeoutError
from repldrive.protocol import requests as r
from repldrive.protocol.checking import checked
from repldrive.protocol.results import Result
from repldrive.protocol.turns import AwaitOutcome, AwaitStop, GiveAnswer, Stop, Withdraw

if TYPE_CHECKING:
    from repldrive.api.session import AsyncSession

T = TypeVar("T")

#: Seconds that even a wait with no time left takes, since a turn has to be asked whether it still waits for an answer.
SHORTEST_WAIT = 0.05
#: Turns that an error names.
TURNS_SHOWN = 10

__tracebackhide__ = True  # for pytest


class AsyncTurn:
    """A text that has been submitted or queued. It goes on by itself, whether or not anyone waits for it."""

    def __init__(self, session: AsyncSession, id: int, text: str, on_dialog: OnDialog | None, /) -> None:
        #: The session that it is in; its number there, as in that session's events; and what was submitted.
        self.session, self.id, self.text = session, id, text
        self._call, self._ref = session._call, session._ref
        self._on_dialog, self._last_asked = on_dialog, ""
        self._result: Result | None = None
        self._is_done = self._is_claimed = False
        Errand(self._await_outcome(), lambda: None)

    async def _await_outcome(self) -> None:
        with contextlib.suppress(ReplDriveError):  # a call that asks will be told
            self._result = await self._call.client.handle(AwaitOutcome(self._ref, self.id))
            self._is_done = True

    def __repr__(self) -> str:
        return f"<Turn {self.id} of {self.session.name!r}: {self.text[:40]!r}>"

    @property
    def done(self) -> bool:
        """Whether it is over, with a result or an error. This does not wait."""
        return self._is_done

    async def result(
        self,
        timeout: float | EllipsisType | None = ...,
        *,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        check: bool = False,
    ) -> Result:
        """Waits for this turn's own result. The arguments are those of `run`.

        After BlockedError or WaitTimeoutError the turn goes on, and this can be called again.
        """
        request = r.Finish(
            self._ref, turn_timeout(timeout), as_dict(answers), False, turn=self.id, stall_timeout=stall_timeout
        )
        try:
            result = self._result = self._result or await with_dialogs(
                self._call, request, on_dialog or self._on_dialog
            )
        except ReplDriveError as error:
            self._is_done = self._is_claimed = self._is_done or isinstance(error, ExitedError)
            raise
        self._is_done = self._is_claimed = True
        return checked(self.session.name, self.text, result) if check else result

    async def cancel(self) -> bool:
        """Withdraws it from the queue, so that `result` raises NotSubmittedError. False if it has begun."""
        was_queued = await self._call(Withdraw(self._ref, self.id))
        self._is_done |= was_queued
        return was_queued

    async def _stop(self) -> Stop | None:
        """On the engine's loop: None once it is over, or what it waits to have answered."""
        try:
            stop = None if self._is_done else await self._call.client.handle(AwaitStop(self._ref, self.id))
        except ReplDriveError:  # its `result` will raise that, and the other turns are not held up
            return None
        self._is_done |= stop is None
        return stop

    async def _try_to_answer(self, stop: Stop) -> bool:
        if not (self._on_dialog and stop.dialog) or stop.id == self._last_asked:
            return False
        self._last_asked = stop.id
        if (answer := await consult(self._on_dialog, stop.dialog)) is not None:
            await self._call(GiveAnswer(self._ref, self.id, as_dict({stop.dialog.id: answer})))
        return answer is not None


async def wait_any(turns: Iterable[AsyncTurn], timeout: float | None = None) -> AsyncTurn:
    """The first of the turns that is done, or waits for an answer. They may be of any sessions, tables or servers."""
    checks.seconds("timeout", timeout)
    if not (waiting := listed(turns, AsyncTurn)):
        raise InputError("there is no turn to wait for")
    return (await _first_unanswered(waiting, timeout, time.monotonic()))[0]


async def as_completed(turns: Iterable[AsyncTurn], timeout: float | None = None) -> AsyncIterator[AsyncTurn]:
    """Yields each turn when it is done, or waits for an answer. `timeout` is for all of them.

    One that was waiting comes again later, if by the next step you have answered it and not taken its result.
    """
    checks.seconds("timeout", timeout)
    waiting, began = listed(turns, AsyncTurn), time.monotonic()
    yielded_at: dict[AsyncTurn, str] = {}
    while waiting:
        turn, stop = await _first_unanswered(waiting, timeout, began)
        waiting.remove(turn)
        if stop is None or stop.id != yielded_at.get(turn):
            yield turn
            if stop and not turn._is_claimed:
                yielded_at[turn] = stop.id
                waiting.append(turn)


def listed(turns: Iterable[T], kind: type[T]) -> list[T]:
    found = list(turns) if isinstance(turns, Iterable) else None
    if found is None or not all(isinstance(turn, kind) for turn in found):
        raise InputError("give a list of turns, as submit() returns them")
    return list(dict.fromkeys(found))


async def _first_unanswered(
    turns: list[AsyncTurn], timeout: float | None, began: float
) -> tuple[AsyncTurn, Stop | None]:
    while not (done := [turn for turn in turns if turn.done]):
        remaining = None if timeout is None else max(began + timeout - time.monotonic(), SHORTEST_WAIT)
        if not (stops := await turns[0]._call.run(_first_stops(turns, remaining))):
            named = ", ".join(map(repr, turns[:TURNS_SHOWN])) + ", …" * (len(turns) > TURNS_SHOWN)
            raise WaitTimeoutError(f"waited {timeout:g} s, and these turns are still going on: {named}")
        if left := [(turn, stop) for turn, stop in stops if not (stop and await turn._try_to_answer(stop))]:
            return left[0]
    return done[0], None


async def _first_stops(turns: list[AsyncTurn], timeout: float | None) -> list[tuple[AsyncTurn, Stop | None]]:
    tasks = {asyncio.create_task(turn._stop()): turn for turn in turns}
    try:
        await asyncio.wait(tasks, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        return [(turn, task.result()) for task, turn in tasks.items() if task.done()]
    finally:
        for task in tasks:
            task.cancel()
