"""Takes a turn through a pager."""

from __future__ import annotations

from repldrive.engine.detect import pagers
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.rules import PAGER
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.turns.turn import Command
from repldrive.vt.spool import LIMIT


def can_page(verdict: Verdict, command: Command) -> bool:
    """A Windows console passes on only its own painting of a full screen, from which the text cannot be had."""
    seen = verdict.seen
    is_readable = not (seen.page.full_screen and seen.terminal.canonical is None)
    return verdict.rule == PAGER and is_readable and not command.began_on_full_screen


async def turn_page(session: Session, deadline: Deadline) -> None:
    """Presses one key: for the next page, or to leave at the end."""
    await _press(session, deadline, must_leave=False)


async def leave(session: Session, deadline: Deadline) -> None:
    await _press(session, deadline, must_leave=True)


async def _press(session: Session, deadline: Deadline, *, must_leave: bool) -> None:
    with await session.lock_keyboard(deadline):
        verdict, turn = await session.verdict(), session.turns.current
        if verdict.rule != PAGER:  # a person has been at it
            return
        seen, command = verdict.seen, turn and turn.command
        goes_on = command and _note_page(session, command, seen, must_leave)
        keys = pagers.keys_for_next_page(seen) if goes_on else pagers.keys_to_leave(seen)
        session.typing.note(None, seen.terminal, enter=True)
        await session.write(keys.encode(), deadline, canonical=seen.terminal.canonical)


def _note_page(session: Session, command: Command, seen: Observation, must_leave: bool) -> bool:
    """Whether to go on to another."""
    pages, size = command.pages, session.tracker.output_size
    pages.began_at_size = pages.began_at_size or size
    session.listen_to_text()
    echo = " " if seen.terminal.echo and not seen.terminal.canonical else ""
    has_advanced = pages.note_prompt(seen.page, command.cursor_line(), echo)
    # With a prompt of the user's own, less shows its end only by going no further.
    is_over = pagers.is_at_end(seen) or (not has_advanced and seen.page.takes_arrows)
    if not (must_leave or is_over or size - pages.began_at_size > LIMIT):
        return True
    pages.is_cut |= not is_over
    pages.close()
    return False
