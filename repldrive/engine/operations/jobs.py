"""`submit`: a turn that goes on by itself. One task does all its writing; callers lend it answers, and wait."""

from __future__ import annotations

import asyncio
import contextlib
import copy
from collections.abc import Coroutine, Iterator
from functools import partial

from repldrive import advice, checks
from repldrive.advice import Message, sentences
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.operations import asking, runner
from repldrive.engine.operations.answering import forget_earlier_answers
from repldrive.engine.refusals import not_ready
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.calls import Call
from repldrive.engine.turns.jobs import KEPT_OUTCOMES, MAX_JOBS, Job
from repldrive.engine.turns.stall import Stall
from repldrive.errors import (
    BlockedError,
    InputError,
    LimitError,
    NotSubmittedError,
    ReplDriveError,
    details_of,
    parts_of,
)
from repldrive.protocol.checking import checked
from repldrive.protocol.requests import Answer, Finish
from repldrive.protocol.results import Result
from repldrive.protocol.turns import AwaitOutcome, AwaitStop, Begin, GiveAnswer, Stop, Withdraw, Work

_QUEUED = Message("The text is still queued, and goes in when its time comes; ", advice.CANCEL, " withdraws it.")


async def begin(session: Session, request: Begin) -> int:
    text, deadline, turns = checks.command("the text", request.text), Deadline(request.timeout), session.turns
    if len(session.jobs.open) >= MAX_JOBS:
        raise session.error(LimitError, f"{MAX_JOBS:,} turns are queued for {session.name!r} already")
    job = Job(turns.next_number(), text, request.answers)
    is_in_turn = turns.current and not turns.current.result and session.monitor.verdict().wants is not Wants.COMMAND
    job.is_accepted = not session.exited and bool(session.jobs.open or session.is_turn_locked() or is_in_turn)
    work = Work(request.session, None, request.answers, False, text, request.literal)
    call = Call(calls.current().actor, work)
    call.on_news = lambda: job.accept() if call.question_when_queued is not None else None  # behind a person
    _start(session, job, session.serve(call, partial(_work, session, work, job)))
    try:
        await job.watchers.until(lambda: job.is_accepted, deadline)
    finally:
        is_given_up = not (job.is_accepted or job.has_begun) and _withdraw(job)
    if is_given_up:
        raise not_ready(session, session.monitor.verdict(), deadline, "Nothing was written.")
    if isinstance(job.outcome, ReplDriveError) and not job.is_accepted:
        raise job.outcome
    job.is_accepted = True
    return job.number


async def replay_work(session: Session, request: Work) -> Result:
    job = Job(session.turns.next_number(), request.text, request.answers)
    job.is_accepted = True
    _start(session, job, _work(session, request, job))
    assert job.task
    return await job.task


def _start(session: Session, job: Job, work: Coroutine[None, None, Result]) -> None:
    session.jobs.open[job.number] = job
    job.task = asyncio.create_task(work)
    job.task.add_done_callback(partial(_end, session, job))


async def _work(session: Session, request: Work, job: Job) -> Result:
    worker = runner.Runner(session, None, job.answers)
    worker.on_entered = job.accept
    job.get_turn = lambda: worker.turn
    with await session.lock_turn(worker.deadline):
        while True:
            try:
                return await worker.run(job.text, request.literal, job.number)
            except (BlockedError, InputError, NotSubmittedError) as error:
                verdict = session.monitor.verdict()
                is_asking = verdict.has_stopped and verdict.wants not in (Wants.COMMAND, Wants.EXITED)
                if not ((job.is_accepted or job.has_begun) and (is_asking or isinstance(error, BlockedError))):
                    raise
                await _sit_out(session, job, error, _question_id(verdict))


async def _sit_out(session: Session, job: Job, error: ReplDriveError, question: str) -> None:
    """Until that has been answered, or a caller asks again."""
    await asking.describe_in(session, error)
    job.obstacle = error, question
    job.accept()
    await session.until(lambda now: job.obstacle is None or _question_id(now) != question, Deadline(None))
    job.obstacle = None


def _question_id(verdict: Verdict) -> str:
    return verdict.dialog.id if verdict.dialog else f"{verdict.wants.name}-{verdict.seen.decisions}"


def _end(session: Session, job: Job, task: asyncio.Task[Result]) -> None:
    withdrawn = f"this turn was withdrawn from the queue of {session.name!r}. Nothing was written."
    outcome = session.error(NotSubmittedError, withdrawn) if task.cancelled() else task.exception() or task.result()
    if not isinstance(outcome, Result | ReplDriveError):
        outcome = session.error(ReplDriveError, f"a fault in repldrive ended this turn: {outcome!r}")
    session.jobs.end(job, outcome)


def _withdraw(job: Job) -> bool:
    return job.task is not None and not job.has_begun and job.task.cancel()


async def withdraw(session: Session, request: Withdraw) -> bool:
    job = session.jobs.get(request.turn)
    if was_queued := job is not None and _withdraw(job):
        await job.watchers.pause(Deadline(None))
    return was_queued


def _job(session: Session, number: int) -> Job:
    if job := session.jobs.get(number):
        return job
    message = f"{session.name!r} has no submitted turn {number}; the last {KEPT_OUTCOMES} that ended are kept"
    raise session.error(InputError, message)


async def await_outcome(session: Session, request: AwaitOutcome) -> Result | None:
    job = _job(session, request.turn)
    await job.watchers.pause(Deadline(None))
    return job.outcome if isinstance(job.outcome, Result) else None


async def await_stop(session: Session, request: AwaitStop) -> Stop | None:
    job = _job(session, request.turn)
    _look_again(session, job)
    if (obstacle := await job.watchers.until(lambda: job.obstacle, Deadline(None))) is None:
        return None
    error, question = obstacle
    return Stop(question, (error.dialog or error.question) if isinstance(error, BlockedError) else None)


async def give_answer(session: Session, request: GiveAnswer) -> None:
    job = _job(session, request.turn)
    job.given.clear()
    job.given |= request.answers
    _look_again(session, job)


async def result(session: Session, request: Finish, number: int) -> Result:
    job, deadline = _job(session, number), Deadline(runner.seconds_of(session, request.timeout))
    stall = None if request.stall_timeout is None else Stall(session.tracker, request.stall_timeout)
    had_obstacle = job.obstacle is not None
    with _lending(session, job, request.answers):
        if had_obstacle and not deadline.remaining:  # even with no time, it is told of what is still waiting
            await job.watchers.until(lambda: job.obstacle, Deadline(timing.SHORT_PAUSE))
        while not await job.watchers.until(
            lambda: job.obstacle or job.outcome, deadline.within(stall.interval) if stall else deadline
        ):
            await session.pump.catch_up()
            if not deadline.remaining or (stall and stall.has_stalled()):
                break
    if isinstance(job.outcome, Result):
        return checked(session.name, job.text, job.outcome) if request.check else job.outcome
    if job.outcome:
        raise copy.copy(job.outcome)
    awaited = f"the end of {job.text[:80]!r}"
    if job.obstacle:
        error = copy.copy(job.obstacle[0])
    elif stall and stall.has_stalled():
        error = runner.stalled(session, awaited, stall)
    else:
        error = runner.failure(session, awaited, deadline)
    if job.turn and job.has_begun:
        raise runner.with_progress(session, job.turn, error)
    raise type(error)(sentences(parts_of(error), _QUEUED), **details_of(error) | {"submitted": True})


def _look_again(session: Session, job: Job) -> None:
    """What it was last stopped by may have been answered a moment ago."""
    if job.obstacle:
        job.obstacle = None
        session.watchers.notify()


@contextlib.contextmanager
def _lending(session: Session, job: Job, answers: dict[str, Answer]) -> Iterator[None]:
    if job.has_begun:
        forget_earlier_answers(session, answers)
    job.answers.maps.insert(0, answers)
    _look_again(session, job)
    try:
        yield
    finally:
        job.answers.maps = [each for each in job.answers.maps if each is not answers]
