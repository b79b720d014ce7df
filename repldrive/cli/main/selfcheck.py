"""`repldrive doctor` with no program: does repldrive work on this machine? The report is for pasting into an issue."""

from __future__ import annotations

import platform
import sys
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from repldrive.api.blocking import Table
from repldrive.cli.main import assumptions
from repldrive.cli.main.assumptions import Trial
from repldrive.constants import VERSION
from repldrive.errors import ReplDriveError
from repldrive.protocol.results import Signal

_LIBRARIES = ("pywinpty", "pexpect", "pyte", "psutil")


def facts() -> dict[str, str]:
    found = {"repldrive": VERSION, "python": platform.python_version(), "system": platform.platform()}
    found |= {name.lower(): dist.version for dist in metadata.distributions() if (name := dist.name) in _LIBRARIES}
    if sys.platform == "win32":
        from repldrive.process.windows import console
        from repldrive.win32 import is_wine

        library = console.library()
        found["backend"] = (
            f"pywinpty's {library.name}" if library else "the system's ConPTY"
        ) + ", under Wine" * is_wine()
    return found


def signals(timeout: float, traces: Path | None) -> Iterator[Signal]:
    if traces:
        traces.mkdir(parents=True, exist_ok=True)
    for name, check in assumptions.CHECKS.items():
        began = time.monotonic()
        try:
            with Table() as table:
                check(Trial(table, timeout, traces and traces / f"{name.replace(' ', '-')}.trace"))
            yield Signal(name, True, f"{time.monotonic() - began:.1f} s")
        except assumptions.NotApplicable as reason:
            yield Signal(name, None, str(reason))
        except (ReplDriveError, assumptions.Mismatch) as error:
            yield Signal(name, False, error.args[0])
