"""What the text at the cursor is: a prompt, the same prompt as before, a continuation, a question or a password."""

from __future__ import annotations

import re

from repldrive.constants import READY_GLYPH
from repldrive.engine.detect import prompt_text
from repldrive.engine.detect.observation import Observation, Prompt
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.prompt_text import like
from repldrive.engine.runtime import timing
from repldrive.engine.text.echo import Typed, squash
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity, ConsoleMode

#: Characters at the end of a text that are looked for on the screen.
TAIL = 24

# "+ ", "?- ", "irb:2* ": no sentence or question ends like that.
_ENDS_IN_SYMBOL = re.compile(r"[^\w\s:?.,!…] *$").search
# A pager's line, or any other of several words.
_IS_SENTENCE = re.compile(r"--\s*$|\w\s+\w+\s+\w|(?:\S+\s+){4}\S").search
_INDENT = re.compile(r"(?<=\S ) +$")
# A piece of a banner: "####", "# Welcome #", "*** ".
_IS_BANNER = re.compile(r"([#*=~_-])\1\1 *$|^ *([#*|=│┃║]).*\s\2+ *$").search
# "(venv) " or "(node@host)", which a prompt may gain.
_IS_TAG = re.compile(r"\([a-zA-Z][\w@.:-]*\) ?").fullmatch


def usual_prompt_at_cursor(seen: Observation) -> str | None:
    """The last prompt, as it stands at the cursor again, maybe after output that has no final newline."""
    last, line = seen.last_prompt, seen.page.line_before_cursor
    if not (last and last.text and last.foreground == seen.terminal.foreground):
        return None
    if line == last.text:
        return line
    found = like(last.text).search(line)
    if not found and line != seen.page.before_cursor:  # an editor misplaces the cursor in a prompt that has wrapped
        found = like(last.text).search(line.rstrip(" ") + " ")
    if not found and _may_misplace_cursor(seen):
        found = like(last.text).search(seen.page.lines[seen.page.cursor_y].rstrip(" ") + " ")
    if found and found.start() and _is_part_of_prompt(seen, line[: found.start()], line):
        return line
    return found[0] if found else None


def _is_part_of_prompt(seen: Observation, before: str, line: str) -> bool:
    """Of what stands before the usual one, and might be output: as in ">> " after "> "."""
    if set(before) <= set((seen.prompt_text or "").strip()) or prompt_text.is_set_by(seen.entered_text, line):
        return True
    return bool(_IS_TAG(before)) and before.strip() not in seen.entered_text and not seen.profile.fixed_prompt


def has_come_back(seen: Observation) -> bool:
    """The prompt at which the last line was typed is at the cursor again."""
    asked = seen.typed and seen.typed.prompt
    return bool(asked and like(asked).match(seen.page.before_cursor)) and is_at_prompt(seen)


def _may_misplace_cursor(seen: Observation) -> bool:
    """An editor does not know of output on its first row, and a console may count a wide character as one cell."""
    return has_new_editor(seen) or (seen.terminal.canonical is None and not seen.page.before_cursor.isascii())


def is_at_prompt(seen: Observation) -> bool:
    page = seen.page
    terminal = seen.terminal
    if usual_prompt_at_cursor(seen) and (page.cursor_ends_row or _may_misplace_cursor(seen)):
        return True
    if not page.cursor_ends_row or _is_none_of_its_prompts(seen):
        return False
    row = page.before_cursor if terminal.canonical else _INDENT.sub("", page.before_cursor)
    if _IS_BANNER(row):
        return False
    if search(seen.profile.prompt, row) or _is_changed_prompt(seen):
        return True
    # A line editor draws nothing but prompts, and a second prompt is commonly as wide as the first.
    is_likely = terminal.line_editor or len(row) == len(seen.prompt_text or "")
    is_waiting = terminal.activity is Activity.POLLING and (terminal.canonical or seen.last_prompt is None)
    return (is_likely or (is_waiting and has_same_reader(seen))) and could_be_prompt(seen)


def _is_changed_prompt(seen: Observation) -> bool:
    """The command has set it; or it ends as the usual one does, as `db D ` after `memory D `."""
    row, usual = seen.page.before_cursor, seen.prompt_text
    if not (usual and keeps_modes(seen)) or seen.has_draft or is_on_entered_line(seen):
        return False
    if prompt_text.is_set_by(seen.entered_text, row):
        return row.endswith(" ") or bool(_ENDS_IN_SYMBOL(row))
    is_alike = row.endswith(prompt_text.ending(usual)) and row.count(" ") <= usual.count(" ")
    return is_alike and any(map(str.isalpha, row)) and not is_at_question(seen)


def is_worth_learning(seen: Observation) -> bool:
    """Of what a program has fallen silent at. A line editor's prompt may be mere words, as duckdb's is."""
    row, terminal = seen.page.before_cursor, seen.terminal
    is_words = is_short(seen) and bool(row.strip()) and row.endswith(" ") and not row.endswith(". ")
    has_come_back = seen.typed is not None and seen.typed.prompt == row
    is_shown = has_come_back or terminal.canonical is False or is_at_question(seen)
    return is_at_prompt(seen) or could_be_prompt(seen) or (is_words and is_shown)


def is_at_new_prompt(seen: Observation) -> bool:
    return cursor_row_is_new(seen) and is_at_prompt(seen)


def _is_none_of_its_prompts(seen: Observation) -> bool:
    """A REPL whose prompts are known shows some other. That is a question, unless it comes back once answered."""
    page, last = seen.page, seen.last_prompt
    if not (seen.profile.fixed_prompt and last and last.foreground == seen.terminal.foreground):
        return False
    if seen.typed and seen.typed.prompt == page.before_cursor and search(seen.profile.prompt, page.before_cursor):
        return False
    if prompt_text.is_set_by(seen.entered_text, page.before_cursor):
        return False
    # A shell that it starts has a process group of its own, so here "Amount in $ " is no shell's prompt.
    kinds = ("repl", "shell") if seen.terminal.may_be_relay or last.foreground is None else ("repl",)
    known = (profile.signature for profile in seen.programs.profiles.values() if profile.kind in kinds)
    text = page.up_to_cursor
    return not (search(seen.profile.editor_prompt, page.before_cursor) or any(search(sign, text) for sign in known))


def could_be_prompt(seen: Observation) -> bool:
    page = seen.page
    is_shaped = _ENDS_IN_SYMBOL(page.before_cursor) and not _IS_BANNER(page.before_cursor)
    return is_short(seen) and bool(is_shaped) and not is_at_question(seen)


def is_short(seen: Observation) -> bool:
    return seen.page.cursor_ends_row and not (_IS_SENTENCE(seen.page.before_cursor) or _is_none_of_its_prompts(seen))


def is_at_question(seen: Observation) -> bool:
    return seen.page.cursor_ends_row and bool(search(seen.profile.question, seen.page.before_cursor))


def is_at_continuation(seen: Observation) -> bool:
    """The same reader shows its continuation prompt, straight after the line that it was given."""
    page, typed = seen.page, seen.typed
    if not page.cursor_ends_row or is_on_entered_line(seen):
        return False
    if not (_shows_continuation(seen) or _wants_next_line(seen)):
        return False
    if page.takes_paste and page.edit_ended < seen.entered_version:
        return True
    return seen.entered_version >= 0 and tail_of(typed) in _above_cursor(page)[-4 * TAIL :]


def is_at_new_continuation(seen: Observation) -> bool:
    return is_at_continuation(seen) and (cursor_row_is_new(seen) or not seen.page.before_cursor)


def _shows_continuation(seen: Observation) -> bool:
    return bool(search(seen.profile.continuation, seen.page.before_cursor)) and keeps_modes(seen)


def _wants_next_line(seen: Observation) -> bool:
    """Many REPLs have no continuation prompt, or one that nothing describes. They read on, and have said nothing."""
    terminal, row = seen.terminal, seen.page.before_cursor
    if not seen.has_more_lines or seen.profile.fixed_prompt or (seen.last_prompt and seen.last_prompt.is_marked):
        return False
    if terminal.activity is Activity.POLLING:
        is_waiting = seen.quiet_for >= timing.SHORT_PAUSE and (terminal.canonical or could_be_prompt(seen))
    else:
        is_waiting = terminal.activity is Activity.READING
    is_first_prompt = usual_prompt_at_cursor(seen) or matches_profile_ready(seen)
    return is_waiting and has_same_reader(seen) and not is_first_prompt and (not row.strip() or could_be_prompt(seen))


def matches_profile_ready(seen: Observation) -> bool:
    """By the profile's `ready`. In a scrolling program only the last row counts, or an old prompt would."""
    page = seen.page
    if seen.profile.ready is None:
        return False
    anywhere = page.full_screen or not page.cursor_visible
    start = 0
    while start <= len(page.text) and (found := search(seen.profile.ready, page.text, start)):
        y = page.row_of(max(found.end() - 1, 0))
        if anywhere and page.version > seen.entered_version:
            return True
        if y == page.cursor_y and cursor_row_is_new(seen):
            return True
        if y == page.last_y != page.cursor_y and page.row_version(y) > seen.entered_version:
            if not (seen.typed and squash(page.lines[y]).endswith(squash(seen.typed.text))):
                return True
        start = max(found.end(), start + 1)
    return bool(search(seen.profile.ready, page.before_cursor)) and cursor_row_is_new(seen)


def reads_hidden_line(seen: Observation) -> bool:
    terminal = seen.terminal
    if not terminal.hides_line or terminal.unread:
        return False
    is_own_prompt = seen.page.before_cursor == seen.prompt_text  # after `stty -echo`
    return asks_for_password(seen) or not (
        is_own_prompt or terminal.activity is Activity.WORKING or terminal.is_computing
    )


def masks_a_password(seen: Observation) -> bool:
    """Behind ssh, or with a program that masks by itself, the terminal is raw and only the words tell."""
    terminal = seen.terminal
    is_excluded = terminal.canonical or terminal.line_editor or terminal.activity is Activity.WORKING
    return not is_excluded and asks_for_password(seen)


def asks_for_password(seen: Observation) -> bool:
    return bool(search(seen.profile.password, seen.page.before_cursor)) and cursor_row_is_new(seen)


def shows_draft(seen: Observation) -> bool:
    """Text that has not been entered stands before the cursor."""
    tail = tail_of(seen.typed) if seen.has_draft else ""
    return bool(tail) and squash(seen.page.line_before_cursor).endswith(tail)


def is_scripts_question(seen: Observation) -> bool:
    """Of what has passed for a prompt: a script that is all questions is ready at each of them."""
    row = seen.page.before_cursor
    is_usual = search(seen.profile.prompt, row) or matches_profile_ready(seen)
    return seen.box is None and is_at_question(seen) and not (is_usual or (seen.typed and seen.typed.prompt == row))


def shows_edited_line(seen: Observation, is_marked: bool) -> bool:
    """What keys such as Up and Backspace have left, only the screen can tell."""
    page = seen.page
    if is_marked and seen.bare_prompt:
        # A redraw drops any output that stood before the prompt, and a job's notice leaves the cursor on an empty row.
        return not (page.cursor_ends_row and like(page.before_cursor).search(seen.bare_prompt))
    # The keys may have come ahead of this prompt, which need not be the same as the last.
    shows_last_prompt = seen.prompt_text is not None and seen.prompt_text in page.line_before_cursor
    return seen.has_loose_keys and shows_last_prompt and not (page.cursor_ends_row and usual_prompt_at_cursor(seen))


def shows_ctrl_c(page: Page) -> bool:
    """Its echo is just before the cursor, or the cursor has gone back along the line."""
    return "^C" in page.line_before_cursor[-2:] + page.lines[page.cursor_y][len(page.before_cursor) :]


def starts_with_glyph(seen: Observation) -> bool:
    """A script that stands in for an agent may print its glyph, and never read."""
    is_untried = not (seen.has_had_input or seen.awaits_first_mark) and seen.box is None
    return is_untried and has_lone_glyph(seen) and not seen.looks_busy


def has_lone_glyph(seen: Observation) -> bool:
    page = seen.page
    rows = enumerate(page.lines) if READY_GLYPH in page.text else ()
    return any(is_lone_glyph(page, y) for y, line in rows if READY_GLYPH in line)


def is_lone_glyph(page: Page, y: int) -> bool:
    return page.solid(y).strip() == READY_GLYPH


def cursor_row_is_new(seen: Observation) -> bool:
    """It was drawn after the last Enter, and is not the old prompt with an echo arriving behind it."""
    page, typed = seen.page, seen.typed
    if page.row_version(page.cursor_y) <= seen.entered_version:
        return False
    if typed is None:
        return True
    if is_on_entered_line(seen) and page.line_before_cursor.startswith(typed.prompt + " "):  # an indented echo
        return False
    row, prompt = squash(page.before_cursor), squash(typed.prompt)
    return row == prompt or not (prompt + squash(typed.text[: 2 * len(page.before_cursor)])).startswith(row)


def is_on_entered_line(seen: Observation) -> bool:
    page, typed = seen.page, seen.typed
    if typed is None or seen.has_draft or page.full_screen or page.cleared >= seen.entered_version:
        return False
    # After an echo that ends at the margin, readline lets the terminal wrap, and writes no newline.
    has_wrapped = page.line_before_cursor != page.before_cursor
    return page.cursor_line == typed.line and not (has_wrapped and _above_cursor(page).endswith(tail_of(typed)))


def has_said_nothing(seen: Observation) -> bool:
    """The echo of the last line is all that there is above the cursor."""
    return _above_cursor(seen.page).endswith(tail_of(seen.typed))


def is_earlier(seen: Observation, y: int) -> bool:
    """The row belongs to a command, a question or a menu that has been dealt with."""
    page, prompt, typed = seen.page, seen.prompt_text, seen.typed
    if prompt is not None and page.lines[y].startswith(prompt):
        return True
    if page.lines[y] and page.row_version(y) <= seen.dealt_with_version:
        return True
    if seen.has_draft or seen.is_agent or page.full_screen or y >= page.cursor_y or page.line_of(y) > seen.entered_line:
        return False
    if tail := tail_of(typed):
        return squash(page.lines[y]).endswith(tail)
    return page.line_of(y) == seen.entered_line and page.row_version(y) <= seen.entered_version  # as for a password


def _above_cursor(page: Page) -> str:
    return squash("".join(page.lines[: page.cursor_y]))


def tail_of(typed: Typed | None) -> str:
    return squash(typed.text.rstrip().rpartition("\n")[2])[-TAIL:] if typed else ""


def has_same_reader(seen: Observation) -> bool:
    last, terminal = seen.last_prompt, seen.terminal
    return last is None or (last.foreground, last.canonical) == (terminal.foreground, terminal.canonical)


def keeps_modes(seen: Observation) -> bool:
    """The terminal is as it was at the last prompt, whatever the text."""
    last, page = seen.last_prompt, seen.page
    if last is None:
        return True
    is_drawn_alike = page.takes_paste >= last.takes_paste and not (last.ends_in_control and page.just_drew)
    return has_same_reader(seen) and is_drawn_alike


def has_new_editor(seen: Observation) -> bool:
    """The same program has accepted a text, and has since begun to edit another."""
    page = seen.page
    is_editing = page.takes_paste and page.cursor_visible and not (page.full_screen or seen.terminal.canonical)
    has_accepted = page.edit_ended >= seen.entered_version >= 0
    return is_editing and has_accepted and edit_began_below(seen) and has_same_reader(seen)


def edit_began_below(seen: Observation) -> bool:
    """A wrapper such as rlwrap begins again at once, on the line that it has just passed on."""
    return seen.typed is None or seen.edit_line != seen.typed.line or seen.page.cleared >= seen.entered_version


def prompt_at(seen: Observation, is_marked: bool) -> Prompt:
    """What to remember of a program that is ready."""
    page, terminal, last = seen.page, seen.terminal, seen.last_prompt
    prompt = usual_prompt_at_cursor(seen) or page.before_cursor
    # What stands at the cursor of a program that has no prompt is output.
    is_promptless = last is not None and not last.text and has_same_reader(seen)
    if not prompt.strip() or (is_promptless and not (is_at_prompt(seen) or is_at_question(seen))):
        prompt = ""
    return Prompt(
        prompt,
        terminal.foreground,
        terminal.canonical,
        terminal.line_editor,
        page.takes_paste,
        not page.just_drew,
        is_marked,
        terminal.console is ConsoleMode.RAW,
    )
