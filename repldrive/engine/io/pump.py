"""Moves a program's output into its emulator, without letting a flood starve the other sessions."""

from __future__ import annotations

import asyncio
import weakref
from collections import deque
from collections.abc import Callable

from repldrive.engine.runtime import clock
from repldrive.process.interface import Process
from repldrive.vt.emulator import BATCH, STEP, Emulator
from repldrive.vt.modes import Mode

#: Seconds that one session may parse before the loop goes round.
SLICE = 0.001
#: Seconds for the waits' look at one frame, at which a few hundred sessions with a spinner would fill the loop.
COSTLY = 0.0003
#: Seconds for which a flood is gathered, since the emulator's fast path needs more than a screenful at once.
GATHER_TIME = 0.004
#: Seconds after which a frame that a program began (mode 2026) and did not finish is looked at anyway.
FRAME_LIMIT = 1.0


class _Rota:
    """Gives one slice per round of the loop, so a quiet session waits for one flood and not for all of them."""

    def __init__(self) -> None:
        self._queue: deque[Pump] = deque()

    def add(self, pump: Pump) -> None:
        self._queue.append(pump)
        if len(self._queue) == 1:
            asyncio.get_running_loop().call_soon(self._next)

    def _next(self) -> None:
        more = False
        try:
            more = self._queue[0].parse_slice()
        finally:
            pump = self._queue.popleft()
            if more:
                self._queue.append(pump)
            if self._queue:
                asyncio.get_running_loop().call_soon(self._next)


_rotas: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Rota] = weakref.WeakKeyDictionary()


class Pump:
    def __init__(
        self,
        process: Process,
        emulator: Emulator,
        *,
        on_replies: Callable[[], None],
        on_change: Callable[[], None],
    ) -> None:
        self._process = process
        self._emulator = emulator
        self._on_replies = on_replies
        self._on_change = on_change
        self._loop = asyncio.get_running_loop()
        self._gathered = bytearray()
        self._gather_timer: asyncio.TimerHandle | None = None
        self._in_queue = self.is_mid_step = self.is_put_off = self._is_costly = False
        self._when_parsed: list[Callable[[], None]] = []
        self._frame_timer: asyncio.TimerHandle | None = None
        self._frame_overdue = False
        emulator.screen.before_clear = self._before_clear

    @property
    def has_backlog(self) -> bool:
        return self._in_queue or self.is_mid_step or bool(self._gathered)

    @property
    def mid_frame(self) -> bool:
        return Mode.SYNCHRONIZED in self._emulator.screen.mode and not self._frame_overdue

    def receive(self, data: bytes, delay: float = 0.0, *, is_reaction: bool = False) -> None:
        """With a `delay`, it may lie unparsed for up to that long, unless someone looks.

        A little output is parsed at once. But where a look at it has proved costly, only a reaction to input is.
        """
        if delay and not self._in_queue and len(self._gathered) < BATCH:
            self._gathered += data
            if not self._gather_timer:
                self._gather_timer, self.is_put_off = self._loop.call_later(delay, self._join_queue), True
            return
        self.hurry()
        is_little = len(data) <= STEP and not self.has_backlog
        if is_little and (is_reaction or not self._is_costly):
            self._emulator.receive(data)
            while self._emulator.has_backlog:
                self._emulator.step()
            self._publish()
            return
        self._gathered += data
        if is_little or len(self._gathered) >= BATCH:
            self._join_queue()
        elif not self._gather_timer and not self._in_queue:
            self._gather_timer = self._loop.call_later(GATHER_TIME, self._join_queue)

    def hurry(self) -> None:
        if self.is_put_off:
            self._join_queue()

    def when_parsed(self, callback: Callable[[], None]) -> None:
        """Calls back once all that has been read so far is on the screen."""
        if self.has_backlog:
            self._when_parsed.append(callback)
            self._join_queue()
        else:
            callback()

    async def catch_up(self) -> None:
        if self.has_backlog:
            parsed = asyncio.Event()
            self.when_parsed(parsed.set)
            await parsed.wait()

    def _join_queue(self) -> None:
        self.is_put_off = False
        if self._gather_timer:
            self._gather_timer.cancel()
            self._gather_timer = None
        if not self._in_queue:
            self._in_queue = True
            self._process.pause_output()
            _rotas.setdefault(self._loop, _Rota()).add(self)

    def parse_slice(self) -> bool:
        """Returns whether it needs another."""
        emulator = self._emulator
        if self._gathered:
            emulator.receive(bytes(self._gathered))
            self._gathered.clear()
        end = clock.now() + SLICE
        while emulator.has_backlog and clock.now() < end:
            emulator.step()
        self._in_queue = emulator.has_backlog
        if not self._in_queue:
            self._publish()
            self._process.resume_output()
            callbacks, self._when_parsed = self._when_parsed, []
            for callback in callbacks:
                callback()
        return self._in_queue

    def _before_clear(self) -> None:
        """Text that is printed and cleared in one breath was still drawn, so a wait for it gets a look."""
        if not self.mid_frame:
            self.is_mid_step = True
            self._on_change()
            self.is_mid_step = False
            self._emulator.screen.version += 1  # or what was seen just now would pass for the screen after the clear

    def _publish(self) -> None:
        screen = self._emulator.screen
        if screen.replies:
            self._on_replies()
        if self.mid_frame:
            self._frame_timer = self._frame_timer or self._loop.call_later(FRAME_LIMIT, self.give_up_on_frame)
            return
        if self._frame_timer:
            self._frame_timer.cancel()
            self._frame_timer = None
        self._frame_overdue = Mode.SYNCHRONIZED in screen.mode
        began = clock.now()
        self._on_change()
        self._is_costly = clock.now() - began > COSTLY
        screen.history.trim()  # only now, so that no line goes before the waiters have seen it

    def give_up_on_frame(self) -> None:
        self._frame_overdue = True
        self._publish()
