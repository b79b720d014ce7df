"""Reads a menu off the screen: a row with a pointer, and the rows that line up with it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from repldrive.engine.detect.page import Page

#: Rows with text that may follow a menu that is still waiting, outside its frame.
MAX_FOOTER = 6
#: Rows above a menu that count as its text, unless the program has a screen of its own.
MAX_HEADING = 30

_MARGIN = r"[ │┃|]*"
_POINTER = re.compile(rf"^({_MARGIN})([❯›»▶►▸>●◉→*]|\([*•]\)) +(?:[✓✔] )?(?=\S)", re.MULTILINE)
#: These also open quotes, bullets and answers, so they need a question above them or empty buttons beside them.
_WEAK_POINTERS = ">●→*"
_EMPTY_BUTTON = re.compile(r"[○◯]|\( \)")
_BLANK = re.compile(rf"{_MARGIN}(?:[↑↓✓✔]|{_EMPTY_BUTTON.pattern})? *").fullmatch
_CHECKBOX_ROW = re.compile(r" +(?=(\d+\. )?\[[ x✓✔]\] )")
_CHECKBOX = re.compile(r"\[([ x✓✔])\] ").match
_NUMBER = re.compile(r"\d+[.)] +")
_TICK = re.compile(r"^(?:\[[ x✓✔]\]|[◯◉○●]) +| +[✓✔]$")
_RULE = re.compile(r" *[╭╰┌└]?[─━═▔]{10,}").match
_HINT = re.compile(r"(?i)(?:press |\()?(?:enter|esc|space|tab|↑/?↓) to ").match


class Menu(NamedTuple):
    options: list[str]
    selected: int
    #: Heading, options and footer.
    text: str
    heading: str
    #: It asks a question and numbers its options, so it could be answered by a typed line.
    is_typed: bool
    bottom: int
    #: The screen's version when an option's row last changed.
    version: int
    #: For each option, whether it is ticked; None if it has no checkbox.
    ticks: list[bool | None]
    #: The start of its heading may be missing.
    is_cut: bool
    #: For each option, the number that it is shown with, or "".
    numbers: list[str]

    @property
    def identity(self) -> tuple[str, ...]:
        """The same wherever the pointer is."""
        return (self.heading, *self.options)


def find_menu(page: Page, is_earlier: Callable[[int], bool]) -> Menu | None:
    """The lowest menu on the screen. Whether it is still waiting is for the caller to judge.

    `is_earlier` says of a row that it belongs to what came before, and so cannot be part of a heading.
    """
    for pointer in reversed(page.matches(_POINTER)):
        y = page.row_of(pointer.start())
        if menu := _menu_at(page, y, len(pointer[0]), pointer[2] in _WEAK_POINTERS, is_earlier):
            return menu
    return None


def _menu_at(page: Page, y: int, column: int, weak: bool, is_earlier: Callable[[int], bool]) -> Menu | None:
    lines = page.lines
    if box := y and _CHECKBOX_ROW.match(lines[y - 1]):  # the pointer may be on the button, which is set further in
        column = box.end()
    numbered = bool(_NUMBER.match(lines[y], column) or (box and box[1]))
    above = _siblings(lines, range(y - 1, -1, -1), column, numbered)
    rows = [*reversed(above), y, *_siblings(lines, range(y + 1, len(lines)), column, numbered)]
    top = _heading_top(lines, rows[0], y, is_earlier, page.full_screen)
    heading = _unframed(lines[top : rows[0]])
    last_line = heading.rpartition("\n")[2]
    asks = "?" in (heading if numbered else last_line) or last_line.endswith(":")
    has_buttons = any(_EMPTY_BUTTON.search(lines[row], 0, column) for row in rows)
    is_menu = (asks or has_buttons or not weak) if len(rows) > 1 else (numbered and asks)
    footer = [line for line in lines[rows[-1] + 1 :] if line.strip()]
    outside = [line for line in footer if line.lstrip()[0] not in "│┃"]  # of its frame
    if not is_menu or (len(outside) > MAX_FOOTER and not page.full_screen):
        return None
    labels = [_label(lines[row][column:]) for row in rows]
    text = _unframed(lines[top : rows[-1] + 1] + footer[:MAX_FOOTER])
    boxes = (_CHECKBOX(without_number(lines[row][column:])) for row in rows)
    if page.full_screen:
        is_cut = not top and bool(lines[0]) and rows[-1] >= len(lines) - 1 - MAX_FOOTER
    else:
        is_cut = 0 < top == rows[0] - MAX_HEADING
    version, ticks = max(map(page.row_version, rows)), [box[1] != " " if box else None for box in boxes]
    numbers = [found[0].rstrip(".) ") if (found := _NUMBER.match(lines[row], column)) else "" for row in rows]
    return Menu(labels, len(above), text, heading, numbered and asks, rows[-1], version, ticks, is_cut, numbers)


def _heading_top(
    lines: list[str], first_option: int, pointed: int, is_earlier: Callable[[int], bool], full_screen: bool
) -> int:
    """An answer is picked by the heading, so it must not reach into an earlier dialog or command."""

    def has_pointer(y: int) -> bool:
        is_quoted = lines[y].lstrip().startswith("│") and not lines[pointed].lstrip().startswith("│")
        return bool(_POINTER.match(lines[y])) and not is_quoted

    above = range(first_option - 1, -1 if full_screen else max(first_option - MAX_HEADING, 0) - 1, -1)
    stop = next((y for y in above if _RULE(lines[y]) or has_pointer(y)), None)
    if stop is not None and _RULE(lines[stop]):
        return stop + 1
    top = next((y + 1 for y in above if y == stop or is_earlier(y)), above[-1] if above else 0)
    if stop is not None:  # an earlier menu's outcome comes before this one's question
        question = next((y for y in range(first_option - 1, top, -1) if "?" in lines[y]), top)
        # A full-screen program leaves no earlier menu, and sets a dialog apart from what is above it.
        gaps = (y for y in range(question, top + 1, -1) if full_screen and not (lines[y - 1] or lines[y - 2]))
        top = next(gaps, question)
    return top


def _siblings(lines: list[str], rows: range, column: int, numbered: bool) -> list[int]:
    found = []
    gap = 0
    for y in rows:
        margin, rest = lines[y][:column], lines[y][column:].rstrip(" │┃|")
        is_aligned = bool(_BLANK(margin)) and rest[:1].strip() != ""
        is_heading = rows.step < 0 and rest.endswith(("?", ":"))
        if is_aligned and (_NUMBER.match(rest) if numbered else not (is_heading or _HINT(rest))):
            found.append(y)
            gap = 0
        elif _BLANK(margin) and rest and y and _is_button(lines[y], lines[y - 1]):
            found.append(y)
        elif _BLANK(margin) and rest.startswith(" "):  # an option's description, or the rest of a long label
            continue
        elif numbered and not gap and (not rest or _RULE(lines[y])):
            gap += 1
        else:
            break
    return found


def _is_button(line: str, above: str) -> bool:
    """Under a numbered checkbox, a description is set further in than the box."""
    box = _CHECKBOX_ROW.match(above.replace("❯", " "))
    return bool(box and (not box[1] or line[above.index("[") :][:1].strip()))


def _label(text: str) -> str:
    return _TICK.sub("", without_number(text.rstrip(" │┃|").lstrip()))


def without_number(label: str) -> str:
    number = _NUMBER.match(label)
    return label[number.end() :] if number else label


def _unframed(lines: list[str]) -> str:
    return "\n".join(line.strip(" │┃") for line in lines if not _RULE(line)).strip()
