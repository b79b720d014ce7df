"""An agent's answer: from its own log if that can be read, and otherwise from the screen."""

from __future__ import annotations

import asyncio
import textwrap
import time
from typing import NamedTuple

from repldrive import journals
from repldrive.engine.echo import repainted_echo
from repldrive.engine.observer import Look
from repldrive.engine.patterns import last_match, message_of, search
from repldrive.engine.phase import DOUBT, PAINT_LAG
from repldrive.engine.session import Session
from repldrive.engine.transcript import live_lines, past_lines
from repldrive.engine.turn import Turn
from repldrive.engine.watch import Deadline
from repldrive.journals.record import Progress
from repldrive.protocol.results import Phase

#: Seconds for which an agent may look ready, and draw nothing, before its log is given up on.
JOURNAL_LAG = 2.0
#: Seconds between readings of a log that is behind.
JOURNAL_INTERVAL = 0.005
#: Rows at the top of the screen that an agent may keep for a heading.
HEADING_ROWS = 3


class Answer(NamedTuple):
    text: str
    error: str | None
    truncated: bool
    source: str


async def of_turn(session: Session, turn: Turn, look: Look, deadline: Deadline) -> Answer | None:
    """For an agent that looks ready. None if it then turns out not to be."""
    assert turn.entry
    profile, began = turn.profile, turn.entry.mark.version
    is_command = bool(search(profile.command, turn.entry.typed[0].text if turn.entry.typed else "/"))
    journal = profile.journal and journals.open_journal(profile.journal, session.process.pid, turn.began_at, turn.text)
    interval, ready_at = JOURNAL_INTERVAL, time.monotonic()
    while look.phase is Phase.READY:
        found = await asyncio.to_thread(journal.read) if journal else Progress.NO_LOG
        if not isinstance(found, Progress):
            error = found.error or (None if is_command else _reported_error(look, began))
            return Answer(found.text, error, False, f"the answer is from {profile.name}'s own log")
        # A prompt starts a turn, so if none was seen, the agent may only be slow to begin. A command need not.
        has_worked = is_command or turn.was_interrupted or session.observer.worked_version > began
        is_logged = found is Progress.UNFINISHED or (found is Progress.NOT_BEGUN and not is_command)
        patience = DOUBT if not has_worked else JOURNAL_LAG if is_logged and not turn.was_interrupted else PAINT_LAG
        if look.facts.quiet_for >= patience or time.monotonic() - ready_at >= 2 * patience:  # it may have a clock
            answer = on_screen(session, turn)
            return answer._replace(error=(None if is_command else _reported_error(look, began)) or answer.error)
        if not deadline.remaining:
            raise session.failure("its answer", deadline, " finish() goes on waiting.")
        await session.watchers.pause(deadline.within(interval))
        interval = min(interval * 1.1, PAINT_LAG / 4)
        look = await session.look()
    return None


def _reported_error(look: Look, since: int) -> str | None:
    report = look.facts.report
    if report and report.version > since and report.state in ("error", "blocked"):
        return report.message or f"the program reports {report.state}"
    return None


def on_screen(session: Session, turn: Turn) -> Answer:
    """The last message between the prompt's echo and the input box."""
    screen, profile = session.screen, turn.profile
    typed = turn.entry.typed if turn.entry else []
    first = turn.entry.mark.line - screen.lines if turn.entry else screen.history.end
    lines = past_lines(screen, first, screen.history.end) + live_lines(screen)
    texts = [row.text for row in screen.rows] if screen.on_alternate else [line.text for line in lines]
    text = "\n".join(text.rstrip(" ") for text in texts).rstrip("\n")
    box = last_match(profile.input_box, text)
    rows = text[: box.start() if box else None].split("\n")
    after_echo = max((y + 1 for y, is_echo in enumerate(repainted_echo(rows, typed)) if is_echo), default=0)
    shown = "\n".join(row for row in rows[after_echo:] if not search(profile.not_answer, row))
    failure = last_match(profile.error, shown)
    start = last_match(profile.answer_start, shown)
    if failure and (not start or failure.start() >= start.start()):
        error = " ".join(message_of(failure).split())
        shown = shown[: failure.start()]
        start = last_match(profile.answer_start, shown)
    else:
        error = None
    if start:
        shown = " " * len(start[0]) + shown[start.end() :]
    reaches_top = after_echo <= HEADING_ROWS and len(rows) - after_echo > screen.lines // 2
    truncated = not start and reaches_top and bool(shown.strip())
    return Answer(textwrap.dedent(shown).strip("\n"), error, truncated, "the answer is as drawn on the screen")
