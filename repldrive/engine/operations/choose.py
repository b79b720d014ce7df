"""`choose`: a caller's answer to the dialog that is waiting."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.operations import asking, free_text
from repldrive.engine.operations.choosing import Chooser
from repldrive.engine.operations.runner import Runner
from repldrive.engine.refusals import check_still_meant
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import BlockedError, InputError
from repldrive.protocol.requests import Choose
from repldrive.protocol.results import Phase


async def choose(session: Session, request: Choose, *, is_all_ticks: bool = False) -> int:
    """With `is_all_ticks`, even one label is a whole list of checkboxes, to be submitted."""
    mark, turn = await _choose(session, request, is_all_ticks), session.turns.current
    # Where a refusal ends an agent's turn, its text is the next prompt, and the turn goes on with that.
    if request.text and turn and turn.pending and turn.profile.kind == "agent":
        if not (turn.is_attended or turn.number in session.jobs.open):
            await Runner(session, request.timeout, {}).enter_the_rest(turn)
    return mark


async def _choose(session: Session, request: Choose, is_all_ticks: bool) -> int:
    deadline, what = Deadline(request.timeout), ", ".join(map(repr, request.labels)) or "an option"
    with await session.lock_keyboard(deadline):
        verdict = await session.until(_has_shown_itself, deadline)
        if verdict is None or verdict.phase is Phase.EXITED:
            raise session.failure(f"a dialog in which to choose {what}", deadline)
        check_still_meant(session, verdict)
        if request.dialog not in (None, verdict.dialog and verdict.dialog.id):
            message = (
                f"{session.name!r} is no longer at that dialog; its phase is {verdict.phase}. Nothing was written."
            )
            raise session.error(BlockedError if verdict.dialog else InputError, message, dialog=verdict.dialog)
        if free_text.is_typed_dialog(verdict) and request.text is not None and not request.labels:
            mark = session.typing.note(None, verdict.seen.terminal, enter=False, repaints=True).mark
            await free_text.type_into_dialog(session, verdict, request.text, deadline)
            return mark.encode()
        if verdict.menu is None:
            message = f"{session.name!r} shows no menu to choose {what} from; its phase is {verdict.phase}"
            raise session.error(InputError, message)
        assert verdict.dialog
        await asking.described(session, verdict, verdict.dialog)
        send = session.typing.note(None, verdict.seen.terminal, enter=False, repaints=verdict.seen.is_agent)
        chooser = Chooser(session, verdict, deadline)
        if request.text is None:
            await chooser.choose(request.labels[0] if len(request.labels) == 1 and not is_all_ticks else request.labels)
        elif not await free_text.choose(session, chooser, verdict, request.labels, request.text):
            return send.mark.encode()
    if request.text is not None:
        await free_text.answer_next_question(session, request.text, deadline)
    return send.mark.encode()


def _has_shown_itself(verdict: Verdict) -> bool:
    """A menu that only a style marks is known once the program has been still for a while."""
    seen = verdict.seen
    if verdict.dialog or verdict.wants is not Wants.NOTHING_YET:
        return verdict.has_stopped or not verdict.dialog
    may_be_menu = not (seen.terminal.canonical or seen.is_agent) and seen.untouched_for < timing.LONG_SILENCE
    return verdict.phase is not Phase.STARTING and not may_be_menu
