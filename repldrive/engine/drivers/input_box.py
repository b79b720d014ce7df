"""An agent's input box: the check that Enter was taken, and how to empty it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.prompts import TAIL
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import cancelling
from repldrive.engine.drivers.two_steps import idle_for
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import last_match, search
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity

# Ctrl-K, Ctrl-U and Backspace remove a row, and do nothing in an empty box. Ctrl-C would empty it at once, but a
# second one soon after, even with new text in the box, quits.
_CLEAR_ROWS = "\x0b\x15\x7f" * 16


async def confirm_enter(
    session: Session, text: str, before: Verdict, deadline: Deadline, may_repeat: bool = True
) -> None:
    """Returns when the agent's state is that of the new turn, so that no wait is ended by the last one's."""
    emptied_at: float | None = None

    def is_decided(verdict: Verdict) -> bool:
        nonlocal emptied_at
        seen, box = verdict.seen, verdict.seen.box
        if _has_begun_turn(before, verdict):  # a prompt that is in the box now has been put back
            emptied_at = seen.now
            return True
        if box and (_is_refusal(text, before, verdict) or (may_repeat and _took_newline(before, verdict))):
            return True
        if box and (box == before.seen.box or squash(box)[:TAIL] in squash(text)):
            is_idle = not seen.terminal.unread and seen.terminal.activity is not Activity.WORKING
            return is_idle and seen.quiet_for > 2 * timing.SILENCE  # Claude's notice of why fades after 5 s
        has_reported = seen.report is not before.seen.report
        if box is None and verdict.wants is Wants.NOTHING_YET and not (seen.looks_busy or has_reported):
            if seen.quiet_for < timing.REACTION:  # it may be drawing its box again, with the text still there
                return False
        emptied_at = emptied_at or seen.now
        # A slash command shows no turn at all.
        return verdict.wants is not Wants.COMMAND or has_reported or seen.now - emptied_at >= timing.REACTION

    verdict = await session.until(is_decided, deadline)
    if verdict and verdict.seen.box and _is_refusal(text, before, verdict):
        await clear(session, verdict, deadline)
    elif verdict and may_repeat and _took_newline(before, verdict):
        await idle_for(session, timing.REACTION)
        if _took_newline(before, now := await session.verdict()):
            await session.write(b"\r", deadline, canonical=False)
        await confirm_enter(session, text, now, deadline, may_repeat=False)
    elif not emptied_at and not session.exited:
        session.typing.has_unsent_text = True
        problem = f"{session.name!r} got the text and one Enter, but the text is still in its input box."
        way_on = " Enter was not repeated; if the screen asks for that, use ", advice.ENTER, "."
        raise session.error(NotSubmittedError, Message(problem, *way_on))


def _has_begun_turn(before: Verdict, after: Verdict) -> bool:
    old, new = before.seen.report, after.seen.report
    return bool(new and new is not old and new.state in ("working", "done") and before.wants is Wants.COMMAND)


async def press_while_busy(session: Session, keys: Sequence[str], deadline: Deadline) -> None:
    """For an agent that stops only at a second Esc. Once it is idle, that key would open something else."""
    for key in keys:
        before = await session.verdict()
        if before.wants is not Wants.NOTHING_YET:
            return
        await cancelling.press(session, before, key, deadline)
        await session.until(
            lambda now: not now.seen.terminal.unread and now.seen.untouched_for > timing.PROMPT_HOLD, deadline
        )


async def clear_if_filled(session: Session, patience: float, deadline: Deadline, only: str | None = None) -> None:
    """If it is filled within that time, with the text `only` or with any."""
    with await session.lock_keyboard(deadline.at_least(timing.LONG_SILENCE)):
        filled = await session.until(lambda now: now.seen.box, Deadline(patience))
        if filled and filled.wants is Wants.COMMAND and (only is None or is_put_back(filled, only)):
            await clear(session, filled, deadline.at_least(timing.LONG_SILENCE))


def is_put_back(verdict: Verdict, text: str) -> bool:
    return not verdict.seen.has_draft and squash(verdict.seen.box or "")[:TAIL] in squash(text)


async def clear(session: Session, verdict: Verdict, deadline: Deadline) -> None:
    while verdict.seen.box:
        await cancelling.press(session, verdict, _CLEAR_ROWS, deadline)
        changed = await session.until(partial(_has_edited, verdict), deadline)
        if changed is None:
            raise session.failure("its input box to be empty", deadline)
        verdict = changed


def _has_edited(before: Verdict, now: Verdict) -> bool:
    old, new = before.seen, now.seen
    # A blank row may have gone, which the box's text does not show.
    has_drawn = new.page.text != old.page.text and new.quiet_for > timing.LONG_PAUSE
    return new.box is not None and not new.terminal.unread and (new.box != old.box or has_drawn)


def _took_newline(before: Verdict, after: Verdict) -> bool:
    """The box shows that Enter only added a row. A slow agent still took it for a part of the paste."""
    old, new = before.seen, after.seen
    # On a loaded machine it may have been seen busy with the text itself.
    return after.wants in (before.wants, Wants.COMMAND) and (new.box, new.box_rows) == (old.box, old.box_rows + 1)


def _is_refusal(text: str, before: Verdict, after: Verdict) -> bool:
    """An agent has said that it knows no such command, and has left it in the box."""
    old, new = before.seen, after.seen
    error = last_match(new.profile.error, new.page.text)
    is_about_it = error and search(new.profile.reads_as_command, text) and text.split()[0] in error[0]
    return bool(is_about_it) and new.page.text != old.page.text and new.quiet_for > timing.SETTLE
