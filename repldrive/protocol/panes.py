"""What tmux's commands ask of a session, beyond the library's own requests."""

from __future__ import annotations

from msgspec import Struct

from repldrive.protocol.requests import NamingRequest, SessionRequest


class ScreenFacts(Struct, frozen=True, kw_only=True):
    rows: int = 0
    cols: int = 0
    cursor: tuple[int, int] = (0, 0)
    covered_cursor: tuple[int, int] = (0, 0)
    under_cursor: str = ""
    region: tuple[int, int] = (0, 0)
    modes: frozenset[int] = frozenset()
    title: str = ""
    #: From OSC 7.
    directory: str = ""
    terminal: str = ""
    last_output_at: float | None = None


class InspectScreen(SessionRequest[ScreenFacts], frozen=True):
    """This and the next three never wait, so a format can ask for them as it is expanded."""


class InspectJob(SessionRequest[tuple[str, str]], frozen=True):
    """The foreground job's program and folder; each is empty if it cannot be told."""


class MeasureHistory(SessionRequest[tuple[int, int]], frozen=True):
    """Its rows, and its characters."""


class VisibleText(SessionRequest[list[str]], frozen=True):
    pass


class CaptureRows(SessionRequest[list[tuple[str, bool]]], frozen=True):
    """Each row's text as it was drawn, and whether it goes on in the next. The history's rows are negative."""

    #: None is as far as there are any.
    first: int | None
    last: int | None
    styled: bool
    #: The main screen, while the alternate one covers it.
    covered: bool = False


class ClearHistory(SessionRequest[None], frozen=True):
    writes = True


class ResetScreen(SessionRequest[None], frozen=True):
    writes = True


class SetTitle(SessionRequest[None], frozen=True):
    writes = True
    title: str


class SetHabits(SessionRequest[None], frozen=True):
    """As in PaneSetup. It never waits."""

    keeps_cleared: bool
    has_alternate: bool


class SetTap(SessionRequest[bytes], frozen=True):
    """While a session is tapped, the program's own bytes are kept for ReadTap. Closing returns those left unread."""

    reader: str
    is_open: bool


class ReadTap(SessionRequest[bytes], frozen=True):
    """If it waits for some, it is empty only at the end."""

    reader: str
    waits: bool = True


class Signs(Struct, frozen=True):
    """What tmux's alerts and hooks follow."""

    output_at: float | None = None
    bells: int = 0
    title: str = ""


class AwaitSigns(NamingRequest[Signs | None], frozen=True):
    """Returns when they are not as seen, or with None at the exit. It does not count as use of the session."""

    seen: Signs | None


class TimeToRefuse(SessionRequest[float], frozen=True):
    """Seconds that a write of this would give the program to leave canonical mode, before failing. It never waits."""

    data: bytes
