"""Commands of our own, for shells that cannot mark everything: to ask for an exit code, or to put the marks back."""

from __future__ import annotations

import asyncio

from repldrive.engine.detect import prompts
from repldrive.engine.drivers.submit import Submission
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.engine.turns import output
from repldrive.engine.turns.turn import Turn
from repldrive.protocol.results import Phase

#: Seconds for such a command, even if the caller's own time has run out.
PROBE_TIME = 10.0


async def status(session: Session, look: Look) -> int | None:
    probe = look.facts.profile.status_probe
    if probe is None:
        return None
    try:
        session.turns.probed_status = int(await asyncio.shield(_aside(session, probe, look)))
    except ValueError:
        return None
    return session.turns.probed_status


async def reset_status(session: Session, look: Look, next_command: str) -> None:
    profile = look.facts.profile
    if session.turns.probed_status and profile.status_reset and not search(profile.status_reader, next_command):
        await asyncio.shield(_aside(session, profile.status_reset, look))
        session.turns.probed_status = 0


def has_lost_hooks(session: Session, look: Look) -> bool:
    facts = look.facts
    if not session.hook.reinstall:
        return False
    if not facts.shell_is_running or facts.terminal.foreground != facts.shell_group:
        return False
    is_waiting = facts.terminal.canonical and look.phase in (Phase.READY, Phase.INPUT, Phase.UNKNOWN)
    if not (is_waiting and facts.typed) or facts.has_draft:
        return False
    return session.hook.may_have_lost_marks(facts.typed.text, prompts.is_at_prompt(facts))


async def reinstall_hooks(session: Session, look: Look, turn: Turn, deadline: Deadline) -> None:
    with await session.hold_keyboard(deadline):
        send = session.keyboard.note(session.hook.reinstall, look.facts.terminal, enter=True)
        session.turns.note_send(send, look, is_one_edit=True, turn=turn)
        await session.write(f"{session.hook.reinstall}\r".encode(), deadline, canonical=True)


async def _aside(session: Session, text: str, look: Look) -> str:
    """It is no turn of the caller's."""
    callers, aside, deadline = session.turns.current, Turn(text, look), Deadline(PROBE_TIME)
    try:
        await Submission(session, text, deadline, turn=aside).run()
        ready = await session.until_look(lambda now: now.phase is Phase.READY, deadline)
    finally:
        if session.turns.current is aside:
            session.turns.current = callers
    if not (ready and aside.entry):
        raise session.failure(f"the end of {text!r}, which is for the exit code", deadline)
    return output.of_entry(session, aside.entry, ready).text
