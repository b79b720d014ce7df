"""Reads a menu that has no pointer. Its highlight is the option that stands out most from what is around it."""

from __future__ import annotations

import re
from itertools import groupby

from repldrive.engine.detect import frames
from repldrive.engine.detect.frames import ASKING, Box, Span
from repldrive.engine.detect.menu import IS_HINT, POINTER, TICK, IsEarlier, Menu, assemble, is_faint, tick_of
from repldrive.engine.detect.page import Page
from repldrive.vt.style import PLAIN, Color, Style

#: Rows with text, other than options, on a screen that is a menu. htop and its like have more.
MAX_OTHER_ROWS = 8
#: Characters in an option that stands beside others.
MAX_SIDEWAYS = 30
#: Styles in an option, with its hot key. Code that is highlighted has more.
MAX_STYLES = 2

#: A background stands out more than any colour, underline and bold letters together.
GREY_GROUND = 6

_BETWEEN = re.compile(r" +[/|] +| {2,}")
_LEAD = re.compile(r".*[?:›‣»…] +")
_CHECK_MARK = re.compile(r"[✔✓√] \S").match


def in_box(page: Page, box: Box) -> Menu | None:
    """Its list if it has one, and else its buttons."""
    y = box.buttons[0].y
    around = page.styles(y)[frames.inside(page, y).start - 1]
    button = highlighted(page, box.buttons, around)
    lists = [rows for rows in _columns(box.rows) if rows[0].y > box.rows[0].y or tick_of(rows[0].text) is not None]
    found = [(rows, at) for rows in lists if (at := highlighted(page, rows, around, by_cursor=False)) is not None]
    # prompt_toolkit only puts the cursor in a checkbox.
    under_cursor = [(rows, page.cursor_y - rows[0].y) for rows in lists if rows[0].y <= page.cursor_y <= rows[-1].y]
    needs_button = any(
        TICK.match(rows[at].text) and _salience(page, rows[at], around) < GREY_GROUND for rows, at in under_cursor
    )
    found = under_cursor if needs_button else found
    if found and not button:  # dialog highlights its first button along with the list
        options, selected = found[-1]
    elif button is not None:
        options, selected = box.buttons, button
    else:
        return None
    menu = assemble(page, options, selected, lambda y: True)
    text = f"{box.heading(y)}\n{frames.inside(page, y).text}"
    has_scroll_bar = any(re.search("[↑↓▮▒]| \\^ │|[v^]\\([-+]\\)", page.lines[row.y]) for row in box.rows)
    return menu and menu._replace(
        text=text,
        heading=box.heading(options[0].y),
        is_cut=False,
        needs_button=needs_button,
        second_column=_second_column(menu),
        may_scroll=has_scroll_bar and not menu.is_sideways,
    )


def _second_column(menu: Menu) -> int:
    def begins_in_all(x: int) -> bool:
        return all(len(option) < x or (option[x - 1] == " " and option[x : x + 1] != " ") for option in menu.options)

    return 0 if menu.is_sideways else next(filter(begins_in_all, range(1, max(map(len, menu.options)))), 0)


def with_ticks(page: Page, is_earlier: IsEarlier) -> Menu | None:
    """The lowest run of checkboxes or radio buttons, down the screen or along a row."""
    rows = sorted({page.row_of(found.start()) for found in page.matches(TICK)})
    if not rows or is_earlier(rows[-1]):
        return None
    last = frames.inside(page, rows[-1])
    starts = [found.start() for found in TICK.finditer(page.lines[last.y])]
    if len(starts) > 1:
        texts = (page.lines[last.y][a:b].rstrip(" /|") for a, b in zip(starts, [*starts[1:], last.end], strict=True))
        options = [Span(last.y, at, at + len(text), text) for at, text in zip(starts, texts, strict=True)]
    else:
        runs = _columns([row for y in rows if tick_of((row := frames.inside(page, y)).text) is not None])
        options = runs[-1] if runs and runs[-1][-1] == last else []
    ticks = [tick_of(option.text) for option in options]
    beside = (page.lines[y] for y in (options[0].y - 1, last.y + 1) if 0 <= y < len(page.lines)) if options else ()
    if len(options) < 2 or any(map(POINTER.match, beside)):
        return None
    selected = highlighted(page, options, PLAIN, by_cursor=False)
    if selected is None and len(starts) > 1 and ticks.count(True) == 1:
        selected = ticks.index(True)
    menu = assemble(page, options, selected, is_earlier) if selected is not None else None
    return menu if menu and menu.heading else None


def by_style_alone(page: Page, rows: list[int], is_earlier: IsEarlier) -> Menu | None:
    """Among those rows, of a program that is known to be waiting for a key."""
    spans = [frames.inside(page, y) for y in rows if page.lines[y].strip()]
    spans = [span for span in spans if span.text and not IS_HINT(span.text)]
    lists = [trimmed for column in reversed(_columns(spans)) if len(trimmed := _without_heading(page, column)) > 1]
    for options in (*lists, *(_along(page, span) for span in reversed(spans[-2:]))):
        is_whole_screen = len(spans) - len(options) <= MAX_OTHER_ROWS
        is_table = any(len(_BETWEEN.findall(option.text)) > 1 for option in options)
        if len(options) < 2 or is_table or (page.full_screen and not is_whole_screen):
            continue
        if options[0].y < options[1].y and all(_CHECK_MARK(option.text) for option in options):
            return _with_check_marks(page, options, is_earlier)
        if (selected := highlighted(page, options, PLAIN)) is not None:
            menu, (y, start, end, _) = assemble(page, options, selected, is_earlier), options[selected]
            is_painted_alike = len(set(page.styles(y)[start:end])) <= MAX_STYLES
            if menu and is_painted_alike and (menu.heading or page.has_highlight([y])):
                return menu._replace(is_faint=True)
    return None


def _with_check_marks(page: Page, rows: list[Span], is_earlier: IsEarlier) -> Menu | None:
    """In enquirer's checkboxes every row has one, which is faint unless it is ticked."""
    options = [Span(y, start + 2, end, text[2:]) for y, start, end, text in rows]
    selected = highlighted(page, options, PLAIN)
    menu = assemble(page, options, selected, is_earlier) if selected is not None else None
    if menu is None or menu.subject == menu.heading:
        return None
    return menu._replace(ticks=[not is_faint(page.styles(row.y)[row.start]) for row in rows], is_multiple=True)


def _columns(rows: list[Span], least: int = 2) -> list[list[Span]]:
    """Runs of rows that follow each other, and begin at one place."""
    filled = (row for row in rows if row.text)
    runs = groupby(
        enumerate(filled), key=lambda pair: (pair[1].y - pair[0], pair[1].start, bool(TICK.match(pair[1].text)))
    )
    return [run for _, pairs in runs if len(run := [row for _, row in pairs]) >= least]


def _without_heading(page: Page, rows: list[Span]) -> list[Span]:
    asks = [at for at, row in enumerate(rows[:-1]) if row.text.endswith(("?", ":")) or ASKING(row.text)]
    if asks:
        return rows[asks[-1] + 1 :]
    # A title is in a style that no option has, unless that is the only one that stands out.
    looks = [_salience(page, row, PLAIN) for row in rows]
    return rows[1:] if looks[0] not in looks[1:] and len(set(looks[1:])) > 1 else rows


def _along(page: Page, row: Span) -> list[Span]:
    if buttons := frames.buttons_in(page, row.y):
        return buttons
    lead = _LEAD.match(row.text)
    at, options = row.start + (lead.end() if lead else 0), []
    for text in _BETWEEN.split(page.lines[row.y][at : row.end]):
        at = page.lines[row.y].index(text, at) + len(text)
        options.append(Span(row.y, at - len(text), at, text))
    return options if all(re.search(r"\w", each.text) and len(each.text) <= MAX_SIDEWAYS for each in options) else []


def highlighted(page: Page, options: list[Span], around: Style, *, by_cursor: bool = True) -> int | None:
    """None unless one option stands out more than each of the others."""
    looks = [_salience(page, option, around) for option in options]
    if looks.count(max(looks)) == 1 and (len(looks) > 1 or looks[0] > 0):
        return looks.index(max(looks))
    x, y = len(page.before_cursor), page.cursor_y
    under = [at for at, option in enumerate(options) if option.y == y and option.start <= x < option.end]
    return under[0] if by_cursor and under and page.full_screen and options[0].y == options[-1].y else None


def _salience(page: Page, option: Span, around: Style) -> int:
    """A tick has a colour of its own, so of its styles only the background counts."""
    box, styles = TICK.match(option.text), page.styles(option.y)
    label_at = option.start + (box.end() if box else 0)
    shown = {styles[x] for x in range(label_at, option.end) if page.lines[option.y][x] != " "}
    grounds = {(style.bg, style.reverse) for style in styles[option.start : option.end]} - {(around.bg, False)}
    ground = sum(GREY_GROUND + 2 * (reverse or not _is_grey(colour)) for colour, reverse in grounds)
    return ground + max((_emphasis(style, around) for style in shown), default=0)


def _emphasis(style: Style, around: Style) -> int:
    if is_faint(style):
        return -2
    return 2 * (style.fg != around.fg and not _is_grey(style.fg)) + 2 * bool(style.underline) + style.bold


def _is_grey(colour: Color) -> bool:
    if isinstance(colour, tuple):
        return max(colour) - min(colour) < 24
    return colour in (None, 0, 7, 8, 15) or (colour or 0) >= 231
