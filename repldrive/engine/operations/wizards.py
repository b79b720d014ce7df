"""The turn of a program that has no prompt, such as an installer: from its start to its exit."""

from __future__ import annotations

from repldrive.engine.detect import questions
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.repl import ReplDriver
from repldrive.engine.refusals import blocked
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.engine.text.transcript import Mark
from repldrive.engine.text.typing_record import Send
from repldrive.engine.turns.turn import Command, Turn
from repldrive.errors import InputError, ReplDriveError
from repldrive.protocol.results import Result


def begin(session: Session) -> Turn | None:
    """None for a program that takes commands."""
    tracker = session.tracker
    verdict = session.monitor.verdict()
    seen = verdict.seen
    if seen.has_hook or seen.profile.kind != "repl" or seen.knows_its_prompt:
        return None
    if not (_began_by_asking(verdict, True) or questions.is_under_question(seen)):
        return None
    tracker.is_wizard = True
    tracker.forget_prompt()
    session.monitor.screen_changed()
    turn = session.turns.current = Turn("", verdict)
    turn.command, turn.is_whole_program = Command(session.screen, Send(Mark(), [], ()), verdict, False), True
    turn.command.began_on_full_screen = False
    return turn


def _began_by_asking(verdict: Verdict, without_prompt: bool) -> bool:
    first, profile = verdict.seen.first_prompt, verdict.seen.profile
    if first is None or not first.text:
        return without_prompt
    return bool(search(profile.question, first.text)) and not search(profile.prompt, first.text)


def has_ended(turn: Turn, verdict: Verdict, has_answered: bool) -> bool:
    """Its first question may have passed for a prompt, and have been given a command."""
    is_wizard = turn.is_whole_program or (has_answered and _began_by_asking(verdict, False))
    return is_wizard and verdict.wants is Wants.EXITED


def result(session: Session, turn: Turn, verdict: Verdict) -> Result:
    driver = ReplDriver(session)
    assert turn.command
    driver.take_output(turn, turn.command, verdict)
    turn.output, turn.exit_code, turn.has_shown_effect = turn.output.rstrip("\n"), session.exit_code, True
    turn.error_patterns = [None]
    return driver.result(turn, None)


def at_prompt(session: Session, verdict: Verdict, has_answers: bool) -> ReplDriveError:
    """It may be a REPL after all, or ask with `name> `."""
    if has_answers:
        return blocked(session, verdict, "", in_turn=True)
    session.turns.current = None
    return no_turn(session)


def no_turn(session: Session) -> ReplDriveError:
    return session.error(InputError, f"{session.name!r} has no turn to finish: nothing has been submitted")
