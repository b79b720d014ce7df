"""Conditions on screens that take no text: menus whose options cannot be read, and programs with no text cursor.

Text is typed only where something shows that it will be taken as text. So these need not know every such screen: what
they miss gets no Enter either, since its text will not have appeared.
"""

from __future__ import annotations

import re

from repldrive.engine.detect import prompts
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.text.echo import squash
from repldrive.process.interface import Activity

#: Rows above the cursor in which a scrolling program's options are looked for.
MAX_OPTION_ROWS = 12

_TICK_BOXES = re.compile(r"(?:([○◯◻☐□]|\( \)|\[ \])|[●◉◼☑☒■]|\([*•]\)|\[[x*✓✔]\]) +\w").findall
_BUTTONS = re.compile(r"(?<!\S)(?:< *\w[\w ]*>|\[ +\w[\w ]* \])(?!\S)").finditer
# "(Y/n)"; "[O]pen, (E)dit"; and the two rows under a question of nano's.
_LISTS_KEYS = re.compile(r"(?i:[\[(]y(?:es)?/no?(?:/[^/\s]+)*[\])])|(?:[\[(]\w[\])]\w.*){2}").search
_ANY_KEY = re.compile(r"(?i)\b(?:press|hit|strike) (?:any|a) key\b").search
_KEYS_BELOW = re.compile(r" ?Y Yes\b.*\n ?N No\b").match


def may_take_only_keys(verdict: Verdict) -> bool:
    """Not where the kernel gathers a line, nor at a prompt that is known to take text."""
    seen = verdict.seen
    if verdict.is_marked or seen.terminal.canonical or not (verdict.takes_text or verdict.wants is Wants.UNKNOWN):
        return False
    if seen.page.before_cursor == seen.prompt_text and not seen.page.full_screen and prompts.keeps_modes(seen):
        return False
    return seen.box is None and not prompts.matches_profile_ready(seen)


def is_surely_waiting(seen: Observation) -> bool:
    """For a program that is only silent. Behind ssh, a test runner that has paused may show ticks and colours too."""
    is_raw_here, is_hidden = _is_raw_here(seen), not seen.page.cursor_visible
    return (is_raw_here and is_hidden) or wants_any_key(seen) or ((is_raw_here or is_hidden) and shows_options(seen))


def wants_any_key(seen: Observation) -> bool:
    """It says so, or its last row is a status line."""
    page, row = seen.page, seen.page.before_cursor
    if prompts.shows_draft(seen):  # such as the ":" that was typed to vim
        return False
    is_status = page.cursor_y == len(page.lines) - 1 and (row == ":" or page.is_reversed_to_cursor)
    return is_status or bool(_ANY_KEY(row))


def lists_its_keys(seen: Observation) -> bool:
    """A question whose first letter may be its whole answer. Unlike the others here, it can be given one by name."""
    page = seen.page
    if seen.terminal.canonical or seen.box is not None:
        return False
    if page.full_screen:  # the cursor may be on a line of a file
        below = "\n".join(page.lines[page.cursor_y + 1 :])
        return prompts.is_at_question(seen) and bool(_LISTS_KEYS(page.before_cursor) or _KEYS_BELOW(below))
    if not _LISTS_KEYS(page.lines[page.cursor_y]):
        return False
    return prompts.usual_prompt_at_cursor(seen) in (None, page.before_cursor)  # else it is an earlier command's


def shows_options(seen: Observation) -> bool:
    """A button under the cursor; radio buttons or checkboxes; or, with the cursor hidden, a highlight."""
    page, column = seen.page, len(seen.page.before_cursor)
    is_on_button = any(found.start() < column < found.end() for found in _BUTTONS(page.lines[page.cursor_y]))
    if _has_text_cursor(seen):  # prompt_toolkit shows one on a button too, and vim may on an HTML tag
        return is_on_button and page.has_highlight([page.cursor_y])
    rows = _last_rows(seen)
    boxes = _TICK_BOXES("\n".join(page.lines[y] for y in rows))
    return is_on_button or (len(boxes) > 1 and any(boxes)) or (not page.cursor_visible and page.has_highlight(rows))


def has_no_text_cursor(seen: Observation) -> bool:
    page = seen.page
    if _has_text_cursor(seen) or prompts.has_lone_glyph(seen):
        return False
    if page.full_screen:  # in vi the cursor is simply on the text; in a menu, one row stands out from the rest
        return not page.cursor_visible or sum(map(page.is_coloured, range(len(page.lines) - 1))) == 1
    rows = _last_rows(seen)
    coloured = [y for y in rows if page.is_coloured(y)]
    is_after_label = page.cursor_ends_row and page.before_cursor.strip() and page.before_cursor.endswith(" ")
    if not page.cursor_visible or coloured:
        # A menu colours one option and leaves the others plain. A prompt is coloured whole, or has no gaps.
        is_plain = not (page.has_highlight([page.cursor_y]) or re.search(r"\S(?:  | / )", page.before_cursor))
        is_coloured_label = is_after_label and (is_plain or page.is_coloured_whole(page.cursor_y))
        return not (prompts.could_be_prompt(seen) or (is_coloured_label and page.cursor_visible))
    if seen.last_prompt and not seen.prompt_text and prompts.has_same_reader(seen):
        return False  # it has never had a prompt, so that text is its output
    return (
        _is_raw_here(seen)
        and any(page.lines[y] for y in rows)
        and not (is_after_label or prompts.could_be_prompt(seen))
    )


def _has_text_cursor(seen: Observation) -> bool:
    page = seen.page
    if prompts.shows_draft(seen):
        return True
    if not page.cursor_visible:
        is_after_prompt = not page.full_screen and (prompts.is_at_prompt(seen) or prompts.is_at_question(seen))
        return is_after_prompt or seen.has_painted_cursor or page.draws_own_cursor
    # whiptail sets a line editor's modes too, on a screen of its own.
    is_editor = page.takes_paste or (seen.terminal.line_editor and not page.full_screen)
    return is_editor or prompts.is_at_prompt(seen) or prompts.is_at_question(seen)


def _is_raw_here(seen: Observation) -> bool:
    """Behind a relay, and on Windows, a plain reader such as `cat` looks like one of keys."""
    terminal = seen.terminal
    return terminal.activity is Activity.READING or (terminal.canonical is False and not terminal.may_be_relay)


def _last_rows(seen: Observation) -> list[int]:
    """Those that can belong to what is waiting now."""
    page = seen.page
    if page.full_screen:
        return list(range(page.last_y + 1))
    rows = range(max(page.cursor_y - MAX_OPTION_ROWS, 0), max(page.last_y, page.cursor_y) + 1)
    tail = prompts.tail_of(seen.typed)  # an editor may draw the command again, in colour, as it accepts it
    echo = max((y for y in rows if tail and y <= page.cursor_y and squash(page.lines[y]).endswith(tail)), default=-1)
    return [y for y in rows if y > echo and page.row_version(y) > seen.entered_version]
