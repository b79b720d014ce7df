"""`repldrive ask`: only answers go to standard output."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from repldrive import checks
from repldrive.api.blocking import Session, Table
from repldrive.cli.main import PROGRAM
from repldrive.commands import options
from repldrive.console import progress, status
from repldrive.errors import (
    BlockedError,
    ExitedError,
    HumanRequiredError,
    InputError,
    NotSubmittedError,
    WaitTimeoutError,
)
from repldrive.formats import textfile
from repldrive.protocol.results import Result


def ask(arguments: Namespace) -> int:
    options.program(arguments)  # before standard input is waited for
    checks.seconds("--timeout", arguments.timeout)
    checks.seconds("--stall-timeout", arguments.stall_timeout)
    answers = options.answers(arguments)
    prompts = _prompts(arguments.prompts)
    timeout = ... if arguments.timeout is None else arguments.timeout
    with Table() as table:
        session = options.start(table, arguments)
        for number, prompt in enumerate(prompts, 1):
            with _progress(session, f"{number}/{len(prompts)} " * (len(prompts) > 1)):
                try:
                    result = session.run(
                        prompt,
                        timeout=timeout,
                        answers=answers,
                        literal=arguments.literal,
                        stall_timeout=arguments.stall_timeout,
                    )
                except (BlockedError, WaitTimeoutError) as error:
                    # The library's advice names calls that the user of a command does not have.
                    error.args = (f"{error.name!r} {_advice(error, session)}.",)
                    raise
                except ExitedError as error:
                    if error.output and not arguments.json:  # the program's last words are its answer
                        status.write(error.output + "\n")
                    raise
            _print(result, arguments.json)
            if result.ok is False:
                left = len(prompts) - number
                status.warn(PROGRAM, f"{result.error}" + f"; later prompts not sent: {left}" * bool(left))
                return status.NO
    return status.OK


def _prompts(sources: list[str | Path] | None) -> list[str]:
    """All are read and checked before the program is started."""
    if not sources and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("give a prompt with -p TEXT or -f FILE, or on standard input")
    prompts = []
    for source in sources or [Path("-")]:
        if isinstance(source, str):
            options.check_not_converted(source)
            origin, text = "-p", source
        elif str(source) == "-":
            origin, text = "standard input", textfile.read_stream(sys.stdin.buffer, "standard input", checks.MAX_TEXT)
        else:
            origin, text = str(source), textfile.read_text(source, checks.MAX_TEXT)
        if not text.strip():
            raise InputError(f"the prompt from {origin} is empty")
        prompts.append(checks.command(f"the prompt from {origin}", text).rstrip("\n"))
    return prompts


def _print(result: Result, as_json: bool) -> None:
    if as_json:
        status.write(msgspec.json.encode(result).decode() + "\n")
    elif result.output:
        status.write((status.harmless(result.output) if sys.stdout.isatty() else result.output) + "\n")
    if result.truncated:
        or_else = "; try more --history or --rows" * (result.exit_code is None)
        status.warn(PROGRAM, f"part of this answer is missing ({result.evidence})" + or_else)


def _advice(error: BlockedError | WaitTimeoutError, session: Session) -> str:
    if isinstance(error, WaitTimeoutError):
        info = session.info()
        way_on = "--stall-timeout" if "no progress" in error.args[0] else "--timeout"
        return f"did not finish in time; its phase is {info.phase}: {info.evidence}. {way_on} allows more"
    if isinstance(error, HumanRequiredError):
        return "is asking for a password, which this command cannot give"
    if isinstance(error, NotSubmittedError):
        return "is waiting for the rest of an incomplete command"
    if error.dialog and error.dialog.options:
        labels = ", ".join(map(repr, error.dialog.options))
        return f"is at a dialog with the options {labels}. Add --answer 'TEXT ON THE DIALOG=LABEL'"
    return "is waiting for input. If it shows a question, add --answer 'QUESTION=TEXT'"


def _progress(session: Session, label: str) -> AbstractContextManager[None]:
    began = time.monotonic()
    return progress.showing(lambda: f"{label}{session.info().phase} {time.monotonic() - began:.0f} s")
