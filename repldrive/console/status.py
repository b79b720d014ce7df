"""How a command ends: its exit status, and what it prints."""

from __future__ import annotations

import errno
import os
import sys

from repldrive.errors import (
    BlockedError,
    ExitedError,
    InputError,
    NotReadyError,
    NotSubmittedError,
    ReplDriveError,
    SpawnError,
    WaitTimeoutError,
)

TYPE_CHECKING = False  # every command imports this, so it imports little
if TYPE_CHECKING:
    from collections.abc import Callable

OK = 0
#: A failed turn, a difference, or an assertion that does not hold.
NO = 1
USAGE = 2
NEEDS_ANSWER = 123
TIMEOUT = 124
FAILURE = 125
CANNOT_EXECUTE = 126
NOT_FOUND = 127
#: As in a shell, death by a signal is this plus its number.
SIGNALLED = 128

_ERRORS = {
    InputError: USAGE,
    BlockedError: NEEDS_ANSWER,
    WaitTimeoutError: TIMEOUT,
    ExitedError: NO,
    NotSubmittedError: NO,
}
_NOT_READY = {"blocked": NEEDS_ANSWER, "timeout": TIMEOUT, "exited": NO}
_SPELLED_OUT = {code: ascii(chr(code))[1:-1] for code in (*range(9), *range(11, 32), *range(127, 160))}


def write(text: str) -> None:
    """To stdout, as UTF-8 with LF whatever the locale, so that the bytes are the same everywhere."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def harmless(text: str) -> str:
    """With control characters spelled out, so that a child's text cannot command the user's terminal."""
    return text.translate(_SPELLED_OUT)


def warn(program: str, message: object) -> None:
    print(harmless(f"{program}: {message}"), file=sys.stderr, flush=True)


def guarded(program: str, command: Callable[[], int]) -> int:
    """Runs a command, so that no failure is a traceback."""
    try:
        return command()
    except KeyboardInterrupt:
        return SIGNALLED + 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return SIGNALLED + 13
    except (ReplDriveError, OSError) as error:
        return report(program, error)


def report(program: str, error: Exception) -> int:
    warn(program, error)
    return of_error(error)


def of_error(error: Exception) -> int:
    if isinstance(error, NotReadyError):
        return _NOT_READY[error.reason]
    if isinstance(error, SpawnError):
        return NOT_FOUND if error.errno == errno.ENOENT else CANNOT_EXECUTE
    return next((code for kind, code in _ERRORS.items() if isinstance(error, kind)), FAILURE)
