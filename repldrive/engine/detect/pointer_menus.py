"""Reads a menu that has a pointer: the row with that, and the rows that line up with it."""

from __future__ import annotations

import re
from itertools import takewhile

from repldrive.engine.detect.frames import Span
from repldrive.engine.detect.menu import (
    COUNTER,
    IS_HINT,
    MARGIN,
    NUMBER,
    POINTER,
    RULE,
    TICK,
    IsEarlier,
    Menu,
    assemble,
)
from repldrive.engine.detect.page import Page

#: These also open quotes, bullets and answers, so they need a question above them or empty buttons beside them.
_WEAK_POINTERS = ">●→*"
_EMPTY_BUTTON = re.compile(r"[○◯]|\( \)")
_BLANK = re.compile(rf"{MARGIN}(?:[↑↓✓✔]|{_EMPTY_BUTTON.pattern})? *").fullmatch
_CHECKBOX_ROW = re.compile(r" +(?=(\d+\. )?\[[ x✓✔]\] )")


def find(page: Page, is_earlier: IsEarlier, *, is_waiting: bool = False) -> Menu | None:
    """The lowest on the screen. Whether it is still waiting is for the caller to judge.

    `is_earlier` says of a row that it belongs to what came before, and so cannot be part of a heading.
    `is_waiting` says that the program is known to wait for a key.
    """
    for pointer in reversed(page.matches(POINTER)):
        y = page.row_of(pointer.start())
        if TICK.match(pointer[2] + " x") and _is_under_pointer(page.lines, y):
            continue
        is_searched = page.has_highlight([y]) and any(map(COUNTER, page.lines))
        is_weak = pointer[2] in _WEAK_POINTERS and not (is_waiting or is_searched)
        if menu := _menu_at(page, y, len(pointer[0]), is_weak, is_earlier):
            return menu
    return None


def _is_under_pointer(lines: list[str], y: int) -> bool:
    """A button that is filled is the pointer itself, unless its list has another."""
    above = (POINTER.match(line) for line in takewhile(TICK.search, reversed(lines[:y])))
    return any(found and not TICK.match(found[2] + " x") for found in above)


def _menu_at(page: Page, y: int, column: int, weak: bool, is_earlier: IsEarlier) -> Menu | None:
    lines = page.lines
    if box := y and _CHECKBOX_ROW.match(lines[y - 1]):  # the pointer may be on the button, which is set further in
        column = box.end()
    numbered = bool(NUMBER.match(lines[y], column) or (box and box[1]))
    above = _siblings(lines, range(y - 1, -1, -1), column, numbered)
    rows = [*reversed(above), y, *_siblings(lines, range(y + 1, len(lines)), column, numbered)]
    menu = assemble(page, [_option(lines[row], row, column) for row in rows], len(above), is_earlier)
    if menu is None:
        return None
    last_line = menu.heading.rpartition("\n")[2]
    asks = "?" in (menu.heading if numbered else last_line) or last_line.endswith(":")
    has_buttons = any(_EMPTY_BUTTON.search(lines[row], 0, column + 3) for row in rows)
    # All that a search has left. With a smaller pointer, such a row is a complaint.
    is_alone_in_form = menu.subject != menu.heading and lines[y].lstrip().startswith(("❯", "»"))
    is_menu = (asks or has_buttons or not weak) if len(rows) > 1 else (numbered and asks) or is_alone_in_form
    return menu._replace(is_typed=numbered and asks) if is_menu else None


def _option(line: str, y: int, column: int) -> Span:
    text = line[column:].rstrip(" │┃|")
    end = column + len(text)
    return Span(y, end - len(text.lstrip()), end, text.lstrip())


def _siblings(lines: list[str], rows: range, column: int, numbered: bool) -> list[int]:
    found = []
    gap = 0
    for y in rows:
        margin, rest = lines[y][:column], lines[y][column:].rstrip(" │┃|")
        is_aligned = bool(_BLANK(margin)) and rest[:1].strip() != ""
        is_heading = rows.step < 0 and rest.endswith(("?", ":"))
        if is_aligned and (NUMBER.match(rest) if numbered else not (is_heading or IS_HINT(rest))):
            found.append(y)
            gap = 0
        elif _BLANK(margin) and rest and y and _is_button(lines[y], lines[y - 1]):
            found.append(y)
        elif _BLANK(margin) and rest.startswith(" "):  # an option's description, or the rest of a long label
            continue
        elif not numbered and re.fullmatch(rf"{MARGIN}[─-]{{3,}}[^│┃]*", lines[y]) and len(lines[y]) < 40:
            continue  # a separator
        elif numbered and not gap and (not rest or RULE(lines[y])):
            gap += 1
        else:
            break
    return found


def _is_button(line: str, above: str) -> bool:
    """Under a numbered checkbox, a description is set further in than the box."""
    box = _CHECKBOX_ROW.match(above.replace("❯", " "))
    return bool(box and (not box[1] or line[above.index("[") :][:1].strip()))
