"""`mini-term diff`."""

from __future__ import annotations

from argparse import Namespace

from repldrive.console import status
from repldrive.formats import diff as screens


def diff(arguments: Namespace) -> int:
    changes = screens.diff(screens.load(arguments.old), screens.load(arguments.new))
    if changes:
        status.write(f"--- {arguments.old}\n+++ {arguments.new}\n{changes}")
    return status.NO if changes else status.OK
