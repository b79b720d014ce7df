"""`repldrive explain`: why did a turn end, or not?"""

from __future__ import annotations

from argparse import Namespace

from repldrive import checks
from repldrive.console import status
from repldrive.replay.explaining import explanation


def explain(arguments: Namespace) -> int:
    checks.seconds("--at", arguments.at)
    status.write(status.harmless(explanation(arguments.trace, arguments.at)))
    return status.OK
