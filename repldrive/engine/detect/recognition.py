"""Which profile fits whatever has the terminal now. Behind a wrapper, a shell or ssh, argv does not tell."""

from __future__ import annotations

from repldrive.engine.detect import prompts, questions
from repldrive.engine.detect.facts import Facts
from repldrive.engine.text.patterns import search
from repldrive.profiles.profile import Profile


def agent(facts: Facts) -> Profile:
    """Asked before the phase is decided, since a program with an input box has rules of its own for that."""
    current, page, terminal = facts.profile, facts.page, facts.terminal
    generic = facts.programs.generic
    if facts.shell and not facts.shell_is_running:
        return generic if current.input_box else current
    if facts.report and facts.report.app:
        return current
    if current.input_box:
        # One that was killed leaves its box on the screen, and its cursor hidden.
        is_covered = terminal.line_editor or (page.cursor_visible and facts.box is None)
        is_gone = is_covered and search(generic.editor_prompt, page.before_cursor)
        return generic if is_gone and not search(current.ready, page.before_cursor) else current
    agents = [profile for profile in facts.programs.profiles.values() if profile.input_box]
    if not (terminal.canonical or terminal.line_editor):
        for profile in agents:
            if search(profile.signature or profile.input_box, page.text):
                return profile
    if not terminal.line_editor and (menu := questions.waiting_menu(facts)):
        # Their dialogs are worded alike, so the one that knows an option wins.
        for profile in agents:
            rule = questions.dialog_rule(profile, menu)
            if rule and (rule.key or any(search(rule.answer, option) for option in menu.options)):
                return profile
    return current


def repl(facts: Facts, first: Profile) -> Profile:
    """Asked at a prompt that is believed, so that no output can change the answer."""
    current, page = facts.profile, facts.page
    if current.input_box or prompts.familiar(facts):
        return current
    text = page.up_to_cursor
    for profile in (first, *facts.programs.profiles.values()):
        if not profile.input_box and search(profile.signature, text):
            return profile
    # A signature may be a banner, which has scrolled away since.
    is_still_there = current.signature and search(current.editor_prompt, page.before_cursor)
    return current if is_still_there else facts.programs.generic
