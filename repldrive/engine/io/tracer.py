"""Turns what the engine observes of a session into the events of a trace."""

from __future__ import annotations

import asyncio
import logging
import zlib
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar, cast

import msgspec

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.io import trace
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.log import log
from repldrive.errors import InputError
from repldrive.formats.linefile import LineFile
from repldrive.process.interface import Process, TerminalView
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Say
from repldrive.protocol.results import Dialog, Info, Result
from repldrive.protocol.turns import Work
from repldrive.threads import in_thread

T = TypeVar("T")
Serving = Coroutine[Any, Any, T]

#: The calls that a trace holds and a replay makes again. What any other writes is replayed as plain keys.
TRACED_CALLS = (
    *(r.Run, r.Finish, r.Submit, Say, r.WaitForReady, r.Interrupt, r.Choose, r.SendText, r.SendKeys),
    *(r.Describe, r.GetDialog, Work),
)
#: Stands for text that was never typed, and so is not in the trace.
UNDISCLOSED = "(not in the trace)"
#: Characters of a text that a summary quotes.
QUOTED = 100


class Tracer:
    """This one is for a session that is not traced."""

    is_on = False

    def watch(self, process: Process) -> Process:
        """The process, as the session is to use it."""
        return process

    def output(self, data: bytes) -> None: ...

    def input(self, data: bytes, call: int, *, is_hidden: bool) -> None: ...

    def reply(self, data: bytes) -> None: ...

    def resize(self, rows: int, cols: int) -> None: ...

    def exit(self, code: int | None) -> None: ...

    def verdict(self, verdict: Verdict) -> None:
        """A trace holds none, since a replay arrives at them again."""

    def queued(self, call: int) -> None: ...

    def disclose_answer(self, call: int, words: str, answer: r.Answer) -> None:
        """An entry of a call's `answers` is about to be given."""

    def hold(self) -> None:
        """What is typed next may prove to be a secret, so events wait for `release`."""

    def release(self, typed: str, in_its_place: str) -> None: ...

    def call(self, call: int, actor: r.Actor, request: r.SessionRequest[Any], outcome: Serving[T]) -> Serving[T]:
        return outcome

    async def unseen(self, give_secret: Callable[[], Awaitable[object]]) -> None:
        """For a password among a call's `answers`. A replay does not have it, and only waits until it has gone in."""
        await give_secret()

    def look_up(self, question: str, find: Callable[[], T]) -> T:
        """For what a decision needs from outside the terminal. `find` returns plain data, and never a secret."""
        return find()

    async def look_up_in_thread(self, question: str, find: Callable[[], T]) -> T:
        found = await in_thread(find)
        return self.look_up(question, lambda: found)


class FileTracer(Tracer):
    def __init__(self, path: str) -> None:
        try:
            self.file = LineFile(path)
        except OSError as error:
            raise InputError(f"cannot write a trace to {path}: {error.strerror}") from None
        self.is_on = True
        self._began = clock.now()
        self._process: Process
        #: By their ids, the calls in progress; and the fields of each that are not in the trace yet.
        self._withheld: dict[int, dict[str, Any]] = {}
        #: What has been written since the last input, and need not be again until it changes.
        self._known: dict[str | None, object] = {}
        self._held: list[trace.Header | trace.Event] | None = None
        self._has_exited = False

    def begin(self, header: trace.Header) -> None:
        self.file.empty()
        self._write(header)

    def watch(self, process: Process) -> Process:
        self._process = process
        self.view()
        return cast(Process, _WatchedProcess(process, self.view))

    def view(self, at: float | None = None) -> TerminalView:
        terminal = self._process.view()
        state = trace.describe(terminal, self._process.has_output())
        if self._is_news(None, (state, terminal.foreground, terminal.problem)):
            self._write(trace.System(self._now() if at is None else at, state, terminal.foreground, terminal.problem))
        return terminal

    def output(self, data: bytes) -> None:
        # The engine may not ask the system now. But in a replay with other delays it may, so the answer must be there.
        self.view(at := self._now())
        self._write(trace.Output(at, trace.to_text(data)))

    def input(self, data: bytes, call: int, *, is_hidden: bool) -> None:
        self._known.clear()
        if is_hidden:
            self._withheld.get(call, {}).pop("answers", None)
            self._write(trace.HiddenInput(self._now(), data.endswith((b"\r", b"\n"))))
            return
        if self._withheld.get(call):
            self._write(trace.Disclosure(self._now(), call, self._withheld[call]))
            self._withheld[call] = {}
        self._write(trace.Input(self._now(), trace.to_text(data), call if call in self._withheld else None))

    def reply(self, data: bytes) -> None:
        self._known.pop(None, None)
        self._write(trace.Reply(self._now(), trace.to_text(data)))

    def resize(self, rows: int, cols: int) -> None:
        self._write(trace.Resize(self._now(), rows, cols))

    def exit(self, code: int | None) -> None:
        self._write(trace.Exit(self._now(), code))
        self._has_exited = True
        self._close_if_over()

    def queued(self, call: int) -> None:
        if call in self._withheld:
            self._write(trace.Queued(self._now(), call))

    def disclose_answer(self, call: int, words: str, answer: r.Answer) -> None:
        if call in self._withheld:
            self._withheld[call]["answers"] = {words: answer}

    def hold(self) -> None:
        self._held = []

    def release(self, typed: str, in_its_place: str) -> None:
        held, self._held = self._held or [], None
        for event in held:
            if isinstance(event, trace.Input):
                event = trace.Input(event.at, _replaced(event.text, typed, in_its_place), event.call)
            elif isinstance(event, trace.Disclosure):
                event = trace.Disclosure(event.at, event.call, _replaced(event.fields, typed, in_its_place))
            self._write(event)
        self._close_if_over()

    def call(self, call: int, actor: r.Actor, request: r.SessionRequest[Any], outcome: Serving[T]) -> Serving[T]:
        return self._traced(call, actor, request, outcome) if self.is_on and type(request) in TRACED_CALLS else outcome

    async def _traced(self, call: int, actor: r.Actor, request: r.SessionRequest[Any], outcome: Serving[T]) -> T:
        fields = msgspec.to_builtins(request)
        del fields["session"]
        self._withheld[call] = {name: fields.pop(name) for name in ("text", "keys") if fields.get(name) is not None}
        if "answers" in fields:
            fields["answers"] = dict.fromkeys(fields["answers"], UNDISCLOSED)
        self.view(at := self._now())
        self._write(trace.Call(at, call, fields, actor))
        result: Any = None
        try:
            result = await outcome
            return cast(T, result)
        except BaseException as error:
            result = error
            raise
        finally:
            self._write(trace.Return(self._now(), call, summary(result)))
            del self._withheld[call], result
            self._close_if_over()

    def look_up(self, question: str, find: Callable[[], T]) -> T:
        if self._is_news(question, found := find()):
            self._write(trace.Lookup(self._now(), question, found))
        return found

    def _is_news(self, subject: str | None, value: object) -> bool:
        was_known = subject in self._known and self._known[subject] == value
        self._known[subject] = value
        return not was_known

    def _now(self) -> float:
        return min(round(clock.now() - self._began, 5), trace.MAX_SECONDS)

    def _write(self, line: trace.Header | trace.Event) -> None:
        if not self.is_on:
            return
        if self._held is not None:
            self._held.append(line)
            return
        is_full = self.file.size >= trace.MAX_SIZE
        try:
            self.file.write(trace.encode(trace.Overflow(self._now()) if is_full else line))
        except OSError as error:
            self._stopped(error.strerror)
        else:
            if is_full:
                self.file.close()
                self._stopped("it is at the limit of its size")

    def _stopped(self, why: str | None) -> None:
        self.is_on = False
        log(logging.WARNING, "the trace %s stopped (%s); the session goes on", self.file.path, why)

    def _close_if_over(self) -> None:
        if self.is_on and self._has_exited and not self._withheld and self._held is None:
            self.is_on = False
            self.file.close()


class _WatchedProcess:
    """A process, each view of whose terminal goes into the trace."""

    def __init__(self, process: Process, view: Callable[[], TerminalView]) -> None:
        self._process, self._view = process, view

    def view(self, *, activity: bool = True) -> TerminalView:
        return self._view()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._process, name)


def _replaced(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {name: _replaced(inner, old, new) for name, inner in value.items()}
    return value.replace(old, new) if isinstance(value, str) else value


def summary(outcome: object) -> str:
    """What a call returned or raised, in one line that is the same whenever the outcome is."""
    match outcome:
        case asyncio.CancelledError():
            return "was cancelled"
        case BaseException():
            return f"raised {type(outcome).__name__}"
        case Result():
            names = ("ok", "exit_code", "error", "truncated")
            shown = [name for name in names if name == "ok" or getattr(outcome, name)]
            details = ", ".join(f"{name}={getattr(outcome, name)!r}" for name in shown)
            return f"returned {quoted(outcome.output)}, {details}"
        case Info():
            return f"returned the phase {outcome.phase}, with the profile {outcome.profile}"
        case Dialog():
            return f"returned a dialog of the kind {outcome.kind}: {outcome.options}, at {outcome.selected!r}"
    return "returned"


def quoted(text: str) -> str:
    if len(text) <= QUOTED:
        return repr(text)
    checksum = zlib.crc32(text.encode(errors="replace"))
    return f"{text[: QUOTED // 2]!r}…{text[-QUOTED // 4 :]!r} ({len(text):,} characters, CRC {checksum:08x})"
