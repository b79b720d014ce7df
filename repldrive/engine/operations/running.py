"""`send_command`, and `run` and `finish`, which take a turn to its end."""

from __future__ import annotations

from repldrive import checks
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import jobs, wizards
from repldrive.engine.operations.runner import Runner
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.turns.turn import Turn
from repldrive.protocol.checking import checked
from repldrive.protocol.requests import Finish, Run, Submit
from repldrive.protocol.results import Result


async def submit(session: Session, request: Submit) -> int:
    deadline = Deadline(request.timeout)
    submission = Submission(
        session, request.text, deadline, settle=request.settle, literal=request.literal, type_ahead=request.type_ahead
    )
    await deliver(submission)
    assert submission.send
    return submission.send.mark.encode()


async def run(session: Session, request: Run) -> Result:
    text = checks.command("the text", request.text)
    runner = Runner(session, request.timeout, request.answers, request.stall_timeout)
    if not session.jobs.open:  # one of those may have to write before this is let in
        session.sharing.keep_place()
    with await session.lock_turn(runner.deadline):
        await session.sharing.await_place(runner.deadline)
        result = await runner.run(text, request.literal)
    return checked(session.name, text, result) if request.check else result


async def finish(session: Session, request: Finish) -> Result:
    is_person = calls.current().is_human
    last = session.turns.last_of(is_person)
    if request.turn is not None or (last and last.number in session.jobs.open):
        return await jobs.result(session, request, request.turn or (last and last.number) or 0)
    runner = Runner(session, request.timeout, request.answers, request.stall_timeout)
    with await session.lock_turn(runner.deadline):
        turn = session.turns.last_of(is_person) or wizards.begin(session)
        if turn is None or not is_submitted(session, turn):
            raise wizards.no_turn(session)
        result = await runner.finish(turn)
    return checked(session.name, turn.text, result) if request.check else result


def is_submitted(session: Session, turn: Turn) -> bool:
    """Typing at a prompt begins a turn too. A key that answers a question is no reason to doubt one."""
    typing = session.typing
    if turn.result or not typing.draft or turn is not session.turns.current:
        return True
    return bool(turn.command and typing.entered and typing.entered.mark >= turn.command.mark)
