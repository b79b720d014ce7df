"""Menus that a profile describes, and what sets an agent's apart."""

from __future__ import annotations

import re

from repldrive.engine.detect import styled_menus
from repldrive.engine.detect.frames import Span
from repldrive.engine.detect.menu import TICK, Menu, tick_of, unframed, without_number
from repldrive.engine.detect.page import Page
from repldrive.engine.text.patterns import search
from repldrive.profiles.profile import DialogRule
from repldrive.vt.style import PLAIN

# The row of a questionnaire's pages, in which a page gets its tick as soon as one of its boxes has.
_PAGES = re.compile(r"(?m)^.*\S {2,}(?:Submit|Confirm)$\n*|^← .* Review →$\n*")
_SCROLL_BAR = re.compile(r"(?m) +█$|^█$")


def find(page: Page, rule: DialogRule) -> Menu | None:
    found = search(rule.layout, page.text)
    if not (found and found.spans(1)):
        return None
    options = [_span(page, *span) for span in found.spans(1)]
    top, bottom = page.row_of(found.start()), options[-1].y
    labels = [_label(option.text) for option in options]
    pointed = [
        at
        for at, option in enumerate(options)
        if page.lines[option.y][: option.start].rstrip().endswith(("❯", "›", "●"))
    ]
    selected: int | None
    if rule.typed:
        default = found.groupdict().get("default")
        selected = labels.index(default) if default in labels else 0
    elif pointed or len(options) == 1:
        selected = pointed[0] if pointed else 0
    else:
        selected = styled_menus.highlighted(
            page, options, [PLAIN, *page.styles(top)[: options[0].start]][-1], by_cursor=False
        )
    if selected is None or (rule.typed and page.cursor_y != bottom):
        return None
    lead = page.lines[bottom][: options[0].start] if rule.typed else ""
    ticks = [tick_of(option.text) for option in options]
    menu = Menu(
        options=labels,
        selected=selected,
        text=unframed(found[0].split("\n")),
        heading=unframed([*page.lines[top : options[0].y], lead]),
        bottom=bottom,
        version=0,
        ticks=ticks,
        numbers=[label[0].lower() * rule.typed for label in labels],
        is_multiple=any(tick is not None for tick in ticks),
        is_sideways=options[0].y == bottom and len(options) > 1,
        may_scroll="▼" in found[0],
    )
    return of_agent(page, menu, top)


def _label(text: str) -> str:
    """Without its number, its checkbox, the brackets of a hot key, or the ">" of a field that has opened in it."""
    text = without_number(TICK.sub("", without_number(text), 1))
    return re.sub(r"\((\w)\)(?=\w)", r"\1", text).removeprefix("> ").strip()


def _span(page: Page, start: int, end: int) -> Span:
    column = start - page.text.rfind("\n", 0, start) - 1
    return Span(page.row_of(start), column, column + end - start, page.text[start:end])


def of_agent(page: Page, menu: Menu, top: int | None = None) -> Menu:
    """The next of several permissions has the same options, so only its heading may be drawn anew."""
    top = max(menu.bottom - menu.text.count("\n"), 0) if top is None else top
    version = max(map(page.row_version, range(top, menu.bottom + 1)))
    options = [_SCROLL_BAR.sub("", option) for option in menu.options]
    return menu._replace(
        options=options, heading=_PAGES.sub("", _SCROLL_BAR.sub("", menu.heading)), version=max(version, menu.version)
    )
