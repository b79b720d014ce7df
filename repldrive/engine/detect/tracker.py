"""Remembers what the rules need of a session's past: which program it is, what its prompts look like, and when things
last changed. It is told of each event with its time, and neither reads a clock nor asks the system."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect import prompts, recognition, rules
from repldrive.engine.detect.boundaries import Boundaries
from repldrive.engine.detect.observation import Observation, Prompt
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.engine.text.typing_record import Send, TypingRecord
from repldrive.process.interface import Activity, TerminalView
from repldrive.profiles.profile import Profile
from repldrive.programs.starting import Start
from repldrive.vt.screen import Screen
from repldrive.vt.status import Report


class Tracker:
    def __init__(self, screen: Screen, boundaries: Boundaries, start: Start, pid: int, now: float) -> None:
        self._screen, self._boundaries, self._start, self._pid = screen, boundaries, start, pid
        self.typing = TypingRecord(screen)
        self.profile = start.profile
        self.started_at = self.output_at = now
        self.output_size = 0
        self.has_exited = False
        self.exit_code: int | None = None
        self.first_prompt: Prompt | None = None
        #: Start-up is over, so no dialog is answered unasked.
        self.has_had_turn = False
        #: As in `Observation`; and the screen's version when an agent was last seen at work.
        self.dealt_with_version = self.worked_version = -1
        #: The kernel has shown it waiting for input, so it would show that again.
        self.was_seen_reading = False
        self._has_been_ready = False
        #: The last Enter before this program began; and the one before the last prompt.
        self._entered_before_start: Send | None = None
        self._entered_before_prompt: Send | None = None
        self._last_prompt: Prompt | None = None
        self._page: Page | None = None
        self._painted_cursor: tuple[int, int] | None = None
        #: The last report, with the process group that made it.
        self._report: Report | None = None
        self._reporter: int | None = None
        self._report_at = 0.0
        #: Each is a thing as it was last seen, and since when it has been so.
        self._row: tuple[object, float] = (None, 0.0)
        self._dialog: tuple[object, float] = (None, 0.0)
        #: At start-up: when the input box was last seen, and for how long it had stood by then.
        self._box: tuple[float, float] | None = None

    @property
    def has_prompt(self) -> bool:
        return bool(self._last_prompt and self._last_prompt.text)

    @property
    def has_new_report(self) -> bool:
        return self._screen.report is not self._report

    def page(self) -> Page:
        if self._page is None or self._page.version != self._screen.version:
            self._page = Page(self._screen)
        return self._page

    def note_output(self, size: int, now: float) -> None:
        self.output_size += size
        self.output_at = now

    def note_drawing(self) -> None:
        """A painted cursor is one cell that stands out, under the hidden cursor or, in Textual, just before it."""
        cursor = self._screen.cursor
        if cursor.hidden and cursor.x > 1:
            styles = (self._screen.rows[cursor.y].style(x) for x in range(cursor.x - 2, cursor.x + 2))
            first, before, under, last = ((style.bg, style.reverse) for style in styles)
            if first == last and (before == first) != (under == first):
                self._painted_cursor = cursor.y, cursor.x

    def note_report(self, foreground: int | None, now: float) -> None:
        report = self._report = self._screen.report
        self._reporter, self._report_at = foreground, now
        if report:
            self._use(recognition.by_report(report, self.profile, self._start))
        if report and report.state == "working":
            self.has_had_turn = self._has_been_ready = True
        if report and report.state != "idle":
            self.worked_version = report.version

    def judge(self, terminal: TerminalView, now: float) -> Verdict:
        seen = self._observe(terminal, now)
        if not self._start.is_fixed and self._use(recognition.by_screen(seen, self._start.profile)):
            seen = self._observe(terminal, now)
        if not seen.has_started and seen.profile.input_box:
            seen = seen._replace(box_steady_for=self._time_box(seen))
        verdict = rules.decide(seen)
        if (dialog := verdict.menu.identity if verdict.menu else verdict.dialog) != self._dialog[0]:
            self._dialog = dialog, now
        return verdict._replace(dialog_age=now - self._dialog[1]) if dialog else verdict

    def learn(self, verdict: Verdict, has_process: Callable[[str], bool | None]) -> Verdict:
        """Returns the verdict with what was learnt from it. `has_process` is for `Profile.process`."""
        seen = verdict.seen
        if verdict.wants is Wants.CHOICE or (seen.is_agent and not seen.report and seen.looks_busy):
            self.worked_version = seen.page.version
        self._has_been_ready |= verdict.wants in (Wants.COMMAND, Wants.KEYS)
        if verdict.wants is not Wants.COMMAND or verdict.rule in (rules.MARKS_LOST, rules.CTRL_C_PUT_OFF):
            return verdict
        self.was_seen_reading |= seen.terminal.is_watched
        self.dealt_with_version = seen.page.version
        if self._keys_were_commands(verdict):
            self.typing.draft = None
            self.typing.has_unsent_text &= not prompts.usual_prompt_at_cursor(seen)
        if self.typing.draft is None and not verdict.has_edited_line:
            self._learn_prompt(verdict, has_process)
        learnt = self.profile, self._last_prompt, self.first_prompt, self.typing.draft is not None
        if learnt == (seen.profile, seen.last_prompt, seen.first_prompt, seen.has_draft):
            return verdict
        fields = zip(("profile", "last_prompt", "first_prompt", "has_draft"), learnt, strict=True)
        return verdict._replace(seen=seen._replace(**dict(fields)))  # type: ignore[arg-type]

    def _keys_were_commands(self, verdict: Verdict) -> bool:
        """Such as a pager's q, which is not on the line at the shell's next prompt."""
        mark, draft = verdict.seen.shell_mark, self.typing.draft
        if not (verdict.is_marked and mark and draft) or draft.ahead:
            return False
        return mark.version > self.typing.last_mark.version and not prompts.shows_draft(verdict.seen)

    def _learn_prompt(self, verdict: Verdict, has_process: Callable[[str], bool | None]) -> None:
        seen, typing, last = verdict.seen, self.typing, self._last_prompt
        if not seen.terminal.canonical:
            typing.usual_prompt = seen.page.before_cursor
        prompt = prompts.prompt_at(seen, verdict.is_marked)
        if typing.has_just_replied:  # a bell or an erasure after the prompt may be that reply's doing
            prompt = prompt._replace(ends_in_control=False)
        if verdict.is_guess and not (prompts.is_at_prompt(seen) or prompts.could_be_prompt(seen)):
            if last:
                return
            prompt = prompt._replace(text="")
        if not prompt.is_same_as(last) or self._entered_before_prompt is not typing.entered:
            self._last_prompt, self._entered_before_prompt = prompt, typing.entered
            if not (verdict.is_marked or self._start.is_fixed):
                self._use(recognition.by_prompt(seen, self._start.profile, has_process))
        self.first_prompt = self.first_prompt or prompt

    def _observe(self, terminal: TerminalView, now: float) -> Observation:
        typing, page, entered = self.typing, self.page(), self.typing.entered
        if (row := (page.cursor_y, page.before_cursor, entered and entered.mark)) != self._row[0]:
            self._row = row, self.output_at
        # The job that made a report may have ended or been stopped, without a word.
        has_reporter_gone = None not in (self._reporter, terminal.foreground) and self._reporter != terminal.foreground
        box = search(self.profile.input_box, page.text)
        return Observation(
            now=now,
            page=page,
            terminal=terminal,
            has_exited=self.has_exited,
            programs=self._start.programs,
            profile=self.profile,
            hook=self._start.hook,
            shell_group=self._pid,
            has_hook=self._start.nonce is not None,
            shell_mark=self._boundaries.shell,
            report=None if has_reporter_gone else self._report,
            edit_line=self._boundaries.edit_line,
            box=page.solid_text(*box.span(1)).strip() if box else None,
            box_rows=box[1].count("\n") + 1 if box else 0,
            has_painted_cursor=self._painted_cursor == (self._screen.cursor.y, self._screen.cursor.x),
            has_started=self._has_been_ready or entered is not self._entered_before_start,
            first_prompt=self.first_prompt,
            last_prompt=self._last_prompt,
            dealt_with_version=self.dealt_with_version,
            has_had_input=bool(typing.sends),
            typed=typing.draft or (entered.typed[-1] if entered and entered.typed else None),
            has_draft=typing.draft is not None,
            entered_version=entered.mark.version if entered else -1,
            has_loose_keys=typing.has_loose_keys,
            bare_prompt=typing.bare_prompt,
            was_sent_ctrl_c=typing.was_ctrl_c,
            has_more_lines=entered is not None and entered is typing.entered_with_more,
            output_at=self.output_at,
            input_at=max(self.started_at, typing.written_at),
            report_at=self._report_at,
            row_changed_at=self._row[1],
        )

    def _time_box(self, seen: Observation) -> float:
        """Time in which the program was seen working does not count: on a loaded machine the dialog is late too."""
        if seen.box is None:
            self._box = None
            return 0.0
        seen_at, age = self._box or (seen.now, 0.0)
        if seen.terminal.activity is not Activity.WORKING:
            age += seen.now - seen_at
        self._box = seen.now, age
        return max(age, seen.now - self.output_at - timing.SILENCE)

    def _use(self, profile: Profile) -> bool:
        if profile is self.profile or self._start.is_fixed:
            return False
        if profile.kind == "agent":  # it has a start-up of its own
            self._has_been_ready = self.has_had_turn = self.was_seen_reading = False
            self._entered_before_start = self.typing.entered
        self.profile = profile
        return True
