"""Types what a pipe would have delivered, each line when the program asks for it, so the screen is always the same."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.operations.sending import send_bytes
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.process.interface import Activity
from repldrive.protocol.requests import PipeIn
from repldrive.protocol.results import Phase

#: End-of-file keys that a program in raw mode gets, one for each of its prompts. It may be ignoring them.
MAX_RAW_ENDS = 3

_END_OF_FILE = b"\x04"


async def pipe_in(session: Session, request: PipeIn) -> int:
    deadline = Deadline(request.timeout)

    async def asked(condition: Callable[[Verdict], bool]) -> Verdict:
        verdict = await session.until(condition, deadline)
        if verdict is None:
            raise session.failure("it to ask for input", deadline)
        return verdict

    async def type_in(data: bytes) -> int:
        return await send_bytes(session, deadline, lambda _: data, data.decode(errors="replace"))

    if request.data:
        await asked(_asks)
        return await type_in(request.data)
    # The end of a pipe is there for every later reader too; on a terminal it must be typed for each.
    raw_ends = 0
    while raw_ends < MAX_RAW_ENDS:
        seen = (await asked(lambda verdict: _asks(verdict) and _can_end(verdict))).seen
        raw_ends += not seen.terminal.canonical
        # A line editor ignores end-of-file until its last line has been entered.
        mark = await type_in(b"\r" if seen.has_draft and seen.terminal.line_editor else _END_OF_FILE)
    return mark


def _asks(verdict: Verdict) -> bool:
    seen, terminal = verdict.seen, verdict.seen.terminal
    if terminal.unread or verdict.phase is Phase.EXITED:
        return False
    if terminal.activity is Activity.WORKING:
        # One that peeks at a raw terminal between sleeps is never seen to read.
        return not terminal.canonical and seen.untouched_for > timing.LONG_PAUSE
    if verdict.phase not in (Phase.STARTING, Phase.BUSY):
        return True
    # It may be reading, though it never stops drawing.
    may_be_reading = terminal.activity is Activity.POLLING or seen.has_had_input or not terminal.canonical
    return may_be_reading and (seen.quiet_for > timing.PROMPT_HOLD or seen.untouched_for > timing.LONG_PAUSE)


def _can_end(verdict: Verdict) -> bool:
    """To a full-screen program, Ctrl-D is only a key, and would change the screen."""
    page = verdict.seen.page
    return bool(verdict.seen.terminal.canonical) or (page.cursor_visible and not page.full_screen)
