"""`repldrive doctor`: does a program still show what its profile expects?"""

from __future__ import annotations

import time
from argparse import Namespace

import msgspec

from repldrive import checks
from repldrive.api.table import Table
from repldrive.cli import status
from repldrive.cli.main import options
from repldrive.errors import NotReadyError

_VERDICTS = {True: "ok", False: "MISSING", None: "-"}
_STATUSES = {"blocked": status.NEEDS_ANSWER, "timeout": status.TIMEOUT, "exited": status.NO}


def doctor(arguments: Namespace) -> int:
    checks.seconds("--timeout", arguments.timeout)
    answers = options.answers(arguments)
    with Table() as table:
        began, code = time.monotonic(), status.OK
        session = options.start(table, arguments)
        try:
            session.wait_for_ready(arguments.timeout, dismiss=not arguments.no_dismiss, answers=answers)
        except NotReadyError as error:
            code = _STATUSES[error.reason]
        seconds, info, signals, pane = time.monotonic() - began, session.info(), session._signals(), session.capture()
    if code == status.OK and any(signal.seen is False for signal in signals):
        code = status.NO
    if arguments.json:
        report = {"ok": code == status.OK, "seconds": seconds, "info": info, "signals": signals, "pane": pane}
        status.write(msgspec.json.encode(report).decode() + "\n")
        return code
    lines = [f"{info.name}: profile {info.profile}; {info.phase} after {seconds:.1f} s: {info.evidence}"]
    lines += [f"  {_VERDICTS[signal.seen]:8}{signal.name:14}{signal.detail}" for signal in signals]
    if code != status.OK:
        lines += [f"--- screen of {info.name!r} ---", pane or "(blank)"]
    status.write(status.harmless("\n".join(lines)) + "\n")
    return code
