"""The operations that only a person may ask for: the keyboard, the queue and access."""

from __future__ import annotations

from repldrive import checks
from repldrive.protocol.requests import Reply, SessionRequest, check_access_level
from repldrive.protocol.results import Access, Queued


class PersonsRequest(SessionRequest[Reply], frozen=True):
    pass


class SetLease(PersonsRequest[None], frozen=True):
    #: Idle, after which the keyboard returns.
    seconds: float

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.seconds("lease", self.seconds, optional=False)


class TakeOver(PersonsRequest[None], frozen=True):
    #: In place of the session's, until the keyboard has returned.
    lease: float | None = None
    #: No lease ends it, for as long as a KeepKeyboard is pending.
    keep: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.seconds("lease", self.lease)


class KeepKeyboard(PersonsRequest[None], frozen=True):
    """Returns when a kept keyboard is handed back. A viewer that dies thus locks the agent out only for a while."""


class HandBack(PersonsRequest[str | None], frozen=True):
    """Returns what came of it, in words for the person."""


class SetAccess(PersonsRequest[None], frozen=True):
    level: Access

    def __post_init__(self) -> None:
        super().__post_init__()
        check_access_level(self.level)


class ListQueued(PersonsRequest[list[Queued]], frozen=True):
    pass


class ReadQueued(PersonsRequest[str | None], frozen=True):
    """The whole text of one. None if it has left the queue."""

    id: int


class CancelQueued(PersonsRequest[bool], frozen=True):
    id: int

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.integer("id", self.id, 0)
