"""The errors for a program that is in no state to take what the caller has for it."""

from __future__ import annotations

from repldrive.engine import calls
from repldrive.engine.observer import Look
from repldrive.engine.session import Session
from repldrive.engine.sharing import situation
from repldrive.engine.watch import Deadline
from repldrive.errors import BlockedError, HumanRequiredError, NotReadyError, NotSubmittedError
from repldrive.protocol.results import Phase, how_it_ended


def blocked(session: Session, look: Look, outcome: str, *, in_turn: bool = False) -> BlockedError:
    kind = HumanRequiredError if look.phase is Phase.PASSWORD else BlockedError
    parts = [repr(session.name), _obstacle(look), outcome, _way_on(look), "Then finish() goes on." * in_turn]
    message = " ".join(filter(None, parts))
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
        reason, message = "exited", f"{how_it_ended(session.exit_code)} before it was ready. {outcome}"
    elif in_time:
        reason, message = "blocked", f"{_obstacle(look)} {outcome} {_way_on(look)}"
    else:
        reason = "timeout"
        message = (
            f"was not ready within {deadline}; its phase is {state.phase}: {state.evidence}. {outcome}"
            " Allow more time, or, if the screen shows it ready, describe its prompt with profile=Profile(ready=...)."
        )
    message = f"{session.name!r} " + message.replace("  ", " ").strip()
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
        return "Give it with send_secret(text)."
    if dialog is None:
        return "Answer it with send_command or send_keys, or stop it with interrupt()."
    if not dialog.options:
        return "Answer it with send_keys."
    return 'Answer it with choose(label), or pass answers={"text on the dialog": "label"}.'
