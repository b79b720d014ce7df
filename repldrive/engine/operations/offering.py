"""Writes that go on without their caller."""

from __future__ import annotations

import asyncio
import contextlib
from functools import partial
from typing import Any

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.operations import choose, conversation, labels, running, sending
from repldrive.engine.operations.conversation import Written
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.calls import Call
from repldrive.errors import NotSubmittedError
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Offer, Offered, Say
from repldrive.protocol.results import Dialog, Phase, Result

_ASKS = (Wants.ANSWER, Wants.PERHAPS_ANSWER)


async def offer(session: Session, request: Offer) -> Offered:
    state, write, deadline = conversation.of(session), request.write, Deadline(request.timeout)
    call, news, version = Call(calls.current().actor, write), asyncio.Event(), session.screen.version
    # An agent redraws all the time, and its answer is worth more than what it drew.
    has_seen_all = request.seen in (None, version) or session.tracker.profile.kind == "agent" or bool(state.unclaimed)

    def on_news() -> None:
        news.set()
        if not call.has_written:
            return
        turn, mark, last = session.turns.current, session.typing.last_mark, state.last
        if last and turn is last.turn and turn and not turn.result:
            state.last = Written(job, turn, last.line, last.is_plain)
        else:
            is_plain = isinstance(write, Say) and has_seen_all and call.question_when_queued is None
            state.last = Written(job, None if turn and turn.result else turn, mark.line, is_plain)
        state.mark, state.found = mark.encode(), {}
        state.unseen_since = None if isinstance(write, Say) else session.screen.version
        if call.question_when_queued is not None:
            state.note_queued(call, "has been written.")
        elif len(state.unclaimed) < conversation.KEPT:
            state.unclaimed[call.ticket.id] = state.last

    call.on_news = on_news
    handler: Any = {Say: say, r.SendText: sending.send_text, r.SendKeys: sending.send_keys}[type(write)]
    job = state.start(session, call, partial(handler, session, write))
    job.add_done_callback(lambda _: news.set())
    try:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(news.wait(), max(deadline.remaining, timing.REACTION))  # even with no time at all
    finally:
        if not news.is_set():
            job.cancel()
    if not news.is_set():
        way_on = Message("To type into a program that is at work, use ", advice.KEYS, " or ", advice.TEXT, ".")
        raise session.failure("it to be ready; nothing was written", deadline, way_on, written=0)
    if not call.has_written and call.question_when_queued is None:
        await job
    return Offered(call.ticket.id, call.question_when_queued is not None, version)


async def say(session: Session, request: Say) -> Result | None:
    """Nothing is typed ahead, since a question that is yet to come would take it for its answer."""
    sharing, ref, text, forever = session.sharing, request.session, request.text, Deadline(None)
    sharing.keep_place()
    verdict = await session.verdict()
    is_held, was_busy = sharing.is_held_back(verdict), verdict.phase is Phase.BUSY
    if _is_option(text, request.dialog, verdict):
        await choose.choose(session, r.Choose(ref, None, [text]))
        return None
    if is_held and verdict.wants in _ASKS:
        await sharing.await_place(forever)
        if (await session.verdict()).seen.entered_version != verdict.seen.entered_version:
            raise session.error(NotSubmittedError, "a person has answered that question. Nothing was written.")
    elif is_held:
        # What has waited for a person goes to a prompt or nowhere: they may have started anything meanwhile.
        return await running.run(session, r.Run(ref, None, {}, False, text, False))
    else:
        if was_busy:
            verdict = await session.until(lambda now: now.phase is not Phase.BUSY, forever) or verdict
        if verdict.refuses_text or (verdict.wants in (*_ASKS, Wants.REST_OF_COMMAND) and _is_news(request, verdict)):
            raise blocked(session, verdict, "Nothing was written.")
        if text and verdict.phase in (Phase.READY, Phase.STARTING) and not verdict.seen.has_draft:
            return await running.run(session, r.Run(ref, None, {}, False, text, False))
    await running.submit(session, r.Submit(ref, None, text, None, False))
    return None


def _is_news(request: Say, verdict: Verdict) -> bool:
    """The caller cannot have known of this question."""
    page = verdict.seen.page
    if request.seen is None or request.saw_question or page.full_screen:
        return False
    return not page.before_cursor.strip() or page.row_version(page.cursor_y) > request.seen


def _is_option(text: str, shown: Dialog | None, verdict: Verdict) -> bool:
    dialog = verdict.dialog
    if not (shown and dialog and _unpointed(shown) == _unpointed(dialog)):
        return False
    return labels.comparable(text) in map(labels.comparable, dialog.options)


def _unpointed(dialog: Dialog) -> list[str]:
    """The same wherever the highlight is."""
    return [word for word in dialog.text.split() if any(map(str.isalnum, word))]
