"""Reads a turn's exact answer from the log that an agent keeps for itself. Reading blocks."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from repldrive.journals.record import Journal


def open_journal(agent: str, pid: int, since: float, prompt: str) -> Journal:
    """For the turn that was submitted at the time `since`, to an agent that is `pid` or was started by it."""
    journal: Journal = import_module(f"{__name__}.{agent}").Reader(pid, since, prompt)
    return journal
