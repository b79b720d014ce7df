"""What the person does to one session, in the order in which they did it."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Callable

from repldrive.api.calling import Caller
from repldrive.console.keystrokes import Keystrokes, Mouse, Pasted
from repldrive.console.viewer import TYPING_TIMEOUT
from repldrive.errors import LimitError
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.overview import Respond
from repldrive.protocol.results import Frame, SessionRef
from repldrive.web import messages as m
from repldrive.web.browser import Browser

#: Keys, pieces of a paste and clicks that may wait for a program that is not reading.
MAX_WAITING = 1000


class Writer:
    def __init__(self, call: Caller, browser: Browser, ref: SessionRef, frame: Callable[[], Frame | None]) -> None:
        """`frame` gives what the page shows of the session, to which the mouse refers."""
        self._call, self._browser, self._ref, self._frame = call, browser, ref, frame
        self._keystrokes = Keystrokes()
        self._waiting: deque[m.ForSession] = deque()
        self._lease: float | None = None
        self._writing: asyncio.Task[None] | None = None

    def take(self, message: m.ForSession) -> None:
        if len(self._waiting) >= MAX_WAITING:
            raise LimitError(f"{self._ref.name!r} is not taking input; some of yours was dropped")
        self._waiting.append(message)
        if self._writing is None or self._writing.done():
            self._writing = self._browser.start(self._write())

    async def _write(self) -> None:
        """After a failure the rest is dropped: half of a command is not to be followed by its Enter."""
        try:
            while self._waiting:
                await self._carry_out(self._waiting.popleft())
        finally:
            self._waiting.clear()

    async def _carry_out(self, message: m.ForSession) -> None:
        ref, call = self._ref, self._call
        match message:
            case m.Keys(text=text):
                if data := b"".join(map(self._encode, self._keystrokes.split(text.encode(errors="replace")))):
                    await self._set_lease()
                    await call(r.Type(ref, TYPING_TIMEOUT, data))
            case m.Answer():
                await self._set_lease()
                await call(Respond(ref, message.need, message.how, message.labels, message.text))
            case m.TakeOver():
                await call(persons.TakeOver(ref, keep=True))
            case m.HandBack():
                if outcome := await call(persons.HandBack(ref)):
                    self._browser.tell(outcome)
            case m.Allow(level=level):
                await call(persons.SetAccess(ref, level))
            case m.Cancel(id=number):
                if not await call(persons.CancelQueued(ref, number)):
                    self._browser.tell("that write had already left the queue; nothing was cancelled")
            case m.Read(id=number):
                self._browser.call("read", {"id": number, "text": await call(persons.ReadQueued(ref, number))})
            case m.Fit(rows=rows, cols=cols):
                await call(r.Resize(ref, rows, cols))

    def _encode(self, key: bytes | Mouse | Pasted) -> bytes:
        if not isinstance(key, Mouse):
            return key.data if isinstance(key, Pasted) else key
        return key.encode(frame) if (frame := self._frame()) else b""

    async def _set_lease(self) -> None:
        """Only once the person acts, so that watching changes nothing."""
        if (lease := self._browser.settings.lease_seconds) != self._lease:
            await self._call(persons.SetLease(self._ref, lease))
            self._lease = lease
