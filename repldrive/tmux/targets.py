"""Finds what `-t` names: `session:window.pane`, or any part of that."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal, TypeVar

from repldrive.tmux.formats import Scope
from repldrive.tmux.layout import finding
from repldrive.tmux.model import Pane, Session, Target
from repldrive.tmux.state import State
from repldrive.tmux.text import MAX_INT, TmuxError, integer

T = TypeVar("T")

#: "place" is where a window is to go, which need not be taken.
Kind = Literal["session", "window", "pane", "place"]

_WORDS = {"{start}": "^", "{last}": "!", "{end}": "$", "{next}": "+", "{previous}": "-"}
_OFFSET = re.compile(r"([-+])([0-9]{0,9})")
_NEIGHBOURS = {f"{{{way}-of}}": way for way in ("up", "down", "left", "right")}


class NotFound(TmuxError):
    #: As far as the search had got. The commands that can do without a target make do with this.
    partial: Target | None = None


def find(state: State, current: Target, text: str, kind: Kind) -> Target:
    if text in ("~", "{marked}"):
        if not (marked := state.marked and state.locate(state.marked.window, state.marked)):
            raise TmuxError("no marked target")
        return marked
    session, colon, rest = text.partition(":") if ":" in text else ("", "", text)
    window, period, pane = rest.partition(".")
    if not (colon or period):
        part = {"$": "session", "@": "window", "%": "pane"}.get(text[:1], "window" if kind == "place" else kind)
        session, window, pane = (text * (part == name) for name in ("session", "window", "pane"))
    if pane and kind == "place":
        raise TmuxError("can't specify pane here")
    finder, found = _Finder(state, kind == "place"), current
    if session.removeprefix("="):
        found = Target.of(_or_fail(finder.session(session), "session", session))
    if window.removeprefix("="):
        near = finder.window_in(found.session, window) if session else finder.window(found, window, bool(colon))
        found = _or_fail(near, "window", window, found if session else None)
    if pane:
        if window:
            near = finder.pane_in(found, pane)
        else:
            near = finder.pane(found, pane, bool(period), found.session if session else None)
        found = _or_fail(near, "pane", pane, found if session or window else None)
    return found


def _or_fail(found: T | None, kind: str, text: str, partial: Target | None = None) -> T:
    if found is None:
        shown = _WORDS.get(text, text if kind == "pane" else text.removeprefix("="))
        raise NotFound(f"can't find {kind}: {shown}", partial=partial)
    return found


def _by_name(named: Iterable[tuple[str, T]], text: str) -> T | None:
    """The one with that name; failing that, unless `=` comes first, the one that it begins, or matches as a glob."""
    wanted, named = text.removeprefix("="), list(named)
    for fits in (str.__eq__, str.startswith, fnmatchcase)[: 3 if wanted == text else 1]:
        if found := [thing for name, thing in named if fits(name, wanted)]:
            return found[0] if len(found) == 1 else None
    return None


def _offset(text: str) -> int | None:
    found = _OFFSET.fullmatch(text)
    return int(found[1] + (found[2] or "1")) if found else None


def neighbour(pane: Pane, way: str) -> Pane | None:
    """Of several, the one that was selected last."""
    window = pane.window
    boxes = window.layout.boxes()
    near = finding.beside(window.layout, {each: boxes[each] for each in window.panes}, pane, way)
    return max(near, key=lambda each: each.selected_at, default=None)


class _Finder:
    def __init__(self, state: State, wants_place: bool) -> None:
        self._state = state
        self._wants_place = wants_place

    def session(self, text: str) -> Session | None:
        sessions, bare = self._state.sessions, text.removeprefix("=")
        if bare.startswith("$"):
            return next((session for session in sessions if f"${session.id}" == bare), None)
        by_client = (client.session for client in self._state.clients if client.name in (bare, f"/dev/{bare}"))
        return self._state.named(bare) or next(by_client, None) or _by_name(((s.name, s) for s in sessions), text)

    def window(self, current: Target, text: str, is_surely_window: bool) -> Target | None:
        if text.startswith("@"):
            window = next((window for window in self._state.windows() if f"@{window.id}" == text), None)
            found = self._state.locate(window) if window else None
            return found._replace(place=found.link.index) if found else None
        if (found := self.window_in(current.session, text)) or is_surely_window:
            return found
        session = self.session(text)
        return Target.of(session) if session else None

    def window_in(self, session: Session, text: str) -> Target | None:
        links, text = session.links, _WORDS.get(text, text)
        index = integer(text.removeprefix("=")) if text.removeprefix("=").isdecimal() else None
        if text.startswith("@"):
            link = next((link for link in (session.current, *links) if f"@{link.window.id}" == text), None)
        elif (offset := _offset(text)) is not None:
            index = session.current.index + offset
            link = None if self._wants_place else links[(links.index(session.current) + offset) % len(links)]
        elif text in ("!", "^", "$"):
            link = {"!": next(iter(session.visited), None), "^": links[0], "$": links[-1]}[text]
        elif not (link := session.at(index)) and not (self._wants_place and index is not None):
            names = (Scope(self._state, Target.of(session, link)).lookup("window_name") or "" for link in links)
            link = _by_name(zip(names, links, strict=True), text)
        if link:
            return Target.of(session, link)._replace(place=link.index)
        is_place = self._wants_place and index is not None and 0 <= index <= MAX_INT
        return Target.of(session, session.at(index))._replace(place=index) if is_place else None

    def pane(self, current: Target, text: str, is_surely_pane: bool, session: Session | None) -> Target | None:
        if text.startswith("%"):
            pane = next((pane for pane in self._state.panes() if f"%{pane.id}" == text), None)
            if pane and session:
                link = session.link_of(pane.window)
                return Target(session, link, pane) if link else None
            return self._state.locate(pane.window, pane) if pane else None
        found = self.pane_in(current, text)
        return found if found or is_surely_pane or text.startswith("=") else self.window(current, text, False)

    def pane_in(self, target: Target, text: str) -> Target | None:
        window, panes, text = target.window, target.window.panes, _WORDS.get(text, text)
        if text == "!":
            pane = window.last
        elif (offset := _offset(text)) is not None:
            pane = panes[(panes.index(window.active) + offset) % len(panes)]
        elif text in _NEIGHBOURS:
            pane = neighbour(window.active, _NEIGHBOURS[text])
        elif (position := text.strip("{}").lower()) in finding.POSITIONS:
            pane = finding.at_point(window.visible_boxes, *finding.point_of(position, window.layout))
        else:
            pane = next((pane for pane in panes if text == f"%{pane.id}" or integer(text) == pane.index), None)
        return target._replace(pane=pane) if pane else None
