"""`check=True`."""

from __future__ import annotations

from repldrive import advice
from repldrive.advice import Message
from repldrive.errors import CommandError
from repldrive.protocol.results import Result


def checked(name: str, text: str, result: Result) -> Result:
    if result.ok:
        return result
    command = repr(text[:200])
    message = f"the command {command} failed in {name!r}: {result.error}"
    if result.ok is None:
        problem = f"nothing tells whether the command {command} succeeded in {name!r}."
        message = Message(problem, " Describe the program's errors with ", advice.ERROR_PROFILE, ".")
    details = {"result": result, "exit_code": result.exit_code, "output": result.output, "submitted": True}
    raise CommandError(message, name=name, pane=result.pane, **details)
