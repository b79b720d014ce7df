"""One operation, one handler. To add an operation, add its request to `protocol` and a row here."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from repldrive import checks
from repldrive.engine import (
    diagnosis,
    dialogs,
    interrupting,
    piping,
    readiness,
    running,
    secrets,
    sending,
    submit,
    transcript,
    waits,
)
from repldrive.engine.session import Session
from repldrive.engine.table import SessionTable
from repldrive.engine.watch import Deadline
from repldrive.errors import ReadOnlyError, SealedError
from repldrive.formats.snapshot import Snapshot
from repldrive.formats.text import capture
from repldrive.protocol import requests as r
from repldrive.protocol.results import Chunk, Dialog, Info, Phase, SessionRef

T = TypeVar("T")


async def _describe(session: Session, _: r.Describe) -> Info:
    return session.info(await session.look())


async def _dialog(session: Session, _: r.GetDialog) -> Dialog | None:
    return (await session.look()).state.dialog


async def _snapshot(session: Session, _: r.TakeSnapshot) -> Snapshot:
    await session.whole_frame()
    return Snapshot.of(session.screen)


async def _capture(session: Session, request: r.Capture) -> str:
    await session.whole_frame()
    return capture(session.screen, history=request.history, join=request.join, ansi=request.ansi)


async def _read(session: Session, request: r.Read) -> Chunk:
    await session.whole_frame()
    return transcript.read(session.screen, transcript.Mark.decode(request.since, session.screen), request.limit)


async def _resize(session: Session, request: r.Resize) -> None:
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
    r.WaitForQuiet: waits.wait_for_quiet,
    r.WaitForExit: waits.wait_for_exit,
    r.WaitForReady: readiness.wait_for_ready,
    r.SendText: sending.send_text,
    r.SendKeys: sending.send_keys,
    r.Click: sending.click,
    r.Scroll: sending.scroll,
    r.Submit: submit.submit,
    r.PipeIn: piping.pipe_in,
    r.Choose: dialogs.choose,
    r.SendSecret: secrets.send_secret,
    r.Run: running.run,
    r.Finish: running.finish,
    r.Interrupt: interrupting.interrupt,
}


class Engine:
    def __init__(self, max_sessions: int) -> None:
        self._table = SessionTable(max_sessions)

    async def handle(self, request: r.Request[T], actor: r.Actor) -> T:
        result: T = await self._handle(request, actor)
        return result

    async def _handle(self, request: r.Request[Any], actor: r.Actor) -> Any:
        table = self._table
        target = getattr(request, "session", None)
        if hasattr(request, "session") and not isinstance(target, SessionRef):
            checks.name(target)
        match request:
            case r.SessionRequest():
                _, session = table.get(request.session)
                _check_access(session, request, actor)
                return await _HANDLERS[type(request)](session, request)
            case r.New():
                return await table.new(request)
            case r.Find():
                return table.get(request.session)[0]
            case r.IsRunning():
                found = table.find(request.session)
                return found is not None and not found[1].exited
            case r.AwaitEnd():
                return await table.get(request.session)[1].watchers.pause(Deadline(None))
            case r.Kill():
                return await table.kill(request.session, request.tree)
            case r.KillAll():
                return await table.kill_all()
            case r.List():
                return list(await asyncio.gather(*(_listed(session, actor) for session in table.sessions())))
        raise TypeError(f"no handler for {type(request).__name__}")


def _check_access(session: Session, request: r.SessionRequest[Any], actor: r.Actor) -> None:
    if actor is r.Actor.HUMAN or session.access == "collaborate":
        return
    name = session.name
    if session.access == "sealed":
        raise SealedError(f"the session {name!r} is sealed; only its human() handle can use it", name=name)
    writes = isinstance(request, r.WriteRequest | r.Resize | r.Finish | r.Interrupt)
    if writes or (isinstance(request, r.WaitForReady) and request.answers):
        raise session.error(ReadOnlyError, f"the session {name!r} may be observed; only its human() handle can write")


async def _listed(session: Session, actor: r.Actor) -> Info:
    if actor is r.Actor.HUMAN or session.access != "sealed":
        return session.info(await session.look())
    return Info(
        name=session.name,
        argv=[],
        pid=None,
        cwd=None,
        rows=session.screen.lines,
        cols=session.screen.columns,
        phase=Phase.EXITED if session.exited else Phase.UNKNOWN,
        evidence="the session is sealed",
        exit_code=None,
        title="",
        profile="",
        access=session.access,
        scrubbed=[],
        last_output_at=None,
    )
