"""The options of every command that starts a program."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from typing import Any

from repldrive.api.blocking import Session, Table
from repldrive.errors import InputError
from repldrive.process.windows import paths


def start(table: Table, arguments: Namespace) -> Session:
    argv = program(arguments)
    name = os.path.basename(argv[0])
    return table.new(name if name and name.isprintable() else "program", argv, **for_new(arguments))


def for_new(arguments: Namespace) -> dict[str, Any]:
    options = {
        name: getattr(arguments, name)
        for name in ("cwd", "rows", "cols", "history", "profile", "record", "trace", "resume")
    }
    given = {name: value for name, value in options.items() if value is not None}
    return given | {"env": _env(arguments.env), "inherit_env": not arguments.clean_env}


def program(arguments: Namespace) -> list[str]:
    argv: list[str] = arguments.program[arguments.program[:1] == ["--"] :]
    if not argv:
        raise InputError("name a program to start, after --")
    for argument in argv[1:]:
        check_not_converted(argument)
    return argv


def check_not_converted(argument: str) -> None:
    if sys.platform == "win32" and (typed := paths.before_conversion(argument, os.path.exists)):
        raise InputError(
            f"Git Bash has turned {typed!r} into the path {argument!r}. Put MSYS_NO_PATHCONV=1 before this command,"
            " double the first slash, or give the text on standard input."
        )


def answers(arguments: Namespace) -> dict[str, str | list[str]]:
    """A text that is given more than once has a list of checkboxes."""
    given: dict[str, list[str]] = {}
    for pair in arguments.answer:
        text, _, label = pair.rpartition("=")
        if not text.strip():
            raise InputError(f"--answer takes TEXT=LABEL; got {pair!r}")
        given.setdefault(text, []).append(label)
    return {text: labels if len(labels) > 1 else labels[0] for text, labels in given.items()}


def _env(settings: list[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings]
    if not all(name and equals for name, equals, _ in pairs):
        raise InputError("--env takes NAME=VALUE")
    return {name: value for name, _, value in pairs}
