"""`mini-term run`."""

from __future__ import annotations

import contextlib
import sys
import threading
from argparse import Namespace
from concurrent.futures import Future

from repldrive import checks
from repldrive.api.blocking import Session, Table, ask, start
from repldrive.cli.mini_term import PROGRAM
from repldrive.cli.mini_term.assertions import Assertion
from repldrive.cli.mini_term.environment import fixed_environment, locate, private_home
from repldrive.cli.mini_term.piped import PipedInput
from repldrive.cli.mini_term.streams import show
from repldrive.console import status
from repldrive.constants import HISTORY
from repldrive.errors import ExitedError, InputError, SpawnError
from repldrive.formats.snapshot import Snapshot
from repldrive.process import launch
from repldrive.programs import registry
from repldrive.protocol.requests import New, PipeIn

#: A day.
MAX_TIMEOUT_MS = 86_400_000


def run(arguments: Namespace) -> int:
    if arguments.command[:1] == ["--"]:
        del arguments.command[0]
    if not arguments.command:
        raise InputError("name a command to run, after --")
    checks.integer("--timeout, in milliseconds,", arguments.timeout, 1, MAX_TIMEOUT_MS)
    assertions = [Assertion(source) for source in arguments.assertions]
    conditions = [Assertion(source) for source in arguments.conditions]
    piped = PipedInput(remember=bool(arguments.watch)) if PipedInput.is_present() else None
    if not arguments.watch:
        return _run_once(arguments, conditions, assertions, piped)

    from repldrive.cli.mini_term.watching import Watch

    watch = Watch(arguments.watch, ignored=[arguments.record] if arguments.record else [])
    with watch.started():
        while True:
            if sys.stdout.isatty():
                status.write("\x1b[H\x1b[2J")
            try:
                code = _run_once(arguments, conditions, assertions, piped)
            except SpawnError as error:  # a build may remove the program for a moment
                code = status.report(PROGRAM, error)
            status.warn(PROGRAM, f"exit status {code}; waiting for a change (Ctrl-C stops)")
            watch.wait_for_change()


def _run_once(
    arguments: Namespace, conditions: list[Assertion], assertions: list[Assertion], piped: PipedInput | None
) -> int:
    with private_home() as home, Table() as table:
        env = fixed_environment(home, arguments.env)
        program, *rest = arguments.command
        argv = [locate(program, env["PATH"] or ""), *rest]
        recipe = launch.recipe(argv, cwd=None, env=env, inherit_env=False, keep_env=(), record=arguments.record)
        request = New(
            name=PROGRAM,
            launch=launch.prepare(recipe, launch.own_origin()),
            rows=arguments.rows,
            cols=arguments.cols,
            history=HISTORY,
            profile=registry.built_in().generic,
            access="collaborate",
            untouched=True,  # its home is not the user's, so there is no history to protect
        )
        session = start(table, request)
        typing = _start_typing(session, piped)
        snapshot, code = _outcome(session, conditions, arguments.timeout)
    if typing.done():
        typing.result()
    show(snapshot, arguments.format)
    failed = [assertion for assertion in conditions + assertions if not assertion.holds(snapshot)]
    for assertion in failed:
        status.warn(PROGRAM, f"assertion failed: {assertion}; {assertion.actual(snapshot)}")
    if code is None:
        return status.TIMEOUT
    return status.NO if failed else code


def _outcome(session: Session, conditions: list[Assertion], timeout_ms: int) -> tuple[Snapshot, int | None]:
    """With conditions the command's own status never counts, since it may exit just before or just after they hold."""
    try:
        if conditions:
            return _until(session, conditions, timeout_ms / 1000), status.OK
        code = session.wait_for_exit(timeout=timeout_ms / 1000)
    except TimeoutError:
        status.warn(PROGRAM, f"warning: timed out after {timeout_ms} ms; this is the screen so far")
        return session.snapshot(), None
    return session.snapshot(), code if code >= 0 else status.SIGNALLED - code


def _until(session: Session, conditions: list[Assertion], timeout: float) -> Snapshot:
    """The first screen on which all hold, or else the last before the exit."""
    try:
        return session.wait_until(lambda screen: all(each.holds(screen) for each in conditions), timeout=timeout)
    except ExitedError:
        return session.snapshot()


def _start_typing(session: Session, piped: PipedInput | None) -> Future[None]:
    """The future fails if the input could not be typed. The command is then ended, since it would wait in vain."""
    typing: Future[None] = Future()

    def type_all(piped: PipedInput) -> None:
        try:
            with contextlib.suppress(ExitedError):
                for keys in piped.keystrokes():
                    _pipe_in(session, keys)
                _pipe_in(session, b"")
        except InputError as error:
            typing.set_exception(error)
            session.kill()

    if piped:
        threading.Thread(target=type_all, args=(piped,), daemon=True).start()
    return typing


def _pipe_in(session: Session, data: bytes) -> None:
    ask(session, lambda ref: PipeIn(ref, None, data))
