"""Which profile fits whatever has the terminal now. Behind a wrapper, a shell or ssh, argv does not tell.

A wrong profile answers dialogs and vouches for success. So only a signature counts, which no other program shows: never
the shape of an input box or the words of a dialog, which agents copy from each other.
"""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect import dialogs, prompt_text, prompts
from repldrive.engine.detect.observation import Observation
from repldrive.engine.text.patterns import search
from repldrive.profiles.profile import Profile
from repldrive.programs.starting import Start
from repldrive.vt.status import Report


def by_report(report: Report, current: Profile, start: Start) -> Profile:
    """A program that gives a name which no profile has is none of them, unless it was started as one."""
    if report.app in (None, current.app):
        return current
    is_refuted = current.app is not None and current is not start.profile
    return start.programs.for_app(report.app) or (start.programs.generic if is_refuted else current)


def by_screen(seen: Observation) -> Profile:
    """Asked before each verdict, for a program that draws a screen of its own."""
    current, page = seen.profile, seen.page
    if seen.shell_mark and not seen.shell_is_running:
        return seen.shell.profile
    if seen.report and seen.report.app:
        return current
    if current.input_box and not seen.undescribed:
        return seen.programs.generic if is_back_at_prompt(seen) else current
    if seen.terminal.line_editor:
        return current
    menu = dialogs.waiting_menu(seen)
    if seen.terminal.canonical and not menu:
        return current

    def fits(profile: Profile) -> bool:
        """The signature may be only text in a file that vim shows, so the program must look the part too."""
        is_dialog = menu is not None and dialogs.dialog_rule(profile, menu) is not None
        if (seen.terminal.canonical and not is_dialog) or not search(profile.signature, page.text):
            return False
        is_own_screen = not page.cursor_visible or (profile.kind == "screen" and page.full_screen)
        return is_dialog or is_own_screen or bool(search(profile.input_box, page.text))

    fitting = [each for each in seen.programs.profiles.values() if each.kind in ("agent", "screen") and fits(each)]
    return fitting[0] if len(fitting) == 1 else current


def is_back_at_prompt(seen: Observation) -> bool:
    """An agent that was killed leaves its box on the screen, and its cursor hidden."""
    page = seen.page
    is_covered = seen.terminal.line_editor or (page.cursor_visible and seen.box is None)
    is_gone = is_covered and search(seen.programs.generic.editor_prompt, page.before_cursor)
    return bool(is_gone) and not search(seen.profile.ready, page.before_cursor)


def by_prompt(seen: Observation, first: Profile, has_process: Callable[[str], bool | None]) -> Profile:
    """Asked at a prompt that is believed, so that no output can change the answer. `first` is what was started."""
    current, page, generic = seen.profile, seen.page, seen.programs.generic
    is_known_otherwise = current.input_box or (current.kind == "screen" and page.full_screen)
    if is_known_otherwise or (seen.report and current.app) or prompts.usual_prompt_at_cursor(seen):
        return current
    if prompts.has_same_reader(seen) and prompt_text.is_set_by(seen.entered_text, page.before_cursor):
        return current
    is_first_program = seen.first_prompt is None or seen.first_prompt.foreground == seen.terminal.foreground
    if is_first_program and first.programs and first.kind != "shell" and not first.input_box:
        return first  # it was started by its name
    text = page.up_to_cursor
    for profile in (first, *seen.programs.profiles.values()):
        if not profile.input_box and search(profile.signature, text):
            can_be_checked = profile.process and profile is not current and not seen.terminal.may_be_relay
            if not can_be_checked or has_process(profile.process or "") is not False:
                return profile
    # A signature may be a banner, which has scrolled away since.
    return current if current.signature and search(current.editor_prompt, page.before_cursor) else generic
