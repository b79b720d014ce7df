"""All that is on its way to a client in control mode. It is bounded, and nothing ever waits to add to it."""

from __future__ import annotations

import asyncio
import re
import time
from collections import deque
from typing import NamedTuple

from repldrive.console.streams import Console, Size

#: Bytes that a client may be behind by; and what each item counts for besides its own.
MAX_BEHIND = 32 * 2**20
ITEM_COST = 200
#: Bytes of a pane's output on one line. Escaped, they fit the 64 KiB at which Go's line reader gives up.
LINE = 8192
#: Bytes in one write.
BATCH = 2**17

_ESCAPES = {bytes([code]): b"\\%03o" % code for code in (ord("\\"), *range(32))}
_COMMON = (b"\\", b"\r", b"\n", b"\x1b")
_RARE = re.compile(rb"[\x00-\x1f]")


class _Item(NamedTuple):
    data: bytes
    #: Whose output it is; None for whole lines of ours.
    pane: int | None
    at: float


def escaped(data: bytes) -> bytes:
    for byte in _COMMON:  # far faster than the pattern
        data = data.replace(byte, _ESCAPES[byte])
    return _RARE.sub(lambda found: _ESCAPES[found[0]], data)


class Control:
    def __init__(self, console: Console, reader: str, *, is_on_terminal: bool) -> None:
        self._console, self._is_on_terminal = console, is_on_terminal
        #: Its name among the readers of a pane's output.
        self.reader = reader
        self.takes_output, self.waits_at_exit = True, False
        #: Seconds behind after which a pane is paused. Without that, a client that is too far behind is dropped.
        self.pause_after: float | None = None
        #: Panes whose output is not sent, and of those the ones that it has been told are paused.
        self.muted: set[int] = set()
        self.paused: set[int] = set()
        #: What it has asked for: for all windows under None, and for single ones by their ids.
        self.sizes: dict[int | None, Size] = {}
        #: By name: what each is about, and its format.
        self.subscriptions: dict[str, tuple[str, str]] = {}
        #: While one of its commands runs: notifications, which must follow the reply.
        self.held: list[bytes] | None = None
        self.has_overflowed = asyncio.Event()
        self.is_drained = asyncio.Event()
        self._items: deque[_Item] = deque()
        self._size = 0
        self._has_items = asyncio.Event()

    def notify(self, line: str) -> None:
        data = line.encode(errors="surrogateescape") + b"\n"
        self._add(data) if self.held is None else self.held.append(data)

    def release(self) -> None:
        held, self.held = self.held or [], None
        for data in held:
            self._add(data)

    def reply(self, number: int, text: bytes, *, has_failed: bool, was_asked: bool) -> None:
        guard = b" %d %d %d\n" % (time.time(), number, was_asked)
        text += b"\n" * (text[-1:] not in (b"", b"\n"))
        self._add(b"%begin" + guard + text + (b"%error" if has_failed else b"%end") + guard)

    def output(self, pane: int, data: bytes) -> None:
        if self.pause_after is not None and self._items:
            oldest = self._items[0]
            if time.monotonic() - oldest.at > self.pause_after or self._size + len(data) > MAX_BEHIND // 2:
                for behind in sorted({pane, *(item.pane for item in self._items if item.pane is not None)}):
                    self.pause(behind)
        for start in range(0, len(data) * (pane not in self.muted and pane not in self.paused), LINE):
            self._add(data[start : start + LINE], pane)

    def pause(self, pane: int) -> None:
        if pane not in self.paused:
            self.paused.add(pane)
            self._items = deque(item for item in self._items if item.pane != pane)
            self._size = sum(len(item.data) + ITEM_COST for item in self._items)
            self.notify(f"%pause %{pane}")

    def resume(self, pane: int) -> None:
        if pane in self.paused:
            self.paused.remove(pane)
            self.notify(f"%continue %{pane}")

    def _add(self, data: bytes, pane: int | None = None) -> None:
        if self._size > MAX_BEHIND:
            self._items.clear()
            self.has_overflowed.set()
        else:
            self._items.append(_Item(data, pane, time.monotonic()))
            self._size += len(data) + ITEM_COST
            self.is_drained.clear()
            self._has_items.set()

    async def pour(self) -> None:
        """Until it is cancelled. Each write is of whole lines."""
        while True:
            batch = bytearray()
            while self._items and len(batch) < BATCH:
                item = self._items.popleft()
                self._size -= len(item.data) + ITEM_COST
                batch += self._line(item)
            if batch:
                await self.write(bytes(batch))
                await asyncio.sleep(0)
            else:
                self._has_items.clear()
                self.is_drained.set()
                await self._has_items.wait()

    async def write(self, data: bytes) -> None:
        await self._console.write(data.replace(b"\n", b"\r\n") if self._is_on_terminal else data)

    def _line(self, item: _Item) -> bytes:
        if item.pane is None:
            return item.data
        if self.pause_after is None:
            return b"%%output %%%d %s\n" % (item.pane, escaped(item.data))
        return b"%%extended-output %%%d %d : %s\n" % (
            item.pane,
            (time.monotonic() - item.at) * 1000,
            escaped(item.data),
        )
