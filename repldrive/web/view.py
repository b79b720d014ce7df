"""The session that a page shows, and what the person does to it."""

from __future__ import annotations

import asyncio
from collections import deque
from typing import Any

from repldrive.api.calling import Caller
from repldrive.console.keystrokes import Keystrokes, Mouse, Pasted
from repldrive.console.viewer import TYPING_TIMEOUT
from repldrive.errors import LimitError, NoSuchSessionError, ServerError
from repldrive.protocol import requests as r
from repldrive.protocol.results import SessionRef
from repldrive.web import messages as m
from repldrive.web.browser import Browser
from repldrive.web.watching import Watcher

#: Keys, pieces of a paste and clicks that may wait for a program that is not reading.
MAX_WAITING = 1000
#: Seconds for which a password waits for its prompt. Any longer, and it might go to one that nobody has seen.
SECRET_TIMEOUT = 2.0


class View:
    def __init__(self, call: Caller, browser: Browser, tab: m.Show) -> None:
        self.tab = tab
        #: The connection was lost, so the screen has stopped following.
        self.is_cut_off = False
        self._call = call
        self._browser = browser
        self._ref: SessionRef | None = None
        self._watcher: Watcher | None = None
        self._keystrokes = Keystrokes()
        self._waiting: deque[m.ForSession] = deque()
        self._lease: float | None = None
        self._is_closed = False
        self._writing: asyncio.Task[None] | None = None
        self._holding: asyncio.Task[None] | None = None
        self._watching = browser.start(self._watch())

    def close(self) -> None:
        """What has been typed still arrives."""
        self._is_closed = True
        self._watching.cancel()
        self._let_go()

    def repaint(self) -> None:
        self._watching.cancel()
        self._watching = self._browser.start(self._watch())

    def take(self, message: m.ForSession) -> None:
        if len(self._waiting) >= MAX_WAITING:
            raise LimitError(f"{self.tab.name!r} is not taking input; some of yours was dropped")
        self._waiting.append(message)
        if self._writing is None or self._writing.done():
            self._writing = self._browser.start(self._write())

    async def _find(self) -> SessionRef:
        self._ref = self._ref or await find(self._call, self.tab.name, self.tab.pid)
        return self._ref

    async def _watch(self) -> None:
        try:
            self._watcher = Watcher(self._call, self._browser, await self._find())
            await self._watcher.run()
        except (ServerError, NoSuchSessionError):  # the next listing says what has happened
            self.is_cut_off = True
        self._let_go()

    async def _write(self) -> None:
        """In order. After a failure the rest is dropped: half of a command is not to be followed by its Enter."""
        try:
            ref = await self._find()
            while self._waiting:
                if request := self._translate(ref, self._waiting.popleft()):
                    if isinstance(request, r.WriteRequest):
                        await self._set_lease(ref)
                    await self._call(request)
        finally:
            self._waiting.clear()

    def _translate(self, ref: SessionRef, message: m.ForSession) -> r.Request[Any] | None:
        match message:
            case m.Keys(text):
                data = b"".join(map(self._encode, self._keystrokes.split(text.encode(errors="replace"))))
                return r.Type(ref, TYPING_TIMEOUT, data) if data else None
            case m.Secret(text):
                return r.SendSecret(ref, SECRET_TIMEOUT, text)
            case m.Choose(label):
                return r.Choose(ref, TYPING_TIMEOUT, [label])
            case m.Allow(level):
                return r.SetAccess(ref, level)
            case m.Cancel(number):
                return r.CancelQueued(ref, number)
            case m.Fit(rows, cols):
                return r.Resize(ref, rows, cols)
            case m.Hold(is_held):
                self._let_go()
                if is_held and not self._is_closed:
                    self._holding = self._browser.start(self._call(r.KeepKeyboard(ref)))
                return None if is_held else r.HandBack(ref)

    def _encode(self, key: bytes | Mouse | Pasted) -> bytes:
        if not isinstance(key, Mouse):
            return key.data if isinstance(key, Pasted) else key
        frame = self._watcher.frame if self._watcher else None
        return key.encode(frame) if frame else b""

    async def _set_lease(self, ref: SessionRef) -> None:
        """Only once the person acts, so that watching changes nothing."""
        if (lease := self._browser.settings.lease_seconds) != self._lease:
            await self._call(r.SetLease(ref, lease))
            self._lease = lease

    def _let_go(self) -> None:
        if self._holding:
            self._holding.cancel()


async def find(call: Caller, name: str, pid: int) -> SessionRef:
    ref = await call(r.Find(name))
    if ref.pid != pid:
        raise NoSuchSessionError(f"{name!r} is another program by now; nothing was done to it", name=name)
    return ref
