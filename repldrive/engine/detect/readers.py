"""Conditions on who has the terminal: the REPL itself, at its prompt, or a command that it runs."""

from __future__ import annotations

from repldrive.engine.detect import prompt_text, prompts, questions, shells
from repldrive.engine.detect.boundaries import Kind
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.verdict import Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity, ConsoleMode
from repldrive.programs import roles
from repldrive.programs.roles import Role
from repldrive.vt.keys import CTRL_C

# An editor that was interrupted


def has_put_off_ctrl_c(seen: Observation) -> bool:
    """bash only echoes one that comes between two of its reads. It acts at the next Enter, and eats a letter."""
    page, terminal, mark = seen.page, seen.terminal, seen.shell_mark
    if not (seen.was_sent_ctrl_c and CTRL_C in (seen.profile.cancel_texts or ())) or terminal.canonical:
        return False
    is_editing = (terminal.line_editor or page.takes_paste) and page.cursor_visible and not page.full_screen
    # rlwrap's editor is up while its program works too, but then shows no prompt.
    shows_prompt = seen.prompt_text is not None and seen.prompt_text in page.lines[page.cursor_y]
    is_at_prompt = shows_prompt or (mark is not None and mark.kind is not Kind.OUTPUT)
    return is_editing and is_at_prompt and prompts.shows_ctrl_c(page)


def interrupted_editor_wants(seen: Observation) -> Wants:
    """As a rule, a new prompt follows the echo at once."""
    is_waiting = seen.terminal.activity is Activity.READING or seen.quiet_for >= timing.SILENCE
    return Wants.COMMAND if is_waiting else Wants.NOTHING_YET


# With the kernel's view


def reader_wants(seen: Observation) -> Wants:
    if shells.has_yet_to_prompt(seen):
        return Wants.NOTHING_YET
    if prompts.is_at_continuation(seen):
        return Wants.REST_OF_COMMAND
    return Wants.COMMAND if _reads_a_command(seen) else Wants.ANSWER


def reads_at_new_prompt(seen: Observation) -> bool:
    """The kernel shows that it reads. That it reads a command, and no answer, only the look of the text suggests."""
    if seen.terminal.activity is not Activity.READING or prompts.usual_prompt_at_cursor(seen) or seen.has_draft:
        return False
    return bool(seen.prompt_text) and not seen.knows_its_prompt and reader_wants(seen) is Wants.COMMAND


def _reads_a_command(seen: Observation) -> bool:
    last, terminal, profile = seen.last_prompt, seen.terminal, seen.profile
    if seen.knows_its_prompt:
        return prompts.matches_profile_ready(seen) or seen.box is not None
    if last is None:
        is_asked = prompts.is_at_question(seen) or seen.occupant.role is Role.BUILTIN
        return not (seen.awaits_first_mark and is_asked)  # an rc file may ask
    if _is_shells_command(seen):
        return False
    if _is_commands_own_text(seen) and not prompts.usual_prompt_at_cursor(seen):
        return False
    if prompts.is_at_prompt(seen):  # a shell with no hook leaves its editor for `read -p '> '`
        is_builtin = last.foreground == terminal.foreground and terminal.canonical and not last.canonical
        return not (is_builtin and not seen.shell_mark)
    is_same = prompts.has_same_reader(seen)
    if seen.has_draft or not last.text:
        return is_same
    if prompts.is_at_question(seen):  # a script that is all questions has no other kind of prompt
        return is_same and not search(profile.prompt, last.text) and bool(search(profile.question, last.text))
    if last.is_marked and seen.occupant.role is Role.REPL and prompts.could_be_prompt(seen):
        return True
    if not seen.page.before_cursor.strip():
        return terminal.line_editor and last.foreground != terminal.foreground  # a REPL with no prompt, such as bc
    return is_same and (prompts.could_be_prompt(seen) or (terminal.line_editor and prompts.is_short(seen)))


def _is_commands_own_text(seen: Observation) -> bool:
    """What looks like a prompt is a string in the command, which may print it or ask with it."""
    last = seen.last_prompt
    if (
        not (last and last.text and prompts.has_same_reader(seen))
        or last.is_marked
        or seen.has_draft
        or seen.has_answered
    ):
        return False
    return prompt_text.is_quoted_in(seen.entered_text, seen.page.before_cursor)


def polls_for_a_line(seen: Observation) -> bool:
    """A program with threads is never seen to do nothing but read, so this goes by when it watches the terminal."""
    last, terminal, mark = seen.last_prompt, seen.terminal, seen.shell_mark
    if terminal.activity is not Activity.POLLING or seen.quiet_for < timing.PROMPT_HOLD:
        return False
    if not terminal.canonical:  # PowerShell's Read-Host
        return mark is not None and mark.kind is Kind.OUTPUT and _is_shell_builtin(seen)
    # IPython leaves its editor for input(). R watches the terminal while it sleeps, and reads nothing.
    has_left_editor = last and not (last.canonical or last.is_marked) and last.foreground == terminal.foreground
    return bool(has_left_editor) and not terminal.has_no_reader


def may_be_peeking(seen: Observation) -> bool:
    """A program that peeks at a raw terminal between sleeps is never caught reading it."""
    if seen.terminal.activity is not Activity.WORKING or seen.row_steady_for <= timing.LONG_SILENCE or seen.looks_busy:
        return False
    return not (seen.terminal.canonical or _is_shells_command(seen)) and prompts.is_at_new_prompt(seen)


def shell_has_lost_marks(seen: Observation) -> bool:
    terminal, shell = seen.terminal, seen.shell
    if not (shell.hook.reinstall and seen.shell_is_running and terminal.foreground == shell.group and seen.typed):
        return False
    is_unseen = (shell.is_far or terminal.activity is Activity.UNKNOWN) and seen.quiet_for >= timing.SILENCE
    if not (is_unseen or (terminal.is_watched and not shell.is_far)) or terminal.unread or seen.has_draft:
        return False
    # From afar, any other command in the text might be what has the terminal.
    is_shells_own = not shell.is_far or roles.only_sets_up(seen.typed.text)
    return is_shells_own and shell.hook.may_have_lost_marks(seen.typed.text, prompts.is_at_prompt(seen))


def _is_shells_command(seen: Observation) -> bool:
    """What it reads is an answer, whatever its prompt looks like."""
    return shells.runs_a_command(seen) or (_is_shell_builtin(seen) and not shells.is_at_unmarked_prompt(seen))


def _is_shell_builtin(seen: Observation) -> bool:
    """One such as `read` has the terminal. After `exec` the process is the same, so there the prompt tells."""
    terminal, row = seen.terminal, seen.page.before_cursor
    if not seen.shell_is_running or terminal.foreground != seen.shell.group or seen.shell.is_far or seen.is_agent:
        return False
    if not (seen.last_prompt and seen.last_prompt.is_marked):
        return False
    if not (seen.shell.hook.shares_its_group or (seen.typed and "exec " in seen.typed.text)):
        return bool(terminal.canonical) or prompts.usual_prompt_at_cursor(seen) != row  # an alias may hide an `exec`
    if terminal.canonical:
        return not row.endswith(("$ ", "# "))  # as in dash
    is_question = prompts.is_at_question(seen) and not search(seen.profile.prompt, row)
    return is_question or not (prompts.is_at_prompt(seen) or seen.has_draft)


# Without it, at a prompt


def time_to_believe_prompt(seen: Observation) -> float:
    typed = seen.typed
    if prompt_may_be_output(seen):
        is_listening = seen.terminal.line_editor or (seen.terminal.is_watched and not seen.terminal.may_be_relay)
        is_listening |= questions.is_under_question(seen)
        return timing.LONG_PAUSE if is_listening and shells.runs_a_command(seen) else timing.LONG_SILENCE
    if typed and typed.early and not seen.prompt_text:  # it may be the first, at which the text has yet to be read
        return timing.SILENCE
    if prompts.is_on_entered_line(seen):  # it may be the old one, drawn again
        return timing.LONG_PAUSE
    is_usual = prompts.usual_prompt_at_cursor(seen) and not (typed and typed.ahead)
    is_whole = seen.terminal.line_editor and seen.page.before_cursor.endswith(" ")  # ">" only begins ">>> "
    # An editor that has yet to accept the text may be drawing its line again, from the prompt on.
    is_redrawing = seen.page.takes_paste and 0 < seen.page.edit_ended < seen.entered_version and typed is not None
    return 0.0 if (is_usual or (is_whole and seen.is_drawn)) and not is_redrawing else timing.PROMPT_HOLD


def prompt_may_be_output(seen: Observation) -> bool:
    """The terminal is not as it was at the program's last prompt, or the program is using the processor."""
    last, terminal = seen.last_prompt, seen.terminal
    if shells.runs_a_command(seen):
        return True
    shows_no_sign = last and not (last.line_editor or last.takes_paste or last.ends_in_control)
    if _is_commands_own_text(seen) and (shows_no_sign or not prompts.usual_prompt_at_cursor(seen)):
        return True
    if terminal.line_editor or seen.has_draft:
        return _is_shell_builtin(seen) and not seen.has_draft
    if terminal.is_computing and not seen.has_had_no_input_since:
        return True
    if last is None:
        return seen.awaits_first_mark
    if _is_shell_builtin(seen) or (terminal.canonical and (last.is_marked or not last.canonical)):
        return True
    is_usual = prompts.usual_prompt_at_cursor(seen)
    if is_usual and last.has_raw_console and terminal.console in (ConsoleMode.LINE, ConsoleMode.HIDDEN_LINE):
        return True
    is_same_process = last.foreground == terminal.foreground and (terminal.foreground or is_usual)
    if last.is_marked and is_same_process and terminal.activity is not Activity.POLLING and not seen.shell.is_far:
        return True  # the shell's own prompt would have come with a mark
    # Behind a relay, another program shows itself by taking pastes differently.
    is_same_program = prompts.has_same_reader(seen) and last.takes_paste == seen.page.takes_paste
    return bool(is_usual or is_same_program) and not prompts.keeps_modes(seen)


def doubtful_prompt_wants(seen: Observation) -> Wants:
    is_asked = _is_commands_own_text(seen) and not prompts.usual_prompt_at_cursor(seen)
    return Wants.ANSWER if is_asked or _is_shells_command(seen) or seen.occupant.role is Role.BUILTIN else Wants.COMMAND


# Without it, at anything else


def editor_has_drawn(seen: Observation) -> bool:
    """A shell may ask for pastes first, and then take a while to work out its prompt."""
    has_drawn = seen.page.before_cursor or seen.profile.fixed_prompt or not seen.prompt_text
    hold = timing.PROMPT_HOLD if has_drawn else timing.SILENCE
    return seen.quiet_for >= hold and not seen.has_draft and prompts.has_new_editor(seen)


def editor_wants(seen: Observation) -> Wants:
    is_prompt = prompts.could_be_prompt(seen) or not seen.prompt_text
    return Wants.COMMAND if is_prompt and not shells.runs_a_command(seen) else Wants.ANSWER


def editor_asks(seen: Observation) -> bool:
    """Progress is not drawn by a line editor, so its question is believed at once."""
    return seen.row_steady_for >= timing.PROMPT_HOLD and _is_editing(seen) and _is_at_new_question(seen)


def is_computing(seen: Observation) -> bool:
    """It may be a job in the background that computes, so a question still counts in the end."""
    has_question_stood = seen.row_steady_for >= timing.LONG_SILENCE and _is_at_new_question(seen)
    return seen.terminal.is_computing and not (has_question_stood or seen.has_draft or seen.page.full_screen)


def question_has_stood(seen: Observation) -> bool:
    return seen.row_steady_for >= timing.LONG_PAUSE and _is_at_new_question(seen)


def question_stands_above(seen: Observation) -> bool:
    """As after `echo 'Where to?'; read`."""
    if seen.page.before_cursor or seen.quiet_for < timing.SILENCE or not (seen.is_wizard or seen.prompt_text):
        return False
    return questions.asked(seen).text.endswith(("?\n", ":\n"))


def row_above_wants(seen: Observation) -> Wants:
    is_asked = questions.asked(seen).text.endswith("?\n") and seen.quiet_for >= timing.LONG_SILENCE
    return Wants.ANSWER if is_asked else Wants.PERHAPS_ANSWER


def asker_wants(seen: Observation) -> Wants:
    if seen.entered_version < 0 and not seen.has_hook:
        return Wants.COMMAND  # a program's first question is all the prompt that it has
    is_new_reader = seen.terminal.is_watched and not prompts.has_same_reader(seen)
    is_sure = is_new_reader or _is_editing(seen) or not questions.may_be_progress(seen)
    return Wants.ANSWER if is_sure else Wants.PERHAPS_ANSWER


def _is_at_new_question(seen: Observation) -> bool:
    return prompts.is_at_question(seen) and prompts.cursor_row_is_new(seen)


def _is_editing(seen: Observation) -> bool:
    """node's editor sets no modes of its own, but places the cursor after each prompt."""
    last, terminal = seen.last_prompt, seen.terminal
    is_drawn_as_prompt = last is not None and last.ends_in_control and prompts.keeps_modes(seen)
    is_placed = terminal.canonical is False and not (terminal.may_be_relay or seen.page.just_drew)
    return terminal.line_editor or is_placed or (is_drawn_as_prompt and not terminal.canonical)
