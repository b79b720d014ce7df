"""Waits for things to settle, after a write that was offered."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.operations import conversation, running, waits
from repldrive.engine.operations.answering import Answerer
from repldrive.engine.operations.conversation import Conversation, Written
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.calls import Call
from repldrive.engine.text.transcript import mark_cursor
from repldrive.errors import BlockedError, ExitedError, ReplDriveError, WaitTimeoutError
from repldrive.formats.text import capture
from repldrive.process.interface import Activity
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Outcome, Settle, Settled
from repldrive.protocol.results import Phase

_OUTCOMES: dict[Phase, Outcome] = {
    Phase.READY: "ready",
    Phase.INPUT: "input",
    Phase.DIALOG: "dialog",
    Phase.PASSWORD: "human_required",
    Phase.EXITED: "exited",
}


async def settle(session: Session, request: Settle) -> Settled:
    state, deadline = conversation.of(session), Deadline(request.timeout)
    own = state.unclaimed.get(request.write or -1)
    try:
        if own and not request.match:
            await asyncio.wait([own.job], timeout=deadline.remaining)
            if own.job.done() and not (own.job.cancelled() or own.job.exception()) and own.turn and own.turn.result:
                return _with_result(session, own, "ready")
    finally:
        state.unclaimed.pop(request.write or -1, None)
    if not await _until_done(
        state, deadline, lambda call: call.question_when_queued is not None and not call.has_written
    ):
        return Settled("queued")
    if request.outwait_password:
        await session.until(lambda verdict: verdict.phase is not Phase.PASSWORD, deadline)
    if (version := state.unseen_since) is not None:
        await session.until(partial(_has_reacted, version), deadline)
        state.unseen_since = None
    if request.match:
        outcome = await _until_match(session, request, request.match, deadline)
    else:
        outcome = await _until_stopped(session, request, deadline)
    if state.last and state.last.turn is session.turns.current and outcome in ("ready", "matched", "timeout"):
        return _with_result(session, state.last, outcome)
    return Settled(outcome)


def _with_result(session: Session, written: Written, outcome: Outcome) -> Settled:
    turn, state = written.turn, conversation.of(session)
    if not (turn and turn.result):
        return Settled(outcome)
    result, is_plain, written.is_plain = turn.result, written.is_plain, False
    is_agent = turn.profile.kind == "agent"
    is_followed = written is not state.last or bool(state.jobs)  # the reply to that write will tell the rest
    if not (is_agent or is_followed):
        has_moved_on = session.tracker.profile.name != turn.profile.name or capture(session.screen) != result.pane
        is_plain &= not (has_moved_on or session.screen.on_alternate)
    output = result.output if is_plain and outcome == "ready" else ""
    covers = None
    if output and not is_agent:
        covers = turn.last_verdict.seen.page.version if is_followed else session.screen.version
    line = written.line if written.line >= session.screen.history.first else None
    return Settled(outcome, result.exit_code, output, line, result.truncated, covers)


async def _until_done(state: Conversation, deadline: Deadline, matters: Callable[[Call], bool]) -> bool:
    while jobs := [job for job, call in state.jobs.items() if matters(call)]:
        if not deadline.remaining:
            return False
        await asyncio.wait(jobs, timeout=min(deadline.remaining, timing.SETTLE))  # a write raises no event here
    return True


def _has_reacted(version: int, verdict: Verdict) -> bool:
    seen = verdict.seen
    has_drawn = seen.page.version > version and seen.quiet_for >= timing.SHORT_PAUSE
    return has_drawn or seen.untouched_for >= timing.REACTION


async def _until_stopped(session: Session, request: Settle, deadline: Deadline) -> Outcome:
    state, has_finished = conversation.of(session), False
    while await _until_done(state, deadline, lambda _: True):
        try:
            verdict = await Answerer(session, deadline, {}).wait()
        except (WaitTimeoutError, ExitedError, BlockedError):
            verdict = await session.verdict()
        turn = state.last.turn if state.last else None
        is_open = turn and turn is session.turns.current and not turn.result and running.is_submitted(session, turn)
        if verdict is None or verdict.phase is not Phase.READY or not is_open or has_finished:
            return _OUTCOMES.get(verdict.phase, "timeout") if verdict else "timeout"
        if session.access != "collaborate":
            return "ready"
        finish, has_finished = r.Finish(request.session, None, {}, False), True
        call = Call(calls.current().actor, finish)
        call.has_written = True  # it goes on with a write that has been made
        state.start(session, call, partial(running.finish, session, finish))
    return "timeout"


async def _until_match(session: Session, request: Settle, pattern: r.Pattern, deadline: Deadline) -> Outcome:
    """A prompt does not end this, since a job in the background may yet print the text."""

    def is_stuck(verdict: Verdict) -> bool:
        is_read = verdict.seen.terminal.activity is Activity.READING
        is_asking = is_read and verdict.phase is Phase.INPUT and not verdict.is_incomplete
        return verdict.has_stopped and (is_asking or verdict.phase in (Phase.DIALOG, Phase.PASSWORD, Phase.EXITED))

    state = conversation.of(session)
    wanted = r.WaitFor(request.session, deadline.remaining, [pattern], state.found.get(pattern, state.mark), False)
    match = asyncio.create_task(waits.wait_for(session, wanted))
    stuck = asyncio.create_task(session.until(is_stuck, deadline))
    try:
        await asyncio.wait([match, stuck], return_when=asyncio.FIRST_COMPLETED)
    finally:
        match.cancel()
        stuck.cancel()
        found, verdict = await asyncio.gather(match, stuck, return_exceptions=True)
    if not isinstance(found, BaseException):
        await _until_done(state, deadline.within(timing.SHORT_PAUSE), lambda _: True)  # for the exit code
        state.found = {pattern: mark_cursor(session.screen)[0].encode()}
        return "matched"
    if isinstance(found, ReplDriveError) and not isinstance(found, WaitTimeoutError | ExitedError):
        raise found
    return "exited" if session.exited else _OUTCOMES[verdict.phase] if isinstance(verdict, Verdict) else "timeout"
