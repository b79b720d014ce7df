"""Sessions by name."""

from __future__ import annotations

import asyncio
import gc
import logging
import os
import weakref
from functools import partial

from repldrive.engine.io.trace_file import open_trace, trace_header
from repldrive.engine.io.tracer import FileTracer, Tracer
from repldrive.engine.runtime.log import log
from repldrive.engine.session import Session
from repldrive.engine.turns.board import Board
from repldrive.engine.turns.events import KEPT_FOR_TABLE, EventLog
from repldrive.errors import LimitError, NoSuchSessionError, SessionExistsError
from repldrive.formats.asciicast import Recorder
from repldrive.process.spawning import spawn
from repldrive.programs.starting import plan
from repldrive.protocol.requests import New
from repldrive.protocol.results import SessionRef
from repldrive.threads import in_thread

#: Names listed in the error for an unknown one.
NAMES_SHOWN = 10
#: The least seconds between two looks at whether a session is idle.
IDLE_STEP = 0.05
#: Names of idle sessions that were killed, kept to say so to a caller who comes back.
KEPT_REAPED = 100
#: Bytes of output after which a session that has gone is worth a collection of garbage.
LARGE_OUTPUT = 8 * 2**20


def _collect_soon(loop: asyncio.AbstractEventLoop) -> None:
    """A session's parts refer to each other, and Python's collector goes by the count of objects, not their size."""
    if not loop.is_closed():
        loop.call_soon_threadsafe(lambda: loop.call_later(IDLE_STEP, gc.collect))


class SessionTable:
    def __init__(self, max_sessions: int, idle_timeout: float | None) -> None:
        self.max_sessions = max_sessions
        self.idle_timeout = idle_timeout
        self._named: dict[str, tuple[SessionRef, Session]] = {}
        # A killed session stays here, with its last screen, for as long as some handle holds its reference.
        self._sessions: weakref.WeakKeyDictionary[SessionRef, Session] = weakref.WeakKeyDictionary()
        self._starting: dict[str, asyncio.Task[SessionRef]] = {}
        self._reaped: dict[str, float] = {}
        self._cleanups: set[asyncio.Task[None]] = set()
        self.events = EventLog(KEPT_FOR_TABLE)
        self.board = Board()

    def __len__(self) -> int:
        return len(self._named) + len(self._starting)

    def find(self, target: str | SessionRef) -> tuple[SessionRef, Session] | None:
        if not isinstance(target, SessionRef):
            return self._named.get(target)
        if (named := self._named.get(target.name)) and named[0] == target:  # at exit, weak references go first
            return named
        session = self._sessions.get(target)
        return (target, session) if session else None

    def get(self, target: str | SessionRef) -> tuple[SessionRef, Session]:
        if found := self.find(target):
            return found
        if isinstance(target, SessionRef):
            message = f"the session {target.name!r} belongs to another process, or was lost with a connection or server"
            raise NoSuchSessionError(message, name=target.name)
        if limit := self._reaped.get(target):
            raise NoSuchSessionError(f"the session {target!r} was killed after {limit:g} s unused", name=target)
        names = ", ".join(map(repr, list(self._named)[:NAMES_SHOWN])) + ", …" * (len(self._named) > NAMES_SHOWN)
        raise NoSuchSessionError(
            f"there is no session {target!r}; " + (f"there is {names}" if names else "there are none"), name=target
        )

    def entries(self) -> list[tuple[SessionRef, Session]]:
        return list(self._named.values())

    def sessions(self) -> list[Session]:
        return [session for _, session in self._named.values()]

    async def new(self, request: New) -> SessionRef:
        name = request.name
        old = self.find(name)
        if name in self._starting or (old and not old[1].exited):
            raise SessionExistsError(
                f"the session {name!r} is already running; kill it, or use another name", name=name
            )
        if len(self) >= self.max_sessions:
            if sum(not session.exited for session in self.sessions()) + len(self._starting) >= self.max_sessions:
                raise LimitError(f"this table's limit of {self.max_sessions:,} running sessions is reached; kill one")
        starting = self._starting[name] = asyncio.create_task(self._start(request, old and old[1]))
        try:
            return await asyncio.shield(starting)
        except asyncio.CancelledError:
            self._kill_later(name)  # nobody will get its handle
            raise

    def _kill_later(self, target: str | SessionRef) -> None:
        cleanup = asyncio.create_task(self.kill(target))
        self._cleanups.add(cleanup)
        cleanup.add_done_callback(self._cleanups.discard)

    def _kill_if_idle(self, name: str, session_id: str, limit: float) -> None:
        """The timer holds no reference to the session, or a killed one would be kept for that long."""
        found = self.find(name)
        if not found or found[0].id != session_id:
            return
        ref, session = found
        if (left := limit - session.idle_for()) > 0:
            asyncio.get_running_loop().call_later(max(left, IDLE_STEP), self._kill_if_idle, name, session_id, limit)
        else:
            log(logging.INFO, "%r: killed after %g s unused", name, limit)
            self._reaped = dict([*self._reaped.items(), (name, limit)][-KEPT_REAPED:])
            self._kill_later(ref)

    async def _start(self, request: New, replaced: Session | None) -> SessionRef:
        recorder: Recorder | None = None
        tracer: FileTracer | None = None
        try:
            if request.launch.record is not None:
                recorder = Recorder(request.launch.record)
            tracer = open_trace(request)
            start = await in_thread(partial(plan, request))
            process = await spawn(start.launch, request.rows, request.cols)
            if tracer:
                tracer.begin(trace_header(request, start, process))
            session = Session(request, start, process, recorder, tracer or Tracer(), self.events)
            ref = SessionRef(os.urandom(8).hex(), request.name, process.pid)
            self._sessions[ref] = session
            if old := self._named.get(request.name):
                self._forget(old[0])
            self._reaped.pop(request.name, None)
            self._named[request.name] = ref, session
            self.board.add(ref.id)
        except BaseException:
            for writer in (recorder, tracer):
                if writer:
                    writer.file.abandon()
            raise
        finally:
            del self._starting[request.name]
        if limit := request.idle_timeout or self.idle_timeout:
            asyncio.get_running_loop().call_later(limit, self._kill_if_idle, ref.name, ref.id, limit)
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
        if (named := self._named.get(ref.name)) and named[0] == ref:
            del self._named[ref.name]
            self.board.remove(ref.id)
            if named[1].tracker.output_size > LARGE_OUTPUT:
                weakref.finalize(named[0], _collect_soon, asyncio.get_running_loop()).atexit = False

    async def kill_all(self) -> None:
        outcomes = await asyncio.gather(*map(self.kill, {*self._named, *self._starting}), return_exceptions=True)
        for outcome in outcomes:
            if outcome is not None:
                raise outcome
