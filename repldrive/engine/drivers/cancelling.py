"""Keys that bring a line editor back to an empty prompt. The caller holds the keyboard."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session


async def press(session: Session, verdict: Verdict, keys: str, deadline: Deadline) -> None:
    """The prompt that counts after this is a new one."""
    terminal = verdict.seen.terminal
    session.typing.note(keys if keys.endswith("\r") else None, terminal, enter=True)
    await session.write(keys.encode(), deadline, canonical=terminal.canonical)


async def press_in_editor(session: Session, verdict: Verdict, keys: str, deadline: Deadline) -> None:
    await press(session, verdict, keys, deadline)
    version = session.screen.version
    has_drawn = await session.watchers.until(lambda: session.screen.version > version, deadline.within(timing.SILENCE))
    if not has_drawn and keys == "\x03":  # a signal just before a line editor's read is seen only after it
        await press(session, verdict, keys, deadline)


async def until_it_wants(session: Session, deadline: Deadline, awaited: str, *wants: Wants) -> Verdict:
    verdict = await session.until(lambda verdict: verdict.wants in wants, deadline)
    if verdict is None:
        raise session.failure(awaited, deadline, session.phase_in_words())
    return verdict
