"""Keeps a page showing one session."""

from __future__ import annotations

import asyncio
import contextlib
import time

from repldrive.api.calling import Caller
from repldrive.errors import NoSuchSessionError, ServerError
from repldrive.protocol import requests as r
from repldrive.protocol.results import Frame, Phase, SessionRef
from repldrive.web.browser import Browser
from repldrive.web.canvas import Canvas

#: Lines that may scroll by between two frames and still be sent. More is a flood, which sending them would slow.
FLOOD_LINES = 300
#: Seconds after a flood at which the scrollback is fetched afresh.
REFILL_DELAY = 0.75


class Watcher:
    def __init__(self, call: Caller, browser: Browser, ref: SessionRef) -> None:
        self._call = call
        self._browser = browser
        self.ref = ref
        self.frame: Frame | None = None
        self.stop = browser.start(self._run()).cancel

    async def _run(self) -> None:
        """Until the program exits."""
        with contextlib.suppress(ServerError, NoSuchSessionError):  # the overview says what has happened
            while await self._paint_from_scratch():
                pass

    async def _paint_from_scratch(self) -> bool:
        """Paints everything, and then each change. True if it has to be done again."""
        canvas, refill_at = Canvas(), None
        frame = await self._call(r.Watch(self.ref, None, self._browser.settings.scrollback))
        self._note(frame)
        await self._paint(canvas.paint(frame), reset_to=_size(frame))
        while (before := frame).stamp.status.phase is not Phase.EXITED:
            try:
                async with asyncio.timeout(refill_at and refill_at - time.monotonic()):
                    frame = await self._call(r.Watch(self.ref, before.stamp, 0 if refill_at else FLOOD_LINES))
            except TimeoutError:
                return True
            if _size(frame) != _size(before):
                return True
            scrolled = frame.stamp.history_end - before.stamp.history_end
            has_gap = not 0 <= scrolled <= FLOOD_LINES
            self._note(frame)
            if text := canvas.paint(frame, has_gap=has_gap):
                await self._paint(text)
            if has_gap:
                refill_at = time.monotonic() + REFILL_DELAY
        return refill_at is not None

    async def _paint(self, text: str, reset_to: tuple[int, int] | None = None) -> None:
        await self._browser.deliver("paint", {"session": self.ref.id, "text": text, "resetTo": reset_to})

    def _note(self, frame: Frame) -> None:
        if self.frame and frame.bells > self.frame.bells:
            self._browser.call("ring")
        self.frame = frame


def _size(frame: Frame) -> tuple[int, int]:
    return len(frame.lines), frame.cols
