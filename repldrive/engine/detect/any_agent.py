"""An agent that no profile describes, known only by its input box: a place to type, with a frame or a footer below it.

It is driven as an agent, so that a dialog gets no text and a pause is not the end. Nothing is answered for it, and
nothing but its own report vouches for a turn.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from msgspec.structs import replace

from repldrive.engine.detect.observation import Undescribed
from repldrive.engine.detect.page import Page
from repldrive.engine.text.echo import squash
from repldrive.profiles.profile import Profile

#: Stands in the profile for the box, which is found by the code here. It matches nothing.
BOX = r"(?!)(found by its cursor)"
#: Rows with text that may follow the box; and rows above it that are searched for a question or a sign of work.
MAX_FOOTER = 12
NEAR = 10

_LEAD = re.compile(r" *(:::|[│┃▌║]?) *(?:([❯›>▶»→●!])(?:[ \xa0]|$))?")
_BORDER = re.compile(r" *[╭╰┌└╹┏┗]?(?:[─━═▀▄▔▁]{20}|[─━]+ .* [─━]{20})").match
_AGENTS_WORDS = re.compile(
    r"(?i)\b(?:tokens?|context|model|agents?|shortcuts|commands|ask|message|prompt|interrupt|gpt|claude|gemini)\b|/help"
).search
_AT_WORK = re.compile(
    r"(?im)\b(?:esc(?:ape)?|ctrl.c)\b[ \w]{0,16}\b(?:interrupt|cancel|stop|abort)|^[ │┃]*[⠁-⣿] \w"
    r"|^\W*(?:thinking|working|generating|processing|running)(?:…|\.\.\.)"
)
_ASKS_LEAVE = re.compile(
    r"(?im)^[ │┃]*(?:[❯›>▶●→] +(?:\d\. |\[\w\] )?|\[\w\] )(?:yes|allow|approve|accept)\b.*|^.*[\[(]y(?:es)?/no?[\])/].*"
).search
_DRAWN_CARET = re.compile(r" *│ \S .*?(?=[▋▊█])").match


class Box(NamedTuple):
    text: str
    #: Its first row, frame included; and the rows that hold the text.
    top: int
    rows: range
    #: The bar and the glyph before the text.
    lead: str
    #: It has a line above and below, and a glyph or else a footer. Little else looks like that.
    is_plainly_one: bool


def may_be_one(profile: Profile) -> bool:
    return profile.kind == "repl" and not (profile.ready or profile.input_box or profile.signature or profile.programs)


def as_agent(profile: Profile) -> Profile:
    frame_or_corner = r"^ *[╭╰┌└]?[─━═▀▄]{20,}.?$|^ *[│┃]$|^ {40,}\S"
    return replace(
        profile, kind="agent", input_box=BOX, interrupt_key="Escape", not_answer=profile.not_answer or frame_or_corner
    )


def shows_itself(page: Page, box: Box, has_reported: bool) -> bool:
    """A form has fields too, so a box with less of a frame needs the words of an agent around it."""
    has_words = has_reported or bool(_AGENTS_WORDS("\n".join(page.lines[box.top :])))
    return not box.text and (box.is_plainly_one or (page.takes_paste and has_words))


def find_box(page: Page, typed: str) -> Box | None:
    """`typed` is the last text that was written, which is all that may fill more than one row of it."""
    y, x, is_shown = _caret(page)
    lines, first = page.lines, y
    lead = _lead(lines[y])
    text = lines[y][lead.end() : x]
    if x < min(lead.end(), lead.end(2) + 1 if lead[2] else 0):
        return None
    while not lead[2] and first and squash(text) != squash(typed) and not _BORDER(lines[first - 1]):
        above = _lead(lines[first - 1])
        longer = lines[first - 1][above.end() :].rstrip(" │┃") + "\n" + text
        if not (squash(text) or typed.endswith("\n")) or squash(longer) not in squash(typed):
            break
        first, lead, text = first - 1, above, longer
    if not (is_shown or (lead[2] and not page.solid(y)[x:].strip(" │┃\xa0") and squash(text) in squash(typed))):
        return None  # a hidden cursor may have been left anywhere
    borders = [at for at in range(max(first - 3, 0), first) if _BORDER(lines[at])]
    below = [line for line in lines[y + 1 :] if line.strip(" │┃")]
    is_closed = any(map(_BORDER, below[:2]))
    if not 0 < len(below) <= MAX_FOOTER or not (lead[1] or lead[2] or (borders and is_closed)):
        return None
    is_between_lines = bool(borders and borders[-1] == first - 1 and _BORDER(below[0]))
    is_plainly_one = is_between_lines and bool(lead[2] or (page.takes_paste and not lead[1] and x <= 1 and below[1:]))
    return Box(
        text.strip(), borders[-1] if borders else first, range(first, y + 1), lead[1] + (lead[2] or ""), is_plainly_one
    )


def _lead(line: str) -> re.Match[str]:
    lead = _LEAD.match(line)
    assert lead
    return lead


def _caret(page: Page) -> tuple[int, int, bool]:
    """The terminal's cursor; or one reversed cell, or a block in a frame, which is how Ink and its kin draw theirs."""
    if not page.cursor_visible:
        for y in range(page.last_y, max(page.last_y - MAX_FOOTER, 0), -1):
            if before := _DRAWN_CARET(page.lines[y]):
                return y, before.end(), True
        for y in (y for y in range(page.last_y, -1, -1) if page.has_highlight([y])):
            if len(cells := [x for x, style in enumerate(page.styles(y)) if style.reverse]) == 1:
                return y, cells[0], True
    return page.cursor_y, len(page.before_cursor), page.cursor_visible


def asks_leave(page: Page, box: Box) -> bool:
    """Some keep their box on the screen while a key or Enter would approve a tool."""
    return bool(_ASKS_LEAVE(_around(page, box)))


def signs_of_work(page: Page, box: Box) -> set[str]:
    return {squash(re.sub(r"[⠁-⣿]", "⠿", sign)) for sign in _AT_WORK.findall(_around(page, box))}


def _around(page: Page, box: Box) -> str:
    above = [line for line in page.lines[: box.rows.start] if line.strip(" │┃")]
    return "\n".join([*above[-NEAR:], *page.lines[box.rows.stop :]])


class Watch:
    """Remembers what the box and the screen around it looked like, and so whether the agent is at work."""

    def __init__(self, plain: Profile, box: Box) -> None:
        #: The profile to go back to.
        self.plain = plain
        self._lead = box.lead
        self._last: tuple[str, Box | None] = ("", None)
        self._around: tuple[list[str], float] = ([], 0.0)
        #: Words that it shows before any turn, and that therefore say nothing.
        self._idle_signs: set[str] = set()
        self.box: Box | None = box
        self._has_sign_of_work = False
        self._question = ""

    def state(self) -> Undescribed:
        return Undescribed(self.box.top if self.box else None, self._around[1], self._has_sign_of_work, self._question)

    def look(self, page: Page, typed: str, output_at: float, *, has_had_turn: bool, says_idle: bool) -> None:
        box = find_box(page, typed)
        if box is None and page.text == self._last[0]:  # a painted cursor blinks
            box = self._last[1]
        self._last = page.text, box
        if box and (box.lead != self._lead or (not says_idle and has_had_turn and asks_leave(page, box))):
            box = None
        around = [line.rstrip() for y, line in enumerate(page.lines) if not (box and y in box.rows)]
        if around != self._around[0]:
            self._around = around, output_at
        asks = (
            None
            if box
            else _ASKS_LEAVE("\n".join([line for line in page.lines if line.strip(" │┃")][-NEAR - MAX_FOOTER :]))
        )
        self._question = asks[0].strip(" │┃") if asks else ""
        signs = signs_of_work(page, box) if box else set()
        self._idle_signs = self._idle_signs if has_had_turn else signs
        self.box, self._has_sign_of_work = box, bool(signs - self._idle_signs)
