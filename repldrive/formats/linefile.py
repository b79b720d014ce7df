"""A file that only its owner can read, written a whole line at a time."""

from __future__ import annotations

import contextlib
import os
import stat
import sys

if sys.platform == "win32":
    _PLATFORM_FLAG = os.O_BINARY
else:
    _PLATFORM_FLAG = os.O_NONBLOCK  # the path may be a FIFO


class LineFile:
    """Each line is one unbuffered write, so a killed host leaves a file that can be read.

    After an OSError from `write`, the file is closed, whole up to its last line.
    """

    def __init__(self, path: str) -> None:
        """An existing file is left as it is until `empty`, in case its program fails to start."""
        self.path = path
        self.size = 0
        self._is_new = not os.path.lexists(path)
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | _PLATFORM_FLAG, 0o600)

    def empty(self) -> None:
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(self._file).st_mode):
                os.ftruncate(self._file, 0)
                if sys.platform != "win32":
                    os.fchmod(self._file, 0o600)

    def write(self, line: bytes) -> None:
        line += b"\n"
        try:
            written = 0
            while written < len(line):
                written += os.write(self._file, line[written:])
        except OSError:
            with contextlib.suppress(OSError):
                os.ftruncate(self._file, self.size)
            self.close()
            raise
        self.size += len(line)

    def abandon(self) -> None:
        """In place of `empty`."""
        self.close()
        if self._is_new:
            with contextlib.suppress(OSError):
                os.unlink(self.path)

    def close(self) -> None:
        os.close(self._file)
