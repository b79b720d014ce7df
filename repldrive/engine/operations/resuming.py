"""`new(resume=...)`: an agent may take no notice of the argument, so its log must show that conversation."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Wants
from repldrive.engine.drivers.agent import AgentDriver
from repldrive.engine.operations.answering import Answerer
from repldrive.engine.refusals import not_ready
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.protocol.requests import WaitForReady

#: Seconds for the start, in which a long conversation is loaded.
TIMEOUT = 120.0


async def confirm(session: Session, request: WaitForReady) -> None:
    """A menu that the profile knows is left to the caller. The check is then made before the first prompt."""
    deadline, outcome = Deadline(request.timeout), f"It has not resumed {session.log.to_resume!r}."
    stopped = await Answerer(session, deadline, {}).wait()
    verdict = stopped or session.monitor.verdict()
    if verdict.wants is Wants.COMMAND:
        await AgentDriver(session).check_resumed(verdict)
    elif not (verdict.dialog_rule and verdict.menu):
        raise not_ready(session, verdict, deadline, outcome, in_time=stopped is not None)
