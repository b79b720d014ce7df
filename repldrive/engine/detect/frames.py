"""The lines and signs that programs draw around a dialog."""

from __future__ import annotations

import re
from typing import NamedTuple

from repldrive.engine.detect.page import Page

SIDES = "│┃║"
#: How inquirer, clack and their kin open the question that is being asked; and one that has been answered.
ASKING = re.compile(r" ?(?:\?|\[\?\]|[◆▲]) +(?=\S)").match
ANSWERED = re.compile(r" ?[✔✓√◇] ").match
#: "<Ok>", "< Yes >", "[ Cancel ]"
BUTTON = re.compile(r"(?<![^\s│])(?:< *(\w[\w ]*?) *>|\[ +(\w[\w ]*?) +\])(?![^\s│])")

# With scroll bars and shadows.
_LAYOUT = " │┃║├┤╟╢─━═┌┐└┘╭╮╰╯▮▒░█↑↓"
_SCROLL_ARROW = re.compile(r" {3,}[\^v]$")
_SIDE = re.compile("[│┃║├┤╟╢]")


class Span(NamedTuple):
    """Text on one row. `start` and `end` are places in that row of `Page.lines`."""

    y: int
    start: int
    end: int
    text: str


class Box(NamedTuple):
    """A frame with a row of buttons at its foot, as whiptail and dialog draw."""

    title: str
    #: Those above the buttons, blank ones included.
    rows: list[Span]
    buttons: list[Span]

    def heading(self, above: int) -> str:
        return "\n".join(filter(None, [self.title, *(row.text for row in self.rows if row.y < above)]))


def inside(page: Page, y: int) -> Span:
    """The row without its margins and frames."""
    line = page.lines[y]
    sides = [found.start() for found in _SIDE.finditer(line)]
    is_framed = len(sides) > 1 and (page.full_screen or not line[: sides[0]].strip())
    start, end = (sides[0], sides[-1]) if is_framed else (0, len(line))
    start = end - len(line[start:end].lstrip(_LAYOUT))
    text = _SCROLL_ARROW.sub("", line[start:end].rstrip(_LAYOUT)) if is_framed else line[start:end].rstrip(_LAYOUT)
    return Span(y, start, start + len(text), text)


def buttons_in(page: Page, y: int) -> list[Span]:
    """None unless the row has nothing else."""
    found = list(BUTTON.finditer(page.lines[y]))
    is_alone = found and not BUTTON.sub("", inside(page, y).text).strip()
    return [Span(y, each.start(), each.end(), each[1] or each[2]) for each in found] if is_alone else []


def find_box(page: Page) -> Box | None:
    """dialog draws on the main screen, and leaves its box there. Then the cursor is no longer in it."""
    for y in sorted({page.row_of(found.start()) for found in page.matches(BUTTON)}, reverse=True):
        if _is_framed(page, y) and (buttons := buttons_in(page, y)):
            top = next((above for above in range(y, -1, -1) if not _is_framed(page, above)), 0)
            box = Box(inside(page, top).text.strip("| "), [inside(page, row) for row in range(top + 1, y)], buttons)
            return box if page.full_screen or top < page.cursor_y <= y else None
    return None


def _is_framed(page: Page, y: int) -> bool:
    line = page.lines[y]
    first = re.search("[│┃║├╟┌╭╔]", line)
    return bool(first and first[0] not in "┌╭╔" and len(_SIDE.findall(line)) > 1)
