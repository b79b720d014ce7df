"""Conditions on a pager. Keys are pressed at one unasked, so nothing else may pass for it."""

from __future__ import annotations

import re

from repldrive.engine.detect import prompts
from repldrive.engine.detect.observation import Observation
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity

_WANTS_ENTER = re.compile(r"(?i)^(?!.*space).*\b(?:ret|return|enter)\b").search


def is_waiting(seen: Observation) -> bool:
    page, terminal = seen.page, seen.terminal
    if not shows_prompt(seen) or page.row_version(page.cursor_y) <= seen.entered_version:
        return False
    if terminal.activity is Activity.READING:
        return True
    if terminal.canonical and not terminal.is_watched:
        return seen.quiet_for >= timing.LONG_PAUSE
    # less erases the rest of the row after its ":", which tells that from the start of a line of the text.
    is_whole = page.before_cursor != ":" or not page.just_drew
    return (seen.was_at_pager and is_whole and seen.is_drawn) or seen.quiet_for >= timing.PROMPT_HOLD


def shows_prompt(seen: Observation) -> bool:
    page, row = seen.page, seen.page.before_cursor
    if not row or seen.is_agent or row == seen.prompt_text or prompts.shows_draft(seen):
        return False
    if search(seen.profile.pager, row):
        return not prompts.is_on_entered_line(seen)
    is_less = page.takes_arrows and page.cursor_y == len(page.lines) - 1 and not page.takes_paste
    is_status = page.is_reversed_to_cursor and not (row.endswith("?") or prompts.is_at_question(seen))
    return is_less and not seen.terminal.canonical and (row == ":" or is_status)


def is_at_end(seen: Observation) -> bool:
    return "(END)" in seen.page.before_cursor


def keys_for_next_page(seen: Observation) -> str:
    return "\r" if _reads_a_line(seen) else " "


def keys_to_leave(seen: Observation) -> str:
    return "q\r" if _reads_a_line(seen) else "q"


def _reads_a_line(seen: Observation) -> bool:
    return bool(seen.terminal.canonical or _WANTS_ENTER(seen.page.before_cursor))
