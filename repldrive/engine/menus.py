"""Reads a menu off the screen: a row with a pointer, and the rows that line up with it."""

from __future__ import annotations

import re
from typing import NamedTuple

from repldrive.engine.page import Page

#: Rows with text that may follow a menu that is still waiting: its hints and its frame.
MAX_FOOTER = 6
#: Rows above a menu that count as its text.
MAX_HEADING = 30

_MARGIN = r"[ │┃|]*"
_POINTER = re.compile(rf"^({_MARGIN})([❯›▶►▸>●→*]) +(?:[✓✔] )?(?=\S)", re.MULTILINE)
#: These also open quotes, bullets and answers, so they need a number or a question to count.
_WEAK_POINTERS = ">●→*"
_BLANK = re.compile(rf"{_MARGIN}[↑↓○✓✔]? *").fullmatch
_CHECKBOX_ROW = re.compile(r" +(?=\[[ x✓✔]\] )")
_NUMBER = re.compile(r"\d+[.)] +")
_TICK = re.compile(r"^(?:\[[ x✓✔]\]|[◯◉]) +| +[✓✔]$")
_RULE = re.compile(r" *[╭╰┌└]?[─━═▔]{10,}").match
_HINT = re.compile(r"(?i)(?:press |\()?(?:enter|esc|space|tab|↑/?↓) to ").match


class Menu(NamedTuple):
    options: list[str]
    selected: int
    #: Heading, options and footer.
    text: str
    heading: str
    bottom: int
    #: The screen's version when an option's row last changed.
    version: int

    @property
    def identity(self) -> tuple[str, ...]:
        """The same wherever the pointer is."""
        return (self.heading, *self.options)


def find_menu(page: Page) -> Menu | None:
    """The lowest menu on the screen. Whether it is still waiting is for the caller to judge."""
    for pointer in reversed(list(_POINTER.finditer(page.text))):
        if menu := _menu_at(page, page.row_of(pointer.start()), len(pointer[0]), pointer[2] in _WEAK_POINTERS):
            return menu
    return None


def _menu_at(page: Page, y: int, column: int, weak: bool) -> Menu | None:
    lines = page.lines
    if y and (box := _CHECKBOX_ROW.match(lines[y - 1])):  # the pointer may be on the button, which is set further in
        column = box.end()
    numbered = bool(_NUMBER.match(lines[y], column))
    above = _siblings(lines, range(y - 1, -1, -1), column, numbered)
    rows = [*reversed(above), y, *_siblings(lines, range(y + 1, len(lines)), column, numbered)]
    top = rows[0]
    while top > max(rows[0] - MAX_HEADING, 0) and not _RULE(lines[top - 1]):
        top -= 1
    heading = _unframed(lines[top : rows[0]])
    asks = "?" in heading.rpartition("\n")[2]
    footer = [line for line in lines[rows[-1] + 1 :] if line.strip()]
    is_menu = (numbered and (len(rows) > 1 or "?" in heading)) or (len(rows) > 1 and (asks or not weak))
    if not is_menu or (len(footer) > MAX_FOOTER and not page.full_screen):
        return None
    labels = [_label(lines[row][column:]) for row in rows]
    text = _unframed(lines[top : rows[-1] + 1] + footer[:MAX_FOOTER])
    return Menu(labels, len(above), text, heading, rows[-1], max(map(page.row_version, rows)))


def _siblings(lines: list[str], rows: range, column: int, numbered: bool) -> list[int]:
    found = []
    gap = 0
    for y in rows:
        margin, rest = lines[y][:column], lines[y][column:].rstrip(" │┃|")
        is_aligned = bool(_BLANK(margin)) and rest[:1].strip() != ""
        if is_aligned and (_NUMBER.match(rest) if numbered else not (rest.endswith(("?", ":")) or _HINT(rest))):
            found.append(y)
            gap = 0
        elif _BLANK(margin) and rest and y and _CHECKBOX_ROW.match(lines[y - 1].replace("❯", " ")):
            found.append(y)
        elif _BLANK(margin) and rest.startswith(" "):  # an option's description, or the rest of a long label
            continue
        elif numbered and not gap and (not rest or _RULE(lines[y])):
            gap += 1
        else:
            break
    return found


def _label(text: str) -> str:
    return _TICK.sub("", without_number(text.rstrip(" │┃|").lstrip()))


def without_number(label: str) -> str:
    number = _NUMBER.match(label)
    return label[number.end() :] if number else label


def _unframed(lines: list[str]) -> str:
    return "\n".join(line.strip(" │┃") for line in lines if not _RULE(line)).strip()
