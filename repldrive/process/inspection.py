"""What every platform can tell of a running process."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

#: Beside psutil's own errors. The second is how psutil 7.2.2 reports some refusals on macOS.
_UNREADABLE = (OSError, SystemError)


def cwd_of(pids: Iterable[int]) -> str | None:
    """That of the first that can be read."""
    import psutil

    for pid in pids:
        with contextlib.suppress(psutil.Error, *_UNREADABLE):
            return psutil.Process(pid).cwd() or None
    return None


def program_of(pids: Iterable[int]) -> str:
    """The first word of the first command line that can be read."""
    import psutil

    for pid in pids:
        with contextlib.suppress(psutil.Error, *_UNREADABLE):
            if words := psutil.Process(pid).cmdline():
                return words[0]
    return ""


def name_of(pid: int) -> str:
    """For a message: the id, and the command line if that can be read."""
    import psutil

    with contextlib.suppress(psutil.Error, *_UNREADABLE):
        return f"{pid} ({' '.join(psutil.Process(pid).cmdline())[:80]})"
    return str(pid)


def command_lines(pid: int) -> list[list[str]]:
    import psutil

    lines = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error, *_UNREADABLE):
                lines.append(process.cmdline())
    return lines
