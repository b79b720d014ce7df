"""The handlers of `protocol/panes.py`."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from repldrive.engine.io.tap import Tap
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.process import inspection
from repldrive.protocol import panes as p
from repldrive.vt.styled import pack


async def _inspect_screen(session: Session, _: p.InspectScreen) -> p.ScreenFacts:
    screen, cursor = session.screen, session.screen.cursor
    return p.ScreenFacts(
        rows=screen.lines,
        cols=screen.columns,
        cursor=(cursor.y, cursor.x),
        covered_cursor=screen.covered_cursor,
        under_cursor=screen.rows[cursor.y].cell(cursor.x),
        region=screen.margins or (0, screen.lines - 1),
        modes=frozenset(screen.mode),
        title=screen.title,
        directory=screen.directory or "",
        terminal=session.process.terminal or "",
        last_output_at=session.last_output_at,
    )


async def _inspect_job(session: Session, _: p.InspectJob) -> tuple[str, str]:
    if session.exited:
        return "", ""
    process = session.process
    return inspection.program_of(process.foreground_job()), process.cwd() or ""


async def _measure_history(session: Session, _: p.MeasureHistory) -> tuple[int, int]:
    history = session.screen.history
    return history.count_rows(session.screen.columns), history.size


async def _visible_text(session: Session, _: p.VisibleText) -> list[str]:
    return [row.text for row in session.screen.rows]


async def _capture_rows(session: Session, request: p.CaptureRows) -> list[tuple[str, bool]]:
    await session.whole_frame()
    screen, first, last = session.screen, request.first, request.last
    depth = None if first is None else max(-first, -(last or 0), 0)
    above = screen.history.rows(screen.columns, depth) if depth != 0 and not request.covered else []
    rows = above + (screen.covered_rows if request.covered else screen.rows)
    ends = (0 if first is None else len(above) + first, len(rows) if last is None else len(above) + last)
    top, bottom = sorted(max(min(end, len(rows) - 1), 0) for end in ends)
    return [
        (pack(row, max(len(row.cells), row.used_width)) if request.styled else row.text, row.wrapped)
        for row in rows[top : bottom + 1]
    ]


async def _clear_history(session: Session, _: p.ClearHistory) -> None:
    await session.pump.catch_up()
    session.screen.before_clear()
    session.screen.history.clear()


async def _reset_screen(session: Session, _: p.ResetScreen) -> None:
    await session.pump.catch_up()
    screen, title = session.screen, session.screen.title
    screen.version += 1
    screen.reset()
    screen.title = title
    session.screen_changed()


async def _set_title(session: Session, request: p.SetTitle) -> None:
    session.screen.title = request.title


async def _set_habits(session: Session, request: p.SetHabits) -> None:
    session.screen.keeps_cleared, session.screen.has_alternate = request.keeps_cleared, request.has_alternate


async def await_signs(session: Session, request: p.AwaitSigns) -> p.Signs | None:
    def news() -> p.Signs | None:
        signs = p.Signs(session.last_output_at, session.screen.bells, session.screen.title)
        return signs if signs != request.seen and session.access != "sealed" else None

    return await session.watchers.until(news, Deadline(None)) if request.seen else news()


async def _set_tap(session: Session, request: p.SetTap) -> bytes:
    if request.is_open:
        session.taps.setdefault(request.reader, Tap())
        return b""
    tap = session.taps.pop(request.reader, None)
    session.watchers.notify()
    return tap.take() if tap else b""


async def _read_tap(session: Session, request: p.ReadTap) -> bytes:
    if (tap := session.taps.get(request.reader)) is None:
        return b""
    # Another read may have taken it before this one is woken.
    while request.waits and not (tap.held or session.exited) and session.taps.get(request.reader) is tap:
        await session.watchers.until(lambda: tap.held or session.taps.get(request.reader) is not tap, Deadline(None))
    if tap.lost:
        log(logging.WARNING, "%r: a pipe fell behind, and missed %d bytes of output", session.name, tap.lost)
    return tap.take()


async def _time_to_refuse(session: Session, request: p.TimeToRefuse) -> float:
    process = session.process
    is_canonical = bool(process.view(activity=False).canonical)
    return timing.SILENCE * (is_canonical and session.keyboard.longest_line(request.data) > process.line_limit)


HANDLERS: dict[type, Callable[[Session, Any], Awaitable[Any]]] = {
    p.InspectScreen: _inspect_screen,
    p.InspectJob: _inspect_job,
    p.MeasureHistory: _measure_history,
    p.VisibleText: _visible_text,
    p.CaptureRows: _capture_rows,
    p.ClearHistory: _clear_history,
    p.ResetScreen: _reset_screen,
    p.SetTitle: _set_title,
    p.SetHabits: _set_habits,
    p.SetTap: _set_tap,
    p.ReadTap: _read_tap,
    p.TimeToRefuse: _time_to_refuse,
}
