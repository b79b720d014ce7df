"""Tells a question that a caller can have meant to answer from one that came while its command waited."""

from __future__ import annotations

from repldrive.constants import PROMPT_SETTLE
from repldrive.engine.detect import prompts
from repldrive.engine.detect.facts import Facts
from repldrive.engine.detect.page import Page
from repldrive.engine.io.observer import Look
from repldrive.engine.runtime import clock
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.protocol.results import Phase


class CallersView:
    """The screen at the time of a call."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._cursor_row_version = page.row_version(page.cursor_y)
        self._called_at = clock.now()

    def has_missed_question(self, look: Look) -> bool:
        facts, then, now = look.facts, self._page, look.facts.page
        if not _asks(look):
            return False
        if now.full_screen:
            return not then.full_screen
        if not now.before_cursor.strip():
            return self._has_missed_bare_read(facts)
        was_unanswered = bool(then.before_cursor.strip()) and self._cursor_row_version > facts.entered_version
        is_same = now.cursor_line == then.cursor_line and now.line_before_cursor.startswith(then.line_before_cursor)
        return not (was_unanswered and is_same)

    def _has_missed_bare_read(self, facts: Facts) -> bool:
        """There is no prompt at the cursor: the question is the line above, or it is a reader such as `cat`."""
        page, typed = facts.page, facts.typed
        above = page.lines[page.last_y]
        is_echo = typed is not None and squash(above).endswith(squash(typed.text)[-prompts.TAIL :])
        has_spoken = page.text != self._page.text and not is_echo
        if typed is not None and not typed.prompt and not typed.ahead:  # such a reader took the last line too
            return has_spoken and bool(search(facts.profile.question, above + " "))
        was_on_screen = page.text == self._page.text and bool(above) and not is_echo
        return has_spoken or not (was_on_screen or clock.now() - self._called_at < PROMPT_SETTLE)


def _asks(look: Look) -> bool:
    facts, row = look.facts, look.facts.page.before_cursor
    if look.phase is Phase.INPUT:
        return not look.state.is_incomplete
    if look.phase is not Phase.READY or look.state.is_marked or facts.box is not None or facts.entered_version < 0:
        return False
    # A script that is all questions is ready at each of them.
    is_usual = search(facts.profile.prompt, row) or prompts.is_at_own_prompt(facts)
    return prompts.is_at_question(facts) and not (is_usual or (facts.typed and facts.typed.prompt == row))
