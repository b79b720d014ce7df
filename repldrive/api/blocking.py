"""The blocking forms of a session and a table. Each call is made from its coroutine, so that none exists twice.

Editors read the signatures from `blocking.pyi`, which `scripts/stubs.py` writes.
"""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from typing import Any, Self, TypeVar, cast

from repldrive.api import turn
from repldrive.api.calling import BlockingCaller, without_loop
from repldrive.api.session import AsyncSession
from repldrive.api.table import MAX_SESSIONS, AsyncTable
from repldrive.api.turn import AsyncTurn
from repldrive.client.interface import Client
from repldrive.protocol import requests as r
from repldrive.protocol.events import Event
from repldrive.protocol.results import Dialog, SessionRef

T = TypeVar("T")

__tracebackhide__ = True  # for pytest
# So that `turn.session` is the very handle that submitted it.
_SESSIONS: weakref.WeakValueDictionary[AsyncSession, Session] = weakref.WeakValueDictionary()


def _blocking(method: Callable[..., Coroutine[Any, Any, Any]]) -> Any:
    @functools.wraps(method)
    def call(self: Session | Table | Turn, /, *args: Any, **kwargs: Any) -> Any:
        result = without_loop(method(self._aio, *args, **kwargs))
        return _TWINS[type(result)](result) if type(result) in _TWINS else result

    call.__module__, call.__qualname__ = __name__, call.__qualname__.replace("Async", "").replace("Calls", "Session")
    if (returned := method.__annotations__["return"]).startswith("Async"):
        vars(call)["__signature__"] = inspect.signature(method).replace(
            return_annotation=returned.removeprefix("Async")
        )
    return call


def _each(items: AsyncIterator[T]) -> Iterator[T]:
    while True:
        try:
            yield without_loop(cast(Any, anext(items)))
        except StopAsyncIteration:
            return


class Turn:
    """A text that has been submitted or queued. It goes on by itself, whether or not anyone waits for it."""

    _aio: AsyncTurn
    #: The session that it is in; its number there, as in that session's events; and what was submitted.
    session: Session
    id: int
    text: str

    def __init__(self, twin: AsyncTurn, /) -> None:
        self._aio = twin
        self.session, self.id, self.text = _SESSIONS.get(twin.session) or Session(twin.session), twin.id, twin.text

    def __repr__(self) -> str:
        return repr(self._aio)

    @property
    def done(self) -> bool:
        """Whether it is over, with a result or an error. This does not wait."""
        return self._aio.done

    result = _blocking(AsyncTurn.result)
    cancel = _blocking(AsyncTurn.cancel)


def wait_any(turns: Iterable[Turn], timeout: float | None = None) -> Turn:
    """The first of the turns that is done, or waits for an answer. They may be of any sessions, tables or servers."""
    twins = _by_twin(turns)
    return twins[without_loop(turn.wait_any(twins, timeout))]


def as_completed(turns: Iterable[Turn], timeout: float | None = None) -> Iterator[Turn]:
    """Yields each turn when it is done, or waits for an answer. `timeout` is for all of them.

    One that was waiting comes again later, if by the next step you have answered it and not taken its result.
    """
    twins = _by_twin(turns)
    return (twins[twin] for twin in _each(turn.as_completed(twins, timeout)))


def _by_twin(turns: Iterable[Turn]) -> dict[AsyncTurn, Turn]:
    return {each._aio: each for each in turn.listed(turns, Turn)}


class Session:
    """One session. It stays bound to it whatever becomes of the name, and kills it at the end of a `with`.

    After a kill, its last screen and its exit code can still be read. Get one from `new` or `get`.
    """

    _aio: AsyncSession

    def __init__(self, twin: AsyncSession, /) -> None:
        self._aio, _SESSIONS[twin] = twin, self

    @property
    def name(self) -> str:
        """The name that it was started under."""
        return self._aio.name

    @property
    def pid(self) -> int:
        """The program's process id."""
        return self._aio.pid

    def __repr__(self) -> str:
        return repr(self._aio)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def dialog(self) -> Dialog | None:
        """The dialog that is waiting for an answer, if any."""
        return ask(self, r.GetDialog)

    def human(self) -> Session:
        """The same session, acting as the person: `access=` does not restrict it, and its writes take the keyboard."""
        return Session(self._aio.human())

    def events(self, since: int | None = None, *, timeout: float | None = None) -> Iterator[Event]:
        """What has happened since its start, or after an event's cursor, and then each event as it comes.

        It ends after the exit, or when none has come for `timeout` seconds. A reader who is far behind gets a "gap".
        """
        return _each(self._aio.events(since, timeout=timeout))

    kill = _blocking(AsyncSession.kill)
    has = _blocking(AsyncSession.has)
    capture = _blocking(AsyncSession.capture)
    send_text = _blocking(AsyncSession.send_text)
    send_enter = _blocking(AsyncSession.send_enter)
    send_command = _blocking(AsyncSession.send_command)
    wait_for_ready = _blocking(AsyncSession.wait_for_ready)
    session_done = _blocking(AsyncSession.session_done)
    run = _blocking(AsyncSession.run)
    submit = _blocking(AsyncSession.submit)
    finish = _blocking(AsyncSession.finish)
    interrupt = _blocking(AsyncSession.interrupt)
    send_secret = _blocking(AsyncSession.send_secret)
    wait_for = _blocking(AsyncSession.wait_for)
    wait_until_gone = _blocking(AsyncSession.wait_until_gone)
    wait_until = _blocking(AsyncSession.wait_until)
    wait_for_quiet = _blocking(AsyncSession.wait_for_quiet)
    wait_for_exit = _blocking(AsyncSession.wait_for_exit)
    send_keys = _blocking(AsyncSession.send_keys)
    paste = _blocking(AsyncSession.paste)
    click = _blocking(AsyncSession.click)
    scroll = _blocking(AsyncSession.scroll)
    choose = _blocking(AsyncSession.choose)
    read = _blocking(AsyncSession.read)
    snapshot = _blocking(AsyncSession.snapshot)
    info = _blocking(AsyncSession.info)
    resize = _blocking(AsyncSession.resize)
    take_over = _blocking(AsyncSession.take_over)
    hand_back = _blocking(AsyncSession.hand_back)
    set_access = _blocking(AsyncSession.set_access)
    queued = _blocking(AsyncSession.queued)
    cancel_queued = _blocking(AsyncSession.cancel_queued)


class Table:
    """A private table of sessions, which kills them at the end of a `with`."""

    _aio: AsyncTable

    def __init__(self, *, max_sessions: int = MAX_SESSIONS) -> None:
        self._aio = AsyncTable._using(BlockingCaller(AsyncTable(max_sessions=max_sessions)._call.client))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def events(self, since: int | None = None, *, timeout: float | None = None) -> Iterator[Event]:
        """The events of all sessions, those to come included. It ends when none has come for `timeout` seconds."""
        return _each(self._aio.events(since, timeout=timeout))

    close = _blocking(AsyncTable.close)
    new = new_session = _blocking(AsyncTable.new)
    get = _blocking(AsyncTable.get)
    list_sessions = _blocking(AsyncTable.list_sessions)
    session_done = _blocking(AsyncTable.session_done)
    kill = kill_session = _blocking(AsyncTable.kill)
    has = has_session = _blocking(AsyncTable.has)
    capture = capture_pane = _blocking(AsyncTable.capture)
    send_text = _blocking(AsyncTable.send_text)
    send_enter = _blocking(AsyncTable.send_enter)
    send_command = _blocking(AsyncTable.send_command)
    wait_for_ready = _blocking(AsyncTable.wait_for_ready)


_TWINS: dict[type, Callable[[Any], object]] = {AsyncSession: Session, AsyncTurn: Turn}


def ask(session: Session, request: Callable[[SessionRef], r.Request[T]]) -> T:
    """For a front end that needs an operation which the library does not offer."""
    return without_loop(session._aio._call(request(session._aio._ref)))


def start(table: Table, request: r.New) -> Session:
    """For a front end that needs a start which the library does not offer."""
    call = table._aio._call
    return Session(AsyncSession(call, without_loop(call(request))))


def client_of(table: object) -> Client | None:
    """None if it is no table."""
    twin = table._aio if isinstance(table, Table) else table
    return twin._call.client if isinstance(twin, AsyncTable) else None
