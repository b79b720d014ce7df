"""The handle of one session."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Sequence
from functools import partial
from types import EllipsisType
from typing import Any, NoReturn, Self, TypeAlias

import regex

from repldrive import checks
from repldrive.api.answering import Answers, OnDialog, as_dict, check_callback, turn_timeout, with_dialogs
from repldrive.api.calling import Caller
from repldrive.api.events import one_by_one
from repldrive.api.turn import AsyncTurn
from repldrive.client.errands import Errand
from repldrive.client.interface import Client
from repldrive.errors import InputError, ReplDriveError, ServerError
from repldrive.formats.snapshot import Snapshot
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.events import Event, SessionEvents
from repldrive.protocol.results import Access, Chunk, Dialog, Info, Match, Queued, Result, SessionRef
from repldrive.protocol.turns import Begin

#: Text to find as it is, a compiled pattern, or several of either.
What: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str] | Sequence[str | re.Pattern[str] | regex.Pattern[str]]"

#: Default seconds for a wait or a write.
TIMEOUT = 30.0
#: Default seconds for what may have to wait out a program's start.
START_TIMEOUT = 60.0
#: Default characters in one `read`.
READ_LIMIT = 2**24

__tracebackhide__ = True  # for pytest
_SHARED_FLAGS = {re.I: regex.I, re.S: regex.S, re.X: regex.X, re.A: regex.A}


class Calls:
    """What can be done to a session, whether it is given by its name or by its handle."""

    def __init__(self, call: Caller, target: str | SessionRef) -> None:
        self._call = call
        self._target = target

    async def kill(self, *, tree: bool = True) -> None:
        """Ends the program and all that it started, and returns when they are gone.

        `tree=False` ends only the program and hangs up its terminal, which spares `nohup` and `setsid` jobs.
        """
        await self._call(r.Kill(self._target, bool(tree)))

    async def has(self) -> bool:
        """Whether the program is still running."""
        return await self._call(r.IsRunning(self._target))

    async def capture(self, *, history: bool | int = False, join: bool = False, ansi: bool = False) -> str:
        """The screen as text: no trailing spaces, no blank rows at the end, no final newline.

        `history` adds what scrolled off: all of it, or that many rows. `join` undoes soft wraps. `ansi` keeps styles.
        """
        return await self._call(r.Capture(self._target, history, bool(join), bool(ansi)))

    async def send_text(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text` verbatim, with no Enter, to whatever is reading. Returns a mark for `since=`."""
        return await self._call(r.SendText(self._target, timeout, text))

    async def send_enter(self, *, timeout: float | None = TIMEOUT) -> int:
        """Writes one carriage return, to whatever is reading. Returns a mark for `since=`."""
        return await self._call(r.SendText(self._target, timeout, "\r"))

    async def send_command(
        self,
        text: str,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> int:
        """Submits `text`, exactly once, in the way that the program needs. Returns a mark for `since=`.

        It waits for a program that is starting or busy; `type_ahead=True` writes to a busy one at once. It answers a
        question that is on the screen already. One that comes later, or a dialog, raises BlockedError, a password
        prompt HumanRequiredError, and an exit ExitedError. `settle` forces a fixed pause before Enter. `literal=True`
        keeps an agent from reading the text as a command.
        """
        return await self._call(r.Submit(self._target, timeout, text, settle, bool(literal), bool(type_ahead)))

    async def wait_for_ready(
        self, timeout: float | None = START_TIMEOUT, *, dismiss: bool = True, answers: Answers | None = None
    ) -> None:
        """Returns once the program takes input, having answered the start-up dialogs that its profile knows.

        `answers={"text on the dialog": "option label"}` adds to those answers or overrides them; with
        `dismiss=False` only `answers` apply. Any other dialog, an exit or the timeout raises NotReadyError.
        """
        await self._call(r.WaitForReady(self._target, timeout, bool(dismiss), as_dict(answers)))


class _DialogToCome:
    """A coroutine would pass for a dialog in `if session.dialog:`, and warn whenever a debugger looked at it."""

    def __init__(self, fetch: Callable[[], Awaitable[Dialog | None]]) -> None:
        self._fetch = fetch

    def __await__(self) -> Generator[Any, None, Dialog | None]:
        return self._fetch().__await__()

    def __bool__(self) -> NoReturn:
        raise TypeError("in repldrive.aio, write `await session.dialog`")


class AsyncSession(Calls):
    """One session. It stays bound to it whatever becomes of the name, and kills it at the end of an `async with`.

    After a kill, its last screen and its exit code can still be read. Get one from `new` or `get`.
    """

    def __init__(self, call: Caller, ref: SessionRef, /) -> None:
        super().__init__(call, ref)
        self._ref = ref

    @property
    def name(self) -> str:
        """The name that it was started under."""
        return self._ref.name

    @property
    def pid(self) -> int:
        """The program's process id."""
        return self._ref.pid

    def __repr__(self) -> str:
        return f"<Session {self.name!r}, pid {self.pid}>"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.kill()

    async def session_done(self) -> threading.Event:
        """An event that is set when the program exits."""
        fresh = threading.Event()
        done = self._call.exit_events.setdefault(self._ref.id, fresh)

        async def watch(client: Client, ref: SessionRef) -> None:
            try:
                await client.handle(r.AwaitEnd(ref))
            except ReplDriveError as error:
                if isinstance(error, ServerError) and error.reason != "gone":
                    return
            done.set()

        if done is fresh:
            Errand(watch(self._call.client, self._ref), lambda: None)
        if not await self.has():
            done.set()
        return done

    async def run(
        self,
        text: str,
        *,
        timeout: float | EllipsisType | None = ...,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        literal: bool = False,
        check: bool = False,
    ) -> Result:
        """Waits for ready, submits `text`, waits for that turn's end, and returns all of its output.

        `timeout` covers all of that. By default it is the profile's: a minute for a REPL, half an hour for an agent.
        `answers={"words of the question": "answer"}` answers dialogs and questions on the way, and `on_dialog` is asked
        about any other: it gets the Dialog, and returns an answer or None. What has no answer raises BlockedError.
        Running out of time raises WaitTimeoutError, and so do `stall_timeout` seconds with no sign of progress. The
        program's exit raises ExitedError. `literal=True` keeps an agent from reading the text as a command.
        `check=True` raises CommandError unless it is `ok`.
        """
        request = r.Run(
            self._ref,
            turn_timeout(timeout),
            as_dict(answers),
            bool(check),
            text,
            bool(literal),
            stall_timeout=stall_timeout,
        )
        return await with_dialogs(self._call, request, on_dialog)

    async def submit(
        self,
        text: str,
        *,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        literal: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> AsyncTurn:
        """Begins a turn that goes on by itself. Returns once `text` is submitted, or queued behind the running turn.

        `answers` hold for the whole turn. `on_dialog` is asked while you wait for it, in `result`, `wait_any` or
        `as_completed`. `timeout` is only for this call. If this raises, the text is not queued.
        """
        check_callback(self._call, on_dialog)
        return AsyncTurn(
            self, await self._call(Begin(self._ref, timeout, text, bool(literal), as_dict(answers))), text, on_dialog
        )

    async def finish(
        self,
        *,
        timeout: float | EllipsisType | None = ...,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        check: bool = False,
    ) -> Result:
        """Goes on waiting for the last turn, after a timeout, a dialog, a question or a `send_command`.

        In a program that has no prompt, such as an installer, the turn is its whole run, and ends with its exit code.
        """
        request = r.Finish(self._ref, turn_timeout(timeout), as_dict(answers), bool(check), stall_timeout=stall_timeout)
        return await with_dialogs(self._call, request, on_dialog)

    async def interrupt(self, *, timeout: float | None = TIMEOUT) -> None:
        """Presses the profile's key once (Ctrl-C; Esc for an agent), and waits for ready with nothing on the line."""
        await self._call(r.Interrupt(self._ref, timeout))

    async def send_secret(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Waits until a password is being read, and submits `text`, which reaches no recording, log or error."""
        return await self._call(r.SendSecret(self._ref, timeout, text))

    async def wait_for(
        self, what: What, *, since: int | None = None, anywhere: bool = False, timeout: float | None = TIMEOUT
    ) -> Match:
        """Waits for text, a compiled pattern, or the first of a list of them.

        It searches what the program drew since the last send, or since the mark `since`: lines that scrolled off
        count, and the echo does not. `anywhere=True` searches the whole screen instead. In a pattern, `^` and `$`
        match at each line.
        """
        return await self._call(r.WaitFor(self._ref, timeout, _patterns(what), since, bool(anywhere)))

    async def wait_until_gone(self, what: What, *, timeout: float | None = TIMEOUT) -> None:
        """Waits until none of `what` is on the screen. If it has not appeared yet, that is at once."""
        await self._call(r.WaitUntilGone(self._ref, timeout, _patterns(what)))

    async def wait_until(self, condition: Callable[[Snapshot], object], *, timeout: float | None = TIMEOUT) -> Snapshot:
        """Waits for a screen of which `condition` is true, and returns it. Use it for styles, or for the cursor.

        `condition` is called by the caller's own thread or loop, after each change. It may miss a screen that is brief.
        """
        if not callable(condition):
            raise InputError(f"the condition must be a function of a Snapshot, not {type(condition).__name__}")
        began, version = time.monotonic(), -1
        while True:
            snapshot = await self._call(r.WaitForChange(self._ref, timeout, version, time.monotonic() - began))
            if condition(snapshot):
                return snapshot
            version = snapshot.version

    async def wait_for_quiet(self, seconds: float, *, timeout: float | None = TIMEOUT) -> None:
        """Waits until there has been no input or output for `seconds`, or the program has exited."""
        await self._call(r.WaitForQuiet(self._ref, timeout, seconds))

    async def wait_for_exit(self, *, timeout: float | None = TIMEOUT) -> int:
        """Waits for the exit and the last output, and returns the exit code: negative for a signal."""
        return await self._call(r.WaitForExit(self._ref, timeout))

    async def send_keys(self, *keys: str, timeout: float | None = TIMEOUT) -> int:
        """Presses named keys, such as "C-c", "ctrl-c", "Up", "page-down" or "q". Returns a mark for `since=`."""
        return await self._call(r.SendKeys(self._ref, timeout, list(keys)))

    async def paste(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text`, marked as a paste if the program asked for that. Returns a mark for `since=`."""
        return await self._call(r.SendText(self._ref, timeout, text, paste=True))

    async def click(self, row: int, col: int, *, timeout: float | None = TIMEOUT) -> int:
        """Clicks the left button on a cell, counted from 0. Returns a mark for `since=`."""
        return await self._call(r.Click(self._ref, timeout, row, col))

    async def scroll(self, lines: int, *, timeout: float | None = TIMEOUT) -> int:
        """Turns the mouse wheel: down if `lines` is positive, up if negative. Returns a mark for `since=`."""
        return await self._call(r.Scroll(self._ref, timeout, lines))

    @property
    def dialog(self) -> Awaitable[Dialog | None]:
        """The dialog that is waiting for an answer, if any: `await session.dialog`."""
        return _DialogToCome(lambda: self._call(r.GetDialog(self._ref)))

    async def choose(
        self,
        label: str | None = None,
        *more: str,
        text: str | None = None,
        dialog: Dialog | str | None = None,
        timeout: float | None = TIMEOUT,
    ) -> int:
        """Moves the dialog's highlight to an option, reads it back, and confirms. Returns a mark for `since=`.

        Case and an option's number are ignored. An exact label is preferred to the start of one, which must be unique.
        Among checkboxes, exactly the given labels end up ticked. `text` goes to the option that takes free text;
        at an agent's permission it is the reason for a refusal, after which the turn goes on.
        `dialog` is the Dialog that this is meant for, or its id: if that one has gone, nothing is written.
        """
        meant = dialog.id if isinstance(dialog, Dialog) else dialog
        return await self._call(r.Choose(self._ref, timeout, [] if label is None else [label, *more], text, meant))

    async def read(self, since: int = 0, *, limit: int | None = READ_LIMIT) -> Chunk:
        """Up to `limit` characters of output, with soft wraps undone, after an earlier chunk's cursor or a mark."""
        return await self._call(r.Read(self._ref, since, limit))

    def events(self, since: int | None = None, *, timeout: float | None = None) -> AsyncIterator[Event]:
        """What has happened since its start, or after an event's cursor, and then each event as it comes.

        It ends after the exit, or when none has come for `timeout` seconds. A reader who is far behind gets a "gap".
        """
        return one_by_one(self._call, partial(SessionEvents, self._ref, timeout), since)

    async def snapshot(self) -> Snapshot:
        """The screen as it is now, with its styles and cursor."""
        return await self._call(r.TakeSnapshot(self._ref))

    async def info(self) -> Info:
        """The session's phase, the evidence for it, and its other facts."""
        return await self._call(r.Describe(self._ref))

    async def resize(self, *, rows: int, cols: int) -> None:
        """Changes the terminal's size, and tells the program."""
        await self._call(r.Resize(self._ref, rows, cols))

    def human(self) -> AsyncSession:
        """The same session, acting as the person: `access=` does not restrict it, and its writes take the keyboard."""
        return AsyncSession(self._call.acting_as(r.Actor.HUMAN), self._ref)

    async def take_over(self, *, lease: float | None = None) -> None:
        """As the person, takes the keyboard as a keystroke does. Meanwhile the agent's writes queue.

        It returns by itself after 3 idle seconds; or this once, after `lease`.
        """
        await self._call(persons.TakeOver(self._ref, lease))

    async def hand_back(self) -> None:
        """As the person, returns the keyboard now. Queued writes still wait while your line is unfinished."""
        await self._call(persons.HandBack(self._ref))

    async def set_access(self, level: Access) -> None:
        """As the person, sets what the agent may do: "collaborate", "observe" (only read) or "sealed" (neither)."""
        await self._call(persons.SetAccess(self._ref, level))

    async def queued(self) -> list[Queued]:
        """As the person, lists the agent's writes that are waiting for the keyboard, in the order they will run."""
        return await self._call(persons.ListQueued(self._ref))

    async def cancel_queued(self, id: int) -> bool:
        """As the person, cancels one of those; its caller gets NotSubmittedError. False if it has left the queue."""
        return await self._call(persons.CancelQueued(self._ref, id))


def _patterns(what: What) -> list[r.Pattern]:
    items = list(what) if isinstance(what, list | tuple) else [what]
    if not items:
        raise InputError("there is nothing to wait for: the list is empty")
    return [_pattern(item) for item in items]


def _pattern(item: object) -> r.Pattern:
    if isinstance(item, re.Pattern | regex.Pattern):
        checks.text("a pattern", item.pattern)
        if isinstance(item, regex.Pattern):
            return r.Pattern(item.pattern, item.flags)
        return r.Pattern(item.pattern, sum(ours for theirs, ours in _SHARED_FLAGS.items() if item.flags & theirs))
    if not isinstance(item, str) or not item:
        raise InputError(f"wait for some text, a compiled pattern, or a list of them; got {item!r}")
    checks.text("the text to wait for", item)
    return r.Pattern(item)
