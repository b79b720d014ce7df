"""Around the Enter that goes to an input box: the pause before it, and the check that it was taken."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message
from repldrive.constants import PROMPT_SETTLE
from repldrive.engine.detect import phase
from repldrive.engine.detect.prompts import TAIL
from repldrive.engine.io.observer import Look
from repldrive.engine.operations.interrupting import clear_box
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import last_match, search
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity
from repldrive.protocol.results import Phase

#: Seconds that an agent gets, once its box is empty, to show that a turn began. A slash command never does.
TURN_GRACE = 0.6
#: Seconds between looks at whether a program is asleep, during the pause before Enter.
IDLE_STEP = 0.02

_ASLEEP = (Activity.READING, Activity.POLLING)


async def idle_for(session: Session, pause: float) -> None:
    """On a loaded machine a program's own timers are late, so only time in which it is seen asleep counts."""
    if not session.observer.has_slept:
        await session.watchers.pause(Deadline(pause))
        return
    idle, looked_at = 0.0, clock.now()
    limit = Deadline(pause + phase.SILENCE)
    while idle < pause and limit.remaining and not session.exited:
        await session.watchers.pause(Deadline(min(IDLE_STEP, pause - idle)))
        now = clock.now()
        idle += (now - looked_at) * (session.process.view().activity in _ASLEEP)
        looked_at = now


async def confirm(session: Session, text: str, before: Look, deadline: Deadline, may_repeat: bool = True) -> None:
    """Returns when the agent's state is that of the new turn, so that no wait is ended by the last one's."""
    emptied_at: float | None = None

    def is_decided(look: Look) -> bool:
        nonlocal emptied_at
        facts = look.facts
        box = facts.box
        if box and (_is_refusal(text, before, look) or (may_repeat and _took_newline(before, look))):
            return True
        if box and (box == before.facts.box or squash(box)[:TAIL] in squash(text)):
            is_idle = not facts.terminal.unread and facts.terminal.activity is not Activity.WORKING
            return is_idle and facts.quiet_for > 2 * phase.SILENCE
        if box is None and look.phase is Phase.BUSY and not facts.looks_busy and facts.report is before.facts.report:
            if facts.quiet_for < TURN_GRACE:  # it may be drawing its box again, with the text still there
                return False
        emptied_at = emptied_at or clock.now()
        has_begun = look.phase is not Phase.READY or facts.report is not before.facts.report
        return has_begun or clock.now() - emptied_at >= TURN_GRACE

    look = await session.until_look(is_decided, deadline)
    if look and look.facts.box and _is_refusal(text, before, look):
        await clear_box(session, look, deadline)
    elif look and may_repeat and _took_newline(before, look):
        await idle_for(session, 2 * PROMPT_SETTLE)
        if _took_newline(before, now := await session.look()):
            await session.write(b"\r", deadline, canonical=False)
        await confirm(session, text, now, deadline, may_repeat=False)
    elif not emptied_at and not session.exited:
        session.keyboard.stranded = True
        problem = f"{session.name!r} got the text and one Enter, but the text is still in its input box."
        way_on = " Enter was not repeated; if the screen asks for that, use ", advice.ENTER, "."
        raise session.error(NotSubmittedError, Message(problem, *way_on))


def _took_newline(before: Look, after: Look) -> bool:
    """The box shows that Enter only added a row. A slow agent still took it for a part of the paste."""
    old, new = before.facts, after.facts
    # On a loaded machine it may have been seen busy with the text itself.
    return after.phase in (before.phase, Phase.READY) and (new.box, new.box_rows) == (old.box, old.box_rows + 1)


def _is_refusal(text: str, before: Look, after: Look) -> bool:
    """An agent has said that it knows no such command, and has left it in the box."""
    profile = after.facts.profile
    error = last_match(profile.error, after.facts.page.text)
    is_about_it = error and search(profile.reads_as_command, text) and text.split()[0] in error[0]
    return (
        bool(is_about_it)
        and after.facts.page.text != before.facts.page.text
        and after.facts.quiet_for > phase.PAINT_LAG
    )
