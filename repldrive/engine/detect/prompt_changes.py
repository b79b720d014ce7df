"""Conditions on a REPL that is not at its usual prompt, where no profile says what that means.

Such a turn is not over until something shows that it is.
"""

from __future__ import annotations

from repldrive.engine.detect import prompt_text, prompts
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.verdict import Wants
from repldrive.engine.runtime import timing
from repldrive.process.interface import Activity


def asks_for_rest(seen: Observation) -> bool:
    page, last, typed = seen.page, seen.last_prompt, seen.typed
    if not (last and last.text and typed and _is_same_repl(seen)) or seen.has_draft or seen.has_had_no_input_since:
        return False
    if seen.profile.fixed_prompt or not (page.cursor_ends_row and prompts.keeps_modes(seen)):
        return False
    row, is_silent = page.before_cursor, prompts.has_said_nothing(seen)
    if prompts.is_on_entered_line(seen) or (row and page.row_version(page.cursor_y) <= seen.entered_version):
        return False
    if not row.strip():
        return is_silent and _reads_on(seen, last.text)
    if seen.profile.continuation:
        return False
    if row == last.text:  # erl shows the same number again
        return is_silent and seen.counts_commands and bool(typed.text.strip())
    if prompt_text.is_quoted_in(typed.text, row) or prompt_text.is_set_by(typed.text, row):
        return False
    if any(prompt_text.like(known).match(row) for known in seen.known_prompts):
        return False
    return prompt_text.is_second_prompt(last.text, row, follows_output=not is_silent)


def _reads_on(seen: Observation, usual: str) -> bool:
    """With no second prompt at all: it indents the line as far as the first, or the text is plainly open."""
    terminal = seen.terminal
    indent = len(seen.page.before_cursor)
    if indent == len(usual) or (indent > len(usual) and not terminal.canonical):
        return True
    is_waiting = terminal.activity is Activity.READING or (terminal.canonical and terminal.is_watched)
    return prompt_text.is_left_open(seen.entered_text) and bool(is_waiting or seen.quiet_for >= timing.SILENCE)


def second_prompt_wants(seen: Observation) -> Wants:
    """It may be the start of some other text."""
    hold = timing.SHORT_PAUSE if seen.has_more_lines else timing.PROMPT_HOLD
    is_whole = seen.terminal.activity is Activity.READING or seen.quiet_for >= hold
    return Wants.REST_OF_COMMAND if is_whole else Wants.NOTHING_YET


def has_printed_at_prompt(seen: Observation) -> bool:
    """A timer or a job has moved the cursor off the prompt, and the editor is still waiting there."""
    page, last, terminal = seen.page, seen.last_prompt, seen.terminal
    if not (seen.has_had_no_input_since and last and last.text and _is_same_repl(seen)):
        return False
    if (last.line_editor, last.takes_paste) != (terminal.line_editor, page.takes_paste) or not page.cursor_visible:
        return False
    if page.lines[page.cursor_y].strip():
        return False
    if terminal.activity is Activity.READING or terminal.line_editor or page.takes_paste:
        return True
    # What passed for the prompt may have been output, or a banner.
    return seen.entered_version >= 0 and seen.quiet_for >= (timing.SETTLE if terminal.is_watched else timing.SILENCE)


def _is_same_repl(seen: Observation) -> bool:
    is_marked = seen.last_prompt is not None and seen.last_prompt.is_marked
    is_described = is_marked or seen.knows_its_prompt or seen.is_agent
    return not (is_described or seen.page.full_screen) and prompts.has_same_reader(seen)
