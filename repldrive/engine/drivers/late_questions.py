"""Tells a question that a caller can have meant to answer from one that came while its command waited."""

from __future__ import annotations

from repldrive.engine.detect import prompts, questions
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search


class CallersView:
    """The screen at the time of a call."""

    def __init__(self, page: Page, now: float) -> None:
        self._page = page
        self._cursor_row_version = page.row_version(page.cursor_y)
        self._called_at = now

    def shows_question(self, seen: Observation) -> bool:
        """The one that is at the cursor now."""
        then, now = self._page, seen.page
        was_unanswered = bool(then.before_cursor.strip()) and self._cursor_row_version > seen.entered_version
        is_same = now.cursor_line == then.cursor_line and now.line_before_cursor.startswith(then.line_before_cursor)
        return was_unanswered and is_same

    def has_missed_question(self, verdict: Verdict) -> bool:
        seen = verdict.seen
        if not _asks(verdict):
            return False
        if seen.page.full_screen:
            return not self._page.full_screen
        if not seen.page.before_cursor.strip() and questions.find_field(seen):
            return seen.page.text != self._page.text
        return not self.shows_question(seen) if seen.page.before_cursor.strip() else self._has_missed_bare_read(seen)

    def _has_missed_bare_read(self, seen: Observation) -> bool:
        """There is no prompt at the cursor: the question is the line above, or it is a reader such as `cat`."""
        page, typed = seen.page, seen.typed
        above = page.lines[page.last_y]
        is_echo = typed is not None and squash(above).endswith(squash(typed.text)[-prompts.TAIL :])
        has_spoken = page.text != self._page.text and not is_echo
        if typed is not None and not typed.prompt and not typed.ahead:  # such a reader took the last line too
            return has_spoken and bool(search(seen.profile.question, above + " "))
        was_on_screen = page.text == self._page.text and bool(above) and not is_echo
        return has_spoken or not (was_on_screen or seen.now - self._called_at < timing.SETTLE)


def _asks(verdict: Verdict) -> bool:
    seen = verdict.seen
    if seen.entered_version < 0 and not (seen.has_hook or seen.has_had_input):
        return False  # whoever starts a program knows its first question
    if verdict.wants is not Wants.COMMAND:
        return verdict.wants is Wants.ANSWER
    return seen.entered_version >= 0 and not verdict.is_marked and prompts.is_scripts_question(seen)
