"""`repldrive doctor`: does a program still show what its profile expects?"""

from __future__ import annotations

import time
from argparse import Namespace
from pathlib import Path

import msgspec

from repldrive import checks
from repldrive.api.blocking import Table, ask
from repldrive.cli.main import selfcheck
from repldrive.commands import options
from repldrive.console import status
from repldrive.errors import NotReadyError
from repldrive.protocol.requests import Diagnose
from repldrive.protocol.results import Signal


def doctor(arguments: Namespace) -> int:
    checks.seconds("--timeout", arguments.timeout)
    if not arguments.program:
        return _check_self(arguments)
    answers = options.answers(arguments)
    with Table() as table:
        began, code = time.monotonic(), status.OK
        session = options.start(table, arguments)
        try:
            session.wait_for_ready(arguments.timeout, dismiss=not arguments.no_dismiss, answers=answers)
        except NotReadyError as error:
            code = status.of_error(error)
        seconds, info = time.monotonic() - began, session.info()
        signals, pane = ask(session, Diagnose), session.capture()
    if code == status.OK and any(signal.seen is False for signal in signals):
        code = status.NO
    if arguments.json:
        report = {"ok": code == status.OK, "seconds": seconds, "info": info, "signals": signals, "pane": pane}
        status.write(msgspec.json.encode(report).decode() + "\n")
        return code
    lines = [f"{info.name}: profile {info.profile}; {info.phase} after {seconds:.1f} s: {info.evidence}"]
    lines += [_row(signal, "MISSING") for signal in signals]
    if code != status.OK:
        lines += [f"--- screen of {info.name!r} ---", pane or "(blank)"]
    status.write(status.harmless("\n".join(lines)) + "\n")
    return code


def _check_self(arguments: Namespace) -> int:
    facts, signals = selfcheck.facts(), []
    if not arguments.json:
        status.write("".join(f"{name}: {value}\n" for name, value in facts.items()))
    for signal in selfcheck.signals(arguments.timeout, arguments.trace and Path(arguments.trace)):
        signals.append(signal)
        if not arguments.json:
            status.write(status.harmless(_row(signal, "FAILED")) + "\n")
    is_ok = all(signal.seen is not False for signal in signals)
    if arguments.json:
        status.write(msgspec.json.encode({"ok": is_ok, "facts": facts, "signals": signals}).decode() + "\n")
    return status.OK if is_ok else status.NO


def _row(signal: Signal, if_not: str) -> str:
    verdict = {True: "ok", False: if_not, None: "-"}[signal.seen]
    return f"  {verdict:8}{signal.name:14}{signal.detail}"
