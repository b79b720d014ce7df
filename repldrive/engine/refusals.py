"""The errors for a program that is in no state to take what the caller has for it."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message, sentences
from repldrive.engine.detect import dialogs, questions
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.queue import open_question
from repldrive.engine.sharing.readers import is_inside_command
from repldrive.errors import BlockedError, HumanRequiredError, IncompleteError, NotReadyError, NotSubmittedError
from repldrive.protocol.requests import Actor
from repldrive.protocol.results import Dialog, Phase, how_it_ended

#: Characters of a question that an error quotes.
QUOTED = 100


def blocked(session: Session, verdict: Verdict, outcome: str, *, in_turn: bool = False) -> BlockedError:
    kind = HumanRequiredError if verdict.phase is Phase.PASSWORD else BlockedError
    if in_turn and verdict.is_incomplete:
        kind = IncompleteError
    then = Message("Then ", advice.FINISH, " goes on.") if in_turn else ""
    message = sentences(repr(session.name), _obstacle(verdict), outcome, _way_on(verdict), then)
    return session.error(kind, message, dialog=verdict.dialog, question=question_in(verdict), phase=verdict.phase)


def rejected(session: Session, verdict: Verdict) -> BlockedError:
    return blocked(session, verdict, "It has had the answer for this, and asks again, so that was not repeated.")


def question_in(verdict: Verdict) -> Dialog | None:
    """One that takes a text or a key."""
    is_waiting = (verdict.takes_text or verdict.refuses_text) and not (verdict.dialog or verdict.is_incomplete)
    if not is_waiting:
        return None
    kind = "password" if verdict.wants is Wants.PASSWORD else "question"
    return dialogs.without_options(verdict.seen, questions.asked(verdict.seen).text.strip(), kind)


def check_still_meant(session: Session, verdict: Verdict) -> None:
    """An answer that names its question, or has waited for a person, must not go to one that has come since."""
    call = calls.current()
    if call.meant_for and not call.has_written:
        if not ((asked := verdict.dialog or question_in(verdict)) and asked.id == call.meant_for):
            raise session.error(NotSubmittedError, f"{session.name!r} is no longer asking that. Nothing was written.")
    if call.question_when_queued not in (None, open_question(verdict)):
        raise session.error(
            NotSubmittedError,
            f"while this was queued, what {session.name!r} is asking changed; its phase is {verdict.phase}."
            " Nothing was written.",
        )


def check_not_persons_program(session: Session, verdict: Verdict, *, is_deliberate: bool = False) -> None:
    """`is_deliberate` says that the caller means whatever is reading. If it had to queue, it cannot know what is."""
    call, sharing, turn = calls.current(), session.sharing, session.turns.current
    was_queued = call.question_when_queued is not None
    if call.is_human or not sharing.line.is_theirs or (is_deliberate and not was_queued):
        return
    has_seen_it = call.actor is Actor.MODEL and not call.readers
    is_invited = (sharing.known_readers.is_handed_back or has_seen_it) and not was_queued
    if turn and turn.is_persons and is_inside_command(verdict) and not is_invited:
        problem = f"a person's command is reading the terminal of {session.name!r}. Nothing was written."
        way_on = Message("Wait until they leave it or hand the keyboard back. To type into it, use ", advice.KEYS, ".")
    elif sharing.has_other_reader(call, verdict):
        problem = f"a person has started or left a program in {session.name!r}. Nothing was written."
        way_on = Message("Look at the screen before you send this again.")
    else:
        return
    sharing.known_readers.agent_is_up_to_date()
    raise session.error(NotSubmittedError, sentences(problem, way_on))


def not_ready(
    session: Session, verdict: Verdict, deadline: Deadline, outcome: str, *, in_time: bool = False
) -> NotReadyError:
    """`in_time` says that the wait was given up on purpose, and not for lack of time."""
    if verdict.phase is Phase.EXITED:
        reason, problem, way_on = "exited", f"{how_it_ended(session.exit_code)} before it was ready.", ""
    elif in_time:
        reason, problem, way_on = "blocked", _obstacle(verdict), _way_on(verdict)
    else:
        reason, problem = (
            "timeout",
            f"was not ready within {deadline}; its phase is {verdict.phase}: {verdict.evidence}.",
        )
        way_on = Message(
            "Allow more time, or, if the screen shows it ready, describe its prompt with ", advice.READY_PROFILE, "."
        )
    message = sentences(repr(session.name), problem, outcome, way_on)
    return session.error(NotReadyError, message, reason=reason, exit_code=session.exit_code, dialog=verdict.dialog)


def _obstacle(verdict: Verdict) -> str:
    dialog = verdict.dialog
    if verdict.phase is Phase.PASSWORD:
        return "is asking for a password."
    if verdict.is_incomplete:
        return "is waiting for the rest of an incomplete command."
    if verdict.wants is Wants.KEYS:
        return f"takes no text now, since a letter would be a command to it ({verdict.evidence})."
    if dialog is None:
        asked = " ".join(questions.asked(verdict.seen).text.split())[-QUOTED:]
        return f"is running a command that waits for input{f' at {asked!r}' * bool(asked)} ({verdict.evidence})."
    if not dialog.options:
        return f"is waiting for an answer ({verdict.evidence})."
    return f"is at a dialog with the options {', '.join(map(repr, dialog.options))}."


def _way_on(verdict: Verdict) -> str:
    dialog = verdict.dialog
    if verdict.phase is Phase.PASSWORD:
        return Message(advice.GIVE_SECRET)
    if verdict.wants is Wants.KEYS:
        return Message("Use ", advice.KEYS, "; or, if it does take text there, ", advice.READY_PROFILE, ".")
    if dialog is None:
        answer = advice.COMMAND if verdict.is_incomplete else advice.ANSWER
        return Message("Answer it with ", answer, " or ", advice.KEYS, ", or stop it with ", advice.INTERRUPT, ".")
    if not dialog.options:
        return Message("Answer it with ", advice.KEYS, ".")
    return Message("Answer it with ", advice.CHOOSE, ".")
