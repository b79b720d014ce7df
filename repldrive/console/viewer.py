"""`repldrive attach`: a display's controller that stays with one session, and acts as the person."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import TypeVar, get_args

from repldrive import checks
from repldrive.api.calling import Caller
from repldrive.console.display import ARROWS, SCROLL_KEYS, Display
from repldrive.console.streams import Console
from repldrive.errors import ExitedError, InputError, ReplDriveError
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.results import Access, SessionRef, Status
from repldrive.vt.keys import encode_key

T = TypeVar("T")

#: Seconds that keys wait for a program that is not reading.
TYPING_TIMEOUT = 10.0
#: Seconds that the viewer's own keys wait behind those, and the bytes that may gather meanwhile.
TYPING_PATIENCE = 0.5
MAX_WAITING_KEYS = 16 * 2**20

#: What each key does after the prefix.
HELP = "d detach  [ scroll  r fit  arrows pan  h hand back  q read queue  c cancel queued  a access"

_HOLDS: dict[str | None, str] = {
    "kept": "a person has the keyboard until they hand back",
    "lease": "a person has the keyboard",
    "line": "a person has the keyboard, and an unfinished line",
}


@dataclass(frozen=True)
class Options:
    prefix: str = "C-]"
    read_only: bool = False
    #: The session is kept at the viewer's size.
    resize: bool = False


class Viewer:
    def __init__(self, console: Console, call: Caller, ref: SessionRef, options: Options) -> None:
        self._console = console
        self._call = call
        self._ref = ref
        self._options = options
        self._display = Display(console, call, ref, read_only=options.read_only, help=HELP)
        self._keys = bytearray()
        self._typist: asyncio.Task[None] | None = None
        self.prefix = encode_key(options.prefix, ()).encode()

    async def show(self) -> Status | None:
        """Returns at a detach, or with the last status when the program has exited."""
        console, display = self._console, self._display
        if not (console.terminal and console.writes_to_terminal):
            raise InputError("attach needs a terminal for its input and output; in a script, use capture")
        await self.resized()
        await display.first_frame()
        if not display.has_exited:
            try:
                await display.run(self)
            finally:
                if self._typist:
                    self._typist.cancel()
                    await asyncio.gather(self._typist, return_exceptions=True)
        return display.frame.stamp.status if display.has_exited else None

    # The display's controller

    async def follow(self) -> None:
        while not self._display.has_exited:
            await self.repaint()
            await self._display.next_frame()

    async def repaint(self) -> None:
        await self._display.paint(self._status_line())

    async def resized(self) -> None:
        if self._options.resize:
            await self._fit()

    async def type(self, data: bytes) -> None:
        """It waits only a moment, so that a program which does not read cannot keep the viewer from detaching."""
        self._keys += data
        if len(self._keys) > MAX_WAITING_KEYS:
            self._keys.clear()
            self._display.notice = "the program is not reading, so keys were discarded"
        elif self._typist is None or self._typist.done():
            self._typist = asyncio.create_task(self._type_all())
            await asyncio.wait([self._typist], timeout=TYPING_PATIENCE)

    async def command(self, key: bytes) -> None:
        ref, display, status = self._ref, self._display, self._display.frame.stamp.status
        if key in (b"d", b"\x04"):
            display.close()
        elif key == self.prefix:
            await self.type(key)
        elif key in SCROLL_KEYS:
            await display.scroll_back(key)
        elif key in ARROWS:
            display.pan(*ARROWS[key])
        elif key == b"r":
            await self._fit()
        elif key == b"h":
            outcome = await self._change(persons.HandBack(ref))
            display.notice = outcome or ""
        elif key == b"q" and status.queued:
            queue = await self._call(persons.ListQueued(ref))
            display.show_text(
                "\n\n".join(f"Queued write {n}, {each.action}:\n{each.text}" for n, each in enumerate(queue, 1))
            )
        elif key == b"c" and status.queued:
            await self._change(persons.CancelQueued(ref, status.queued[0].id))
        elif key == b"a":
            levels = get_args(Access)
            await self._change(persons.SetAccess(ref, level := levels[(levels.index(status.access) + 1) % len(levels)]))
            display.notice = f"the agent's access is now: {level}"
        else:
            display.notice = f"{self._options.prefix} and: {HELP}"

    def _status_line(self) -> str | None:
        """A viewer with just as many rows as the session gives them all to it, unless writes are queued."""
        frame, size, prefix = self._display.frame, self._display.size, self._options.prefix
        status = frame.stamp.status
        if size.rows == len(frame.lines) and not status.queued:
            return None
        is_cut = len(frame.lines) > size.rows or frame.cols > size.cols
        parts = [
            self._ref.name,
            status.phase,
            "read-only" * self._options.read_only,
            status.access * (status.access != "collaborate"),
            _HOLDS.get(status.hold, ""),
            f"{len(status.queued)} queued: {status.queued[0].text[:30]}" if status.queued else "",
            f"{prefix} q shows them" if status.queued else f"{prefix} d detaches",
            f"{len(frame.lines)}x{frame.cols}: {prefix} r fits" * (is_cut and not self._options.read_only),
        ]
        return " | ".join(filter(None, parts))

    async def _type_all(self) -> None:
        try:
            while self._keys:
                keys, self._keys = bytes(self._keys), bytearray()
                await self._change(r.Type(self._ref, TYPING_TIMEOUT, keys))
        except ReplDriveError as error:
            self._keys.clear()  # they would arrive without what came before them
            self._display.notice = "" if isinstance(error, ExitedError) else error.args[0]
            await self.repaint()

    async def _change(self, request: r.Request[T]) -> T:
        if self._options.read_only:
            raise InputError(f"read-only: nothing was sent. {self._options.prefix} d detaches")
        return await self._call(request)

    async def _fit(self) -> None:
        rows, cols = (min(length, checks.MAX_SIZE) for length in self._display.size)
        await self._change(r.Resize(self._ref, max(rows - 1, 1), cols))
