"""What the text at the cursor is: a prompt, the same prompt as before, a continuation or a question."""

from __future__ import annotations

import re
from functools import lru_cache

from repldrive.constants import READY_GLYPH
from repldrive.engine.echo import squash
from repldrive.engine.facts import Facts, Stance
from repldrive.engine.page import Page
from repldrive.engine.patterns import search

#: Characters at the end of a text that are looked for on the screen.
TAIL = 24

# "+ ", "?- ", "irb:2* ": no sentence or question ends like that.
_ENDS_IN_SYMBOL = re.compile(r"[^\w\s:?.,!…] ?$").search


@lru_cache(64)
def _like(prompt: str) -> re.Pattern[str]:
    """A prompt may count its commands, or show the time."""
    return re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", prompt))) + r"\Z")


def familiar(facts: Facts) -> str | None:
    """The last prompt, as it stands at the cursor again, maybe after output that has no final newline."""
    stance, line = facts.stance, facts.page.line_before_cursor
    if not (stance and stance.prompt and stance.foreground == facts.terminal.foreground):
        return None
    found = _like(stance.prompt).search(line)
    if not found and line != facts.page.before_cursor:  # an editor misplaces the cursor in a prompt that has wrapped
        found = _like(stance.prompt).search(line.rstrip(" ") + " ")
    if found and found.start() and set(line[: found.start()]) <= set(stance.prompt.strip()):  # ">> " after "> "
        return line
    return found[0] if found else None


def is_at_prompt(facts: Facts) -> bool:
    page = facts.page
    if not page.cursor_ends_row:
        return False
    if familiar(facts) or search(facts.profile.prompt, page.before_cursor):
        return True
    # A line editor draws nothing but prompts, and a second prompt is commonly as wide as the first.
    is_likely = facts.terminal.line_editor or len(page.before_cursor) == len(facts.last_prompt or "")
    return is_likely and could_be_prompt(facts)


def could_be_prompt(facts: Facts) -> bool:
    page = facts.page
    return page.cursor_ends_row and bool(_ENDS_IN_SYMBOL(page.before_cursor)) and not is_at_question(facts)


def is_at_question(facts: Facts) -> bool:
    return facts.page.cursor_ends_row and bool(search(facts.profile.question, facts.page.before_cursor))


def is_at_continuation(facts: Facts) -> bool:
    """The same reader shows its continuation prompt, straight after the line that it was given."""
    page, typed = facts.page, facts.typed
    if not (search(facts.profile.continuation, page.before_cursor) and keeps_stance(facts) and page.cursor_ends_row):
        return False
    if page.takes_paste and page.edit_ended < facts.entered_version:
        return True
    tail = squash(typed.text.rstrip().rpartition("\n")[2])[-TAIL:] if typed else ""
    return facts.entered_version >= 0 and tail in squash("".join(page.lines[: page.cursor_y]))[-4 * TAIL :]


def is_at_own_prompt(facts: Facts) -> bool:
    """By the profile's `ready`. In a scrolling program only the last row counts, or an old prompt would."""
    page = facts.page
    anywhere = page.full_screen or not page.cursor_visible
    start = 0
    while start <= len(page.text) and (found := search(facts.profile.ready, page.text, start)):
        y = page.row_of(max(found.end() - 1, 0))
        if anywhere and page.version > facts.entered_version:
            return True
        if y == page.cursor_y and cursor_row_is_new(facts):
            return True
        if y == page.last_y != page.cursor_y and page.row_version(y) > facts.entered_version:
            if not (facts.typed and squash(page.lines[y]).endswith(squash(facts.typed.text))):
                return True
        start = max(found.end(), start + 1)
    return bool(search(facts.profile.ready, page.before_cursor)) and cursor_row_is_new(facts)


def is_lone_glyph(page: Page, y: int) -> bool:
    return page.solid(y).strip() == READY_GLYPH


def cursor_row_is_new(facts: Facts) -> bool:
    """It was drawn after the last Enter, and is not the old prompt with an echo arriving behind it."""
    page, typed = facts.page, facts.typed
    if page.row_version(page.cursor_y) <= facts.entered_version:
        return False
    if typed is None:
        return True
    row, prompt = squash(page.before_cursor), squash(typed.prompt)
    return row == prompt or not (prompt + squash(typed.text[: 2 * len(page.before_cursor)])).startswith(row)


def is_on_entered_line(facts: Facts) -> bool:
    page, typed = facts.page, facts.typed
    if typed is None or facts.has_draft or page.full_screen or page.cleared >= facts.entered_version:
        return False
    return page.cursor_line == typed.line and page.line_before_cursor == typed.prompt


def has_same_reader(facts: Facts) -> bool:
    stance, terminal = facts.stance, facts.terminal
    return stance is None or (stance.foreground, stance.canonical) == (terminal.foreground, terminal.canonical)


def keeps_stance(facts: Facts) -> bool:
    """The program stands as it did at its last prompt, whatever the text."""
    stance, page = facts.stance, facts.page
    if stance is None:
        return True
    is_drawn_alike = page.takes_paste >= stance.takes_paste and not (stance.ends_in_control and page.just_drew)
    return has_same_reader(facts) and is_drawn_alike


def has_new_editor(facts: Facts) -> bool:
    """The same program has accepted a text, and has since begun to edit another."""
    page = facts.page
    is_editing = page.takes_paste and page.cursor_visible and not (page.full_screen or facts.terminal.canonical)
    return is_editing and page.edit_ended >= facts.entered_version >= 0 and has_same_reader(facts)


def stance_at(facts: Facts, is_marked: bool) -> Stance:
    """For a program that is ready."""
    page, terminal, last = facts.page, facts.terminal, facts.stance
    prompt = familiar(facts) or page.before_cursor
    # What stands at the cursor of a program that has no prompt is output.
    is_promptless = last is not None and not last.prompt and has_same_reader(facts)
    if not prompt.strip() or (is_promptless and not (is_at_prompt(facts) or is_at_question(facts))):
        prompt = ""
    return Stance(
        prompt,
        terminal.foreground,
        terminal.canonical,
        terminal.line_editor,
        page.takes_paste,
        not page.just_drew,
        is_marked,
    )
