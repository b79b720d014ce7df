"""Gathers the facts that the phase is decided from, and remembers what earlier looks found."""

from __future__ import annotations

from typing import Any, NamedTuple

from repldrive.engine.detect import phase, prompts, recognition
from repldrive.engine.detect.boundaries import Boundaries
from repldrive.engine.detect.facts import Facts, Stance, State
from repldrive.engine.detect.page import Page
from repldrive.engine.io.keyboard import Keyboard
from repldrive.engine.io.pump import Pump
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity, Process, TerminalView
from repldrive.profiles.profile import Profile
from repldrive.programs.hook import Hook
from repldrive.programs.registry import Registry
from repldrive.protocol.results import Phase
from repldrive.vt.screen import Screen
from repldrive.vt.status import Report

#: Seconds for which a look is put off because more output is on its way. A flood never settles.
UNSETTLED_LIMIT = 0.25
#: Seconds after a write for which that is presumed.
REACTION = 0.002
#: Seconds for which a program that was seen waiting at its prompt is taken to be there still, if it has said nothing.
JUST_SEEN = 0.02
#: Seconds of quiet after which a program behind a relay has shown whatever it made of the answer to a query.
ECHO_OF_REPLY = 0.05
#: Bytes that a terminal and the pump can hold between them. More, from a program that is asleep, is a background job's.
MOST_IN_FLIGHT = 2**18


class Look(NamedTuple):
    facts: Facts
    state: State
    #: Seconds for which this dialog has been seen.
    dialog_age: float
    taken_at: float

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
        tracer: Tracer,
        profile: Profile,
        programs: Registry,
        hook: Hook,
        *,
        is_fixed: bool,
    ) -> None:
        self._process, self._programs, self._hook = process, programs, hook
        self._tracer = tracer
        self._screen = screen
        self._pump = pump
        self._keyboard = keyboard
        self._is_fixed = is_fixed
        self._boundaries = boundaries
        self.profile = self._first_profile = profile
        self.started_at = self.output_at = clock.now()
        self.output_size = 0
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
        self._asleep_at_size: int | None = None
        self._ready: tuple[object, Look] | None = None

    def screen_changed(self) -> None:
        self._ready = None
        report = self._screen.report
        if report is not self._report[0]:
            self._report = report, self._process.foreground_group()
            self._reported_at = clock.now()
            if report:
                self._use(self._programs.for_app(report.app) or self.profile)
            if report and report.state == "working":
                self.engaged = self._started = True
            if report and report.state != "idle":
                self.worked_version = report.version

    def is_reacting(self) -> bool:
        """It has just been written to, and has no prompt up yet. A look now would only delay its answer."""
        keyboard, screen = self._keyboard, self._screen
        if self.exited or clock.now() - keyboard.written_at > REACTION:
            return False
        if self.output_at < keyboard.written_at:
            return True
        has_prompt = bool(self._stance and self._stance.prompt) and not keyboard.draft
        return has_prompt and (not screen.cursor.x or screen.position().line == keyboard.last_mark.line)

    def is_latest(self, look: Look) -> bool:
        """It found the program ready, and the screen has not changed since."""
        return not self.exited and self._ready is not None and self._ready[1].facts.page is look.facts.page

    def settled_look(self) -> Look | None:
        """None while the screen is about to change: a frame is half drawn, or output is waiting to be parsed."""
        if self.exited:
            return self.look()
        if self._pump.mid_frame or self._pump.is_mid_step:
            return None
        if self._is_still_ready():
            assert self._ready
            return self.look(self._ready[1].facts.terminal)
        # The kernel is asked first. If the program is asleep by then, and no output waits, the screen is complete.
        terminal = None if self._pump.has_backlog or self._process.has_output() else self._process.view()
        if terminal is None or self._process.has_output() or self._may_echo_reply(terminal):
            self._unsettled_since = self._unsettled_since or clock.now()
            if clock.now() - self._unsettled_since < UNSETTLED_LIMIT:
                return None
            terminal = self._while_flooded(self._process.view())
        else:
            self._asleep_at_size = None
        self._unsettled_since = None
        return self.look(terminal)

    def _may_echo_reply(self, terminal: TerminalView) -> bool:
        """Behind a relay, a prompt may be about to take the answer to a query for typing."""
        keyboard = self._keyboard
        if not (keyboard.has_just_replied and terminal.is_transparent) or self.profile.input_box:
            return False
        return clock.now() - max(keyboard.replied_at, self.output_at) < ECHO_OF_REPLY

    def _is_still_ready(self) -> bool:
        """A moment ago it was, nothing has passed since, and its modes are the same. That spares the costly part."""
        if not self._ready or self._pump.has_backlog:
            return False
        seen = self._ready[1]
        is_recent = max(self._keyboard.written_at, self.output_at, clock.now() - JUST_SEEN) < seen.taken_at
        if not is_recent or self._process.has_output():
            return False
        return self._process.view(activity=False)[:3] == seen.facts.terminal[:3]

    def _while_flooded(self, terminal: TerminalView) -> TerminalView:
        """A program may be back at its prompt while its output is still on the way. Until that is in, it is at work."""
        if terminal.activity not in (Activity.READING, Activity.POLLING):
            self._asleep_at_size = None
            return terminal
        self._asleep_at_size = self._asleep_at_size or self.output_size
        is_anothers = self.output_size - self._asleep_at_size > MOST_IN_FLIGHT
        return terminal if is_anothers else terminal._replace(activity=Activity.WORKING)

    def look(self, terminal: TerminalView | None = None) -> Look:
        terminal = terminal or (TerminalView() if self.exited else self._process.view())
        keyboard = self._keyboard
        inputs = terminal, self.exited, self.output_size, keyboard.last_mark, keyboard.written_at
        if self._ready and self._ready[0] == inputs and not self._pump.has_backlog:
            # Only time has passed, and that never makes a program less ready.
            look = self._ready[1]
            return Look(look.facts._replace(**self._ages()), look.state, 0.0, clock.now())
        look = self._decide(terminal)
        self._tracer.verdict(look)
        self._ready = (inputs, look) if look.phase is Phase.READY and not look.state.is_guess else None
        return look

    def _decide(self, terminal: TerminalView) -> Look:
        facts = self._facts(terminal)
        if not self._is_fixed and self._use(recognition.agent(facts)):
            facts = self._facts(facts.terminal)
        if not facts.started and (self.profile.startup_hold or self.profile.provisional):
            facts = facts._replace(box_steady_for=self._box_age(facts))
        state = phase.decide(facts)
        self.has_slept |= state.phase is Phase.READY and facts.terminal.activity in (Activity.READING, Activity.POLLING)
        if state.phase is Phase.READY:
            self._note_ready(facts, state)
            learnt = self.profile, self._stance, self.home, self._keyboard.draft is not None
            if learnt != (facts.profile, facts.stance, facts.home, facts.has_draft):
                facts = facts._replace(profile=learnt[0], stance=learnt[1], home=learnt[2], has_draft=learnt[3])
        elif state.phase is Phase.DIALOG or (self.profile.input_box and facts.looks_busy and not facts.report):
            self.worked_version = facts.page.version
        seen = state.menu.identity if state.menu else state.dialog
        if seen != self._dialog[0]:
            self._dialog = seen, clock.now()
        now = clock.now()
        return Look(facts, state, now - self._dialog[1], now)

    def _note_ready(self, facts: Facts, state: State) -> None:
        self._started = True
        self.dealt_with_version = facts.page.version
        if facts.has_draft and not self._forget_taken_draft(facts, state):
            return
        if not facts.terminal.canonical:
            self._keyboard.usual_prompt = facts.page.before_cursor
        stance = prompts.stance_at(facts, state.is_marked)
        if self._keyboard.has_just_replied:  # a bell or an erasure after the prompt may be its doing
            stance = stance._replace(ends_in_control=False)
        if state.is_guess and not (prompts.is_at_prompt(facts) or prompts.could_be_prompt(facts)):
            if self._stance:
                return
            stance = stance._replace(prompt="")
        # Editing the line changes how it was last drawn, so the first sight of a prompt is the one that is kept.
        if not self._stance or self._stance[:4] != stance[:4] or self._stance_after is not self._keyboard.entered:
            self._stance, self._stance_after = stance, self._keyboard.entered
            self._use(self._first_profile if state.is_marked else recognition.repl(facts, self._first_profile))
        self.home = self.home or stance

    def _forget_taken_draft(self, facts: Facts, state: State) -> bool:
        """Keys that a command took one by one, such as a pager's q, are not on the line at the next prompt."""
        keyboard = self._keyboard
        is_later = state.is_marked and facts.shell and facts.shell.mark.version > keyboard.last_mark.version
        if is_later and keyboard.draft and not keyboard.draft.ahead:
            if not facts.page.line_before_cursor.endswith(keyboard.draft.text[-prompts.TAIL :]):
                keyboard.draft = None
        return keyboard.draft is None

    def page(self) -> Page:
        if self._page is None or self._page.version != self._screen.version:
            self._page = Page(self._screen)
        return self._page

    def _facts(self, terminal: TerminalView) -> Facts:
        keyboard, page = self._keyboard, self.page()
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
            self._programs,
            self._hook,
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
            **self._ages(),
        )

    def _ages(self) -> dict[str, Any]:
        now, written_at = clock.now(), self._keyboard.written_at
        return {
            "quiet_for": now - max(self.output_at, written_at),
            "untouched_for": now - max(self.started_at, written_at),
            "report_age": now - self._reported_at,
            "row_steady_for": now - self._row[1],
        }

    def _box_age(self, facts: Facts) -> float:
        """Time in which the program was seen working does not count: on a loaded machine the dialog is late too."""
        now = clock.now()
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
