"""Gathers the facts that the phase is decided from, and remembers what earlier looks found."""

from __future__ import annotations

import time
from typing import NamedTuple

from repldrive.engine import phase
from repldrive.engine.keyboard import Keyboard
from repldrive.engine.page import Page
from repldrive.engine.patterns import search
from repldrive.engine.phase import Facts, Home, State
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
        self, process: Process, screen: Screen, pump: Pump, keyboard: Keyboard, profile: Profile, *, is_fixed: bool
    ) -> None:
        self._process = process
        self._screen = screen
        self._pump = pump
        self._keyboard = keyboard
        self._is_fixed = is_fixed
        self.profile = profile
        self.started_at = self.output_at = time.monotonic()
        self.exited = False
        self.home: Home | None = None
        #: The program has had a turn, so start-up is over and no dialog is answered unasked.
        self.engaged = False
        self.dealt_with_version = -1
        self._started = False
        self._entered_before: object = None
        self._last_prompt: str | None = None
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
            if report and not self._is_fixed:
                self._use(catalog.for_app(report.app) or self.profile)
            if report and report.state == "working":
                self.engaged = self._started = True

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
        if not self._is_fixed and self._use(self._recognise(facts)):
            facts = self._facts(facts.terminal)
        if not facts.started and self.profile.startup_hold:
            facts = facts._replace(box_steady_for=self._box_age(facts))
        state = phase.decide(facts)
        if state.phase is Phase.READY:
            self._started = True
            self.home = self.home or Home(
                facts.terminal.foreground, facts.terminal.canonical, facts.terminal.line_editor
            )
            self.dealt_with_version = facts.page.version
            if not (facts.has_draft or facts.terminal.canonical):
                self._keyboard.usual_prompt = facts.page.before_cursor
            if not facts.has_draft and not state.evidence.startswith("guess") and facts.page.before_cursor.strip():
                self._last_prompt = facts.page.before_cursor
        seen = state.menu.identity if state.menu else state.dialog
        if seen != self._dialog[0]:
            self._dialog = seen, time.monotonic()
        return Look(facts, state, time.monotonic() - self._dialog[1])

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
        return Facts(
            page,
            self.profile,
            terminal,
            report,
            exited=self.exited,
            started=self._started or entered is not self._entered_before,
            home=self.home,
            last_prompt=self._last_prompt,
            touched=bool(keyboard.sends),
            typed=keyboard.draft or (entered.typed[-1] if entered and entered.typed else None),
            entered_version=entered.mark.version if entered else -1,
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
        if phase.draft(facts) is None:
            self._box = None
            return 0.0
        looked_at, age = self._box or (now, 0.0)
        if facts.terminal.activity is not Activity.WORKING:
            age += now - looked_at
        self._box = now, age
        return max(age, now - self.output_at - phase.SILENCE)

    def _recognise(self, facts: Facts) -> Profile:
        """The profile of whatever has the terminal now, which behind a wrapper or a shell argv does not tell."""
        if facts.report and facts.report.app:
            return self.profile
        generic = catalog.builtin()["generic"]
        if self.profile is not generic:
            row = facts.page.before_cursor
            # One that was killed leaves its box on the screen, and its cursor hidden.
            is_covered = facts.terminal.line_editor or (facts.page.cursor_visible and phase.draft(facts) is None)
            is_gone = is_covered and search(generic.editor_prompt, row)
            return generic if is_gone and not search(self.profile.ready, row) else self.profile
        menu = phase.waiting_menu(facts)
        is_raw = not (facts.terminal.canonical or facts.terminal.line_editor)
        for profile in catalog.builtin().values():
            if is_raw and search(profile.input_box, facts.page.text):
                return profile
            rule = menu and phase.dialog_rule(profile, menu)
            if rule and (rule.answer or rule.key):
                return profile
        return generic

    def _use(self, profile: Profile) -> bool:
        if profile is self.profile:
            return False
        self.profile = profile
        self.engaged = False
        if profile is not catalog.builtin()["generic"]:  # another program is starting
            self._started, self._entered_before = False, self._keyboard.entered
        return True
