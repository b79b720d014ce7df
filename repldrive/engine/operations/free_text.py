"""Gives a dialog a text along with its option: another answer than those offered, or the reason for a refusal."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repldrive.engine.detect.prompts import is_at_question
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import labels
from repldrive.engine.operations.choosing import Chooser
from repldrive.engine.operations.highlight import Highlight
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.errors import BlockedError, NotSubmittedError
from repldrive.vt.keys import encode_paste

#: Characters at a text's end by which it is seen to have arrived.
TAIL = 8

_REFUSES = re.compile(r"(?i)(?:no|reject|deny)\b").match


async def choose(session: Session, chooser: Chooser, verdict: Verdict, named: Sequence[str], text: str) -> bool:
    """The caller holds the keyboard. True if the text is still to be given, at a question that follows."""
    if verdict.dialog_rule and not named:
        await chooser.survey(None)  # the option for it comes last
    rule, names = verdict.dialog_rule, chooser.highlight.names
    is_permission = bool(verdict.seen.is_agent and verdict.dialog and verdict.dialog.kind == "permission")
    takers = [option for option in names if rule and search(rule.text_option, option)]
    if len(named) == 1:
        options = [await chooser.find(named[0])]
    else:
        options = (list(filter(_REFUSES, names)) if is_permission else []) or takers or labels.for_free_text(names)
    if len(options) != 1 or len(named) > 1:
        raise await chooser.refusal("name the one option that takes the text", list(names))
    option = chooser.taken = options[0]
    if option in takers or (not is_permission and re.match("(?i)type ", option)):
        await chooser.arrive_at(option)
        await _type_in_place(session, chooser, text, rule.text_key if rule and option in takers else None)
    elif not verdict.seen.is_agent:
        await chooser.take(option)
        return True
    elif is_permission and _REFUSES(option):
        await _refuse_then_prompt(session, chooser, option, text)
    else:
        raise await chooser.refusal(f"{option!r} takes no text", list(names))
    return False


async def _type_in_place(session: Session, chooser: Chooser, text: str, key: str | None) -> None:
    """The option's label gives way to what is typed. That goes in as a paste, in which no letter is a hot key."""
    highlight = chooser.highlight
    if key:
        before = (await highlight.look()).seen.page.text
        await highlight.press(key)
        if not await highlight.reaction(lambda now: now.seen.page.text != before, timing.SILENCE):
            raise highlight.refusal(f"{key} opened no place for the text")
        await session.watchers.pause(Deadline(timing.PROMPT_HOLD))
    await _type(session, text, chooser.deadline)
    shown = await session.verdict()
    if shown.menu and shown.menu.is_multiple:  # the text is one more tick
        await Chooser(session, shown, chooser.deadline).submit_ticks()
    elif shown.menu:
        await Highlight(session, shown.menu, chooser.deadline).close_with("enter")
    else:
        await _enter(session, shown, chooser.deadline)


async def _refuse_then_prompt(session: Session, chooser: Chooser, option: str, text: str) -> None:
    """This agent has no place for a reason, and ends its turn. The text is the next prompt of that same turn."""
    turn = session.turns.current
    if turn is None or turn.command is None:
        raise await chooser.refusal("no turn is going on that the text could be added to", [option])
    turn.is_literal = True
    earlier = turn.pending.pop() + "\n" if turn.pending else ""  # of another refusal among parallel calls
    turn.pending.append(earlier + text)
    try:
        await chooser.take(option)
    except BaseException:
        turn.pending.clear()
        turn.pending += [earlier[:-1]] * bool(earlier)
        raise


def is_typed_dialog(verdict: Verdict) -> bool:
    return bool(verdict.dialog_rule and verdict.dialog_rule.typed and not verdict.menu)


async def type_into_dialog(session: Session, verdict: Verdict, text: str, deadline: Deadline) -> None:
    if (await session.verdict()).dialog != verdict.dialog:
        raise session.error(
            BlockedError, f"the dialog of {session.name!r} changed or closed meanwhile. Nothing was written."
        )
    await _type(session, text, deadline)
    await _enter(session, await session.verdict(), deadline)


async def _type(session: Session, text: str, deadline: Deadline) -> None:
    tail, profile = squash(text)[-TAIL:], session.tracker.profile
    before = squash(session.tracker.page().text)

    def is_shown(verdict: Verdict) -> bool:
        now = squash(verdict.seen.page.text)
        return tail in now and now != before

    if text:
        keys = encode_paste(text, session.screen.mode) if profile.kind == "agent" else text
        await session.write(keys.encode(), deadline, canonical=False)
        if not await session.until(is_shown, deadline.within(timing.LONG_SILENCE)):
            raise session.error(
                NotSubmittedError, f"the text did not appear in the dialog of {session.name!r}; nothing was confirmed"
            )
        await session.watchers.pause(Deadline(max(profile.enter_pause or 0, timing.SHORT_PAUSE)))


async def _enter(session: Session, shown: Verdict, deadline: Deadline) -> None:
    await session.write(b"\r", deadline, canonical=False)
    if not await session.until(lambda now: now.seen.page.text != shown.seen.page.text, deadline):
        raise session.failure("the dialog to close after Enter, which was not repeated", deadline)


async def answer_next_question(session: Session, text: str, deadline: Deadline) -> None:
    verdict = await session.until(lambda now: now.has_stopped or now.wants is Wants.PERHAPS_ANSWER, deadline)
    is_asking = verdict and verdict.takes_text and (verdict.wants is not Wants.COMMAND or is_at_question(verdict.seen))
    if not (verdict and is_asking):
        message = f"the option was chosen, but {session.name!r} asked for no text after it. The text was not written."
        raise session.error(BlockedError, message, dialog=verdict and verdict.dialog)
    await deliver(Submission(session, text, deadline, question=verdict.seen.page.before_cursor))
