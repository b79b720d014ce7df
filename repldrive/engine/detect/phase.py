"""Decides what a program is doing, and says why. It is pure: it has only the facts that it is given.

The evidence, strongest first: exit; the program's own marks and reports; a dialog; the kernel's view of the terminal;
the profile's screen rules; a prompt at the cursor; silence, which is labelled a guess.
"""

from __future__ import annotations

from repldrive.constants import READY_GLYPH
from repldrive.engine.detect import prompts, questions
from repldrive.engine.detect.boundaries import Kind
from repldrive.engine.detect.facts import Facts, State
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity
from repldrive.protocol.results import Dialog, Phase

#: Seconds that a prompt must stand before it is believed, when it is new and the kernel cannot confirm it.
PROMPT_HOLD = 0.15
#: Seconds of silence after which a program is guessed to be waiting.
SILENCE = 2.0
#: Seconds that a prompt must stand when all else says that it is only output.
DOUBT = 5.0
#: Seconds by which a program's screen may trail its report that it is done.
PAINT_LAG = 0.25


def decide(facts: Facts) -> State:
    if facts.exited:
        return State(Phase.EXITED, "the program exited")
    return (
        _from_shell(facts)
        or _from_early_box(facts)
        or _from_report(facts)
        or questions.for_choice(facts)
        or questions.for_password(facts)
        or _from_first_glyph(facts)
        or _from_kernel(facts)
        or _from_profile(facts)
        or _from_prompt(facts)
        or _from_silence(facts)
    )


def _busy(facts: Facts, evidence: str) -> State:
    return State(Phase.BUSY if facts.started else Phase.STARTING, evidence)


def _from_shell(facts: Facts) -> State | None:
    shell, terminal, page = facts.shell, facts.terminal, facts.page
    if shell is None or facts.shell_is_running:
        return None
    if shell.kind is Kind.DONE:  # the user's own prompt code may ask something
        return None if facts.quiet_for > SILENCE else _busy(facts, "the shell is about to prompt")
    if terminal.unread or terminal.activity is Activity.WORKING:
        return _busy(facts, "the shell is not reading yet")
    # Text that is sent before the line editor is up would be echoed twice, and not be taken as a paste.
    is_up = not terminal.canonical and bool(page.before_cursor) and page.row_version(page.cursor_y) > shell.mark.version
    is_up = (is_up and shell.kind is Kind.PROMPT_COMING) or shell.kind in (Kind.PROMPT_DRAWN, Kind.CONTINUATION)
    may_have_more = facts.typed is not None and facts.typed.ahead
    if terminal.activity is not Activity.READING and (may_have_more or not is_up):
        if facts.quiet_for < (SILENCE / 2 if terminal.canonical and not is_up else PROMPT_HOLD):
            return _busy(facts, "the shell is drawing its prompt")
    if shell.kind is Kind.CONTINUATION:
        evidence = "the shell marks a continuation prompt (OSC 133)"
        return State(Phase.INPUT, evidence, is_incomplete=True, is_marked=True)
    if shell.kind is Kind.QUESTION:
        return questions.for_password(facts) or State(Phase.INPUT, "the shell marks a question (OSC 133)")
    return State(Phase.READY, "the shell marks its prompt (OSC 133)", is_marked=True)


def _from_early_box(facts: Facts) -> State | None:
    if facts.started or facts.box is None:
        return None
    is_provisional = not facts.report and search(facts.profile.provisional, facts.page.text)
    slowness = min(max(facts.untouched_for / (SILENCE / 2), 1), 5)  # where the box was late, a dialog will be too
    if facts.box_steady_for >= (2 * DOUBT if is_provisional else slowness * (facts.profile.startup_hold or 0)):
        return None
    return State(Phase.STARTING, "the input box is drawn, but a dialog may still follow")


def _from_report(facts: Facts) -> State | None:
    report = facts.report
    if report is None:
        return None
    evidence = f"the program reports {report.state} (OSC 7501)"
    # A report may come before its screen is drawn, and programs open pickers without reporting them.
    box_is_missing = bool(facts.profile.input_box) and facts.box is None
    # One that is not logged in still takes commands, among them the one to log in.
    is_blocked = report.state == "blocked" and not (report.kind == "auth" and facts.box is not None)
    dialog = questions.for_choice(facts) if box_is_missing or is_blocked else None
    if dialog:
        return dialog._replace(evidence=evidence) if is_blocked else dialog
    if report.state == "working":
        # A short job ends in this time, and the agent then goes on with the turn. A server never does.
        is_left_over = facts.report_age >= DOUBT and search(facts.profile.background_report, report.message)
        if is_left_over and facts.box is not None and not facts.looks_busy:
            return State(Phase.READY, f"the turn is over, with {report.message} (OSC 7501)")
        return State(Phase.BUSY, evidence)
    if is_blocked:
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
    was_believed = report.version <= facts.dealt_with_version  # what is drawn after that does not trail it
    if facts.report_age < PAINT_LAG and facts.looks_busy and not was_believed:
        return State(Phase.BUSY, f"{evidence}, but has not drawn that yet")
    return State(Phase.READY, evidence)


def _menuless_dialog(text: str, kind: str | None, evidence: str) -> State:
    return State(Phase.DIALOG, evidence, Dialog(text, [], None, kind or "unknown"))


def _from_first_glyph(facts: Facts) -> State | None:
    page = facts.page
    if facts.touched or facts.awaits_first_mark or READY_GLYPH not in page.text:
        return None
    if facts.looks_busy or facts.box is not None:
        return None
    if any(prompts.is_lone_glyph(page, y) for y, line in enumerate(page.lines) if READY_GLYPH in line):
        return State(Phase.READY, f"{READY_GLYPH} is alone on its row")
    return None


def _from_kernel(facts: Facts) -> State | None:
    terminal = facts.terminal
    if terminal.unread:
        return _busy(facts, "the program has not read its input yet")
    if terminal.activity is Activity.WORKING:
        # A program that peeks at a raw terminal between sleeps is never caught reading it.
        may_peek = not terminal.canonical and not _is_shells_own_doing(facts)
        if may_peek and facts.row_steady_for > DOUBT and prompts.is_at_prompt(facts):
            return State(Phase.READY, "guess: a prompt has stood for long, though nothing is seen to read")
        return _busy(facts, "the kernel shows nothing reading the terminal")
    if terminal.activity is Activity.READING:
        evidence = "the kernel shows the program reading the terminal"
        if prompts.is_at_continuation(facts):
            return State(Phase.INPUT, evidence, is_incomplete=True)
        return State(Phase.READY if _reads_a_command(facts) else Phase.INPUT, evidence)
    if terminal.activity is Activity.POLLING and facts.quiet_for >= PROMPT_HOLD and _polls_for_a_line(facts):
        return State(Phase.INPUT, "the kernel shows a command watching the terminal")
    return None


def _polls_for_a_line(facts: Facts) -> bool:
    """A program with threads is never seen to do nothing but read, so this goes by when it watches the terminal."""
    stance, terminal = facts.stance, facts.terminal
    if facts.shell and facts.shell.kind is Kind.OUTPUT and _is_shells_own_doing(facts) and not terminal.canonical:
        return True
    has_left_its_editor = stance and not (stance.canonical or stance.is_marked) and terminal.canonical
    return bool(stance and has_left_its_editor and stance.foreground == terminal.foreground)


def _is_shells_own_doing(facts: Facts) -> bool:
    """A builtin such as `read` has the terminal. After `exec` the process is the same, so there the prompt tells."""
    terminal, row = facts.terminal, facts.page.before_cursor
    if not facts.shell_is_running or terminal.foreground != facts.shell_group or facts.profile.input_box:
        return False
    if not (facts.stance and facts.stance.is_marked):
        return False
    if terminal.canonical:
        return not row.endswith(("$ ", "# "))
    may_be_another = facts.hook.shares_its_group or (facts.typed and "exec " in facts.typed.text)
    if may_be_another and not (prompts.is_at_question(facts) and not search(facts.profile.prompt, row)):
        return not (prompts.is_at_prompt(facts) or facts.has_draft)
    return not (prompts.familiar(facts) or row.endswith(("$ ", "# ", "% ")))


def _reads_a_command(facts: Facts) -> bool:
    """Of a program that is reading: whether that is its REPL, and not a command that asks for a line."""
    stance, terminal, profile = facts.stance, facts.terminal, facts.profile
    if profile.ready or profile.input_box:
        return prompts.is_at_own_prompt(facts) or facts.box is not None
    if stance is None:
        return True
    if _is_shells_own_doing(facts):
        return False
    if prompts.is_at_prompt(facts):
        is_builtin = stance.foreground == terminal.foreground and terminal.canonical and not stance.canonical
        return not (is_builtin and not facts.shell)
    same_reader = prompts.has_same_reader(facts)
    if facts.has_draft or not stance.prompt:
        return same_reader
    if prompts.is_at_question(facts):  # a script that is all questions has no other kind of prompt
        return (
            same_reader and not search(profile.prompt, stance.prompt) and bool(search(profile.question, stance.prompt))
        )
    if not facts.page.before_cursor.strip():
        return terminal.line_editor and stance.foreground != terminal.foreground  # a REPL with no prompt, such as bc
    return same_reader and (prompts.could_be_prompt(facts) or (terminal.line_editor and prompts.is_short(facts)))


def _from_profile(facts: Facts) -> State | None:
    name = facts.profile.name
    if facts.looks_busy:
        return State(Phase.BUSY, f"the {name} profile's busy rule matches")
    if facts.box is not None:
        return State(Phase.READY, f"the {name} profile's input box is on the screen")
    is_new = prompts.cursor_row_is_new(facts) or not facts.page.before_cursor
    if is_new and prompts.is_at_continuation(facts):
        return State(Phase.INPUT, "the program waits for the rest of a command", is_incomplete=True)
    if prompts.is_at_own_prompt(facts):
        return State(Phase.READY, f"the {name} profile's ready rule matches")
    return None


def _from_prompt(facts: Facts) -> State | None:
    profile = facts.profile
    if profile.ready or profile.input_box:
        return _busy(facts, f"the {profile.name} profile's ready rule does not match")
    is_new = prompts.cursor_row_is_new(facts)
    if is_new and prompts.is_at_prompt(facts):
        if _is_doubtful(facts):
            if facts.row_steady_for < DOUBT:
                return _busy(facts, "there is a prompt at the cursor, but the terminal is not as it was at the last")
            return State(Phase.READY, "guess: a prompt has stood for long, though the terminal is not as it was")
        if prompts.is_on_entered_line(facts) and facts.row_steady_for < SILENCE / 2:
            return _busy(facts, "the prompt at the cursor may be the old one, drawn again")
        if facts.typed and facts.typed.early and not facts.last_prompt and facts.row_steady_for < SILENCE:
            return _busy(facts, "the prompt at the cursor may be the first, at which the text has yet to be read")
        is_familiar = prompts.familiar(facts) and not (facts.typed and facts.typed.ahead)
        # An unbuffered editor draws its prompt a character at a time, and ">" is only the start of ">>> ".
        is_whole = facts.terminal.line_editor and facts.page.before_cursor.endswith(" ")
        if facts.row_steady_for >= PROMPT_HOLD or is_familiar or is_whole:
            return State(Phase.READY, "there is a prompt at the cursor")
    elif prompts.has_new_editor(facts) and not facts.has_draft:
        # A shell may ask for pastes first, and then take a while to work out its prompt.
        is_drawn = facts.page.before_cursor or profile.fixed_prompt or not facts.last_prompt
        if facts.quiet_for >= (PROMPT_HOLD if is_drawn else SILENCE):
            is_prompt = prompts.could_be_prompt(facts) or not facts.last_prompt
            return State(Phase.READY if is_prompt else Phase.INPUT, "a line editor has asked for bracketed paste")
    elif is_new and prompts.is_at_question(facts):
        # "Fetching: " looks the same, so only a line editor's question is believed at once.
        is_drawn_as_prompt = facts.stance and facts.stance.ends_in_control and prompts.keeps_stance(facts)
        is_editor = facts.terminal.line_editor or (is_drawn_as_prompt and not facts.terminal.canonical)
        if is_editor and facts.row_steady_for >= PROMPT_HOLD:
            return State(Phase.INPUT if facts.started else Phase.READY, "a line editor shows a question")
        if facts.row_steady_for >= SILENCE / 2:
            return State(Phase.INPUT if facts.started else Phase.READY, "guess: there is a question at the cursor")
    return None


def _is_doubtful(facts: Facts) -> bool:
    """The prompt at the cursor may be output, since the program does not stand as it did at its last one."""
    stance, terminal = facts.stance, facts.terminal
    if terminal.line_editor or facts.has_draft:
        return _is_shells_own_doing(facts) and not facts.has_draft
    if stance is None:
        return facts.awaits_first_mark
    if _is_shells_own_doing(facts) or (terminal.canonical and (stance.is_marked or not stance.canonical)):
        return True
    is_same_process = stance.foreground == terminal.foreground and (terminal.foreground or prompts.familiar(facts))
    if stance.is_marked and is_same_process and terminal.activity is not Activity.POLLING:
        return True  # the shell's own prompt would have come with a mark
    if prompts.familiar(facts):
        return not prompts.keeps_stance(facts)
    # Another program, behind a relay, shows itself by taking pastes differently.
    is_same_program = prompts.has_same_reader(facts) and stance.takes_paste == facts.page.takes_paste
    return is_same_program and not prompts.keeps_stance(facts)


def _from_silence(facts: Facts) -> State:
    page = facts.page
    needed = SILENCE / 4 if page.full_screen and page.text else SILENCE  # such a program shows it when it is working
    if facts.awaits_first_mark and not page.full_screen:
        needed = 4 * DOUBT  # rc files can be slow
    elif not (facts.started or page.text) and facts.terminal.canonical is None:
        # On Windows a program can take seconds to load, and nothing shows it.
        needed = (6 if facts.profile.fixed_prompt else 2) * DOUBT
    elif facts.typed and facts.typed.early and page.version == facts.entered_version:
        if facts.terminal.canonical is None:
            needed = 6 * DOUBT  # a console echoes text only when it is read
    if _redraws_on_a_timer(facts):
        return State(
            Phase.INPUT if facts.shell_is_running else Phase.READY, "guess: it waits for a key between redraws"
        )
    if facts.quiet_for < needed:
        return _busy(facts, "there is no prompt at the cursor")
    silent = f"nothing has happened for {needed:g} s"
    if page.full_screen and facts.shell_is_running:
        return State(Phase.INPUT, f"guess: {silent}, and a command has a screen of its own")
    if page.full_screen or facts.has_draft or (facts.last_prompt is None and not facts.shell_is_running):
        return State(Phase.READY, f"guess: {silent}")
    if facts.terminal.line_editor and facts.terminal.activity is not Activity.POLLING:
        return State(Phase.INPUT, f"guess: {silent}, and a line editor is not at its usual prompt")
    return State(Phase.UNKNOWN, f"{silent}, but the prompt has not come back")


def _redraws_on_a_timer(facts: Facts) -> bool:
    """Such as top, or a blinking cursor. A spinner leaves shorter gaps."""
    terminal, page = facts.terminal, facts.page
    if terminal.activity is not Activity.POLLING or terminal.canonical or facts.untouched_for < SILENCE:
        return False
    owns_screen = page.full_screen or (page.takes_arrows and not page.cursor_visible)
    return owns_screen and bool(page.text) and SILENCE / 8 <= facts.quiet_for < facts.untouched_for - SILENCE / 4
