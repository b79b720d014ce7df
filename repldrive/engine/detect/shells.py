"""Conditions on what has taken the terminal from a shell: another shell, a REPL, or a command that asks something.

What started it decides, and the look of its prompt only confirms.
"""

from __future__ import annotations

from repldrive.engine.detect import prompts
from repldrive.engine.detect.observation import Observation
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity
from repldrive.programs import shell_signs as signs
from repldrive.programs.roles import Role


def is_at_unmarked_prompt(seen: Observation) -> bool:
    """It is shown to be a shell, and the cursor is at its prompt. Only then may a hook be typed."""
    page, terminal = seen.page, seen.terminal
    if seen.occupant.role in (None, Role.REPL) or seen.is_agent or page.full_screen or seen.has_draft:
        return False
    if not (page.cursor_visible and page.cursor_ends_row):
        return False
    if prompts.is_at_question(seen) or prompts.asks_for_password(seen) or prompts.is_at_continuation(seen):
        return False
    if _may_be_rc_files_question(seen):
        return False
    match seen.occupant.role:
        case Role.SHELL | Role.NAMED_SHELL:
            return _is_plausible(seen)
        case Role.LOGIN:
            return _is_distinctive(seen) or _follows_login(seen)
        case Role.PERHAPS_SHELL if terminal.may_be_relay:
            return _is_distinctive(seen) or _follows_login(seen)
        case Role.PROGRAM | Role.SCRIPT if terminal.may_be_relay:
            # From a shell's command, what looks like a prompt may be output. An editor's request for pastes is not.
            return _is_distinctive(seen) and (page.takes_paste or seen.last_prompt is None)
    return False


def is_at_new_prompt(seen: Observation) -> bool:
    if not is_at_unmarked_prompt(seen) or prompts.usual_prompt_at_cursor(seen):
        return False
    is_whole = seen.terminal.activity is Activity.READING or seen.quiet_for >= timing.PROMPT_HOLD
    return is_whole and seen.page.version > seen.entered_version and not prompts.is_on_entered_line(seen)


def has_yet_to_prompt(seen: Observation) -> bool:
    """A new shell has its editor up, and shows nothing. After a while, its prompt is taken to be empty."""
    is_new = seen.occupant.role is Role.SHELL and not prompts.has_same_reader(seen)
    return is_new and seen.terminal.line_editor and not seen.page.before_cursor and seen.quiet_for < timing.SILENCE


def _may_be_rc_files_question(seen: Observation) -> bool:
    """A question in a shell's own editor has a prompt's modes."""
    row, reader = seen.page.before_cursor, seen.occupant.reader
    if prompts.has_come_back(seen) or any(sign.search(row) for sign in (signs.PLAIN, signs.DISTINCTIVE, signs.THEMED)):
        return False
    is_drawn_alike = reader and reader.hook and seen.programs.hook(reader.hook).asks_as_it_prompts
    return bool(is_drawn_alike or signs.EDITORS_QUESTION.search(row) or signs.EDITORS_TRAIT.search(_last_drawn(seen)))


def _last_drawn(seen: Observation) -> bytes:
    """Since an editor last accepted a line."""
    return seen.latest_output.rpartition(b"\x1b[?2004l")[2]


def _is_plausible(seen: Observation) -> bool:
    terminal, last, row = seen.terminal, seen.last_prompt, seen.page.before_cursor
    if terminal.canonical:
        has_left_editor = last and not (last.canonical or last.is_marked) and last.foreground == terminal.foreground
        return bool(signs.PLAIN.search(row)) and not has_left_editor
    has_editor = terminal.line_editor or seen.page.takes_paste
    return bool(signs.PLAUSIBLE.search(row)) or (has_editor and (bool(row) or seen.quiet_for >= timing.SILENCE))


def _is_distinctive(seen: Observation) -> bool:
    page = seen.page
    has_traits = page.takes_paste and bool(page.before_cursor) and signs.TRAITS.search(_last_drawn(seen))
    return bool(has_traits or signs.DISTINCTIVE.search(page.before_cursor))


def _follows_login(seen: Observation) -> bool:
    row = seen.page.before_cursor
    if not (seen.page.takes_paste and row):
        return bool(signs.BARE.search(row))
    drawn = seen.latest_output.rpartition(b"\x1b[?2004h")[2]
    return bool(signs.BARE.search(row) or signs.THEMED.search(row) or signs.FOLDER.search(drawn))


def runs_a_command(seen: Observation) -> bool:
    """One that a shell with marks was given, and that is neither a shell nor a REPL. What it reads is an answer."""
    last = seen.last_prompt
    if not (seen.shell_is_running and last and last.is_marked) or seen.is_agent or seen.page.full_screen:
        return False
    return not (_is_repl(seen) or is_at_unmarked_prompt(seen))


def _is_repl(seen: Observation) -> bool:
    page, terminal, role = seen.page, seen.terminal, seen.occupant.role
    if role in (Role.REPL, Role.LOGIN):
        return True
    if role is Role.BUILTIN or page.before_cursor.startswith("? "):  # as inquirer and its kin ask
        return False
    if seen.has_answered and prompts.has_come_back(seen):
        return True
    if seen.occupant.is_out_of_sight:
        return role is Role.PROGRAM and page.takes_paste
    if role is Role.PROGRAM:
        return not terminal.canonical
    if role is Role.SCRIPT and terminal.line_editor:
        return True
    # Such as pdb, which any Python program may enter. With `input(">>> ")` there is no editor.
    known = (each for each in seen.programs.profiles.values() if each.kind == "repl" and each.signature)
    shown = [profile for profile in known if search(profile.signature, page.up_to_cursor)]
    return any(not terminal.canonical or (role is Role.SCRIPT and seen.programs.is_added(profile)) for profile in shown)
