"""Conditions on a program's own word: the marks of a shell's hook (OSC 133), and an agent's reports (OSC 7501)."""

from __future__ import annotations

from repldrive.engine.detect import prompts
from repldrive.engine.detect.boundaries import Kind
from repldrive.engine.detect.observation import Observation
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity


def shell_has_terminal(seen: Observation) -> bool:
    mark = seen.shell_mark
    if mark is None or seen.shell_is_running:
        return False
    return mark.kind is not Kind.DONE or seen.quiet_for <= timing.SILENCE  # the user's prompt code may ask something


def shell_is_not_reading_yet(seen: Observation) -> bool:
    """Text that is sent before the line editor is up would be echoed twice, and not be taken as a paste."""
    mark, terminal, page = seen.shell_mark, seen.terminal, seen.page
    assert mark
    if mark.kind is Kind.DONE or terminal.unread or terminal.activity is Activity.WORKING:
        return True
    has_drawn = not terminal.canonical and page.before_cursor and page.row_version(page.cursor_y) > mark.version
    # zsh asks for pastes only once it has drawn its prompt.
    has_drawn = has_drawn and (page.takes_paste or not seen.shell.hook.takes_pastes)
    is_up = (has_drawn and mark.kind is Kind.PROMPT_COMING) or mark.kind in (Kind.PROMPT_DRAWN, Kind.CONTINUATION)
    if seen.shell.hook.prompts_early:
        is_up = is_up and (seen.quiet_for >= timing.SHORT_PAUSE if seen.shell.is_far else not terminal.canonical)
    if terminal.activity is Activity.READING or (is_up and not (seen.typed and seen.typed.ahead)):
        return False
    return seen.quiet_for < (timing.LONG_PAUSE if terminal.canonical and not is_up else timing.PROMPT_HOLD)


def shell_asks(seen: Observation) -> bool:
    """fish's `read` draws a prompt of its own."""
    return not (shell_prompts(seen) or prompts.reads_hidden_line(seen) or prompts.masks_a_password(seen))


def shell_prompts(seen: Observation) -> bool:
    return seen.shell_mark is not None and seen.shell_mark.kind is not Kind.QUESTION


def is_about_now(seen: Observation) -> bool:
    """There is a report, and it is not the one that ended the turn before. An agent's driver waits for a new one."""
    report = seen.report
    return report is not None and (seen.is_agent or is_at_work(seen) or report.version > seen.entered_version)


def is_blocked(seen: Observation) -> bool:
    """An agent that is not logged in reports that too, but takes commands, among them the one to log in."""
    report = seen.report
    return report is not None and report.state == "blocked" and not (report.kind == "auth" and seen.box is not None)


def is_at_work(seen: Observation) -> bool:
    """A report of a dialog stands for a moment after that has been answered."""
    return seen.report is not None and (seen.report.state == "working" or is_blocked(seen))


def only_jobs_remain(seen: Observation) -> bool:
    """Claude Code goes on with the turn if a shell in the background ends soon. A server never does."""
    report = seen.report
    if not (report and report.state == "working" and seen.report_age >= timing.LONG_SILENCE):
        return False
    return bool(search(seen.profile.background_report, report.message)) and seen.box is not None and not seen.looks_busy


def box_is_covered(seen: Observation) -> bool:
    """Agents open pickers and help pages without reporting them."""
    is_bare = seen.box_is_missing and not (seen.looks_busy or prompts.matches_profile_ready(seen))
    return is_bare and seen.has_started and seen.quiet_for > timing.LONG_PAUSE


def screen_trails(seen: Observation) -> bool:
    assert seen.report
    if seen.box_is_missing:
        return seen.looks_busy or not prompts.matches_profile_ready(seen)
    was_believed = seen.report.version <= seen.dealt_with_version  # Codex shows a spinner after its first "idle"
    return seen.report_age < timing.SETTLE and seen.looks_busy and not was_believed
