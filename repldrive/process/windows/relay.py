"""Moves data between a pywinpty terminal, whose calls block, and the loop. The threads do nothing else."""

from __future__ import annotations

import asyncio
import codecs
import contextlib
import queue
import threading
from collections.abc import Callable
from typing import Protocol

#: Bytes handed to the writing thread at a time: the most that can still be sent after a write has timed out.
WRITE_LIMIT = 16_384
#: Seconds to wait for the end of output before a read is cancelled. pywinpty 3 takes up to 5.
CLOSE_TIMEOUT = 6.0
#: Empty reads in a row that are taken for the end. One alone may be a NUL, which pywinpty drops.
MAX_EMPTY_READS = 1000

_LOST = "\ufffd"
_LONGEST_KEY = 32


class Terminal(Protocol):
    """`winpty.PTY`"""

    def read(self, **options: int) -> str: ...

    def write(self, to_write: str) -> int: ...


class Relay:
    def __init__(
        self, terminal: Terminal, version: str, on_output: Callable[[bytes], None], on_end: Callable[[], None]
    ) -> None:
        # pywinpty 2 returns 1,000 characters by default, and then holds the rest back until more output comes.
        self._read_options = {"blocking": True} | ({"length": 2**24} if version.startswith("2.") else {})
        self._terminal: Terminal | None = terminal
        self._on_output, self._on_end = on_output, on_end
        self._loop = asyncio.get_running_loop()
        self._may_read = threading.Semaphore(0)
        self._outgoing: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._when_writable: Callable[[], None] | None = None
        self._is_writing = self._is_reading = self.is_paused = self._was_cut = False
        #: The reading thread has text that the loop has not been given yet.
        self.has_output = False
        self._threads = [
            threading.Thread(target=target, args=(terminal,), name=f"repldrive{target.__name__}", daemon=True)
            for target in (self._read, self._write)
        ]
        for thread in self._threads:
            thread.start()
        self.resume()

    # Output

    def pause(self) -> None:
        self.is_paused = True

    def resume(self) -> None:
        self.is_paused = False
        if not self._is_reading:
            self._is_reading = True
            self._may_read.release()

    def _read(self, terminal: Terminal) -> None:
        empty = 0
        self._may_read.acquire()
        with contextlib.suppress(Exception):  # the end comes as an error, whose type depends on the version
            while empty < MAX_EMPTY_READS:
                text = terminal.read(**self._read_options)
                empty = 0 if text else empty + 1
                if text and self._terminal:
                    self.has_output = True
                    self._loop.call_soon_threadsafe(self._deliver, text)
                    self._may_read.acquire()
        self._loop.call_soon_threadsafe(self._on_end)

    def _deliver(self, text: str) -> None:
        # pywinpty decodes each read alone, so a split character arrives as several U+FFFD. It should fill one cell.
        if self._was_cut:
            text = text[:3].lstrip(_LOST) + text[3:]
        self._was_cut = text.endswith(_LOST)
        if self._was_cut:
            text = text[:-3] + text[-3:].rstrip(_LOST) + _LOST
        self.has_output = self._is_reading = False
        if self._terminal:
            self._on_output(text.encode(errors="replace"))
        if not (self.is_paused and self._terminal):
            self.resume()

    # Input

    def write(self, data: memoryview) -> int:
        if self._is_writing or not self._terminal:
            return 0
        piece = bytes(data[:WRITE_LIMIT])
        # A console takes an escape at the end of a write for the Esc key.
        if len(piece) < len(data) and (escape := piece.rfind(b"\x1b", -_LONGEST_KEY)) > 0:
            piece = piece[:escape]
        self._is_writing = True
        self._outgoing.put(self._decode(piece))
        return len(piece)

    def when_writable(self, callback: Callable[[], None]) -> None:
        self._when_writable = callback

    def _write(self, terminal: Terminal) -> None:
        # After a failure the writer stays busy, so that what follows times out and is not lost in silence.
        with contextlib.suppress(Exception):
            while (text := self._outgoing.get()) is not None:
                if text:
                    terminal.write(text)  # its count is not to be trusted
                self._loop.call_soon_threadsafe(self._written)

    def _written(self) -> None:
        self._is_writing = False
        callback, self._when_writable = self._when_writable, None
        if callback:
            callback()

    def close(self) -> None:
        """Reading goes on to the end, since closing a console that has output pending can block for ever."""
        terminal, self._terminal = self._terminal, None
        if terminal:
            self._outgoing.put(None)
            self._may_read.release()
            threading.Thread(target=self._drop, args=(terminal,), name="repldrive_close", daemon=True).start()

    def _drop(self, terminal: Terminal) -> None:
        """pywinpty closes the console with its last reference, which is this one."""
        reader, writer = self._threads
        reader.join(CLOSE_TIMEOUT)
        if reader.is_alive() and hasattr(terminal, "cancel_io"):
            with contextlib.suppress(Exception):
                terminal.cancel_io()
        reader.join(CLOSE_TIMEOUT)
        writer.join(CLOSE_TIMEOUT)
