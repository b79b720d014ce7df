"""Conditions on dialogs whose options can be read, or which the program or its profile vouches for."""

from __future__ import annotations

import zlib
from functools import partial

from repldrive.engine.detect import described_menus, frames, pointer_menus, prompts, questions, reports, styled_menus
from repldrive.engine.detect.menu import COUNTER, Menu
from repldrive.engine.detect.observation import Observation
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity
from repldrive.profiles.profile import DialogRule, Profile
from repldrive.protocol.results import Dialog

Described = tuple[Dialog, Menu | None, DialogRule | None]


def is_reported(seen: Observation) -> bool:
    if not (seen.report and reports.is_blocked(seen)):
        return False
    return seen.report.version > seen.dealt_with_version or _find(seen) is not None


def is_on_screen(seen: Observation) -> bool:
    """What a program draws while it says that it is working is output, unless that has taken its box's place."""
    return (seen.box_is_missing or not reports.is_at_work(seen)) and _find(seen) is not None


def describe(seen: Observation) -> Described:
    report = seen.report if reports.is_blocked(seen) else None
    shown = (seen.undescribed and seen.undescribed.question) or seen.page.text
    text, kind = (report and report.message) or shown, (report and report.kind) or "unknown"
    return _find(seen) or (without_options(seen, text, kind), None, None)


def without_options(seen: Observation, text: str, kind: str) -> Dialog:
    return Dialog(text, [], None, kind, id=_id(seen, text))


def of_menu(seen: Observation, menu: Menu, kind: str = "unknown") -> Dialog:
    identity = _id(seen, menu.subject or "\n".join(menu.options))
    return Dialog(menu.text, menu.options, menu.label, kind, menu.is_cut, identity, menu.is_multiple, menu.checked)


def _id(seen: Observation, subject: str) -> str:
    """The same question, asked again after an answer, is another dialog."""
    checksum = zlib.crc32(subject.encode(errors="replace"))
    return f"dialog-{seen.decisions}-{checksum:08x}"


def _find(seen: Observation) -> Described | None:
    for layout in seen.profile.dialogs if seen.box is None else ():
        if (menu := described_menus.find(seen.page, layout)) and _match(layout, menu.text):
            return (of_menu(seen, menu, layout.kind), menu, layout) if menu.version > seen.dealt_with_version else None
    if menu := waiting_menu(seen):
        rule = dialog_rule(seen.profile, menu)
        if rule and search(rule.answered, menu.text):
            return None
        return of_menu(seen, menu, rule.kind if rule else (seen.report and seen.report.kind) or "unknown"), menu, rule
    for rule in seen.profile.dialogs:
        if rule.menuless and seen.box is None and (words := _match(rule, seen.page.text)):
            return without_options(seen, words, rule.kind), None, rule  # only those: the rest may show an API key
    return None


def waiting_menu(seen: Observation) -> Menu | None:
    """Not one that is only quoted, echoed or left over: those have an input box or a prompt after them."""
    page, terminal = seen.page, seen.terminal
    past = seen.typed, seen.entered_version, seen.has_draft, seen.prompt_text, seen.dealt_with_version, seen.faint_menu
    key = past, seen.is_agent, terminal.canonical, terminal.may_be_relay
    menu = page.once(key, lambda: _lowest_menu(seen)) if seen.box is None else None
    if menu is None or menu.version <= seen.dealt_with_version:
        return None
    # Test runners and build tools print such lists. A command that reads no keys has no menu, unless it wants a line.
    if seen.first_prompt and terminal.canonical:
        if terminal.activity is Activity.WORKING or (terminal.activity is Activity.UNKNOWN and not menu.is_typed):
            return None
    asks_for_number = all(menu.numbers) and prompts.is_at_question(seen)
    is_editing = page.cursor_visible and terminal.line_editor and not asks_for_number
    is_after_words = page.cursor_visible or page.before_cursor.strip("└│ ")
    is_search = page.cursor_y == menu.bottom + 2 and COUNTER(page.lines[menu.bottom + 1])  # as fzf's
    if seen.is_agent and seen.profile.input_box and page.full_screen:  # it has taken the place of the box
        return menu
    if page.cursor_y > menu.bottom and is_after_words and not is_search and (prompts.is_at_prompt(seen) or is_editing):
        return None
    below = range(menu.bottom + 1, page.last_y + 1)
    if any(prompts.is_lone_glyph(page, y) for y in below):
        return None
    if any(frames.ASKING(page.lines[y]) for y in below) and questions.find_field(seen):
        return None
    if seen.typed and squash(seen.typed.prompt).endswith(tuple("❯›>")) and menu.subject == menu.heading:
        if squash(seen.typed.text).startswith(squash(menu.label)):
            return None
    return menu


def _lowest_menu(seen: Observation) -> Menu | None:
    page, is_earlier = seen.page, partial(prompts.is_earlier, seen)
    if seen.is_agent:
        return (menu := pointer_menus.find(page, is_earlier)) and described_menus.of_agent(page, menu)
    if seen.terminal.canonical:
        return pointer_menus.find(page, is_earlier)
    if box := frames.find_box(page):
        return None if questions.find_field(seen) else styled_menus.in_box(page, box)
    if seen.faint_menu is not None and (menu := faint_menu(seen)) and menu.may_have(seen.faint_menu):
        return menu
    ticked = styled_menus.with_ticks(page, is_earlier)
    is_far = seen.terminal.may_be_relay or seen.terminal.canonical is None
    if ticked and is_far and page.cursor_visible and page.cursor_y > ticked.bottom:
        ticked = None  # it may be a command's list of tasks
    found = filter(None, (ticked, pointer_menus.find(page, is_earlier)))
    return max(found, key=lambda menu: menu.bottom, default=None) or _menu_of_form(seen)


def _menu_of_form(seen: Observation) -> Menu | None:
    """Under a form's question, a style is enough. Two rows under a text cursor may be a complaint and a hint."""
    menu = faint_menu(seen) if any(map(frames.ASKING, seen.page.lines)) else None
    if menu is None or menu.subject == menu.heading:
        return None
    is_sure = len(menu.options) > 2 if seen.page.cursor_visible else not questions.find_field(seen)
    return menu if is_sure else None


def faint_menu(seen: Observation) -> Menu | None:
    """Output with colours or bullets looks the same, so it counts only once the program is found waiting for a key."""
    page = seen.page
    rows = range(page.last_y + 1)
    new = [y for y in rows if page.full_screen or not prompts.is_earlier(seen, y)]
    is_earlier = partial(prompts.is_earlier, seen)
    pointed = pointer_menus.find(page, is_earlier, is_waiting=True)
    if pointed and pointed.bottom in new and pointed.version > seen.dealt_with_version:
        return pointed._replace(is_faint=True)
    return styled_menus.by_style_alone(page, new, is_earlier)


def dialog_rule(profile: Profile, menu: Menu) -> DialogRule | None:
    return next(
        (rule for rule in profile.dialogs if not (rule.menuless or rule.layout) and _match(rule, menu.text)), None
    )


def _match(rule: DialogRule, text: str) -> str | None:
    found = search(rule.text.replace("\xa0", " "), " ".join(text.split()))
    return found[0] if found else None
