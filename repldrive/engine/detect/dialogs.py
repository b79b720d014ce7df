"""Conditions on dialogs whose options can be read, or which the program or its profile vouches for."""

from __future__ import annotations

from repldrive.engine.detect import prompts, reports
from repldrive.engine.detect.menus import Menu, find_menu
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
    text, kind = (report and report.message) or seen.page.text, (report and report.kind) or "unknown"
    return _find(seen) or (Dialog(text, [], None, kind), None, None)


def _find(seen: Observation) -> Described | None:
    if menu := waiting_menu(seen):
        rule = dialog_rule(seen.profile, menu)
        if rule and search(rule.answered, menu.text):
            return None
        kind = rule.kind if rule else (seen.report and seen.report.kind) or "unknown"
        return Dialog(menu.text, menu.options, menu.options[menu.selected], kind, menu.is_cut), menu, rule
    for rule in seen.profile.dialogs:
        if rule.menuless and seen.box is None and (words := _match(rule, seen.page.text)):
            return Dialog(words, [], None, rule.kind), None, rule  # only those, since the rest may show an API key
    return None


def waiting_menu(seen: Observation) -> Menu | None:
    """Not one that is only quoted, echoed or left over: those have an input box or a prompt after them."""
    page, terminal, prompt = seen.page, seen.terminal, seen.prompt_text

    def is_earlier(y: int) -> bool:
        is_command = prompt is not None and page.lines[y].startswith(prompt)
        return is_command or (bool(page.lines[y]) and page.row_version(y) <= seen.dealt_with_version)

    menu = find_menu(page, is_earlier) if seen.box is None else None
    if menu is None or menu.version <= seen.dealt_with_version:
        return None
    # Test runners and build tools print such lists. A command that reads no keys has no menu, unless it wants a line.
    if seen.first_prompt and terminal.canonical:
        if terminal.activity is Activity.WORKING or (terminal.activity is Activity.UNKNOWN and not menu.is_typed):
            return None
    asks_for_number = all(menu.numbers) and prompts.is_at_question(seen)
    if page.cursor_y > menu.bottom and (prompts.is_at_prompt(seen) or (terminal.line_editor and not asks_for_number)):
        return None
    if any(prompts.is_lone_glyph(page, y) for y in range(menu.bottom + 1, page.last_y + 1)):
        return None
    if seen.typed and squash(seen.typed.prompt).endswith(tuple("❯›>")):
        if squash(seen.typed.text).startswith(squash(menu.options[menu.selected])):
            return None
    return menu


def dialog_rule(profile: Profile, menu: Menu) -> DialogRule | None:
    return next((rule for rule in profile.dialogs if not rule.menuless and _match(rule, menu.text)), None)


def _match(rule: DialogRule, text: str) -> str | None:
    found = search(rule.text.replace("\xa0", " "), " ".join(text.split()))
    return found[0] if found else None
