"""Keys that bring a line editor back to an empty prompt. The caller holds the keyboard."""

from __future__ import annotations

from collections.abc import Sequence

from repldrive.engine.detect import prompts
from repldrive.engine.detect.rules import CTRL_C_PUT_OFF
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.vt.keys import CTRL_C


async def press(session: Session, verdict: Verdict, keys: str, deadline: Deadline) -> None:
    """The prompt that counts after this is a new one."""
    terminal = verdict.seen.terminal
    session.typing.note(keys if keys.endswith("\r") else None, terminal, enter=True)
    await session.write(keys.encode(), deadline, canonical=terminal.canonical)


async def press_in_turn(session: Session, verdict: Verdict, texts: Sequence[str], deadline: Deadline) -> None:
    """Each once the program has shown something for the one before."""
    for keys in texts:
        await press(session, verdict, keys, deadline)
        if not await _has_acted(session, deadline):
            raise session.failure(f"it to act on {keys!r}", deadline)
        await session.watchers.pause(deadline.within(timing.PROMPT_HOLD))


async def press_in_editor(session: Session, verdict: Verdict, keys: str, deadline: Deadline) -> None:
    """A Ctrl-C that readline gets outside its read is at most echoed, and would spoil the next command."""
    typing, patience = session.typing, deadline.within(2 * timing.SILENCE)
    line_as_it_was = typing.entered, typing.bare_prompt
    to_drop = verdict.seen.page.before_cursor if typing.has_unsent_text or verdict.has_edited_line else None
    for _ in range(2 if keys == CTRL_C else 1):
        await press(session, verdict, keys, deadline)
        if await _has_acted(session, deadline.within(timing.SILENCE), to_drop):
            return
    if keys == CTRL_C and not prompts.is_at_prompt(session.monitor.verdict().seen):
        typing.entered, typing.bare_prompt = line_as_it_was
        typing.has_unsent_text = True
        raise session.failure("it to drop its line at Ctrl-C", patience)


async def _has_acted(session: Session, deadline: Deadline, to_drop: str | None = None) -> bool:
    """A line that is to be dropped, and is drawn again as it was, shows nothing: fish colours it a moment late."""
    pressed_at = session.typing.last_mark

    def has_acted() -> bool:
        page = session.tracker.page()
        is_redrawn = page.row_version(page.cursor_y) > pressed_at.version and page.before_cursor != to_drop
        return (is_redrawn or page.cursor_line != pressed_at.line) and not prompts.shows_ctrl_c(page)

    return bool(await session.watchers.until(has_acted, deadline)) or session.exited


async def finish_ctrl_c(session: Session, verdict: Verdict, deadline: Deadline) -> Verdict:
    """If the editor has put one off. Returns the verdict that holds afterwards."""
    if verdict.rule != CTRL_C_PUT_OFF:
        return verdict
    await press_in_editor(session, verdict, CTRL_C, deadline)
    return await until_it_wants(session, deadline, "a new prompt after Ctrl-C", Wants.COMMAND)


async def until_it_wants(session: Session, deadline: Deadline, awaited: str, *wants: Wants) -> Verdict:
    verdict = await session.until(lambda verdict: verdict.wants in wants, deadline)
    if verdict is None:
        raise session.failure(awaited, deadline, session.phase_in_words())
    return verdict
