"""Whether a program is asking for something other than a command: a choice, or a password."""

from __future__ import annotations

from repldrive.engine.detect import prompts
from repldrive.engine.detect.facts import Facts, State
from repldrive.engine.detect.menus import Menu, find_menu
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity
from repldrive.profiles.profile import DialogRule, Profile
from repldrive.protocol.results import Dialog, Phase


def for_choice(facts: Facts) -> State | None:
    menu = waiting_menu(facts)
    if menu is None:
        return _known_screen(facts)
    rule = dialog_rule(facts.profile, menu)
    if rule and search(rule.answered, menu.text):
        return None
    kind = rule.kind if rule else (facts.report and facts.report.kind) or "unknown"
    dialog = Dialog(menu.text, menu.options, menu.options[menu.selected], kind, menu.is_cut)
    return State(Phase.DIALOG, "a menu is waiting on the screen", dialog, menu, rule)


def _known_screen(facts: Facts) -> State | None:
    page = facts.page
    for rule in facts.profile.dialogs:
        if rule.menuless and facts.box is None and (found := _match(rule, page.text)):
            # Only the words that the rule matched, since the rest may show a key.
            dialog = Dialog(found, [], None, rule.kind)
            return State(Phase.DIALOG, f"the {facts.profile.name} profile knows this screen", dialog, None, rule)
    return None


def waiting_menu(facts: Facts) -> Menu | None:
    """Not one that is only quoted, echoed or left over: those have an input box or a prompt after them."""
    page, terminal, prompt = facts.page, facts.terminal, facts.last_prompt

    def is_earlier(y: int) -> bool:
        is_command = prompt is not None and page.lines[y].startswith(prompt)
        return is_command or (bool(page.lines[y]) and page.row_version(y) <= facts.dealt_with_version)

    menu = find_menu(page, is_earlier)
    if menu is None or menu.version <= facts.dealt_with_version or facts.box is not None:
        return None
    # Test runners and build tools print such lists. A command that reads no keys has no menu, unless it wants a line.
    if facts.home and terminal.canonical:
        if terminal.activity is Activity.WORKING or (terminal.activity is Activity.UNKNOWN and not menu.is_typed):
            return None
    asks_for_number = all(menu.numbers) and prompts.is_at_question(facts)
    if page.cursor_y > menu.bottom and (prompts.is_at_prompt(facts) or (terminal.line_editor and not asks_for_number)):
        return None
    if any(prompts.is_lone_glyph(page, y) for y in range(menu.bottom + 1, page.last_y + 1)):
        return None
    if facts.typed and squash(facts.typed.prompt).endswith(tuple("❯›>")):
        if squash(facts.typed.text).startswith(squash(menu.options[menu.selected])):
            return None
    return menu


def dialog_rule(profile: Profile, menu: Menu) -> DialogRule | None:
    return next((rule for rule in profile.dialogs if not rule.menuless and _match(rule, menu.text)), None)


def _match(rule: DialogRule, text: str) -> str | None:
    found = search(rule.text.replace("\xa0", " "), " ".join(text.split()))
    return found[0] if found else None


def for_password(facts: Facts) -> State | None:
    terminal = facts.terminal
    asks = search(facts.profile.password, facts.page.before_cursor) and prompts.cursor_row_is_new(facts)
    if terminal.canonical and not terminal.echo and not terminal.unread:
        is_own_prompt = facts.page.before_cursor == facts.last_prompt  # after `stty -echo`
        if asks or not (is_own_prompt or terminal.activity is Activity.WORKING):
            return State(Phase.PASSWORD, "the terminal reads a line with echo off")
    # Behind ssh, or with a program that masks by itself, the terminal is raw and only the words tell.
    elif asks and not (terminal.canonical or terminal.line_editor or terminal.activity is Activity.WORKING):
        return State(Phase.PASSWORD, "the prompt at the cursor asks for a password")
    return None
