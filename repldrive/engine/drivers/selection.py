"""Picks the driver for whatever has the terminal now."""

from __future__ import annotations

from repldrive.engine.detect.rules import MARKS_LOST
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.drivers import adoption, fields
from repldrive.engine.drivers.agent import AgentDriver
from repldrive.engine.drivers.driver import Driver
from repldrive.engine.drivers.repl import ReplDriver
from repldrive.engine.drivers.screen import ScreenDriver
from repldrive.engine.drivers.shell import ShellDriver
from repldrive.engine.drivers.submission import Steps, Submission
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.turns.turn import Turn


def driver_for(session: Session, verdict: Verdict, turn: Turn | None = None) -> Driver:
    """With a `turn`, the one that is to end it. A command that starts an agent has no answer of the agent's."""
    seen = verdict.seen
    if verdict.is_marked or verdict.rule == MARKS_LOST:
        return ShellDriver(session)
    if seen.is_agent:
        return AgentDriver(session) if turn is None or turn.profile.kind == "agent" else ReplDriver(session)
    if seen.page.full_screen or seen.profile.kind == "screen":
        return ScreenDriver(session)
    return ShellDriver(session) if seen.profile.kind == "shell" else ReplDriver(session)


def close_overtaken(session: Session, verdict: Verdict, own: Turn | None = None, *, is_whole: bool = True) -> None:
    """Before a text is typed, the turn before it takes its output, so that it gets none of this one's."""
    if (turn := session.turns.overtaken_by(verdict, calls.current().is_human, is_whole)) and turn is not own:
        driver_for(session, verdict, turn).close(turn, verdict)


async def deliver(submission: Submission, known: Verdict | None = None) -> None:
    session = submission.session

    def type_it(_: Submission, verdict: Verdict) -> Steps:
        close_overtaken(session, verdict, submission.turn)
        if not submission.type_ahead and adoption.is_due(session, verdict):
            return adoption.if_due(submission, verdict)
        if fields.is_in_the_way(submission, verdict):
            return type_over(verdict)
        return driver_for(session, verdict).submit(submission, verdict)

    async def type_over(verdict: Verdict) -> None:
        verdict = await fields.empty(session, verdict, submission.deadline)
        await driver_for(session, verdict).submit(submission, verdict)

    while submission.send is None:
        await submission.deliver(type_it, known)
