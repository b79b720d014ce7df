"""Waits until a program takes input."""

from __future__ import annotations

from repldrive.advice import Message, sentences
from repldrive.engine.operations.answering import Answerer
from repldrive.engine.refusals import not_ready
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import BlockedError, ExitedError, InputError, WaitTimeoutError, parts_of
from repldrive.protocol.requests import WaitForReady
from repldrive.protocol.results import Phase


async def wait_for_ready(session: Session, request: WaitForReady) -> None:
    deadline = Deadline(request.timeout)
    answerer = Answerer(session, deadline, request.answers, dismiss=request.dismiss)
    problem = ""
    try:
        verdict = await answerer.wait()
    except (ExitedError, WaitTimeoutError):
        verdict, in_time = session.monitor.verdict(), False
    except (BlockedError, InputError) as error:
        verdict, in_time = session.monitor.verdict(), True
        problem = Message(parts_of(error), "" if error.args[0].endswith(".") else ".")
        if verdict.phase is not Phase.DIALOG:
            raise
    else:
        # A full-screen program may be a list with a highlight for all of its life.
        is_own_list = verdict and verdict.menu and verdict.menu.is_faint and verdict.seen.page.full_screen
        if is_own_list or (verdict and verdict.phase in (Phase.READY, Phase.INPUT)):
            return
        in_time = verdict is not None
        verdict = verdict or session.monitor.verdict()
        in_time |= verdict.phase is Phase.DIALOG and not answerer.has_answer(verdict)
    answered = f"Answered on the way: {'; '.join(answerer.answered)}." if answerer.answered else ""
    raise not_ready(session, verdict, deadline, sentences(problem, answered), in_time=in_time)
