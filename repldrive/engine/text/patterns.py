"""Runs patterns on the loop, where one that backtracks for ever would stop every session."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from repldrive.errors import InputError
from repldrive.protocol.requests import Pattern
from repldrive.protocol.results import Match

#: Seconds for one search, plus the same again for each million characters.
TIME_LIMIT = 0.25
#: Characters of a text whose searches are remembered. The same few rules meet the same prompt at every turn.
SHORT = 256

#: The start and end of text that a match may overlap, but may not lie within.
Span = tuple[int, int]


class Found(NamedTuple):
    match: Match
    #: A pattern has matched into the last line, which has no end yet. More of that line may change the match.
    may_grow: bool
    #: It depends on where that line ends, as that of `\d+` or `ok$` does. Otherwise it counts even once it is erased.
    is_tentative: bool


@lru_cache(256)
def _compiled(source: str, flags: int) -> regex.Pattern[str]:
    try:
        return regex.compile(source, flags | regex.MULTILINE)
    except regex.error as error:
        raise InputError(f"the pattern {source!r} is not valid: {error}") from None


def search(source: str | None, text: str, start: int = 0, flags: int = 0) -> regex.Match[str] | None:
    """`^` and `$` match at each line. A pattern of None never matches."""
    if source is None:
        return None
    return (_search if len(text) > SHORT else _search_short)(source, text, start, flags)


def _search(source: str, text: str, start: int, flags: int) -> regex.Match[str] | None:
    try:
        return _compiled(source, flags).search(text, start, timeout=TIME_LIMIT * (1 + len(text) / 1e6))
    except TimeoutError:
        raise InputError(f"the pattern {source!r} ran for too long; it may backtrack without end") from None


_search_short = lru_cache(512)(_search)


def last_match(source: str | None, text: str) -> regex.Match[str] | None:
    last = found = search(source, text)
    while found and found.end() < len(text):
        found = search(source, text, max(found.end(), found.start() + 1))
        last = found or last
    return last


def message_of(found: regex.Match[str]) -> str:
    """The first group that took part, or else the whole match."""
    return next((group for group in found.groups() if group), found[0]).strip()


def replace(source: str | None, text: str, template: str = "") -> str:
    parts, start = [], 0
    while start < len(text) and (found := search(source, text, start)) and found.end() > start:
        parts += [text[start : found.start()], found.expand(template)]
        start = found.end()
    return "".join(parts) + text[start:]


def earliest(patterns: Sequence[Pattern], text: str, old: Sequence[Span] = ()) -> Found | None:
    """The match that starts first; among equals, that of the pattern listed first."""
    found = [hit for index, pattern in enumerate(patterns) if (hit := _first(index, pattern, text, old))]
    if not found:
        return None
    start, match = min(found, key=lambda hit: hit[0])
    pattern = patterns[match.index]
    may_grow = pattern.flags is not None and start + len(match.text) > text.rfind("\n") + 1
    longer = search(pattern.source, text + text[-1], start, pattern.flags or 0) if may_grow else None
    return Found(match, may_grow, may_grow and not (longer and longer[0] == match.text))


def _first(index: int, pattern: Pattern, text: str, old: Sequence[Span]) -> tuple[int, Match] | None:
    start = 0
    while start <= len(text):
        if pattern.flags is None:
            start = text.find(pattern.source, start)
            if start < 0:
                return None
            match = Match(index, pattern.source, ())
        else:
            found = search(pattern.source, text, start, pattern.flags)
            if found is None:
                return None
            start, match = found.start(), Match(index, found[0], found.groups())
        if not any(first <= start and start + len(match.text) <= last for first, last in old):
            return start, match
        start += 1 if pattern.flags is None else max(len(match.text), 1)
    return None


def describe(patterns: Sequence[Pattern]) -> str:
    return " or ".join(repr(p.source[:200]) if p.flags is None else f"the pattern {p.source[:200]!r}" for p in patterns)
