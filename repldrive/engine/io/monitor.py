"""Asks the system about the terminal at a moment when the screen is whole, and has the tracker judge the two."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable

import msgspec

from repldrive.engine.detect.tracker import Tracker
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.io.curtain import Curtain
from repldrive.engine.io.pump import Pump
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock, timing
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity, Process, TerminalView
from repldrive.programs import roles
from repldrive.programs.roles import Reader
from repldrive.vt.screen import Screen

#: Seconds after a write in which a program is presumed to be reacting. python3 answers in about half of that.
ROUND_TRIP = 0.002
#: Seconds for which a program that was seen waiting at its prompt is taken to be there still, if it has said nothing.
JUST_SEEN = 0.02
#: Bytes that a terminal and the pump can hold between them. More, from a program that is asleep, is a background job's.
MOST_IN_FLIGHT = 2**18


class Monitor:
    def __init__(
        self,
        process: Process,
        screen: Screen,
        pump: Pump,
        curtain: Curtain,
        tracker: Tracker,
        tracer: Tracer,
        on_settled: Callable[[Verdict], None],
        awaits_reply: Callable[[TerminalView], bool],
    ) -> None:
        self._curtain, self._on_settled, self._awaits_reply = curtain, on_settled, awaits_reply
        self._process, self._screen, self._pump, self.tracer = process, screen, pump, tracer
        self.tracker, self._typing = tracker, tracker.typing
        self._unsettled_since: float | None = None
        self._asleep_at_size: int | None = None
        #: The last verdict, if it found the program at its prompt, with all but the screen that it depends on.
        self._ready: tuple[object, Verdict] | None = None

    def screen_changed(self) -> None:
        self._ready = None
        self.tracker.note_drawing()
        if self.tracker.has_new_report:
            self.tracker.note_report(self._process.foreground_group(), clock.now())

    def verdict(self, terminal: TerminalView | None = None) -> Verdict:
        """On the screen as it is, which may be half drawn."""
        tracker, typing = self.tracker, self._typing
        terminal = terminal or (TerminalView() if tracker.has_exited else self._process.view())
        inputs = terminal, tracker.has_exited, tracker.output_size, typing.last_mark, typing.written_at, typing.draft
        if self._ready and self._ready[0] == inputs and not self._pump.has_backlog:
            verdict = self._ready[1]  # only time has passed, and that never makes a program less ready
            return verdict._replace(seen=verdict.seen._replace(now=clock.now()))
        verdict = tracker.learn(tracker.judge(terminal, clock.now(), self._find_reader), self._has_process)
        self._ready = (inputs, verdict) if verdict.wants is Wants.COMMAND and not verdict.is_guess else None
        self.tracer.verdict(verdict)
        return verdict

    def settled_verdict(self) -> Verdict | None:
        """None while the screen is about to change: a frame is half drawn, or some output is not on it yet."""
        if self.tracker.has_exited:
            return self.verdict()
        if self._pump.is_put_off or self._pump.mid_frame or self._pump.is_mid_step or self._curtain.is_down:
            return None
        if terminal := self._terminal_if_still_ready():
            return self.verdict(terminal)
        # The kernel is asked first. If the program is asleep by then, and no output waits, the screen is complete.
        terminal = None if self._pump.has_backlog or self._process.has_output() else self._process.view()
        if terminal is None or terminal.is_pending or self._process.has_output() or self._is_mid_query(terminal):
            self._unsettled_since = self._unsettled_since or clock.now()
            if clock.now() - self._unsettled_since < timing.SETTLE:  # a flood never settles
                return None
            terminal = self._while_flooded(self._process.view())
        else:
            self._asleep_at_size = None
        self._unsettled_since = None
        self._on_settled(verdict := self.verdict(terminal))
        return verdict

    def peek(self) -> Verdict | None:
        """What the verdict would be, with nothing learnt from it. A replay tells of times when nobody asked."""
        if self._pump.mid_frame or self._pump.has_backlog or self._curtain.is_down or self._process.has_output():
            return None
        return self.glance()

    def glance(self) -> Verdict:
        """As `peek`, but on the screen as it is."""
        return copy.copy(self.tracker).judge(self._process.view(), clock.now(), self._find_reader)

    def is_reacting(self) -> bool:
        """It has just been written to, and has no prompt up yet. Judging it now would only delay its answer."""
        typing, screen = self._typing, self._screen
        if self.tracker.has_exited or clock.now() - typing.written_at > ROUND_TRIP:
            return False
        if self.tracker.output_at < typing.written_at:
            return True
        if typing.draft or not self.tracker.has_prompt:
            return False
        row = screen.rows[screen.cursor.y].text_before(screen.cursor.x)
        return not row or (row != typing.usual_prompt and screen.position().line == typing.last_mark.line)

    def still_holds(self, verdict: Verdict) -> bool:
        """It found the program at its prompt just now, and nothing has been written or read since."""
        is_latest = self._ready is not None and self._ready[1].seen.page is verdict.seen.page
        return is_latest and not self.tracker.has_exited and self._is_recent(verdict, ROUND_TRIP / 4)

    def _is_recent(self, verdict: Verdict, seconds: float) -> bool:
        return max(self._typing.written_at, self.tracker.output_at, clock.now() - seconds) < verdict.seen.now

    def _terminal_if_still_ready(self) -> TerminalView | None:
        """If its modes are the same, the costly part of the kernel's view is spared."""
        if not self._ready or self._pump.has_backlog or not self._is_recent(self._ready[1], JUST_SEEN):
            return None
        terminal = self._ready[1].seen.terminal
        is_same = not self._process.has_output() and self._process.view(activity=False).modes == terminal.modes
        return terminal if is_same else None

    def _is_mid_query(self, terminal: TerminalView) -> bool:
        """A program that reads for the answer to its query, as irb does before each prompt, awaits no caller.

        And behind a relay, a prompt may be about to take that answer for typing.
        """
        if terminal.activity is not Activity.WORKING and self._awaits_reply(terminal):
            return True
        if not (self._typing.has_just_replied and terminal.may_be_relay) or self.tracker.profile.kind == "agent":
            return False
        return clock.now() - max(self._typing.replied_at, self.tracker.output_at) < timing.SHORT_PAUSE

    def _while_flooded(self, terminal: TerminalView) -> TerminalView:
        """A program may be back at its prompt while its output is still on the way. Until that is in, it is at work."""
        if not terminal.is_watched:
            self._asleep_at_size = None
            return terminal
        self._asleep_at_size = self._asleep_at_size or self.tracker.output_size
        is_anothers = self.tracker.output_size - self._asleep_at_size > MOST_IN_FLIGHT
        return terminal if is_anothers else terminal._replace(activity=Activity.WORKING)

    def _find_reader(self) -> Reader | None:
        def find() -> list[object] | None:
            reader = roles.of_job(self._process.readers(), self.tracker.programs)
            return list(reader) if reader else None

        try:
            return msgspec.convert(self.tracer.look_up("what reads", find), Reader)
        except msgspec.ValidationError:
            return None

    def _has_process(self, pattern: str) -> bool | None:
        """None where the program may run elsewhere: on Windows, the terminal does not show a relay."""

        def find() -> bool | None:
            names = [os.path.basename(word) for line in self._process.command_lines() for word in line[:2]]
            if not names or self._process.foreground_group() is None:
                return None
            return any(search(pattern, name) for name in names)

        return self.tracer.look_up(f"is there a process {pattern}", find)
