"""Sessions by name."""

from __future__ import annotations

import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Iterable, Mapping
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self

from repldrive import checks
from repldrive.api.answering import Answers
from repldrive.api.calling import Caller
from repldrive.api.events import one_by_one
from repldrive.api.session import START_TIMEOUT, TIMEOUT, AsyncSession, Calls
from repldrive.client.local import LocalClient
from repldrive.constants import COLS, HISTORY, ROWS
from repldrive.errors import NoSuchSessionError
from repldrive.process import launch
from repldrive.process.launch import Command, StrPath
from repldrive.profiles.profile import Profile
from repldrive.programs import registry
from repldrive.protocol import requests as r
from repldrive.protocol.events import AllEvents, Event
from repldrive.protocol.results import Access, Info

P = ParamSpec("P")

__tracebackhide__ = True  # for pytest

#: Running sessions in one table, unless it is given another limit. Linux has 4,096 terminals by default.
MAX_SESSIONS = 4096


class _Opening(Coroutine[Any, Any, AsyncSession]):
    """What the awaitable `new` returns, so that `async with new(...)` works as well as `await new(...)`."""

    def __init__(self, coroutine: Coroutine[Any, Any, AsyncSession]) -> None:
        self._coroutine = coroutine

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Generator[Any, None, AsyncSession]:
        return self._coroutine.__await__()

    async def __aenter__(self) -> AsyncSession:
        self._session = await self._coroutine
        return self._session

    async def __aexit__(self, *_: object) -> None:
        await self._session.kill()


def _opening(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, AsyncSession]],
) -> Callable[Concatenate[Any, P], _Opening]:
    @wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> _Opening:
        return _Opening(method(self, *args, **kwargs))

    return call


class AsyncTable:
    """A private table of sessions, which kills them at the end of an `async with`."""

    def __init__(self, *, max_sessions: int = MAX_SESSIONS) -> None:
        checks.integer("max_sessions", max_sessions, 1)
        self._call = Caller(LocalClient.with_new_engine(max_sessions))

    @classmethod
    def _using(cls, call: Caller) -> Self:
        table = cls.__new__(cls)
        table._call = call
        return table

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Kills every session in the table."""
        await self._call(r.KillAll())

    @_opening
    async def new(
        self,
        name: str,
        argv: Command = None,
        *,
        cwd: StrPath | None = None,
        env: Mapping[str, str | None] | None = None,
        inherit_env: bool = True,
        keep_env: Iterable[str] = (),
        rows: int = ROWS,
        cols: int = COLS,
        history: int = HISTORY,
        profile: Profile | StrPath | None = None,
        record: StrPath | None = None,
        trace: StrPath | None = None,
        access: Access = "collaborate",
        resume: str | None = None,
    ) -> AsyncSession:
        """Starts `argv` on a terminal, with no shell between. A string is split; None is the user's shell.

        The child gets the caller's environment, less a parent Claude Code's and the caller's terminal's variables,
        or with `inherit_env=False` only the essentials. Names that match a glob in `keep_env` stay. `env` is laid
        over the result; a value of None unsets. `history` is the number of scrolled-off lines kept. `profile` is a
        built-in name, a TOML file or a Profile. `record` is a path for an asciicast recording, and `trace` one
        for a trace, which `repldrive explain` reads.

        `resume` is an agent's `conversation_id`. Then this waits until the agent is seen to have taken that up, and
        otherwise kills it and raises NotReadyError.

        A running session of that name raises SessionExistsError; one that has exited is replaced.
        """
        checks.name(name)
        recipe = launch.recipe(
            argv, cwd=cwd, env=env, inherit_env=inherit_env, keep_env=keep_env, record=record, trace=trace
        )
        request = r.New(
            name=name,
            launch=await self._call.prepare(recipe),
            rows=rows,
            cols=cols,
            history=history,
            profile=None if profile is None else registry.current().load(profile),
            access=access,
            resume=resume,
        )
        return AsyncSession(self._call, await self._call(request))

    async def get(self, name: str) -> AsyncSession:
        """The handle of the session that has this name now."""
        return AsyncSession(self._call, await self._call(r.Find(name)))

    async def list_sessions(self) -> list[Info]:
        """Every session in the order of their starts, those that exited and were not killed included."""
        return await self._call(r.List())

    def events(self, since: int | None = None, *, timeout: float | None = None) -> AsyncIterator[Event]:
        """The events of all sessions, those to come included. It ends when none has come for `timeout` seconds."""
        return one_by_one(self._call, partial(AllEvents, timeout), since)

    async def session_done(self, name: str) -> threading.Event | None:
        """An event that is set when the program exits; None for an unknown name."""
        try:
            return await (await self.get(name)).session_done()
        except NoSuchSessionError:
            return None

    async def kill(self, name: str) -> None:
        """Ends the program and all that it started, and forgets the session. An unknown name is success."""
        await Calls(self._call, name).kill()

    async def has(self, name: str) -> bool:
        """Whether a session has this name and is still running."""
        return await Calls(self._call, name).has()

    async def capture(self, name: str, *, history: bool | int = False, join: bool = False, ansi: bool = False) -> str:
        """A session's screen as text: no trailing spaces, no blank rows at the end, no final newline.

        `history` adds what scrolled off: all of it, or that many rows. `join` undoes soft wraps. `ansi` keeps styles.
        """
        return await Calls(self._call, name).capture(history=history, join=join, ansi=ansi)

    async def send_text(self, name: str, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text` verbatim, with no Enter, to whatever is reading in a session. Returns a mark for `since=`."""
        return await Calls(self._call, name).send_text(text, timeout=timeout)

    async def send_enter(self, name: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes one carriage return, to whatever is reading in a session. Returns a mark for `since=`."""
        return await Calls(self._call, name).send_enter(timeout=timeout)

    async def send_command(
        self,
        name: str,
        text: str,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> int:
        """Submits `text` to a session, exactly once, in the way that its program needs. Returns a mark for `since=`.

        It waits for a program that is starting or, without `type_ahead=True`, busy. It raises at a question that comes
        meanwhile, at a dialog, at a password prompt and after exit. `settle` forces a pause before Enter.
        `literal=True` keeps an agent from reading the text as a command.
        """
        return await Calls(self._call, name).send_command(
            text, settle=settle, literal=literal, type_ahead=type_ahead, timeout=timeout
        )

    async def wait_for_ready(
        self,
        name: str,
        timeout: float | None = START_TIMEOUT,
        *,
        dismiss: bool = True,
        answers: Answers | None = None,
    ) -> None:
        """Returns once a session takes input, having answered known start-up dialogs; or raises NotReadyError.

        `answers={"text on the dialog": "option label"}` adds answers, which with `dismiss=False` are the only ones.
        """
        await Calls(self._call, name).wait_for_ready(timeout, dismiss=dismiss, answers=answers)

    new_session = new
    kill_session = kill
    has_session = has
    capture_pane = capture
