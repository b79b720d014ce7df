"""Sessions by name."""

from __future__ import annotations

import asyncio
import os
import weakref

from repldrive.engine.session import Session
from repldrive.engine.starting import plan
from repldrive.errors import LimitError, NoSuchSessionError, SessionExistsError
from repldrive.formats.asciicast import Recorder
from repldrive.process.interface import spawn
from repldrive.protocol.requests import New
from repldrive.protocol.results import SessionRef

#: Names listed in the error for an unknown one.
NAMES_SHOWN = 10


class SessionTable:
    def __init__(self, max_sessions: int) -> None:
        self._max_sessions = max_sessions
        self._named: dict[str, SessionRef] = {}
        # A killed session stays here, with its last screen, for as long as some handle holds its reference.
        self._sessions: weakref.WeakKeyDictionary[SessionRef, Session] = weakref.WeakKeyDictionary()
        self._starting: dict[str, asyncio.Task[SessionRef]] = {}
        self._cleanups: set[asyncio.Task[None]] = set()

    def find(self, target: str | SessionRef) -> tuple[SessionRef, Session] | None:
        ref = target if isinstance(target, SessionRef) else self._named.get(target)
        session = self._sessions.get(ref) if ref else None
        return (ref, session) if ref and session else None

    def get(self, target: str | SessionRef) -> tuple[SessionRef, Session]:
        if found := self.find(target):
            return found
        if isinstance(target, SessionRef):
            raise NoSuchSessionError(f"the session {target.name!r} belongs to another process", name=target.name)
        names = ", ".join(map(repr, list(self._named)[:NAMES_SHOWN])) + ", …" * (len(self._named) > NAMES_SHOWN)
        raise NoSuchSessionError(
            f"there is no session {target!r}; " + (f"there is {names}" if names else "there are none"), name=target
        )

    def sessions(self) -> list[Session]:
        return [self._sessions[ref] for ref in self._named.values()]

    async def new(self, request: New) -> SessionRef:
        name = request.name
        old = self.find(name)
        if name in self._starting or (old and not old[1].exited):
            raise SessionExistsError(
                f"the session {name!r} is already running; kill it, or use another name", name=name
            )
        if len(self._named) + len(self._starting) >= self._max_sessions:
            if sum(not session.exited for session in self.sessions()) + len(self._starting) >= self._max_sessions:
                raise LimitError(f"this table's limit of {self._max_sessions:,} running sessions is reached; kill one")
        starting = self._starting[name] = asyncio.create_task(self._start(request, old and old[1]))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            cleanup = asyncio.create_task(self.kill(name))  # nobody will get its handle
            self._cleanups.add(cleanup)
            cleanup.add_done_callback(self._cleanups.discard)
            raise

    async def _start(self, request: New, replaced: Session | None) -> SessionRef:
        recorder = None
        try:
            if request.record is not None:
                recorder = Recorder(request.record)
            start = plan(request)
            process = await spawn(start.launch, request.rows, request.cols)
            session = Session(request, start, process, recorder)
            ref = SessionRef(os.urandom(8).hex(), request.name, process.pid)
            self._sessions[ref] = session
            self._named.pop(request.name, None)
            self._named[request.name] = ref
        except BaseException:
            if recorder:
                recorder.abandon()
            raise
        finally:
            del self._starting[request.name]
        if replaced:
            await asyncio.wait([replaced.kill(tree=True)])  # it has exited, but what it started may not have
        return ref

    async def kill(self, target: str | SessionRef, tree: bool = True) -> None:
        if isinstance(target, str) and target in self._starting:
            await asyncio.wait([self._starting[target]])
        if found := self.find(target):
            ref, session = found
            killing = session.kill(tree)
            killing.add_done_callback(lambda _: self._forget(ref))
            await asyncio.shield(killing)

    def _forget(self, ref: SessionRef) -> None:
        if self._named.get(ref.name) == ref:
            del self._named[ref.name]

    async def kill_all(self) -> None:
        outcomes = await asyncio.gather(*map(self.kill, {*self._named, *self._starting}), return_exceptions=True)
        for outcome in outcomes:
            if outcome is not None:
                raise outcome
