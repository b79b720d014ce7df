"""Brings a program back to its prompt."""

from __future__ import annotations

from functools import partial

from repldrive.engine.detect.phase import PAINT_LAG, SILENCE
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.protocol.requests import Interrupt
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Seconds for cancelling an incomplete command, even if the caller's own time has run out.
CANCEL_TIME = 10.0

# Ctrl-K, Ctrl-U and Backspace remove a row, and do nothing in an empty box. Ctrl-C would empty it at once, but a
# second one soon after, even with new text in the box, quits.
_CLEAR_ROWS = "\x0b\x15\x7f" * 16


async def interrupt(session: Session, request: Interrupt) -> None:
    deadline = Deadline(request.timeout)
    keyboard, turn = session.keyboard, session.turns.current
    with await session.hold_keyboard(deadline):
        look = await _until(session, deadline, "it to start", Phase.STARTING, among=False)
        facts = look.facts
        if turn and turn.result is None and (turn.pending or look.phase is not Phase.READY):
            turn.pending.clear()
            turn.was_interrupted = True
        has_text = facts.has_draft or keyboard.stranded or session.sharing.arbiter.line_is_unfinished
        if look.phase is Phase.READY and not (facts.box or has_text):
            return  # a key now could end the program
        key = encode_key(facts.profile.interrupt_key or "C-c", session.screen.mode)
        if look.phase is Phase.READY and facts.box is None and key in (facts.profile.cancel_texts or ()):
            await _type_to_editor(session, look, key, deadline)
        elif look.phase is not Phase.READY or facts.box is None:
            await _type(session, look, key, deadline)
    awaited = "it to be ready after one interrupt"
    look = await _until(session, deadline, awaited, Phase.READY)
    if look.facts.box is not None:
        with await session.hold_keyboard(deadline):
            # An agent that is interrupted early puts the prompt back into its box.
            patience = deadline.within(SILENCE if has_text else PAINT_LAG)
            filled = await session.until_look(lambda look: look.facts.box, patience)
            if filled and filled.phase is Phase.READY:
                await clear_box(session, filled, deadline)


async def clear_box(session: Session, look: Look, deadline: Deadline) -> None:
    while look.facts.box:
        await _type(session, look, _CLEAR_ROWS, deadline)
        changed = await session.until_look(partial(_has_edited, look), deadline)
        if changed is None:
            raise session.failure("its input box to be empty", deadline)
        look = changed


def _has_edited(before: Look, now: Look) -> bool:
    box = now.facts.box
    if box is None or now.facts.terminal.unread:
        return False
    # A blank row may have gone, which the box's text does not show.
    has_drawn = now.facts.page.text != before.facts.page.text and now.facts.quiet_for > SILENCE / 2
    return box != before.facts.box or has_drawn


async def cancel_incomplete(session: Session, look: Look) -> bool:
    """Whether the program is back at its first prompt."""
    deadline = Deadline(CANCEL_TIME)
    awaited = "it to drop an incomplete command"
    with await session.hold_keyboard(deadline):
        for text in look.facts.profile.cancel_texts or ():
            await _type_to_editor(session, look, text, deadline)
            look = await _until(session, deadline, awaited, Phase.READY, Phase.INPUT)
            if not look.state.is_incomplete:
                return True
    return False


async def cancel_line(session: Session, look: Look, text: str, deadline: Deadline) -> Look:
    """For a program at its prompt, whatever state its line is in. The caller holds the keyboard."""
    await _type_to_editor(session, look, text, deadline)
    return await _until(session, deadline, "it to drop an answer to a query that nobody read", Phase.READY)


async def _type_to_editor(session: Session, look: Look, text: str, deadline: Deadline) -> None:
    await _type(session, look, text, deadline)
    version = session.screen.version
    has_drawn = await session.watchers.until(lambda: session.screen.version > version, deadline.within(SILENCE))
    if not has_drawn and text == "\x03":  # a signal just before a line editor's read is seen only after it
        await _type(session, look, text, deadline)


async def _type(session: Session, look: Look, text: str, deadline: Deadline) -> None:
    terminal = look.facts.terminal
    session.keyboard.note(text if text.endswith("\r") else None, terminal, enter=True)
    await session.write(text.encode(), deadline, canonical=terminal.canonical)


async def _until(session: Session, deadline: Deadline, awaited: str, *phases: Phase, among: bool = True) -> Look:
    look = await session.until_look(lambda look: (look.phase in phases) == among, deadline)
    if look is None or look.phase is Phase.EXITED:
        raise session.failure(awaited, deadline, session.phase_in_words())
    return look
