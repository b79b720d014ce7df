"""Decides what a program is doing, and says why. It is pure: it has only the facts that it is given.

The evidence, strongest first: exit; the program's own report; a dialog; the kernel's view of the terminal;
the profile's screen rules; a prompt at the cursor; silence, which is labelled a guess.
"""

from __future__ import annotations

from typing import NamedTuple

from repldrive.constants import READY_GLYPH
from repldrive.engine.echo import Typed, squash
from repldrive.engine.menus import Menu, find_menu
from repldrive.engine.page import Page
from repldrive.engine.patterns import search
from repldrive.process.interface import Activity, TerminalView
from repldrive.profiles.profile import DialogRule, Profile
from repldrive.protocol.results import Dialog, Phase
from repldrive.vt.status import Report

#: Seconds that a prompt must stand before it is believed, when it is new and the kernel cannot confirm it.
PROMPT_HOLD = 0.15
#: Seconds of silence after which a program is guessed to be waiting.
SILENCE = 2.0
#: Seconds by which a program's screen may trail its report that it is done.
PAINT_LAG = 0.25


class Home(NamedTuple):
    """How the terminal was when the program was first ready."""

    foreground: int | None
    canonical: bool | None
    line_editor: bool


class Facts(NamedTuple):
    page: Page
    profile: Profile
    terminal: TerminalView = TerminalView()
    report: Report | None = None
    exited: bool = False
    #: It has been ready, or has been sent an Enter.
    started: bool = False
    home: Home | None = None
    #: The prompt that it was last ready at.
    last_prompt: str | None = None
    #: Anything at all has been typed.
    touched: bool = False
    #: The last thing typed, and the screen's version at the last Enter.
    typed: Typed | None = None
    entered_version: int = -1
    #: Text has been typed since that Enter.
    has_draft: bool = False
    #: A menu drawn no later than this has been answered, or had a prompt after it.
    dealt_with_version: int = -1
    #: Seconds since any input or output, since the cursor's row changed, and since the report.
    quiet_for: float = 0.0
    row_steady_for: float = 0.0
    report_age: float = 0.0
    #: Seconds since the last input, or the start.
    untouched_for: float = 0.0
    #: Seconds that the input box has stood, at start-up.
    box_steady_for: float = 0.0


class State(NamedTuple):
    phase: Phase
    evidence: str
    dialog: Dialog | None = None
    menu: Menu | None = None
    rule: DialogRule | None = None


def decide(facts: Facts) -> State:
    if facts.exited:
        return State(Phase.EXITED, "the program exited")
    return (
        _from_early_box(facts)
        or _from_report(facts)
        or _from_dialog(facts)
        or _from_password(facts)
        or _from_first_glyph(facts)
        or _from_kernel(facts)
        or _from_profile(facts)
        or _from_prompt(facts)
        or _from_silence(facts)
    )


def _busy(facts: Facts, evidence: str) -> State:
    return State(Phase.BUSY if facts.started else Phase.STARTING, evidence)


def _from_early_box(facts: Facts) -> State | None:
    if facts.started or facts.box_steady_for >= (facts.profile.startup_hold or 0) or draft(facts) is None:
        return None
    return State(Phase.STARTING, "the input box is drawn, but a dialog may still follow")


def _from_report(facts: Facts) -> State | None:
    report = facts.report
    if report is None:
        return None
    evidence = f"the program reports {report.state} (OSC 7501)"
    # A report may come before its screen is drawn, and programs open pickers without reporting them.
    box_is_missing = bool(facts.profile.input_box) and draft(facts) is None
    dialog = _from_dialog(facts) if box_is_missing or report.state == "blocked" else None
    if dialog:
        return dialog._replace(evidence=evidence) if report.state == "blocked" else dialog
    if report.state == "working":
        return State(Phase.BUSY, evidence)
    if report.state == "blocked":
        if report.version <= facts.dealt_with_version:
            return _busy(facts, "a dialog has just been answered")
        return _menuless_dialog(report.message or facts.page.text, report.kind, evidence)
    if box_is_missing:
        evidence += ", but its input box is not on the screen"
        is_covered = facts.started and facts.quiet_for > SILENCE / 2
        return _from_profile(facts) or (
            _menuless_dialog(facts.page.text, None, evidence) if is_covered else _busy(facts, evidence)
        )
    if report.version <= facts.entered_version and not facts.profile.input_box:
        return None  # it is about the turn before
    if facts.report_age < PAINT_LAG and search(facts.profile.busy, facts.page.text):
        return State(Phase.BUSY, f"{evidence}, but has not drawn that yet")
    return State(Phase.READY, evidence)


def _menuless_dialog(text: str, kind: str | None, evidence: str) -> State:
    return State(Phase.DIALOG, evidence, Dialog(text, [], None, kind or "unknown"))


def draft(facts: Facts) -> str | None:
    """What is typed in the profile's input box; None if there is no such box on the screen."""
    box = search(facts.profile.input_box, facts.page.text)
    return facts.page.solid_text(*box.span(1)).strip() if box else None


def _from_dialog(facts: Facts) -> State | None:
    menu = waiting_menu(facts)
    if menu is None:
        return None
    rule = dialog_rule(facts.profile, menu)
    kind = rule.kind if rule else (facts.report and facts.report.kind) or "unknown"
    dialog = Dialog(menu.text, menu.options, menu.options[menu.selected], kind)
    return State(Phase.DIALOG, "a menu is waiting on the screen", dialog, menu, rule)


def waiting_menu(facts: Facts) -> Menu | None:
    """Not one that is only quoted, echoed or left over: those have an input box or a prompt after them."""
    page, terminal, prompt = facts.page, facts.terminal, facts.last_prompt

    def is_earlier(y: int) -> bool:
        is_command = prompt is not None and page.lines[y].startswith(prompt)
        return is_command or (bool(page.lines[y]) and page.row_version(y) <= facts.dealt_with_version)

    menu = find_menu(page, is_earlier)
    if menu is None or menu.version <= facts.dealt_with_version or draft(facts) is not None:
        return None
    # Test runners and build tools print such lists. A command that reads no keys has no menu, unless it wants a line.
    if facts.home and terminal.canonical:
        if terminal.activity is Activity.WORKING or (terminal.activity is Activity.UNKNOWN and not menu.is_typed):
            return None
    if page.cursor_y > menu.bottom and (_is_at_prompt(facts) or terminal.line_editor):
        return None
    if any(_is_lone_glyph(page, y) for y in range(menu.bottom + 1, page.last_y + 1)):
        return None
    if facts.typed and squash(facts.typed.prompt).endswith(tuple("❯›>")):
        if squash(facts.typed.text).startswith(squash(menu.options[menu.selected])):
            return None
    return menu


def dialog_rule(profile: Profile, menu: Menu) -> DialogRule | None:
    text = " ".join(menu.text.split())
    return next((rule for rule in profile.dialogs if search(rule.text.replace("\xa0", " "), text)), None)


def _from_password(facts: Facts) -> State | None:
    terminal = facts.terminal
    asks = search(facts.profile.password, facts.page.before_cursor) and _cursor_row_is_new(facts)
    if terminal.canonical and not terminal.echo and not terminal.unread:
        is_own_prompt = facts.page.before_cursor == facts.last_prompt  # after `stty -echo`
        if asks or not (is_own_prompt or terminal.activity is Activity.WORKING):
            return State(Phase.PASSWORD, "the terminal reads a line with echo off")
    # Behind ssh, or with a program that masks by itself, the terminal is raw and only the words tell.
    elif asks and not (terminal.canonical or terminal.line_editor or terminal.activity is Activity.WORKING):
        return State(Phase.PASSWORD, "the prompt at the cursor asks for a password")
    return None


def _from_first_glyph(facts: Facts) -> State | None:
    page = facts.page
    if (
        facts.touched
        or READY_GLYPH not in page.text
        or search(facts.profile.busy, page.text)
        or draft(facts) is not None
    ):
        return None
    if any(_is_lone_glyph(page, y) for y, line in enumerate(page.lines) if READY_GLYPH in line):
        return State(Phase.READY, f"{READY_GLYPH} is alone on its row")
    return None


def _is_lone_glyph(page: Page, y: int) -> bool:
    return page.solid(y).strip() == READY_GLYPH


def _from_kernel(facts: Facts) -> State | None:
    terminal = facts.terminal
    if terminal.unread:
        return _busy(facts, "the program has not read its input yet")
    if terminal.activity is Activity.WORKING:
        # A program that peeks at a raw terminal between sleeps is never caught reading it.
        if not terminal.canonical and facts.row_steady_for > 2 * SILENCE and _is_at_prompt(facts):
            return State(Phase.READY, "guess: a prompt has stood for long, though nothing is seen to read")
        return _busy(facts, "the kernel shows nothing reading the terminal")
    if terminal.activity is not Activity.READING:
        return None
    if facts.profile.ready or facts.profile.input_box:
        is_home = _is_at_own_prompt(facts) or draft(facts) is not None
    else:
        same_reader = facts.home is None or facts.home[:2] == (terminal.foreground, terminal.canonical)
        is_home = same_reader or _is_at_prompt(facts)
    return State(Phase.READY if is_home else Phase.INPUT, "the kernel shows the program reading the terminal")


def _from_profile(facts: Facts) -> State | None:
    name = facts.profile.name
    if search(facts.profile.busy, facts.page.text):
        return State(Phase.BUSY, f"the {name} profile's busy rule matches")
    if draft(facts) is not None:
        return State(Phase.READY, f"the {name} profile's input box is on the screen")
    if _is_at_own_prompt(facts):
        return State(Phase.READY, f"the {name} profile's ready rule matches")
    return None


def _is_at_own_prompt(facts: Facts) -> bool:
    """In a scrolling program only the last row counts, or an old prompt would."""
    page = facts.page
    anywhere = page.full_screen or not page.cursor_visible
    start = 0
    while start <= len(page.text) and (found := search(facts.profile.ready, page.text, start)):
        y = page.row_of(max(found.end() - 1, 0))
        if anywhere and page.version > facts.entered_version:
            return True
        if y == page.cursor_y and _cursor_row_is_new(facts):
            return True
        if y == page.last_y != page.cursor_y and page.row_version(y) > facts.entered_version:
            if not (facts.typed and squash(page.lines[y]).endswith(squash(facts.typed.text))):
                return True
        start = max(found.end(), start + 1)
    return bool(search(facts.profile.ready, page.before_cursor)) and _cursor_row_is_new(facts)


def _from_prompt(facts: Facts) -> State | None:
    page, profile = facts.page, facts.profile
    if profile.ready or profile.input_box:
        return _busy(facts, f"the {profile.name} profile's ready rule does not match")
    if not _cursor_row_is_new(facts):
        return None
    if _is_at_prompt(facts):
        is_familiar = page.before_cursor == facts.last_prompt and not (facts.typed and facts.typed.ahead)
        if facts.row_steady_for >= PROMPT_HOLD or is_familiar or facts.terminal.line_editor:
            return State(Phase.READY, "there is a prompt at the cursor")
    elif page.cursor_ends_row and search(profile.question, page.before_cursor):
        # "Fetching: " looks the same, so only a line editor's question is believed at once.
        if facts.row_steady_for >= (PROMPT_HOLD if facts.terminal.line_editor else SILENCE / 2):
            return State(Phase.INPUT if facts.started else Phase.READY, "guess: there is a question at the cursor")
    return None


def _is_at_prompt(facts: Facts) -> bool:
    page = facts.page
    if not page.before_cursor.strip() or not page.cursor_ends_row:
        return False
    return page.before_cursor == facts.last_prompt or bool(search(facts.profile.prompt, page.before_cursor))


def _cursor_row_is_new(facts: Facts) -> bool:
    """It was drawn after the last Enter, and is not the old prompt with an echo arriving behind it."""
    page, typed = facts.page, facts.typed
    if page.row_version(page.cursor_y) <= facts.entered_version:
        return False
    if typed is None:
        return True
    row, prompt = squash(page.before_cursor), squash(typed.prompt)
    return row == prompt or not (prompt + squash(typed.text[: 2 * len(page.before_cursor)])).startswith(row)


def _from_silence(facts: Facts) -> State:
    page = facts.page
    needed = SILENCE / 4 if page.full_screen and page.text else SILENCE  # such a program shows it when it is working
    if facts.quiet_for < needed:
        return _busy(facts, "there is no prompt at the cursor")
    silent = f"nothing has happened for {needed:g} s"
    if facts.last_prompt is None or page.full_screen or facts.has_draft:
        return State(Phase.READY, f"guess: {silent}")
    if facts.terminal.line_editor:
        return State(Phase.INPUT, f"guess: {silent}, and a line editor is not at its usual prompt")
    return State(Phase.UNKNOWN, f"{silent}, but the prompt has not come back")
