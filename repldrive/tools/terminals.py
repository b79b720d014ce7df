"""What each tool does: a request or three, and a reply. It remembers only what its model has been told."""

from __future__ import annotations

import asyncio
import itertools
import os
import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from repldrive import checks
from repldrive.api.calling import Caller
from repldrive.constants import HISTORY
from repldrive.errors import BlockedError, InputError, LimitError, ReplDriveError, ServerError, SessionExistsError
from repldrive.process import launch
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Excerpt, Offer, Outcome, Quote, Say, Settle, Settled
from repldrive.protocol.results import Phase, SessionRef
from repldrive.tools import arguments as a
from repldrive.tools import replies

#: Seconds to wait after a start, and after a key. Many a program never settles, and the model can wait for more.
OPEN_TIMEOUT = 15.0
KEY_TIMEOUT = 5.0
#: Replies that did not reach the model, and are added to one later reply. Any more follow with the next.
MAX_MISSED = 4

_ASKING: dict[Phase | None, Outcome] = {Phase.DIALOG: "dialog", Phase.PASSWORD: "human_required"}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_SHELL_SYNTAX = re.compile(r"\s(?:\|\|?|&&?|[12]?>>?|<)\s|;\s|^\w+=")


class Refused(ReplDriveError):
    """Its message is a whole reply."""


@dataclass
class _Told:
    session_id: str
    #: Up to which it has been shown all output.
    version: int | None = None
    #: Its last look, which may have been a snapshot of only a part.
    excerpt: Excerpt | None = None

    def saw(self, phase: Phase) -> bool:
        return self.excerpt is not None and self.excerpt.info.phase is phase


class Terminals:
    def __init__(self, max_sessions: int | None, idle_timeout: float | None) -> None:
        self._max_sessions = max_sessions
        self._idle_timeout = idle_timeout
        self._numbers = itertools.count(1)
        self._told: dict[str, _Told] = {}
        # None while it is starting.
        self._opened: dict[object, SessionRef | None] = {}
        self._missed: deque[str] = deque()

    def undoer(self, name: str | None) -> Callable[[str], None]:
        """Taken before a call. Given the reply, it has that told again, and forgets that the model saw a question."""
        told = self._told.get(name or "")
        excerpt = told.excerpt if told else None

        def undo(reply: str) -> None:
            self._missed.append(reply)
            if told:
                told.excerpt = excerpt

        return undo

    def take_missed(self) -> list[str]:
        return [self._missed.popleft() for _ in range(min(len(self._missed), MAX_MISSED))]

    async def open(self, call: Caller, given: a.Open) -> str:
        if given.name is not None:
            checks.name(given.name)
        if isinstance(given.command, str) and _SHELL_SYNTAX.search(_QUOTED.sub("", given.command)):
            raise InputError("command is run with no shell between; leave it out, and give this line to terminal_send")
        cwd = given.cwd if given.cwd is None or call.client.is_far else os.path.expanduser(given.cwd)
        recipe = launch.recipe(given.command, cwd=cwd, env=given.env, inherit_env=True, keep_env=(), record=None)
        request = r.New(
            name=given.name or self._made_up_name(),
            launch=await call.prepare(recipe),
            rows=given.rows,
            cols=given.cols,
            history=HISTORY,
            profile=None,
            access="collaborate",
            idle_timeout=self._idle_timeout,
        )
        place = await self._take_place(call)
        try:
            while not (ref := self._opened[place]):
                try:
                    self._opened[place] = await call(request)
                except SessionExistsError:
                    if given.name:
                        raise
                    request = replace(request, name=self._made_up_name())
        except BaseException:
            del self._opened[place]
            raise
        return await self._after(call, ref, Settle(ref, OPEN_TIMEOUT, None))

    def _made_up_name(self) -> str:
        return f"t{next(self._numbers)}"

    async def _take_place(self, call: Caller) -> object:
        for place, ref in list(self._opened.items()):
            if ref and not await _is_running(call, ref):
                self._opened.pop(place, None)
        if self._max_sessions is not None and len(self._opened) >= self._max_sessions:
            names = ", ".join(ref.name for ref in self._opened.values() if ref)
            raise LimitError(f"the limit of {self._max_sessions} terminals is reached; use or close one of {names}")
        self._opened[place := object()] = None
        return place

    async def send(self, call: Caller, given: a.Send) -> str:
        ref = await call(r.Find(given.name))
        settle = Settle(ref, given.timeout, _pattern(given.match))
        if not given.submit:
            return await self._write(call, ref, r.SendText(ref, None, given.text), settle)
        # Models often end a command with a newline, which would be a second Enter.
        text, told = given.text.removesuffix("\n"), self._of(ref)
        dialog, seen = (told.excerpt.dialog, told.excerpt.version) if told.excerpt else (None, None)
        return await self._write(call, ref, Say(ref, None, text, dialog, seen, told.saw(Phase.INPUT)), settle)

    async def key(self, call: Caller, given: a.Key) -> str:
        ref = await call(r.Find(given.name))
        return await self._write(call, ref, r.SendKeys(ref, None, [given.key]), Settle(ref, KEY_TIMEOUT, None))

    async def _write(self, call: Caller, ref: SessionRef, write: Say | r.SendText | r.SendKeys, settle: Settle) -> str:
        told, began = self._of(ref), time.monotonic()
        seen = told.version  # a call that overlaps this one may move it past this one's output
        try:
            offered = await call(Offer(ref, settle.timeout, write, seen))
        except BlockedError as error:
            asking = Settled(_ASKING.get(error.phase, "input"))
            raise Refused(
                await self._report(call, ref, asking) + "\n[Nothing was written: this came first.]"
            ) from error
        told.version = offered.version if told.version is None else told.version
        if offered.is_queued:
            return await self._report(call, ref, Settled("queued"))
        left = max((settle.timeout or 0) - (time.monotonic() - began), 0)
        try:
            settled = await call(replace(settle, timeout=left, write=offered.id))
        except asyncio.CancelledError:
            self._missed.append(f"{replies.name_of(ref.name)}\n[Your input was written, so do not send it again.]")
            raise
        return await self._report(call, ref, settled, offered.version if seen is None else seen)

    async def wait(self, call: Caller, given: a.Wait) -> str:
        ref = await call(r.Find(given.name))
        return await self._after(
            call, ref, Settle(ref, given.timeout, _pattern(given.match), self._of(ref).saw(Phase.PASSWORD))
        )

    async def _after(self, call: Caller, ref: SessionRef, settle: Settle) -> str:
        return await self._report(call, ref, await call(settle))

    async def _report(self, call: Caller, ref: SessionRef, settled: Settled, since: int | None = None) -> str:
        told = self._of(ref)
        since = None if settled.outcome == "dialog" else told.version if since is None else since
        try:
            excerpt = await call(Quote(ref, limit=replies.MAX_TEXT, since=since))
        except asyncio.CancelledError:
            if settled.output:  # it is given only once
                self._missed.append(f"{replies.name_of(ref.name)}\n{settled.output[-replies.MAX_TEXT :]}")
            raise
        if settled.version is not None:  # the output is shown in its place, so what has come since is still news
            excerpt = replace(excerpt, version=settled.version)
        told.version, told.excerpt = max(told.version or 0, excerpt.version), excerpt
        return replies.reply(excerpt, settled)

    async def snapshot(self, call: Caller, given: a.Snapshot) -> str:
        if [given.tail, given.since, given.start].count(None) < 2:
            raise InputError("give at most one of tail, since and start")
        ref = await call(r.Find(given.name))
        excerpt = await call(Quote(ref, limit=replies.MAX_TEXT, tail=given.tail, since=given.since, start=given.start))
        self._of(ref).excerpt = excerpt
        return replies.reply(excerpt, is_paging=given.start is not None)

    async def resize(self, call: Caller, given: a.Resize) -> str:
        ref = await call(r.Find(given.name))
        await call(r.Resize(ref, given.rows, given.cols))
        return replies.status_line(await call(r.Describe(ref)))

    async def close(self, call: Caller, given: a.Close) -> str:
        ref = await call(r.Find(given.name))
        await call(r.Kill(ref))
        self._told.pop(ref.name, None)
        return f"{replies.status_line(await call(r.Describe(ref)))}\n[It is closed.]"

    async def list(self, call: Caller, _: a.List) -> str:
        return replies.listing(await call(r.List()))

    def _of(self, ref: SessionRef) -> _Told:
        if ref.name not in self._told or self._told[ref.name].session_id != ref.id:
            self._told[ref.name] = _Told(ref.id)
        return self._told[ref.name]


async def _is_running(call: Caller, ref: SessionRef) -> bool:
    try:
        return await call(r.IsRunning(ref))
    except ServerError as error:
        if error.reason == "gone":
            return False
        raise


def _pattern(source: str | None) -> r.Pattern | None:
    if not source:
        return None
    checks.pattern("match", source, "; escape what is meant literally")
    return r.Pattern(source, 0)
