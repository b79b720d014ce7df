"""An agent's answer: from its own log if that can be read, and otherwise from the screen."""

from __future__ import annotations

import msgspec

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.phase import PAINT_LAG, SILENCE
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.engine.turns.drawn_answer import Answer, on_screen
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError
from repldrive.programs.journal import Logged, Progress
from repldrive.protocol.results import Phase

#: Seconds for which an agent may look ready, and draw nothing, before its log is given up on.
JOURNAL_LAG = 2.0
#: Seconds for which an agent may give no sign of a turn. Gemini CLI freezes for a while over a very long line.
NO_SIGN = 120.0
#: Seconds between readings of a log that is behind.
JOURNAL_INTERVAL = 0.005

_WAY_ON = Message(advice.FINISH, " goes on waiting.")


async def of_turn(session: Session, turn: Turn, look: Look, deadline: Deadline) -> Answer | None:
    """For an agent that looks ready. None if it then turns out not to be."""
    assert turn.entry
    profile, began = turn.profile, turn.entry.mark.version
    is_command = bool(search(profile.reads_as_command, turn.entry.typed[0].text if turn.entry.typed else "/"))
    journal = profile.journal and session.programs.journal(profile.journal)(
        session.process.pid, turn.began_at, turn.text
    )
    interval, ready_at = JOURNAL_INTERVAL, clock.now()
    while look.phase is Phase.READY:
        reading = await session.tracer.look_up_in_thread("journal", journal.read) if journal else None
        found = msgspec.convert(reading or Progress.NO_LOG, Logged | Progress)
        if not isinstance(found, Progress):
            error = found.error or (None if is_command else _reported_error(look, began, None))
            return Answer(found.text.rstrip(), error, False, f"the answer is from {profile.name}'s own log")
        # A prompt starts a turn, so if none was seen, the agent may only be slow to begin. A command need not.
        has_worked = is_command or turn.was_interrupted or session.observer.worked_version > began
        is_awaited = found is Progress.UNFINISHED or (found is Progress.NOT_BEGUN and not is_command)
        patience = JOURNAL_LAG if is_awaited and not turn.was_interrupted else PAINT_LAG
        still_for = max(look.facts.quiet_for, (clock.now() - ready_at) / 2)  # it may show a clock
        if still_for >= (patience if has_worked else SILENCE):
            answer = on_screen(session.screen, turn, look)
            if has_worked or (answer.is_certain and not is_awaited):
                return answer._replace(error=answer.error if is_command else _reported_error(look, began, answer.error))
            if clock.now() - ready_at >= NO_SIGN:
                message = f"{session.name!r} took the text, but has shown no turn for {NO_SIGN:g} s"
                raise session.error(NotSubmittedError, Message(message, ". ", _WAY_ON))
        if not deadline.remaining:
            raise session.failure("its answer", deadline, _WAY_ON)
        await session.watchers.pause(deadline.within(interval))
        interval = min(interval * 1.1, max(PAINT_LAG, still_for) / 4, 1.0)
        look = await session.look()
    return None


def _reported_error(look: Look, since: int, shown: str | None) -> str | None:
    report = look.facts.report
    if report and report.version > since and report.state in ("error", "blocked"):
        return report.message or shown or f"the program reports {report.state}"
    return shown
