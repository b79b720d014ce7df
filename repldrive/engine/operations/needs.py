"""What a program is waiting to have from a person, and giving it that."""

from __future__ import annotations

import contextlib

from msgspec.structs import replace

from repldrive.engine.detect import prompts, questions
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import asking, choose, free_text, secrets, sending
from repldrive.engine.refusals import check_still_meant, question_in
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.errors import ReplDriveError
from repldrive.protocol.overview import Need, Respond
from repldrive.protocol.requests import Choose
from repldrive.protocol.results import Phase
from repldrive.vt.keys import CTRL_C

#: Seconds for an answer to be typed and taken. A long list is gone through a key at a time.
ANSWER_TIMEOUT = 30.0
#: Seconds for which a password waits for its prompt to be read.
SECRET_TIMEOUT = 2.0


async def described(session: Session, verdict: Verdict) -> Need | None:
    need = _need(session, verdict)
    if need and verdict.dialog:
        with contextlib.suppress(ReplDriveError):  # a log that cannot be read costs only the tool's name
            return replace(need, dialog=await asking.described(session, verdict, need.dialog))
    return need


def _need(session: Session, verdict: Verdict) -> Need | None:
    if not (_waits_for_person(session, verdict) and (dialog := verdict.dialog or question_in(verdict))):
        return None
    if menu := verdict.menu:
        if not menu.is_multiple:
            return Need("option", dialog)
        boxes = [option for option, tick in zip(menu.options, menu.ticks, strict=True) if tick is not None]
        return Need("ticks", dialog, boxes)
    is_begun = verdict.seen.has_draft or session.typing.is_mid_secret or session.sharing.line.is_secret
    if verdict.wants is Wants.PASSWORD and not is_begun:
        return Need("secret", dialog)
    takes_text = verdict.takes_text or free_text.is_typed_dialog(verdict)
    return Need("text" if takes_text and not is_begun else "terminal", dialog)


def _waits_for_person(session: Session, verdict: Verdict) -> bool:
    seen, turn = verdict.seen, session.turns.current
    match verdict.wants:
        case Wants.COMMAND:
            return not verdict.is_marked and (prompts.is_scripts_question(seen) or _is_under_question(verdict))
        case Wants.PERHAPS_ANSWER:
            return seen.quiet_for >= timing.LONG_SILENCE
        case Wants.KEYS:  # a call turns a pager's pages by itself, and a person who opened one knows of it
            return verdict.phase is Phase.INPUT and not (turn and (turn.is_attended or turn.is_persons))
    return verdict.has_stopped


def _is_under_question(verdict: Verdict) -> bool:
    """A script prints its question as a line, and reads with no prompt."""
    seen = verdict.seen
    is_bare = bool(seen.terminal.canonical) and not seen.page.before_cursor
    return is_bare and questions.asked(seen).text.rstrip().endswith(("?", ":", "]"))


async def respond(session: Session, request: Respond) -> None:
    call, text, deadline = calls.current(), request.text or "", Deadline(ANSWER_TIMEOUT)
    call.meant_for = request.need
    verdict = await session.verdict()
    check_still_meant(session, verdict)  # and again by each of these, when it has the keyboard
    if request.how == "secret":
        await secrets.give(session, text, Deadline(SECRET_TIMEOUT))
    elif request.how == "interrupt":
        await sending.send_bytes(session, deadline, lambda _: CTRL_C.encode())
    elif verdict.dialog:
        choice = Choose(request.session, ANSWER_TIMEOUT, request.labels, request.text)
        await choose.choose(session, choice, is_all_ticks=request.how == "ticks")
    else:
        await deliver(Submission(session, text, deadline, question=verdict.seen.page.before_cursor))
