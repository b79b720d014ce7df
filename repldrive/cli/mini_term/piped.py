"""Standard input, for a command that is to read it from its terminal."""

from __future__ import annotations

import contextlib
import io
import sys
import threading
from collections.abc import Iterator

#: Bytes typed at a time, where a line is longer.
MAX_PIECE = 65_536


class PipedInput:
    def __init__(self, *, remember: bool) -> None:
        """With `remember`, each run gets it all from the start."""
        self._remember = remember
        self._lines: list[bytes] = []
        self._lock = threading.Lock()
        # Not `sys.stdin`: a thread that is blocked reading that would stop the interpreter from exiting cleanly.
        self._file = io.BufferedReader(io.FileIO(0, closefd=False))

    @staticmethod
    def is_present() -> bool:
        return sys.stdin is not None and not sys.stdin.isatty()

    def keystrokes(self) -> Iterator[bytes]:
        """Each line, with Enter for its ending."""
        count = 0
        while line := self._line(count):
            count += 1
            yield line.removesuffix(b"\n").removesuffix(b"\r") + b"\r" if line.endswith(b"\n") else line

    def _line(self, index: int) -> bytes:
        if index >= len(self._lines):
            with self._lock, contextlib.suppress(OSError):
                if index >= len(self._lines):
                    line = self._file.readline(MAX_PIECE)
                    if not self._remember:
                        return line
                    self._lines.append(line)
        return self._lines[index] if index < len(self._lines) else b""
