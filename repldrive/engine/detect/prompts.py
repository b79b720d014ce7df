"""What the text at the cursor is: a prompt, the same prompt as before, a continuation or a question."""

from __future__ import annotations

import re
from functools import lru_cache

from repldrive.constants import READY_GLYPH
from repldrive.engine.detect.facts import Facts, Stance
from repldrive.engine.detect.page import Page
from repldrive.engine.text.echo import Typed, squash
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity

#: Characters at the end of a text that are looked for on the screen.
TAIL = 24
#: Seconds of quiet after which a program that watches the terminal is taken to have nothing more to say.
POLLING_HOLD = 0.05

# "+ ", "?- ", "irb:2* ": no sentence or question ends like that.
_ENDS_IN_SYMBOL = re.compile(r"[^\w\s:?.,!…] *$").search
# A pager's line, or any other of several words.
_IS_SENTENCE = re.compile(r"--\s*$|\w\s+\w+\s+\w|(?:\S+\s+){4}\S").search
_INDENT = re.compile(r"(?<=\S ) +$")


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
    if not found and _may_misplace_cursor(facts):
        found = _like(stance.prompt).search(facts.page.lines[facts.page.cursor_y].rstrip(" ") + " ")
    if found and found.start() and set(line[: found.start()]) <= set(stance.prompt.strip()):  # ">> " after "> "
        return line
    return found[0] if found else None


def _may_misplace_cursor(facts: Facts) -> bool:
    """An editor does not know of output on its first row, and a console may count a wide character as one cell."""
    return has_new_editor(facts) or (facts.terminal.canonical is None and not facts.page.before_cursor.isascii())


def is_at_prompt(facts: Facts) -> bool:
    page = facts.page
    terminal = facts.terminal
    if familiar(facts) and (page.cursor_ends_row or _may_misplace_cursor(facts)):
        return True
    if not page.cursor_ends_row or _is_foreign(facts):
        return False
    row = page.before_cursor if terminal.canonical else _INDENT.sub("", page.before_cursor)
    if search(facts.profile.prompt, row):
        return True
    # A line editor draws nothing but prompts, and a second prompt is commonly as wide as the first.
    is_likely = terminal.line_editor or len(row) == len(facts.last_prompt or "")
    is_waiting = terminal.activity is Activity.POLLING and (terminal.canonical or facts.stance is None)
    return (is_likely or (is_waiting and has_same_reader(facts))) and could_be_prompt(facts)


def _is_foreign(facts: Facts) -> bool:
    """A REPL whose prompts are known shows some other. That is a question, unless it comes back once answered."""
    page, stance = facts.page, facts.stance
    if not (facts.profile.fixed_prompt and stance and stance.foreground == facts.terminal.foreground):
        return False
    if facts.typed and facts.typed.prompt == page.before_cursor and search(facts.profile.prompt, page.before_cursor):
        return False
    known = (profile.signature for profile in facts.programs.profiles.values() if not profile.input_box)
    text = page.up_to_cursor
    return not (search(facts.profile.editor_prompt, page.before_cursor) or any(search(sign, text) for sign in known))


def could_be_prompt(facts: Facts) -> bool:
    page = facts.page
    return is_short(facts) and bool(_ENDS_IN_SYMBOL(page.before_cursor)) and not is_at_question(facts)


def is_short(facts: Facts) -> bool:
    return facts.page.cursor_ends_row and not (_IS_SENTENCE(facts.page.before_cursor) or _is_foreign(facts))


def is_at_question(facts: Facts) -> bool:
    return facts.page.cursor_ends_row and bool(search(facts.profile.question, facts.page.before_cursor))


def is_at_continuation(facts: Facts) -> bool:
    """The same reader shows its continuation prompt, straight after the line that it was given."""
    page, typed = facts.page, facts.typed
    if not page.cursor_ends_row or is_on_entered_line(facts):
        return False
    if not (_shows_continuation(facts) or _wants_next_line(facts)):
        return False
    if page.takes_paste and page.edit_ended < facts.entered_version:
        return True
    return facts.entered_version >= 0 and _tail(typed) in _above_cursor(page)[-4 * TAIL :]


def _shows_continuation(facts: Facts) -> bool:
    return bool(search(facts.profile.continuation, facts.page.before_cursor)) and keeps_stance(facts)


def _wants_next_line(facts: Facts) -> bool:
    """Many REPLs have no continuation prompt, or one that nothing describes. They read on, and have said nothing."""
    terminal, row = facts.terminal, facts.page.before_cursor
    if not facts.has_more_lines or facts.profile.fixed_prompt or (facts.stance and facts.stance.is_marked):
        return False
    if terminal.activity is Activity.POLLING:
        is_waiting = facts.quiet_for >= POLLING_HOLD and (terminal.canonical or could_be_prompt(facts))
    else:
        is_waiting = terminal.activity is Activity.READING
    is_first_prompt = familiar(facts) or is_at_own_prompt(facts)
    return is_waiting and has_same_reader(facts) and not is_first_prompt and (not row.strip() or could_be_prompt(facts))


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
    if is_on_entered_line(facts) and page.line_before_cursor.startswith(typed.prompt + " "):  # an indented echo
        return False
    row, prompt = squash(page.before_cursor), squash(typed.prompt)
    return row == prompt or not (prompt + squash(typed.text[: 2 * len(page.before_cursor)])).startswith(row)


def is_on_entered_line(facts: Facts) -> bool:
    page, typed = facts.page, facts.typed
    if typed is None or facts.has_draft or page.full_screen or page.cleared >= facts.entered_version:
        return False
    # After an echo that ends at the margin, readline lets the terminal wrap, and writes no newline.
    has_wrapped = page.line_before_cursor != page.before_cursor
    return page.cursor_line == typed.line and not (has_wrapped and _above_cursor(page).endswith(_tail(typed)))


def _above_cursor(page: Page) -> str:
    return squash("".join(page.lines[: page.cursor_y]))


def _tail(typed: Typed | None) -> str:
    return squash(typed.text.rstrip().rpartition("\n")[2])[-TAIL:] if typed else ""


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
    has_accepted = page.edit_ended >= facts.entered_version >= 0
    return is_editing and has_accepted and edit_began_below(facts) and has_same_reader(facts)


def edit_began_below(facts: Facts) -> bool:
    """A wrapper such as rlwrap begins again at once, on the line that it has just passed on."""
    return facts.typed is None or facts.edit_line != facts.typed.line or facts.page.cleared >= facts.entered_version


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
