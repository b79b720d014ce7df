"""Every error that repldrive raises. All of them pickle, with their attributes."""

from __future__ import annotations

TYPE_CHECKING = False  # every command imports this, and `typing` would double its time
if TYPE_CHECKING:
    from typing import Any, Literal

    from repldrive.protocol.results import Dialog, Phase, Result


class ReplDriveError(Exception):
    """The base of them all. One about a session has its `name` and its last screen, `pane`.

    From `run`, `submitted` says that the text went in and its turn is there for `finish`, and `output` is what that
    turn had put out by then. Otherwise the way on is another `run`.
    """

    name: str | None = None
    pane: str | None = None
    submitted: bool = False
    output: str | None = None

    def __init__(self, message: str = "", **details: Any) -> None:
        super().__init__(str(message))  # a plain str, which every encoder takes
        self._message = message
        self.__dict__.update(details)

    def __str__(self) -> str:
        message = super().__str__()
        if self.pane is None:
            return message
        return f"{message}\n--- screen of {self.name!r} ---\n{self.pane or '(blank)'}"


class SessionExistsError(ReplDriveError):
    """A live session already has that name."""


class NoSuchSessionError(ReplDriveError):
    """No session has that name."""


class SpawnError(ReplDriveError):
    """The program could not be started. `errno` says why, where the system did."""

    errno: int | None = None


class LimitError(ReplDriveError):
    """There is no room for another session."""


class ServerError(ReplDriveError):
    """A server cannot be used. This never says that a program exited.

    `reason` is "gone" if the server has ended, and its sessions with it; "unreachable" if they may well be running;
    "closed" after `close()`; and otherwise "refused".
    """

    reason: Literal["gone", "unreachable", "closed", "refused"] = "refused"


class InputError(ReplDriveError, ValueError):
    """A bad argument, or text that cannot arrive whole. Nothing was written."""


class NotReadyError(ReplDriveError):
    """The program did not get to the point of taking input. `reason` is "timeout", "exited" or "blocked"."""

    reason: Literal["timeout", "exited", "blocked"] = "timeout"
    exit_code: int | None = None
    dialog: Dialog | None = None

    def __init__(self, message: str = "", **details: Any) -> None:
        super().__init__(message)
        self.__setstate__(details)

    def __setstate__(self, state: dict[str, Any] | None) -> None:
        # Pickling drops a cause, so it is derived here rather than attached where the error is raised.
        self.__dict__.update(state or {})
        self.__cause__ = TimeoutError(*self.args) if self.reason == "timeout" else None


class WaitTimeoutError(ReplDriveError, TimeoutError):
    """A wait or a write ran out of time. After a write, `written` is how many bytes got through."""

    written: int | None = None


class ExitedError(ReplDriveError):
    """The program ended first. `exit_code` is None if it cannot be known."""

    exit_code: int | None = None


class BlockedError(ReplDriveError):
    """The program is waiting for an answer: to `dialog`, or if that is None, to `question`, which takes a text."""

    dialog: Dialog | None = None
    question: Dialog | None = None
    phase: Phase | None = None


class HumanRequiredError(BlockedError):
    """The program is asking for a password."""


class NotSubmittedError(ReplDriveError):
    """Text was not submitted, or the program did not confirm that it was. The message says how far it got."""


class IncompleteError(BlockedError, NotSubmittedError):
    """A REPL is waiting for the rest of a command, and no safe way to cancel that is known."""


class CommandError(ReplDriveError):
    """A turn finished and was not `ok`, and `check=True` was given."""

    result: Result | None = None
    exit_code: int | None = None


class ReadOnlyError(ReplDriveError):
    """The session's access is "observe": only a person may write to it."""


class SealedError(ReplDriveError):
    """The session's access is "sealed": only a person may read it or write to it."""


def parts_of(error: BaseException) -> str:
    """Its message as it was given, which may be an `advice.Message` that a front end can word in its own way."""
    return getattr(error, "_message", None) or str(error.args[0] if error.args else "")


def details_of(error: ReplDriveError) -> dict[str, Any]:
    return {name: value for name, value in vars(error).items() if not name.startswith("_")}
