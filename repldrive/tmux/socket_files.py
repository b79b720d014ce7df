"""Sockets at the paths where scripts look for a tmux server. Our clients never use them, and a caller is hung up on."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import os
import socket
import sys
from pathlib import Path

from repldrive.tmux.text import TmuxError


class SocketFile:
    def __init__(self, path: str, record: str) -> None:
        """A file that is there already is left alone, unless `record` shows that a killed server of ours made it."""
        self._path, self._record = path, Path(record)
        self._socket: socket.socket | None = None
        if sys.platform == "win32":
            return
        self._remove_own()
        try:
            self._socket = listening = socket.socket(socket.AF_UNIX)
            listening.bind(path)
        except OSError as error:
            self.close()
            if error.errno not in (None, errno.EADDRINUSE):  # with no number, the path is too long for a socket
                raise TmuxError(f"error creating {path} ({error.strerror})") from None
            return
        os.chmod(path, 0o600)
        self._record.write_text(self._identity())
        listening.listen()
        listening.setblocking(False)
        asyncio.get_running_loop().add_reader(listening, self._hang_up)

    def _identity(self) -> str:
        found = os.lstat(self._path)
        return f"{found.st_dev} {found.st_ino} {found.st_mtime_ns}"

    def _remove_own(self) -> None:
        with contextlib.suppress(OSError):
            if self._record.read_text() == self._identity():
                os.unlink(self._path)
        self._record.unlink(missing_ok=True)

    def _hang_up(self) -> None:
        with contextlib.suppress(OSError):
            assert self._socket
            self._socket.accept()[0].close()

    def close(self) -> None:
        if listening := self._socket:
            self._socket = None
            asyncio.get_running_loop().remove_reader(listening)
            listening.close()
            self._remove_own()
