"""Frames for a viewer. It asks for each, so a slow one skips frames and holds nothing up."""

from __future__ import annotations

from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.protocol.requests import Watch
from repldrive.protocol.results import Frame, Phase, Stamp, Status
from repldrive.vt.styled import pack

#: The least seconds between frames; and between those of a flood, which nobody can read and which they would slow.
INTERVAL = 1 / 60
FLOOD_INTERVAL = 1 / 10
#: Lines between two frames that make a torrent. At a flood's pace, a browser takes a third of a core from its program.
TORRENT_LINES = 300
TORRENT_INTERVAL = 1 / 4


async def watch(session: Session, request: Watch) -> Frame:
    screen, after = session.screen, request.after
    phase = after.status.phase if after else (await session.verdict()).phase
    if after and (early := after.next_at - clock.now()) > 0:
        await session.watchers.pause(Deadline(min(early, TORRENT_INTERVAL)))

    def news() -> Status | None:
        if session.pump.mid_frame or session.pump.is_mid_step:
            return None
        verdict = session.monitor.settled_verdict()
        status = session.status(verdict.phase if verdict else phase)
        return status if after is None or (screen.version, status) != (after.version, after.status) else None

    status = await session.watchers.until(news, Deadline(None), poll=True) or session.status(Phase.EXITED)
    history, cursor = screen.history, screen.cursor
    scrolled = history.end - (after.history_end if after else history.first)
    interval = INTERVAL
    if after and scrolled > screen.lines:
        interval = TORRENT_INTERVAL if scrolled > TORRENT_LINES else FLOOD_INTERVAL
    return Frame(
        stamp=Stamp(screen.version, status, history.end, clock.now() + interval),
        lines=[pack(row, row.used_width) if row.styles else row.text for row in screen.rows],
        wrapped=[y for y, row in enumerate(screen.rows[:-1]) if row.wrapped],
        cols=screen.columns,
        cursor=(cursor.y, min(cursor.x, screen.columns - 1)),
        cursor_shape=screen.cursor_shape,
        modes=sorted(screen.mode),
        title=screen.title,
        bells=screen.bells,
        scrolled=history.last(min(scrolled, request.history)),
    )
