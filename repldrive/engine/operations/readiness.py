"""Waits until a program takes input."""

from __future__ import annotations

from repldrive.advice import Message, sentences
from repldrive.engine.operations.auto_answer import Answerer
from repldrive.engine.refusals import not_ready
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import BlockedError, ExitedError, InputError, WaitTimeoutError, parts_of
from repldrive.protocol.requests import WaitForReady
from repldrive.protocol.results import Phase

_STILL_GOING = (Phase.STARTING, Phase.BUSY, Phase.UNKNOWN)


async def wait_for_ready(session: Session, request: WaitForReady) -> None:
    deadline = Deadline(request.timeout)
    answerer = Answerer(session, deadline, request.answers, dismiss=request.dismiss)
    problem = ""
    try:
        look = await answerer.wait(lambda look: look.phase not in _STILL_GOING)
    except (ExitedError, WaitTimeoutError):
        look, in_time = session.observer.look(), False
    except (BlockedError, InputError) as error:
        look, in_time = session.observer.look(), True
        problem = Message(parts_of(error), "" if error.args[0].endswith(".") else ".")
        if look.phase is not Phase.DIALOG:
            raise
    else:
        if look and look.phase in (Phase.READY, Phase.INPUT):
            return
        in_time = look is not None
        look = look or session.observer.look()
        in_time |= look.phase is Phase.DIALOG and not answerer.has_answer(look)
    answered = f"Answered on the way: {'; '.join(answerer.answered)}." if answerer.answered else ""
    raise not_ready(session, look, deadline, sentences(problem, answered), in_time=in_time)
