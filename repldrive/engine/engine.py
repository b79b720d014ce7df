"""One operation, one handler. To add an operation, add its request to `protocol` and a row here."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from repldrive.engine.operations import (
    access,
    asking,
    choose,
    diagnosis,
    excerpts,
    following,
    interrupting,
    jobs,
    needs,
    offering,
    panes,
    piping,
    readiness,
    resuming,
    running,
    secrets,
    sending,
    settling,
    surveying,
    viewing,
    waits,
)
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.log import audit
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing.calls import Call
from repldrive.engine.table import SessionTable
from repldrive.engine.text import transcript
from repldrive.errors import BlockedError, NotReadyError, ReplDriveError
from repldrive.formats.snapshot import Snapshot, snapshot_of
from repldrive.formats.text import capture
from repldrive.protocol import persons, turns
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Offer, Quote, Say, Settle
from repldrive.protocol.events import AllEvents, SessionEvents
from repldrive.protocol.overview import Respond, Survey
from repldrive.protocol.panes import AwaitSigns
from repldrive.protocol.results import Chunk, Dialog, Info, SessionRef

T = TypeVar("T")


async def _describe(session: Session, _: r.Describe) -> Info:
    if session.tracker.profile.journal and not session.exited:
        with contextlib.suppress(ReplDriveError):  # a plug-in's broken reader is named by the next turn
            await session.log.find_conversation(session.tracker.profile)
    return session.info(await session.verdict())


async def _dialog(session: Session, _: r.GetDialog) -> Dialog | None:
    verdict = await session.verdict()
    if verdict.dialog and verdict.seen.profile.journal:  # its tool is looked up once it is whole
        verdict = (
            await session.until(lambda now: now.has_stopped or not now.dialog, Deadline(timing.LONG_PAUSE)) or verdict
        )
    return verdict.dialog and await asking.described(session, verdict, verdict.dialog)


async def _snapshot(session: Session, _: r.TakeSnapshot) -> Snapshot:
    await session.whole_frame()
    return snapshot_of(session.screen)


async def _capture(session: Session, request: r.Capture) -> str:
    await session.whole_frame()
    return capture(session.screen, history=request.history, join=request.join, ansi=request.ansi)


async def _read(session: Session, request: r.Read) -> Chunk:
    await session.whole_frame()
    return transcript.read(session.screen, transcript.Mark.decode(request.since, session.screen), request.limit)


async def _resize(session: Session, request: r.Resize) -> None:
    # Told of it just as it accepts a line, readline draws that line again, where the output then overwrites it.
    await session.watchers.until(session.has_accepted_line, Deadline(timing.LONG_PAUSE))
    await session.pump.catch_up()  # what is waiting was drawn for the old size
    session.resize(request.rows, request.cols)


_HANDLERS: dict[type, Callable[[Session, Any], Awaitable[Any]]] = {
    r.Describe: _describe,
    r.Diagnose: diagnosis.diagnose,
    r.GetDialog: _dialog,
    r.TakeSnapshot: _snapshot,
    r.Capture: _capture,
    r.Read: _read,
    r.Resize: _resize,
    r.WaitFor: waits.wait_for,
    r.WaitUntilGone: waits.wait_until_gone,
    r.WaitForChange: waits.wait_for_change,
    r.WaitForQuiet: waits.wait_for_quiet,
    r.WaitForExit: waits.wait_for_exit,
    r.WaitForReady: readiness.wait_for_ready,
    r.SendText: sending.send_text,
    r.SendKeys: sending.send_keys,
    r.Click: sending.click,
    r.Scroll: sending.scroll,
    r.Submit: running.submit,
    r.PipeIn: piping.pipe_in,
    r.Choose: choose.choose,
    r.SendSecret: secrets.send_secret,
    r.Run: running.run,
    r.Finish: running.finish,
    turns.Begin: jobs.begin,
    turns.Work: jobs.replay_work,
    turns.AwaitOutcome: jobs.await_outcome,
    turns.AwaitStop: jobs.await_stop,
    turns.GiveAnswer: jobs.give_answer,
    turns.Withdraw: jobs.withdraw,
    SessionEvents: following.of_session,
    r.Interrupt: interrupting.interrupt,
    r.Watch: viewing.watch,
    r.Type: sending.type_bytes,
    Offer: offering.offer,
    Say: offering.say,
    Settle: settling.settle,
    Quote: excerpts.quote,
    persons.SetLease: access.set_lease,
    persons.TakeOver: access.take_over,
    persons.KeepKeyboard: access.keep_keyboard,
    persons.HandBack: access.hand_back,
    persons.SetAccess: access.set_access,
    persons.ListQueued: access.queued,
    persons.ReadQueued: access.read_queued,
    Respond: needs.respond,
    persons.CancelQueued: access.cancel_queued,
    **panes.HANDLERS,
}


async def serve(session: Session, call: Call) -> Any:
    access.check(session, call)
    return await session.serve(call, partial(_handle_described, session, call.request))


async def _handle_described(session: Session, request: r.SessionRequest[Any]) -> Any:
    try:
        return await _HANDLERS[type(request)](session, request)
    except (BlockedError, NotReadyError) as error:
        await asking.describe_in(session, error)
        raise


class Engine:
    def __init__(self, max_sessions: int, idle_timeout: float | None = None) -> None:
        self.table = SessionTable(max_sessions, idle_timeout)

    async def handle(self, request: r.Request[T], actor: r.Actor) -> T:
        result: T = await self._handle(request, actor)
        return result

    async def _handle(self, request: r.Request[Any], actor: r.Actor) -> Any:
        table = self.table
        match request:
            case r.SessionRequest():
                _, session = table.get(request.session)
                return await serve(session, Call(actor, request))
            case r.New():
                return await self._new(request, actor)
            case AllEvents():
                return await following.of_all(table.events, table.sessions, request, actor)
            case Survey():
                return await surveying.survey(table.board, table.entries, request, actor)
            case r.Find():
                return table.get(request.session)[0]
            case r.IsRunning():
                found = table.find(request.session)
                return found is not None and not found[1].exited
            case r.AwaitEnd():
                return await table.get(request.session)[1].watchers.pause(Deadline(None))
            case AwaitSigns():
                return await panes.await_signs(table.get(request.session)[1], request)
            case r.Kill():
                if found := table.find(request.session):
                    access.check_kill(found[1], actor)
                    audit(found[0].name, actor, "kill")
                return await table.kill(request.session, request.tree)
            case r.KillAll():
                return await table.kill_all()
            case r.List():
                return list(await asyncio.gather(*(access.listed(session, actor) for session in table.sessions())))
        raise TypeError(f"no handler for {type(request).__name__}")

    async def _new(self, request: r.New, actor: r.Actor) -> SessionRef:
        ref, session = self.table.get(await self.table.new(request))
        audit(ref.name, actor, "new", argv=request.launch.argv, cwd=request.launch.cwd, access=request.access)
        if self.table.events.is_read:
            following.follow(session)
        if request.resume:
            wait = r.WaitForReady(ref, resuming.TIMEOUT, True, {})
            try:
                await session.serve(Call(actor, wait), partial(resuming.confirm, session, wait))
            except BaseException:
                await self.table.kill(ref)
                raise
        return ref
