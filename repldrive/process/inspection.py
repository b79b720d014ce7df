"""What every platform can tell of a running process."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable


def cwd_of(pids: Iterable[int]) -> str | None:
    """That of the first that can be read."""
    import psutil

    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            return psutil.Process(pid).cwd() or None
    return None


def command_lines(pid: int) -> list[list[str]]:
    import psutil

    lines = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error, OSError):
                lines.append(process.cmdline())
    return lines
