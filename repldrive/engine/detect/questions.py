"""Reads a question that takes a typed answer: at the cursor, in a form's field, or in a box."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import NamedTuple

from repldrive.engine.detect import frames, prompts
from repldrive.engine.detect.frames import ASKING
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.verdict import Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity
from repldrive.programs.roles import Role

#: Rows above a field in which its question is looked for.
REACH = 8

_SECRET = re.compile(r"(?i)\b(?:password|pass ?phrase|passcode|PIN)(?: again| for .*| \(.*\))?\W*$").search
# A default or a choice of answers: "[Y/n]", "(yes)", "[8080]:". Or words that ask.
_IS_ASKED = re.compile(r"[\w:?] ?[\[(][^\[(]*[\])][:?]? ?$|(?i:^(?:please|enter|choose|select)\b)").search
# As by `read -e -i default`.
_OFFERED = re.compile(r"(.*?[:?] )(\w.*[^\s:?>\])]|\w)").fullmatch
_YES_OR_NO = re.compile(r"(?i)[\[(]y/n[\])]").search
#: "Run it? [Y/n/e/?]", which no prompt ends in.
_OFFERS_KEYS = re.compile(r"(?i)[\[(]y(?:es)?/no?(?:/[^/\s]+)*[\])]\W*$").search
_IS_OPTION = re.compile(r" *(?:\[\w+ *\]|\(?\w{1,3}[.)]|\d+ -) ").match
_IS_PROGRESS = re.compile(r"(?i)ing\b|\d|progress|status|result").search


class Question(NamedTuple):
    text: str
    #: What its field holds already, where that can be told from the question.
    entry: str = ""


def asked(seen: Observation) -> Question:
    """Of a program that is waiting. It has nothing of an earlier question, whose answer would fit again."""
    if field := find_field(seen):
        return field
    page = seen.page
    line = page.line_before_cursor
    if seen.typed and prompts.is_on_entered_line(seen):  # a question of one key may leave the next on its line
        line = line.removeprefix(seen.typed.prompt).removeprefix(seen.typed.text) or line
    if seen.terminal.line_editor and not prompts.is_at_question(seen) and (offered := _OFFERED(line)):
        return Question(offered[1], offered[2])
    return Question(line if page.full_screen else "\n".join([*_lead_up(seen, line), line]))


def _lead_up(seen: Observation, line: str) -> list[str]:
    """The rows above that belong to it: a list of options with its heading; or its words, if `line` has none."""
    page = seen.page

    def is_new(y: int) -> bool:
        return page.row_version(y) > seen.entered_version and not prompts.is_earlier(seen, y)

    above = [page.lines[y] for y in takewhile(is_new, range(page.cursor_y - 1, -1, -1))]
    count = len([*takewhile(_IS_OPTION, above)])
    if count < 2:
        return [] if re.search(r"\w", line) else above[:1]
    return above[: count + 1][::-1]


def is_under_question(seen: Observation) -> bool:
    """The cursor is behind a mere sign, as in Symfony's `Name:` and then ` > `. A chat's prompt may be so too."""
    row = seen.page.before_cursor
    above = [] if re.search(r"\w", row) else _lead_up(seen, row)
    return len(above) > 1 or any(line.endswith((":", "?")) for line in above)


def find_field(seen: Observation) -> Question | None:
    page = seen.page
    if seen.terminal.canonical or seen.is_agent:
        return None
    if page.full_screen or frames.find_box(page):
        return _boxed_field(page)
    place = (page.cursor_y, len(page.before_cursor)) if page.cursor_visible else _painted_cursor(page)
    if place is None and (lead := ASKING(last := page.lines[page.last_y])) and (keys := _YES_OR_NO(last)):
        return Question(last[lead.end() : keys.end()])
    if place is None:
        return None
    y, x = place
    top = y
    while top > max(y - REACH, 0) and not ASKING(page.lines[top]):
        if not (page.lines[top].startswith(tuple(frames.SIDES)) or page.is_wrapped(top - 1)):
            return None
        top -= 1
    if not (lead := ASKING(page.lines[top])):
        return None
    if top < y and not page.is_wrapped(y - 1):
        label = "\n".join(frames.inside(page, row).text for row in range(top, y))
        return Question(label[lead.end() :], page.lines[y][frames.inside(page, y).start : x])
    row = "".join(page.lines[top:y]) + page.lines[y][:x].ljust(x)
    entry = _entry_at_end(page, y, x)
    return Question(row[lead.end() : len(row) - len(entry)], entry)


def _entry_at_end(page: Page, y: int, x: int) -> str:
    """The question ends in a space, and is in another style than what has been typed."""
    line, styles = page.lines[y][:x].ljust(x), page.styles(y)[:x]
    if line.endswith(" ") or len(styles) < x:
        return ""
    start = next((at + 1 for at in range(x - 1, -1, -1) if styles[at] != styles[-1]), 0)
    has_words = re.search(r"\w", line[:start])
    return (line[start:] if has_words else re.split(r"(?<=[:?›»…]) ", line[2:])[-1] * (" " in line[2:])).lstrip(" ")


def _painted_cursor(page: Page) -> tuple[int, int] | None:
    """In the last rows: a block, or one cell that stands out."""
    for y in range(page.last_y, max(page.last_y - 4, -1), -1):
        cells = [x for x, style in enumerate(page.styles(y)) if style.reverse or style.bg is not None]
        if len(cells) == 1 or page.lines[y].endswith("█"):
            return y, cells[0] if cells else len(page.lines[y]) - 1
    return None


def _boxed_field(page: Page) -> Question | None:
    box, x = frames.find_box(page), len(page.before_cursor)
    row = box and page.cursor_visible and next((row for row in box.rows if row.y == page.cursor_y), None)
    if not (box and row) or re.match(r"[\[(][ *xX][\])] ", row.text):
        return None
    if page.lines[row.y][x : row.end].strip("_ " + frames.SIDES):
        return None
    return Question(box.heading(row.y), page.lines[row.y][row.start : x])


def shows_field(seen: Observation) -> bool:
    return seen.page.version > seen.entered_version and find_field(seen) is not None


def field_wants(seen: Observation) -> Wants:
    """Options may be about to appear under it; or it is the last one still, on its way out."""
    hold = timing.REACTION if seen.page.cursor_line == seen.entered_line else timing.PROMPT_HOLD
    if not (seen.terminal.activity is Activity.READING or seen.has_draft or seen.quiet_for >= hold):
        return Wants.NOTHING_YET
    return Wants.PASSWORD if _SECRET(asked(seen).text) and not seen.has_draft else Wants.ANSWER


def is_no_prompt(seen: Observation) -> bool:
    """Of what would pass for a program's prompt. `You: ` is one, until it is followed by `Age: `."""
    row = seen.page.before_cursor
    if seen.knows_its_prompt or seen.is_agent or seen.page.full_screen or seen.has_draft:
        return False
    is_shells_command = seen.shell_is_running and seen.last_prompt and seen.last_prompt.is_marked
    is_unknown = seen.occupant.role not in (Role.REPL, Role.SHELL, Role.NAMED_SHELL, Role.LOGIN)
    if (seen.is_wizard or (is_shells_command and is_unknown)) and is_under_question(seen):
        return True
    if seen.is_wizard:
        return not prompts.is_at_prompt(seen) and bool(search(seen.profile.question, asked(seen).text.strip() + " "))
    if _OFFERS_KEYS(row) and not prompts.usual_prompt_at_cursor(seen):
        return True
    if not prompts.is_at_question(seen) or search(seen.profile.prompt, row) or prompts.usual_prompt_at_cursor(seen):
        return False
    has_come_back = seen.typed is not None and squash(seen.typed.prompt) == squash(row)
    return not has_come_back and bool(seen.prompt_text or _offers_answers(row))


def _offers_answers(row: str) -> bool:
    return bool(re.search(r"[\[(][^\[(]*[\])][:?]? ?$", row))


def may_be_progress(seen: Observation) -> bool:
    """`Name: ` looks like `Fetching: `, but stands for longer than most steps take."""
    row = seen.page.before_cursor
    if not row.endswith(": "):
        return False
    if _IS_PROGRESS(row.partition(" [")[0].partition(" (")[0]):
        return True
    return not _IS_ASKED(row) and seen.row_steady_for < timing.LONG_SILENCE
