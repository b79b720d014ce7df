"""Who may make which request of a session, and the requests that only a person may make."""

from __future__ import annotations

from typing import Any

from repldrive.engine.session import Session
from repldrive.engine.sharing.calls import Call
from repldrive.errors import InputError, ReadOnlyError, SealedError
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.results import Info, Phase, Queued


def check(session: Session, call: Call) -> None:
    request = call.request
    if call.is_human:
        return
    if session.access == "sealed" or (session.access == "observe" and _writes(request)):
        raise session.sharing.refusal(call)
    if isinstance(request, persons.PersonsRequest):
        raise InputError("only a person may do that; call it on the session's human() handle")
    if isinstance(request, r.SendSecret) and call.actor is r.Actor.MODEL:
        raise InputError("a password never passes through a model")


def _writes(request: r.SessionRequest[Any]) -> bool:
    return request.writes or (isinstance(request, r.WaitForReady) and bool(request.answers))


def check_kill(session: Session, actor: r.Actor) -> None:
    """The program that owns a table may always clean it up. A model may not end what a person has taken for theirs."""
    if actor is r.Actor.MODEL and session.access != "collaborate":
        kind = SealedError if session.access == "sealed" else ReadOnlyError
        raise kind(f"the access of {session.name!r} is {session.access}; only a person can close it", name=session.name)


async def listed(session: Session, actor: r.Actor) -> Info:
    if actor is r.Actor.HUMAN or session.access != "sealed":
        info = session.info(await session.verdict())
        if actor is r.Actor.HUMAN or info.access != "sealed":  # it may have been sealed meanwhile
            return info
    return Info(
        name=session.name,
        argv=[],
        pid=None,
        cwd=None,
        rows=session.screen.lines,
        cols=session.screen.columns,
        phase=Phase.EXITED if session.exited else Phase.UNKNOWN,
        evidence="the session is sealed",
        certainty="observed",
        exit_code=None,
        title="",
        profile="",
        access=session.access,
        scrubbed=[],
        last_output_at=None,
    )


async def set_lease(session: Session, request: persons.SetLease) -> None:
    arbiter = session.sharing.arbiter
    arbiter.usual_lease = arbiter.lease = request.seconds


async def take_over(session: Session, request: persons.TakeOver) -> None:
    session.sharing.take_over(request.lease, keep=request.keep)


async def keep_keyboard(session: Session, _: persons.KeepKeyboard) -> None:
    await session.sharing.keep_keyboard()


async def hand_back(session: Session, _: persons.HandBack) -> str:
    sharing = session.sharing
    was_held, count = sharing.hold(), len(sharing.queued())
    sharing.hand_back()
    if sharing.hold() == "line":
        return "The agent still waits, because your line is unfinished. Enter it, or discard it with Ctrl-C."
    if sharing.hold():
        return "The agent still waits, because your keys are being written."
    if not was_held:
        return "The agent had the keyboard already."
    queue = f" Its {'queued write goes' if count == 1 else f'{count} queued writes go'} on." if count else ""
    return f"The agent has the keyboard again.{queue}"


async def set_access(session: Session, request: persons.SetAccess) -> None:
    await session.sharing.set_access(request.level)
    session.events.is_sealed = request.level == "sealed"


async def queued(session: Session, _: persons.ListQueued) -> list[Queued]:
    return [Queued(call.ticket.id, call.action, call.text) for call in session.sharing.queued()]


async def read_queued(session: Session, request: persons.ReadQueued) -> str | None:
    return next((call.text for call in session.sharing.queued() if call.ticket.id == request.id), None)


async def cancel_queued(session: Session, request: persons.CancelQueued) -> bool:
    return session.sharing.cancel(request.id)
