"""A bounded excerpt of a session: its screen, its last lines, or what has changed."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Sequence
from typing import Any

from repldrive.engine.operations import conversation
from repldrive.engine.session import Session
from repldrive.engine.text.transcript import live_lines
from repldrive.errors import InputError
from repldrive.protocol.conversation import Excerpt, Quote
from repldrive.vt.screen import Screen

#: Full screens that are remembered for each session, so that what has changed since one can be told.
KEPT_SCREENS = 8

_quoted: weakref.WeakKeyDictionary[Session, dict[int, list[str]]] = weakref.WeakKeyDictionary()


async def quote(session: Session, request: Quote) -> Excerpt:
    await session.whole_frame()
    verdict, screen = await session.verdict(), session.screen
    if request.since is not None and request.since > screen.version:
        raise InputError(f"since={request.since} is no version of {session.name!r}, whose latest is {screen.version}")
    rows, earlier = [row.text.rstrip(" ") for row in screen.rows], _quoted.setdefault(session, {})
    if request.tail is not None or request.start is not None or (request.since is not None and not screen.on_alternate):
        fields = _lines(screen, request)
    elif len(before := earlier.get(request.since or -1, [])) == len(rows):
        changed = [f"{y + 1}| {row}".rstrip() for y, row in enumerate(rows) if row != before[y]]
        fields = {"kind": "rows", "text": "\n".join(changed)}
    else:
        fields = {"kind": "screen", "text": "\n".join(rows).rstrip("\n")}
    if len(fields["text"]) > request.limit and fields["kind"] != "lines":
        fields = _lines(screen, Quote(request.session, limit=request.limit, tail=screen.lines))
    if screen.on_alternate:
        earlier[screen.version] = rows
        if len(earlier) > KEPT_SCREENS:
            del earlier[next(iter(earlier))]
    notes = conversation.of(session).take_notes()
    return Excerpt(info=session.info(verdict), dialog=verdict.dialog, version=screen.version, notes=notes, **fields)


def _lines(screen: Screen, request: Quote) -> dict[str, Any]:
    history, live = screen.history, live_lines(screen)
    while len(live) > 1 and not live[-1].text.strip():
        live.pop()
    end = history.end + len(live)

    def text_of(number: int) -> str:
        text = history.text(number, number + 1) if number < history.end else live[number - history.end].text
        return text.rstrip(" \n")

    def version_of(number: int) -> int:
        return history.version(number) if number < history.end else live[number - history.end].version

    if request.since is not None:
        first = next((number for number in range(history.first, end) if version_of(number) > request.since), end)
        is_incomplete = history.cleared_to < first == history.first
    else:
        first = end - request.tail if request.tail is not None else request.start or 0
        is_incomplete = max(first, history.cleared_to) < history.first
    numbers = range(max(first, history.first), end)
    if request.start is not None:
        kept = _fitting(map(text_of, numbers), request.limit)
        cut_from = numbers.start + len(kept)
    else:
        kept, cut_from = _fitting(map(text_of, reversed(numbers)), request.limit)[::-1], numbers.start
    cut = len(numbers) - len(kept)
    return {"kind": "lines", "text": "\n".join(kept), "cut": cut, "cut_from": cut_from, "is_incomplete": is_incomplete}


def _fitting(lines: Iterable[str], room: int) -> Sequence[str]:
    """At least one, even if it is too long."""
    kept: list[str] = []
    for line in lines:
        room -= len(line) + 1
        if room < 0 and kept:
            break
        kept.append(line)
    return kept
