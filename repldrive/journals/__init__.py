"""Reads a turn's exact answer from the log that an agent keeps for itself. Reading blocks."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from repldrive.journals.record import Journal
    from repldrive.journals.stop_hook import StopHook


def helper_for(agent: str | None, env: Mapping[str, str], given: Collection[str]) -> StopHook | None:
    """What an agent can be started with, so that its answers are to be had sooner. `given` is not to be changed."""
    if agent != "claude" or sys.platform == "win32":  # there, a hook's shell may be bash or PowerShell
        return None
    from repldrive.journals import stop_hook

    try:
        return None if stop_hook.VARIABLE in given else stop_hook.StopHook(env)
    except OSError:  # there is no temporary folder; the log will do
        return None


def open_journal(agent: str, pid: int, since: float, prompt: str) -> Journal:
    """For the turn that was submitted at the time `since`, to an agent that is `pid` or was started by it."""
    journal: Journal = import_module(f"{__name__}.{agent}").Reader(pid, since, prompt)
    return journal
