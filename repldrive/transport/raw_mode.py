"""The user's terminal while a command shows a session on it. It is put back on every way out but SIGKILL."""

from __future__ import annotations

import _socket
import contextlib
import os
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator

from repldrive.transport import frames

#: Seconds between looks at the size on Windows, which has no signal for it.
SIZE_INTERVAL = 0.25
CHUNK = 2**16
#: Reads that are held while the server takes none.
MAX_UNSENT = 1024

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK") if hasattr(signal, name)]


class RawMode:
    def __init__(self, socket: _socket.socket, epilogue: bytes, terminal_size: Callable[[], tuple[int, int]]) -> None:
        """`epilogue` undoes whatever the server may have done to the screen."""
        self._socket = socket
        self._epilogue = epilogue
        self._terminal_size = terminal_size
        self._undo = contextlib.ExitStack()
        # A signal handler may add to this kind of queue. An empty item is a reason to look at the size.
        self._keys: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(MAX_UNSENT)

    def enter(self) -> None:
        for number in _ENDINGS:
            self._handle(number, lambda number, _: sys.exit(128 + number))
        self._undo.enter_context(_raw_terminal())
        self._undo.callback(self._write_epilogue)
        if sys.platform != "win32":
            self._handle(signal.SIGWINCH, lambda *_: self._keys.put(b""))
            self._handle(signal.SIGTSTP, lambda *_: None)  # the shell would get a terminal in raw mode
        self.listen()

    def listen(self) -> None:
        """Passes on standard input, which need not be a terminal."""
        for job in (self._read, self._send):
            threading.Thread(target=job, daemon=True).start()

    def leave(self) -> None:
        self._undo.close()

    def _handle(self, number: int, handler: Callable[[int, object], None]) -> None:
        self._undo.callback(signal.signal, number, signal.signal(number, handler))

    def _write_epilogue(self) -> None:
        with contextlib.suppress(OSError, RuntimeError):  # it has hung up
            sys.stdout.buffer.write(self._epilogue)
            sys.stdout.buffer.flush()

    def _read(self) -> None:
        # Unbuffered: a buffer's lock, held here at exit, would abort the interpreter.
        with contextlib.suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
            while keys := keyboard.read(CHUNK):
                self._room.acquire()
                self._keys.put(keys)
        self._keys.put(None)

    def _send(self) -> None:
        size = None
        keys: bytes | None = b""
        with contextlib.suppress(OSError):  # the main thread finds out what became of the server
            while keys is not None:
                if size != (size := self._terminal_size()):
                    self._socket.sendall(frames.frame(frames.SIZE, frames.pack(*size)))
                if keys:
                    self._socket.sendall(frames.frame(frames.KEYS, keys))
                    self._room.release()
                try:
                    keys = self._keys.get(timeout=SIZE_INTERVAL if sys.platform == "win32" else None)
                except queue.Empty:
                    keys = b""
            self._socket.sendall(frames.frame(frames.KEYS))


if sys.platform == "win32":
    import ctypes
    import msvcrt

    _TERMINAL_INPUT = 0x200
    _PROCESSED_OUTPUT, _WRAP, _TERMINAL_OUTPUT, _NO_AUTO_RETURN = 1, 2, 4, 8

    @contextlib.contextmanager
    def _raw_terminal() -> Iterator[None]:
        kernel32 = ctypes.WinDLL("kernel32")
        wanted = {0: _TERMINAL_INPUT, 1: _PROCESSED_OUTPUT | _WRAP | _TERMINAL_OUTPUT | _NO_AUTO_RETURN}
        with contextlib.ExitStack() as undo:
            for descriptor, mode in wanted.items():
                handle, before = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor)), ctypes.c_uint32()
                if kernel32.GetConsoleMode(handle, ctypes.byref(before)):
                    undo.callback(kernel32.SetConsoleMode, handle, before)
                    kernel32.SetConsoleMode(handle, mode)
            yield

else:
    import termios
    import tty

    @contextlib.contextmanager
    def _raw_terminal() -> Iterator[None]:
        before = termios.tcgetattr(0)
        try:
            tty.setraw(0, termios.TCSADRAIN)
            os.set_blocking(0, True)
            yield
        finally:
            with contextlib.suppress(termios.error):
                termios.tcsetattr(0, termios.TCSADRAIN, before)
