"""Writes that go on without their caller."""

from __future__ import annotations

import asyncio
import contextlib
from functools import partial
from typing import Any

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.drivers import submit
from repldrive.engine.io.observer import Look
from repldrive.engine.operations import conversation, dialogs, running, sending
from repldrive.engine.operations.conversation import Written
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.calls import Call
from repldrive.errors import NotSubmittedError
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Offer, Offered, Say
from repldrive.protocol.results import Dialog, Phase, Result

#: With no time at all, a program that is ready is still to get its input.
LEAST_TIME = 0.5


async def offer(session: Session, request: Offer) -> Offered:
    state, write, deadline = conversation.of(session), request.write, Deadline(request.timeout)
    call, news, version = Call(calls.current().actor, write), asyncio.Event(), session.screen.version
    # An agent redraws all the time, and its answer is worth more than what it drew.
    has_seen_all = request.seen in (None, version) or bool(session.observer.profile.input_box or state.unclaimed)

    def on_news() -> None:
        news.set()
        if not call.has_written:
            return
        turn, mark, last = session.turns.current, session.keyboard.last_mark, state.last
        if last and turn is last.turn and turn and not turn.result:
            state.last = Written(job, turn, last.line, last.is_plain)
        else:
            is_plain = isinstance(write, Say) and has_seen_all and call.situation is None
            state.last = Written(job, None if turn and turn.result else turn, mark.line, is_plain)
        state.mark, state.found = mark.encode(), {}
        state.unseen_since = None if isinstance(write, Say) else session.screen.version
        if call.situation is not None:
            state.note_queued(call, "has been written.")
        elif len(state.unclaimed) < conversation.KEPT:
            state.unclaimed[call.ticket.id] = state.last

    call.on_news = on_news
    handler: Any = {Say: say, r.SendText: sending.send_text, r.SendKeys: sending.send_keys}[type(write)]
    job = state.start(session, call, partial(handler, session, write))
    job.add_done_callback(lambda _: news.set())
    try:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(news.wait(), max(deadline.remaining, LEAST_TIME))
    finally:
        if not news.is_set():
            job.cancel()
    if not news.is_set():
        way_on = Message("To type into a program that is at work, use ", advice.KEYS, " or ", advice.TEXT, ".")
        raise session.failure("it to be ready; nothing was written", deadline, way_on, written=0)
    if not call.has_written and call.situation is None:
        await job
    return Offered(call.ticket.id, call.situation is not None, version)


async def say(session: Session, request: Say) -> Result | None:
    """Nothing is typed ahead, since a question that is yet to come would take it for its answer."""
    sharing, ref, text, forever = session.sharing, request.session, request.text, Deadline(None)
    sharing.keep_place()
    look = await session.look()
    is_held, was_busy = sharing.is_held_back(look), look.phase is Phase.BUSY
    if _is_option(text, request.dialog, look):
        await dialogs.choose(session, r.Choose(ref, None, text))
        return None
    if is_held and look.phase is Phase.INPUT and not look.state.is_incomplete:
        await sharing.await_place(forever)
        if (await session.look()).facts.entered_version != look.facts.entered_version:
            raise session.error(NotSubmittedError, "a person has answered that question. Nothing was written.")
    elif is_held:
        # What has waited for a person goes to a prompt or nowhere: they may have started anything meanwhile.
        return await running.run(session, r.Run(ref, None, {}, False, text, False))
    else:
        if was_busy:
            look = await session.until_look(lambda now: now.phase is not Phase.BUSY, forever) or look
        if look.phase in (Phase.DIALOG, Phase.PASSWORD) or (look.phase is Phase.INPUT and _is_news(request, look)):
            raise blocked(session, look, "Nothing was written.")
        if text and look.phase in (Phase.READY, Phase.STARTING) and not look.facts.has_draft:
            return await running.run(session, r.Run(ref, None, {}, False, text, False))
    await submit.submit(session, r.Submit(ref, None, text, None, False))
    return None


def _is_news(request: Say, look: Look) -> bool:
    """The caller cannot have known of this question."""
    page = look.facts.page
    if request.seen is None or request.saw_question or page.full_screen:
        return False
    return not page.before_cursor.strip() or page.row_version(page.cursor_y) > request.seen


def _is_option(text: str, shown: Dialog | None, look: Look) -> bool:
    dialog = look.state.dialog
    if not (shown and dialog and _unpointed(shown) == _unpointed(dialog)):
        return False
    return dialogs.comparable(text) in map(dialogs.comparable, dialog.options)


def _unpointed(dialog: Dialog) -> list[str]:
    """The same wherever the highlight is."""
    return [word for word in dialog.text.split() if any(map(str.isalnum, word))]
