"""Types what a pipe would have delivered, each line when the program asks for it, so the screen is always the same."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect.phase import PROMPT_HOLD
from repldrive.engine.io.observer import Look
from repldrive.engine.operations.sending import send_bytes
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.process.interface import Activity
from repldrive.protocol.requests import PipeIn
from repldrive.protocol.results import Phase

#: End-of-file keys that a program in raw mode gets, one for each of its prompts. It may be ignoring them.
MAX_RAW_ENDS = 3
#: Seconds that a line waits for a program that may be reading, but never stops drawing.
PATIENCE = 1.0

_END_OF_FILE = b"\x04"


async def pipe_in(session: Session, request: PipeIn) -> int:
    deadline = Deadline(request.timeout)

    async def asked(condition: Callable[[Look], bool]) -> Look:
        look = await session.until_look(condition, deadline)
        if look is None:
            raise session.failure("it to ask for input", deadline)
        return look

    async def type_in(data: bytes) -> int:
        return await send_bytes(session, deadline, lambda _: data, data.decode(errors="replace"))

    if request.data:
        await asked(_asks)
        return await type_in(request.data)
    # The end of a pipe is there for every later reader too; on a terminal it must be typed for each.
    raw_ends = 0
    while raw_ends < MAX_RAW_ENDS:
        facts = (await asked(lambda look: _asks(look) and _can_end(look))).facts
        raw_ends += not facts.terminal.canonical
        # A line editor ignores end-of-file until its last line has been entered.
        mark = await type_in(b"\r" if facts.has_draft and facts.terminal.line_editor else _END_OF_FILE)
    return mark


def _asks(look: Look) -> bool:
    facts, terminal = look.facts, look.facts.terminal
    if terminal.unread or look.phase is Phase.EXITED:
        return False
    if terminal.activity is Activity.WORKING:
        # One that peeks at a raw terminal between sleeps is never seen to read.
        return not terminal.canonical and facts.untouched_for > PATIENCE
    if look.phase not in (Phase.STARTING, Phase.BUSY):
        return True
    may_be_reading = terminal.activity is Activity.POLLING or facts.touched or not terminal.canonical
    return may_be_reading and (facts.quiet_for > PROMPT_HOLD or facts.untouched_for > PATIENCE)


def _can_end(look: Look) -> bool:
    """To a full-screen program, Ctrl-D is only a key, and would change the screen."""
    page = look.facts.page
    return bool(look.facts.terminal.canonical) or (page.cursor_visible and not page.full_screen)
