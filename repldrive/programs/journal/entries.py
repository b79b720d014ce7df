"""What any agent's log says, in common terms. An entry whose `id` has come before replaces that one."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from repldrive.protocol.agents import ErrorKind


class Prompt(NamedTuple):
    text: str
    #: It was taken into a turn that was running, and so begins none.
    is_absorbed: bool = False


class Notified(NamedTuple):
    """The agent goes on by itself, as when a subagent has finished."""


class Said(NamedTuple):
    text: str
    id: str | None = None
    #: It ran into the limit on tokens, so the next one goes on in mid-sentence.
    is_cut: bool = False


class Called(NamedTuple):
    id: str
    name: str
    input: dict[str, Any]
    #: Which subagent made it, if that matters to `Journal.waiting`.
    thread: str = ""


class Returned(NamedTuple):
    id: str
    output: str
    ok: bool | None


class Used(NamedTuple):
    """The tokens of one request, as in `Usage`."""

    id: str
    input: int
    output: int
    cached: int = 0


class Ended(NamedTuple):
    """The turn is over, unless more is said or called after this."""

    error: str | None = None
    kind: ErrorKind | None = None
    #: When a usage limit ends, as `time.time()`.
    retry_at: float | None = None


Entry = Prompt | Notified | Said | Called | Returned | Used | Ended

# Where the agent gives no status, the words tell.
_KINDS: dict[ErrorKind, str] = {
    "usage_limit": r"\b429\b|rate.?limit|usage limit|hit your .*limit|limit reached|quota|credit balance|RESOURCE_EXH",
    "auth": r"\b40[13]\b|authenticat|unauthori[sz]ed|not logged in|invalid api key|/login",
    "api": r"\bAPI ?Error|\b[45]\d\d\b|litellm\.\w+Error|\"error\": ?\{|connection|timed out|overloaded",
    "refused": r"blocked by hook|refused|rejected|denied",
    "interrupted": r"interrupted|cancell?ed|aborted",
}
_STATUSES: dict[int, ErrorKind] = {401: "auth", 402: "usage_limit", 403: "auth", 429: "usage_limit"}


def failure(message: str, status: int | None = None, *, otherwise: ErrorKind = "other") -> Ended:
    """The end of a turn that failed, with the kind that its HTTP status or its words show."""
    kinds = (kind for kind, words in _KINDS.items() if re.search(words, message, re.IGNORECASE))
    return Ended(message, _STATUSES.get(status, "api") if status else next(kinds, otherwise))
