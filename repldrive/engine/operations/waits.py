"""Waits for text, for its absence, for quiet and for exit."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.verdict import Wants
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text import patterns
from repldrive.engine.text.patterns import Found
from repldrive.engine.text.search import RepaintingSearch, ScrollingSearch, Sieve
from repldrive.engine.text.transcript import Mark, live_lines
from repldrive.errors import ExitedError
from repldrive.formats.snapshot import Snapshot, snapshot_of
from repldrive.protocol.requests import Pattern, WaitFor, WaitForChange, WaitForExit, WaitForQuiet, WaitUntilGone
from repldrive.protocol.results import Match, how_it_ended

_LOOKS_LIKE_PATTERN = re.compile(r"\\[dsw]|\.[*+]").search


def _turn_is_over(session: Session, since: Mark) -> bool:
    """Of an agent. Claude Code reports nothing for a turn that is over before it has drawn a frame."""
    report = session.screen.report
    if report is None or report.version > since.version:
        return report is None or report.state != "working"
    verdict = session.monitor.verdict()
    seen = verdict.seen
    has_taken_text = seen.box == "" and not seen.has_draft and seen.page.version > seen.entered_version
    return verdict.wants is Wants.COMMAND and has_taken_text and seen.quiet_for >= timing.SILENCE


async def wait_for(session: Session, request: WaitFor) -> Match:
    deadline = Deadline(request.timeout)
    screen, wanted = session.screen, request.patterns
    since = session.typing.last_mark if request.since is None else Mark.decode(request.since, screen)
    sends = [send for send in session.typing.sends if send.mark.version >= since.version]
    box = session.tracker.profile.input_box
    search: RepaintingSearch | ScrollingSearch
    needs_timer = False
    if box and sends and sends[0].mark == since and sends[0].screen:
        search = RepaintingSearch(screen, wanted, sends, box, partial(_turn_is_over, session, since))
        needs_timer = screen.report is not None and screen.report.version <= since.version
    else:
        # What was typed ahead before the mark, with no prompt seen since, may yet be echoed after it.
        queued = [
            send
            for send in session.typing.sends
            if session.tracker.dealt_with_version < send.mark.version < since.version
        ]
        search = ScrollingSearch(screen, wanted, since, queued + sends)
    lost, sieve = max(screen.history.first - since.line, 0), Sieve(screen, wanted, since)

    def look() -> Found | None:
        if session.pump.mid_frame or not sieve.may_find():
            return None
        found = _on_screen(session, wanted) if request.anywhere else search.look()
        return found._replace(may_grow=False) if found and session.pump.is_mid_step else found  # about to be cleared

    while found := await session.watchers.until(look, deadline, poll=needs_timer):
        if match := await _whole(session, found, look, deadline) if found.may_grow else found.match:
            return match
    remarks: list[str] = []
    if not request.anywhere and _on_screen(session, wanted):
        where = "It is on the screen, but as the echo or from before the last send; "
        remarks.append(Message(where, advice.ANYWHERE, " would match it."))
    if lost and not request.anywhere:
        loss = f"{lost:,} lines had left the history before the wait began; a larger "
        remarks.append(Message(loss, advice.HISTORY, " would keep them."))
    if any(pattern.flags is None and _LOOKS_LIKE_PATTERN(pattern.source) for pattern in wanted):
        remarks.append(Message("A str is looked for as it is; for a pattern, ", advice.PATTERN, "."))
    if any("\t" in pattern.source or "\r" in pattern.source for pattern in wanted):
        remarks.append("On a screen a tab is spaces, and a line ends in a newline alone.")
    raise session.failure(patterns.describe(wanted), deadline, *remarks, session.phase_in_words())


async def _whole(session: Session, first: Found, look: Callable[[], Found | None], deadline: Deadline) -> Match | None:
    """A read can end in the midst of a line, where a pattern for a number would match only its first digits.

    So this waits for the line's end, or for a pause. None if the match is gone by then.
    """
    found: Found | None = first

    def is_settled() -> bool:
        nonlocal found
        found = look() or (None if found and found.is_tentative else found)
        if not (found and found.may_grow):
            return True
        verdict = session.monitor.settled_verdict()
        return bool(verdict and (verdict.has_stopped or verdict.seen.quiet_for >= timing.SHORT_PAUSE))

    await session.watchers.until(is_settled, deadline.within(timing.SETTLE), poll=True)
    return found.match if found else None


def _on_screen(session: Session, wanted: list[Pattern]) -> Found | None:
    """In the rows as shown, or else with soft wraps undone."""
    screen = session.screen
    match = patterns.earliest(wanted, Page(screen).text)
    if match or not any(row.wrapped for row in screen.rows):
        return match
    shown = sum(not row.wrapped for row in screen.rows)
    lines = live_lines(screen, screen.history.open_length)
    hidden = sum(not row.wrapped for row in screen.live_rows) - shown
    return patterns.earliest(wanted, "\n".join(line.text for line in lines[hidden:]))


async def wait_until_gone(session: Session, request: WaitUntilGone) -> None:
    deadline = Deadline(request.timeout)

    def is_gone() -> bool:
        return not (session.pump.mid_frame or session.pump.has_backlog or _on_screen(session, request.patterns))

    if not await session.watchers.until(is_gone, deadline):
        raise session.failure(f"{patterns.describe(request.patterns)} to leave the screen", deadline)


async def wait_for_change(session: Session, request: WaitForChange) -> Snapshot:
    deadline, screen, pump = Deadline(request.timeout, request.elapsed), session.screen, session.pump

    def has_changed() -> bool:
        return screen.version > request.after and not (pump.mid_frame or pump.is_mid_step)

    if request.after >= 0 and not (deadline.remaining and await session.watchers.until(has_changed, deadline)):
        raise session.failure("the screen to meet the condition", deadline)
    await session.whole_frame()
    return snapshot_of(screen)


async def wait_for_quiet(session: Session, request: WaitForQuiet) -> None:
    deadline = Deadline(request.timeout)
    while not session.exited:
        await session.pump.catch_up()
        quiet_for = clock.now() - max(session.tracker.output_at, session.typing.written_at)
        if quiet_for >= request.seconds and not session.process.has_output():
            return
        if not deadline.remaining:
            raise session.failure(f"{request.seconds:g} s without output", deadline)
        await session.watchers.pause(deadline.within(max(request.seconds - quiet_for, 0.001)))


async def wait_for_exit(session: Session, request: WaitForExit) -> int:
    deadline = Deadline(request.timeout)
    await session.watchers.pause(deadline)
    if not session.exited:
        raise session.failure("it to exit", deadline, Message("It is still running; ", advice.KILL, " ends it."))
    if session.exit_code is None:
        raise session.error(
            ExitedError, f"{session.name!r} {how_it_ended(session.exit_code)}: its parent, the warden, was killed"
        )
    return session.exit_code
