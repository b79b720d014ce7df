"""Moves bytes between a console's two pipes, whose calls block, and the loop. The threads do nothing else.

One read at a time is on its way, so a program that floods is slowed to the pace at which its output is parsed.
"""

from __future__ import annotations

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable

#: Bytes read in one go, and the size of the pipe that they wait in.
READ_LIMIT = 65_536
#: Bytes handed to the writing thread at a time: the most that can still be sent after a write has timed out.
WRITE_LIMIT = 4096

_LONGEST_KEY = 32


class Relay:
    def __init__(self, output: int, input: int, on_output: Callable[[bytes], None], on_end: Callable[[], None]) -> None:
        """It closes the two descriptors."""
        self._on_output, self._on_end = on_output, on_end
        self._loop = asyncio.get_running_loop()
        self._may_read = threading.Semaphore(0)
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._when_writable: Callable[[], None] | None = None
        self._is_writing = self._is_reading = self._is_closed = self.is_paused = False
        #: The reading thread has bytes that the loop has not been given yet.
        self.has_output = False
        for target, descriptor in ((self._read, output), (self._write, input)):
            threading.Thread(target=target, args=(descriptor,), name=f"repldrive{target.__name__}", daemon=True).start()

    # Output

    def pause(self) -> None:
        self.is_paused = True

    def resume(self) -> None:
        self.is_paused = False
        if not self._is_reading:
            self._is_reading = True
            self._may_read.release()

    def _read(self, descriptor: int) -> None:
        with open(descriptor, "rb", buffering=0) as pipe, contextlib.suppress(OSError):
            self._may_read.acquire()
            while data := pipe.read(READ_LIMIT):
                if not self._is_closed:
                    self.has_output = True
                    self._loop.call_soon_threadsafe(self._deliver, data)
                    self._may_read.acquire()
        self._loop.call_soon_threadsafe(self._on_end)

    def _deliver(self, data: bytes) -> None:
        self.has_output = self._is_reading = False
        if not self._is_closed:
            self._on_output(data)
        if not self.is_paused:
            self.resume()

    # Input

    def write(self, data: memoryview) -> int:
        if self._is_writing or self._is_closed:
            return 0
        self._is_writing = True
        self._outgoing.put(piece := _whole_keys(data))
        return len(piece)

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._when_writable = callback

    def _write(self, descriptor: int) -> None:
        # After a failure the writer stays busy, so that what follows times out and is not lost in silence.
        with contextlib.suppress(OSError), open(descriptor, "wb") as pipe:
            while (piece := self._outgoing.get()) is not None:
                pipe.write(piece)
                pipe.flush()
                self._loop.call_soon_threadsafe(self._written)

    def _written(self) -> None:
        self._is_writing = False
        callback, self._when_writable = self._when_writable, None
        if callback:
            callback()

    def close(self) -> None:
        """Reading goes on to the end, since closing a console that has output pending can block for ever."""
        self._is_closed = True
        self._outgoing.put(None)
        self._may_read.release()


def _whole_keys(data: memoryview) -> bytes:
    """A console decodes each write alone, and takes an escape at the end of one for the Esc key."""
    piece = bytes(data[:WRITE_LIMIT])
    if len(piece) == len(data):
        return piece
    if (escape := piece.rfind(b"\x1b", -_LONGEST_KEY)) > 0:
        return piece[:escape]
    starts = (at for at in range(len(piece), len(piece) - 4, -1) if data[at] & 0xC0 != 0x80)
    return piece[: next(starts, len(piece))]
