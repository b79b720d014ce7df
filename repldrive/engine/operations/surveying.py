"""The overview. From the first time that a person asks for it, each session keeps its own summary on the board."""

from __future__ import annotations

import asyncio
import os
import re
import shlex
from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.operations import following, needs
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.engine.turns.board import Board
from repldrive.errors import InputError
from repldrive.protocol.overview import Overview, Summary, Survey
from repldrive.protocol.requests import Actor
from repldrive.protocol.results import Phase, SessionRef

#: The least seconds between two overviews for one reader, so that the changes of many sessions travel together.
INTERVAL = 0.05
#: Lines that a summary has, and the characters of each of its texts.
LINES = 5
MAX_TEXT = 300

_HAS_WORDS = re.compile(r"\w").search


async def survey(
    board: Board, entries: Callable[[], list[tuple[SessionRef, Session]]], request: Survey, actor: Actor
) -> Overview:
    if actor is not Actor.HUMAN:
        raise InputError("only a person may have the overview")
    if after := request.after:
        await board.readers.until(lambda: board.version != after.version, Deadline(None))
        await asyncio.sleep(min(after.time + INTERVAL - clock.now(), INTERVAL))
    while newcomers := [(ref, session) for ref, session in entries() if board.lacks(ref.id)]:
        await asyncio.gather(*(_enrol(board, ref, session) for ref, session in newcomers))
    return board.since(after.version if after else 0)


async def _enrol(board: Board, ref: SessionRef, session: Session) -> None:
    # A copy of the reference, since a killed session is kept for as long as the table's own is.
    session.on_look = partial(_post, board, replace(ref))
    await session.on_look(session, await session.verdict())
    following.follow(session)


async def _post(board: Board, ref: SessionRef, session: Session, verdict: Verdict) -> None:
    need, seen, turn = await needs.described(session, verdict), verdict.seen, session.turns.current
    status = session.status(Phase.EXITED if session.exited else session.events.phase)
    prompt = turn.text if turn and turn.profile.kind == "agent" else ""
    board.post(
        Summary(
            ref=ref,
            program=os.path.basename(session.argv[0]) if seen.profile is seen.programs.generic else seen.profile.name,
            command=_brief(shlex.join(session.argv)),
            title=_brief(session.screen.title),
            cwd=_brief(session.folder(verdict)),
            status=status,
            since=session.events.phase_since,
            lease_ends_at=session.sharing.arbiter.lease_ends_at if status.hold == "lease" else None,
            lines=[*map(_brief, _last_lines(session, verdict))],
            need=need,
            is_agent=seen.is_agent,
            prompt=_brief(prompt),
            usage=session.turns.usage,
        )
    )


def _last_lines(session: Session, verdict: Verdict) -> list[str]:
    """An agent's last rows are its box and its hints. What it has said stands above them."""
    seen, turn = verdict.seen, session.turns.current
    if not seen.is_agent or seen.box is None:
        return _tail(seen.page.lines)
    if verdict.phase is Phase.READY and turn and turn.result and turn.profile.kind == "agent":
        return _tail((turn.result.error or turn.result.output)[-LINES * MAX_TEXT :].split("\n"))
    box = search(seen.profile.input_box, seen.page.text)
    return _tail(seen.page.text[: box.start() if box else None].split("\n"))


def _tail(lines: Iterable[str]) -> list[str]:
    """A last line with no words is a prompt. Others are frames and rules."""
    *earlier, last = [line.rstrip() for line in lines if line.strip()] or [""]
    return [*filter(_HAS_WORDS, earlier), *[last] * (len(last) < 2 * LINES or bool(_HAS_WORDS(last)))][-LINES:]


def _brief(text: str) -> str:
    return text[:MAX_TEXT] + "…" * (len(text) > MAX_TEXT)
