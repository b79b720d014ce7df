"""Waits for things to settle, after a write that was offered."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial

from repldrive.engine.io.observer import Look
from repldrive.engine.operations import conversation, dialogs, running, waits
from repldrive.engine.operations.auto_answer import Answerer
from repldrive.engine.operations.conversation import Conversation, Written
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

#: Seconds that a program has to show that it took a key, and the quiet after that which says that it has drawn it.
REACTION_TIME = 0.5
REACTION_QUIET = 0.05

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
    if not await _until_done(state, deadline, lambda call: call.situation is not None and not call.has_written):
        return Settled("queued")
    if request.outwait_password:
        await session.until_look(lambda look: look.phase is not Phase.PASSWORD, deadline)
    if (version := state.unseen_since) is not None:
        await session.until_look(partial(_has_reacted, version), deadline)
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
    is_followed = written is not state.last or bool(state.jobs)  # the reply to that write will tell the rest
    if not (turn.profile.input_box or is_followed):
        has_moved_on = session.observer.profile.name != turn.profile.name or capture(session.screen) != result.pane
        is_plain &= not (has_moved_on or session.screen.on_alternate)
    output = result.output if is_plain and outcome == "ready" else ""
    covers = None
    if output and not turn.profile.input_box:
        covers = turn.last_look.facts.page.version if is_followed else session.screen.version
    return Settled(outcome, result.exit_code, output, written.line, result.truncated, covers)


async def _until_done(state: Conversation, deadline: Deadline, matters: Callable[[Call], bool]) -> bool:
    while jobs := [job for job, call in state.jobs.items() if matters(call)]:
        if not deadline.remaining:
            return False
        await asyncio.wait(jobs, timeout=min(deadline.remaining, REACTION_TIME / 2))  # a write raises no event here
    return True


def _has_reacted(version: int, look: Look) -> bool:
    facts = look.facts
    has_drawn = facts.page.version > version and facts.quiet_for >= REACTION_QUIET
    return has_drawn or facts.untouched_for >= REACTION_TIME


async def _until_stopped(session: Session, request: Settle, deadline: Deadline) -> Outcome:
    state, has_finished = conversation.of(session), False
    while await _until_done(state, deadline, lambda _: True):
        try:
            look = await Answerer(session, deadline, {}).wait(running.stops)
        except (WaitTimeoutError, ExitedError, BlockedError):
            look = await session.look()
        turn = state.last.turn if state.last else None
        is_open = turn and turn is session.turns.current and not turn.result and running.is_submitted(session, turn)
        if look is None or look.phase is not Phase.READY or not is_open or has_finished:
            return _OUTCOMES.get(look.phase, "timeout") if look else "timeout"
        if session.access != "collaborate":
            return "ready"
        finish, has_finished = r.Finish(request.session, None, {}, False), True
        call = Call(calls.current().actor, finish)
        call.has_written = True  # it goes on with a write that has been made
        state.start(session, call, partial(running.finish, session, finish))
    return "timeout"


async def _until_match(session: Session, request: Settle, pattern: r.Pattern, deadline: Deadline) -> Outcome:
    """A prompt does not end this, since a job in the background may yet print the text."""

    def is_stuck(look: Look) -> bool:
        is_reading = look.phase is Phase.INPUT and look.facts.terminal.activity is Activity.READING
        is_asking = is_reading and not look.state.is_incomplete
        return (is_asking or look.phase in (Phase.DIALOG, Phase.PASSWORD, Phase.EXITED)) and running.stops(look)

    state = conversation.of(session)
    wanted = r.WaitFor(request.session, deadline.remaining, [pattern], state.found.get(pattern, state.mark), False)
    match = asyncio.create_task(waits.wait_for(session, wanted))
    stuck = asyncio.create_task(session.until_look(lambda look: is_stuck(look) and dialogs.is_legible(look), deadline))
    try:
        await asyncio.wait([match, stuck], return_when=asyncio.FIRST_COMPLETED)
    finally:
        match.cancel()
        stuck.cancel()
        found, look = await asyncio.gather(match, stuck, return_exceptions=True)
    if not isinstance(found, BaseException):
        await _until_done(state, deadline.within(REACTION_QUIET), lambda _: True)  # for the exit code
        state.found = {pattern: mark_cursor(session.screen)[0].encode()}
        return "matched"
    if isinstance(found, ReplDriveError) and not isinstance(found, WaitTimeoutError | ExitedError):
        raise found
    return "exited" if session.exited else _OUTCOMES[look.phase] if isinstance(look, Look) else "timeout"
