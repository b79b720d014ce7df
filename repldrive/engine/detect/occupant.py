"""Works out the role of whatever shows a prompt: from its process where that tells, and else from what was typed."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect import prompts
from repldrive.engine.detect.observation import Observation, Occupant
from repldrive.engine.runtime import timing
from repldrive.process.interface import Activity
from repldrive.programs import roles, shell_signs
from repldrive.programs.roles import Reader, Role

FindReader = Callable[[], Reader | None]


def is_worth_asking(seen: Observation) -> bool:
    """Finding the process is costly, and of use only at what may be a new prompt."""
    page, terminal = seen.page, seen.terminal
    if seen.is_agent or page.full_screen or not page.cursor_ends_row:
        return False
    is_at_work = terminal.activity is Activity.WORKING and seen.row_steady_for < timing.LONG_SILENCE
    if is_at_work and not prompts.starts_with_glyph(seen):  # which is believed whatever the kernel shows
        return False
    return bool(page.before_cursor or page.takes_paste or terminal.line_editor) and not seen.has_exited


def identify(seen: Observation, found: Reader | None, before: Occupant | None, command: str | None) -> Occupant:
    """`before` was at the last prompt; `command` was entered there, if that was a shell's."""
    last, terminal = seen.last_prompt, seen.terminal
    has_editor = terminal.line_editor or seen.page.takes_paste
    if seen.awaits_first_mark and found == seen.shell.reader:  # an rc file asks, or has run `exec bash`
        is_prompt = has_editor and shell_signs.PLAIN.search(seen.page.before_cursor)
        return Occupant(found, Role.SHELL if is_prompt else Role.BUILTIN)
    if before is None or (found and found != before.reader):
        return Occupant(found, found and found.role, is_out_of_sight=not found or terminal.may_be_relay)
    if command is None:
        return before
    typed = roles.of_text(command, seen.programs)
    if not (found and found.role is Role.SHELL):
        return Occupant(found, typed, is_out_of_sight=True)
    # The same shell: it has been replaced by `exec`, or has lost its marks, or one of its builtins is reading.
    is_back = has_editor and typed is not Role.BUILTIN and prompts.usual_prompt_at_cursor(seen)
    is_shell = typed is Role.NAMED_SHELL or is_back or not (last and last.is_marked)
    return Occupant(found, Role.SHELL if is_shell else Role.BUILTIN)
