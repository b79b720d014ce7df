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
    """A Ctrl-C that comes just before readline's read is at most echoed. It would act on the next key, and eat that."""
    await press(session, verdict, keys, deadline)
    screen, version = session.screen, session.screen.version

    def has_acted() -> bool:
        return screen.version > version and not screen.rows[screen.cursor.y].text.rstrip().endswith("^C")

    if not await session.watchers.until(has_acted, deadline.within(timing.SILENCE)) and keys == "\x03":
        await press(session, verdict, keys, deadline)


async def until_it_wants(session: Session, deadline: Deadline, awaited: str, *wants: Wants) -> Verdict:
    verdict = await session.until(lambda verdict: verdict.wants in wants, deadline)
    if verdict is None:
        raise session.failure(awaited, deadline, session.phase_in_words())
    return verdict
