"""Picks this platform's kind of process."""

from __future__ import annotations

import sys

from repldrive.process.interface import Process
from repldrive.protocol.requests import Launch


def carries_marks() -> bool:
    """WinPTY reads the console's cells, so no escape sequence of the program's comes through."""
    if sys.platform != "win32":
        return True
    from repldrive.process.windows import console

    return console.backend() != "winpty"


def get_ready() -> None:
    """Begins what the first `spawn` would have to wait for."""
    if sys.platform != "win32":
        from repldrive.process import link

        link.current().start_early()


async def spawn(launch: Launch, rows: int, cols: int) -> Process:
    if sys.platform == "win32":
        from repldrive.process.windows.process import WindowsProcess as Kind
    else:
        from repldrive.process.posix import PosixProcess as Kind

    return await Kind.spawn(launch, rows, cols)
