"""Conditions on time alone, for a program that shows nothing better."""

from __future__ import annotations

from repldrive.engine.detect import reports, shells
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.verdict import Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity


def box_is_early(seen: Observation) -> bool:
    """Agents draw their input box before their last start-up dialog. Where the box was late, that will be too."""
    if seen.has_started or seen.box is None:
        return False
    if not seen.report and search(seen.profile.provisional, seen.page.text):
        return seen.box_steady_for < timing.LOADING
    slowness = min(max(seen.untouched_for, timing.LONG_PAUSE), timing.LONG_SILENCE) / timing.LONG_PAUSE
    return seen.box_steady_for < slowness * (seen.profile.startup_hold or 0)


def box_has_gone(seen: Observation) -> bool:
    """Of an agent that makes no reports, and shows nothing that can be read as a menu."""
    if seen.undescribed and seen.undescribed.question:
        return True
    return seen.quiet_for > timing.LONG_SILENCE and reports.box_is_covered(seen)


def time_to_guess(seen: Observation) -> float:
    """Seconds of silence after which it is no longer taken to be at work."""
    page, is_windows = seen.page, seen.terminal.canonical is None
    if seen.awaits_first_mark and not page.full_screen:
        return timing.SLOW_START
    if is_windows and not (seen.has_started or page.text):
        return timing.SLOW_START if seen.profile.fixed_prompt else timing.LOADING
    if is_windows and seen.typed and seen.typed.early and page.version == seen.entered_version:
        return timing.SLOW_START  # a console echoes text only when it is read
    return timing.REACTION if page.full_screen and page.text else timing.SILENCE  # a screen would show its work


def is_loading(seen: Observation) -> bool:
    """An agent takes the terminal seconds before it shows anything. Copilot leaves the cursor on."""
    page, terminal = seen.page, seen.terminal
    if seen.has_started or seen.has_had_input or terminal.canonical:
        return False
    if page.cursor_visible and (terminal.is_watched or not seen.went_raw_in_silence):
        return False
    has_drawn = (
        page.text.strip()
        if page.full_screen
        else page.before_cursor or any(map(page.is_coloured, range(page.last_y + 1)))
    )
    return not has_drawn and seen.quiet_for < timing.LOADING


def redraws_on_a_timer(seen: Observation) -> bool:
    """Such as top, or a blinking cursor. A spinner leaves shorter gaps."""
    terminal, page = seen.terminal, seen.page
    if terminal.activity is not Activity.POLLING or terminal.canonical or seen.untouched_for < timing.SILENCE:
        return False
    owns_screen = page.full_screen or (page.takes_arrows and not page.cursor_visible)
    has_redrawn_unasked = seen.output_at > seen.input_at + timing.REACTION
    return owns_screen and bool(page.text) and has_redrawn_unasked and seen.quiet_for >= timing.SETTLE


def screen_wants(seen: Observation) -> Wants:
    return Wants.ANSWER if seen.shell_is_running else Wants.COMMAND


def no_prompt_is_due(seen: Observation) -> bool:
    return (seen.has_draft and not shells.runs_a_command(seen)) or (
        seen.prompt_text is None and not seen.shell_is_running
    )
