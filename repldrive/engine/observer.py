"""Gathers the facts that the phase is decided from, and remembers what earlier looks found."""

from __future__ import annotations

import time
from typing import NamedTuple

from repldrive.engine import phase, prompts, recognition
from repldrive.engine.boundaries import Boundaries
from repldrive.engine.facts import Facts, Stance, State
from repldrive.engine.keyboard import Keyboard
from repldrive.engine.page import Page
from repldrive.engine.patterns import search
from repldrive.engine.pump import Pump
from repldrive.process.interface import Activity, Process, TerminalView
from repldrive.profiles import catalog
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import Phase
from repldrive.vt.screen import Screen
from repldrive.vt.status import Report

#: Seconds for which a look is put off because more output is on its way. A flood never settles.
UNSETTLED_LIMIT = 0.25


class Look(NamedTuple):
    facts: Facts
    state: State
    #: Seconds for which this dialog has been seen.
    dialog_age: float

    @property
    def phase(self) -> Phase:
        return self.state.phase


class Observer:
    def __init__(
        self,
        process: Process,
        screen: Screen,
        pump: Pump,
        keyboard: Keyboard,
        boundaries: Boundaries,
        profile: Profile,
        *,
        is_fixed: bool,
    ) -> None:
        self._process = process
        self._screen = screen
        self._pump = pump
        self._keyboard = keyboard
        self._is_fixed = is_fixed
        self._boundaries = boundaries
        self.profile = self._first_profile = profile
        self.started_at = self.output_at = time.monotonic()
        self.exited = False
        self.home: Stance | None = None
        #: The program has had a turn, so start-up is over and no dialog is answered unasked.
        self.engaged = False
        self.dealt_with_version = -1
        #: The screen's version when an agent was last seen at work.
        self.worked_version = -1
        #: The kernel has shown it waiting for input, so it would show that again.
        self.has_slept = False
        self._started = False
        self._entered_before: object = None
        self._stance: Stance | None = None
        self._stance_after: object = None
        self._page: Page | None = None
        self._report: tuple[Report | None, int | None] = (None, None)
        self._reported_at = 0.0
        self._row: tuple[object, float] = (None, 0.0)
        self._dialog: tuple[object, float] = (None, 0.0)
        self._box: tuple[float, float] | None = None
        self._unsettled_since: float | None = None

    def screen_changed(self) -> None:
        report = self._screen.report
        if report is not self._report[0]:
            self._report = report, self._process.foreground_group()
            self._reported_at = time.monotonic()
            if report:
                self._use(catalog.for_app(report.app) or self.profile)
            if report and report.state == "working":
                self.engaged = self._started = True
            if report and report.state != "idle":
                self.worked_version = report.version

    def settled_look(self) -> Look | None:
        """None while the screen is about to change: a frame is half drawn, or output is waiting to be parsed."""
        if self.exited:
            return self.look()
        if self._pump.mid_frame or self._pump.is_mid_step:
            return None
        # The kernel is asked first. If the program is asleep by then, and no output waits, the screen is complete.
        terminal = None if self._pump.has_backlog else self._process.view()
        if terminal is None or self._process.has_output():
            self._unsettled_since = self._unsettled_since or time.monotonic()
            if time.monotonic() - self._unsettled_since < UNSETTLED_LIMIT:
                return None
        self._unsettled_since = None
        return self.look(terminal)

    def look(self, terminal: TerminalView | None = None) -> Look:
        facts = self._facts(terminal or (TerminalView() if self.exited else self._process.view()))
        if not self._is_fixed and self._use(recognition.agent(facts)):
            facts = self._facts(facts.terminal)
        if not facts.started and (self.profile.startup_hold or self.profile.provisional):
            facts = facts._replace(box_steady_for=self._box_age(facts))
        state = phase.decide(facts)
        self.has_slept |= state.phase is Phase.READY and facts.terminal.activity in (Activity.READING, Activity.POLLING)
        if state.phase is Phase.READY:
            self._note_ready(facts, state)
            facts = facts._replace(profile=self.profile, stance=self._stance, home=self.home)
        elif state.phase is Phase.DIALOG or (self.profile.input_box and facts.looks_busy and not facts.report):
            self.worked_version = facts.page.version
        seen = state.menu.identity if state.menu else state.dialog
        if seen != self._dialog[0]:
            self._dialog = seen, time.monotonic()
        return Look(facts, state, time.monotonic() - self._dialog[1])

    def _note_ready(self, facts: Facts, state: State) -> None:
        self._started = True
        self.dealt_with_version = facts.page.version
        if facts.has_draft:
            return
        if not facts.terminal.canonical:
            self._keyboard.usual_prompt = facts.page.before_cursor
        stance = prompts.stance_at(facts, state.is_marked)
        if state.is_guess and not (prompts.is_at_prompt(facts) or prompts.could_be_prompt(facts)):
            if self._stance:
                return
            stance = stance._replace(prompt="")
        # Editing the line changes how it was last drawn, so the first sight of a prompt is the one that is kept.
        if not self._stance or self._stance[:4] != stance[:4] or self._stance_after is not self._keyboard.entered:
            self._stance, self._stance_after = stance, self._keyboard.entered
            self._use(self._first_profile if state.is_marked else recognition.repl(facts, self._first_profile))
        self.home = self.home or stance

    def _facts(self, terminal: TerminalView) -> Facts:
        keyboard, now = self._keyboard, time.monotonic()
        if self._page is None or self._page.version != self._screen.version:
            self._page = Page(self._screen)
        page = self._page
        row = (page.cursor_y, page.before_cursor, keyboard.entered_at)
        if row != self._row[0]:
            self._row = row, self.output_at
        report, reporter = self._report
        if report and None not in (reporter, terminal.foreground) and reporter != terminal.foreground:
            report = None  # the job that made it has ended or been stopped, without a word
        entered = keyboard.entered
        box = search(self.profile.input_box, page.text)
        return Facts(
            page,
            self.profile,
            page.solid_text(*box.span(1)).strip() if box else None,
            terminal,
            report,
            box_rows=box[1].count("\n") + 1 if box else 0,
            shell=self._boundaries.shell,
            shell_group=self._process.pid,
            edit_line=self._boundaries.edit_line,
            has_hooks=self._boundaries.nonce is not None,
            exited=self.exited,
            started=self._started or entered is not self._entered_before,
            home=self.home,
            stance=self._stance,
            touched=bool(keyboard.sends),
            typed=keyboard.draft or (entered.typed[-1] if entered and entered.typed else None),
            entered_version=entered.mark.version if entered else -1,
            has_more_lines=entered is not None and entered is keyboard.partial,
            has_draft=keyboard.draft is not None,
            dealt_with_version=self.dealt_with_version,
            quiet_for=now - max(self.output_at, keyboard.written_at),
            untouched_for=now - max(self.started_at, keyboard.written_at),
            report_age=now - self._reported_at,
            row_steady_for=now - self._row[1],
        )

    def _box_age(self, facts: Facts) -> float:
        """Time in which the program was seen working does not count: on a loaded machine the dialog is late too."""
        now = time.monotonic()
        if facts.box is None:
            self._box = None
            return 0.0
        looked_at, age = self._box or (now, 0.0)
        if facts.terminal.activity is not Activity.WORKING:
            age += now - looked_at
        self._box = now, age
        return max(age, now - self.output_at - phase.SILENCE)

    def _use(self, profile: Profile) -> bool:
        if profile is self.profile or self._is_fixed:
            return False
        if profile.input_box:  # another program is starting
            self._started = self.engaged = self.has_slept = False
            self._entered_before = self._keyboard.entered
        self.profile = profile
        return True
