"""The errors for a program that is in no state to take what the caller has for it."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message, sentences
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.queue import situation
from repldrive.errors import BlockedError, HumanRequiredError, NotReadyError, NotSubmittedError
from repldrive.protocol.results import Phase, how_it_ended


def blocked(session: Session, look: Look, outcome: str, *, in_turn: bool = False) -> BlockedError:
    kind = HumanRequiredError if look.phase is Phase.PASSWORD else BlockedError
    then = Message("Then ", advice.FINISH, " goes on.") if in_turn else ""
    message = sentences(repr(session.name), _obstacle(look), outcome, _way_on(look), then)
    return session.error(kind, message, dialog=look.state.dialog, phase=look.phase)


def check_still_meant(session: Session, look: Look) -> None:
    """An answer that has waited for a person must not go to a question that has come since."""
    if calls.current().situation not in (None, situation(look)):
        raise session.error(
            NotSubmittedError,
            f"while this was queued, what {session.name!r} is asking changed; its phase is {look.phase}."
            " Nothing was written.",
        )


def not_ready(
    session: Session, look: Look, deadline: Deadline, outcome: str, *, in_time: bool = False
) -> NotReadyError:
    """`in_time` says that the wait was given up on purpose, and not for lack of time."""
    state = look.state
    if look.phase is Phase.EXITED:
        reason, problem, way_on = "exited", f"{how_it_ended(session.exit_code)} before it was ready.", ""
    elif in_time:
        reason, problem, way_on = "blocked", _obstacle(look), _way_on(look)
    else:
        reason, problem = "timeout", f"was not ready within {deadline}; its phase is {state.phase}: {state.evidence}."
        way_on = Message(
            "Allow more time, or, if the screen shows it ready, describe its prompt with ", advice.READY_PROFILE, "."
        )
    message = sentences(repr(session.name), problem, outcome, way_on)
    return session.error(NotReadyError, message, reason=reason, exit_code=session.exit_code, dialog=state.dialog)


def _obstacle(look: Look) -> str:
    dialog = look.state.dialog
    if look.phase is Phase.PASSWORD:
        return "is asking for a password."
    if look.state.is_incomplete:
        return "is waiting for the rest of an incomplete command."
    if dialog is None:
        return f"is running a command that waits for input ({look.state.evidence})."
    if not dialog.options:
        return f"is waiting for an answer ({look.state.evidence})."
    return f"is at a dialog with the options {', '.join(map(repr, dialog.options))}."


def _way_on(look: Look) -> str:
    dialog = look.state.dialog
    if look.phase is Phase.PASSWORD:
        return Message(advice.GIVE_SECRET)
    if dialog is None:
        return Message(
            "Answer it with ", advice.COMMAND, " or ", advice.KEYS, ", or stop it with ", advice.INTERRUPT, "."
        )
    if not dialog.options:
        return Message("Answer it with ", advice.KEYS, ".")
    return Message("Answer it with ", advice.CHOOSE, ".")
