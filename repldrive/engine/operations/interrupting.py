"""Brings a program back to its prompt."""

from __future__ import annotations

from repldrive.engine.detect import prompts
from repldrive.engine.detect.rules import CTRL_C_PUT_OFF, PAGER
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import driver_for
from repldrive.engine.operations import paging
from repldrive.engine.refusals import blocked, check_not_persons_program
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.protocol.requests import Interrupt
from repldrive.protocol.results import Phase


async def interrupt(session: Session, request: Interrupt) -> None:
    deadline, turn = Deadline(request.timeout), session.turns.current
    with await session.lock_keyboard(deadline):
        verdict = await session.until(lambda now: not (now.phase is Phase.STARTING or now.may_predate_keys), deadline)
        if verdict is None or session.exited:
            raise session.failure("it to start", deadline, session.phase_in_words())
        check_not_persons_program(session, verdict, is_deliberate=True)
        seen, is_ready = verdict.seen, verdict.phase is Phase.READY
        if turn and turn.result is None and (turn.pending or not is_ready):
            turn.pending.clear()
            turn.was_interrupted = True
        has_text = seen.has_draft or session.typing.has_unsent_text or session.sharing.arbiter.line_is_unfinished
        if is_ready and not (seen.box or has_text or verdict.has_edited_line or verdict.rule == CTRL_C_PUT_OFF):
            return  # a key now could end the program
        if verdict.rule != PAGER:
            await driver_for(session, verdict).interrupt(verdict, deadline)
    verdict = await session.until(lambda now: now.phase is Phase.READY or now.rule == PAGER or _asks(now), deadline)
    if verdict and verdict.phase is not Phase.READY:
        if verdict.rule != PAGER:
            raise blocked(session, verdict, "That came after the interrupt.")
        await paging.leave(session, deadline)  # less takes no notice of Ctrl-C
        verdict = await session.until(lambda now: now.phase is Phase.READY, deadline)
    if verdict is None:
        raise session.failure("it to be ready after one interrupt", deadline, session.phase_in_words())
    await driver_for(session, verdict).after_interrupt(verdict, has_text, deadline)


def _asks(verdict: Verdict) -> bool:
    """As SWI-Prolog asks what to do. Until it has stood, it may be what the key has yet to end."""
    seen = verdict.seen
    is_question = verdict.wants is Wants.ANSWER and prompts.is_at_question(seen) and prompts.cursor_row_is_new(seen)
    return is_question and seen.quiet_for >= timing.SILENCE
