"""Remembers what the rules need of a session's past: which program it is, what its prompts look like, and when things
last changed. It is told of each event with its time, and neither reads a clock nor asks the system."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect import (
    any_agent,
    occupant,
    prompt_text,
    prompts,
    questions,
    recognition,
    reports,
    rules,
    shells,
)
from repldrive.engine.detect.boundaries import Boundaries
from repldrive.engine.detect.observation import Observation, Occupant, Prompt
from repldrive.engine.detect.page import Page
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import timing
from repldrive.engine.text.patterns import search
from repldrive.engine.text.typing_record import Send, TypingRecord
from repldrive.process.interface import Activity, TerminalView
from repldrive.profiles.profile import Profile
from repldrive.programs.roles import Reader, Role
from repldrive.programs.starting import Start
from repldrive.vt.screen import Screen
from repldrive.vt.status import Report

#: Bytes that are enough for any prompt, with its colours and its title.
LATEST = 4096
#: Different prompts that are remembered, such as those of a router's modes.
KNOWN_PROMPTS = 16


class Tracker:
    def __init__(self, screen: Screen, boundaries: Boundaries, start: Start, now: float) -> None:
        self._screen, self._boundaries, self._start = screen, boundaries, start
        self.typing = TypingRecord(screen)
        self.programs, self.profile = start.programs, start.profile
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
        #: As in `Observation`.
        self.is_wizard = False
        self._known_prompts: tuple[str, ...] = ()
        self._counts_commands = self._was_at_pager = False
        self._faint_menu: str | None = None
        self._written_before_prompt: float | None = None
        self._has_been_ready = False
        #: The last Enter before this program began; and the one before the last prompt.
        self._entered_before_start: Send | None = None
        self._entered_before_prompt: Send | None = None
        self._last_prompt: Prompt | None = None
        #: What showed that prompt, and whether it was a shell; and the last that was looked up, with when.
        self._prompter: Occupant | None = None
        self._prompter_is_shell = False
        self._found: tuple[object, Reader | None] = (None, None)
        self._latest_output: tuple[Send | None, bytes] = (None, b"")
        self._canonical_at = 0.0
        self._page: Page | None = None
        self._any_agent: any_agent.Watch | None = None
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
            self._page = Page(self._screen, is_agents=self.profile.kind == "agent")
        return self._page

    def note_output(self, data: bytes, now: float) -> None:
        self.output_size += len(data)
        self.output_at = now
        entered, (entered_then, earlier) = self.typing.entered, self._latest_output
        self._latest_output = entered, (earlier * (entered is entered_then) + data[-LATEST:])[-LATEST:]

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

    def judge(self, terminal: TerminalView, now: float, find_reader: occupant.FindReader) -> Verdict:
        seen = self._observe(terminal, now)
        if not self._start.is_fixed and self._use(recognition.by_screen(seen)):
            seen = self._observe(terminal, now)
        if self._has_met_or_lost_any_agent(seen):
            seen = self._observe(terminal, now)
        if not seen.has_started and seen.profile.input_box:
            seen = seen._replace(box_steady_for=self._time_box(seen))
        if not reports.shell_has_terminal(seen):
            seen = seen._replace(occupant=self._identify(seen, find_reader))
        verdict = rules.decide(seen)
        if (
            dialog := verdict.menu.identity if verdict.menu else verdict.dialog and verdict.dialog.text
        ) != self._dialog[0]:
            self._dialog = dialog, now
        return verdict._replace(dialog_age=now - self._dialog[1]) if dialog else verdict

    def _has_met_or_lost_any_agent(self, seen: Observation) -> bool:
        page, terminal = seen.page, seen.terminal
        if self._any_agent:
            is_gone = seen.box is None and (recognition.is_back_at_prompt(seen) or reports.shell_has_terminal(seen))
            if is_gone:
                self.profile, self._any_agent = self._any_agent.plain, None
            return bool(is_gone)
        is_editor = terminal.canonical or terminal.line_editor or reports.shell_has_terminal(seen)
        is_unknown = any_agent.may_be_one(self.profile) or (seen.shell_is_running and self.profile.kind == "shell")
        if is_editor or not is_unknown or (page.cursor_visible and page.cursor_y >= page.last_y):
            return False
        box = page.once("box", lambda: any_agent.find_box(page, ""))
        if not (box and any_agent.shows_itself(page, box, seen.report is not None)) or questions.find_field(seen):
            return False
        plain = self.profile
        self._switch_to(any_agent.as_agent(plain if any_agent.may_be_one(plain) else self.programs.generic))
        self._any_agent = any_agent.Watch(plain, box)
        return True

    def _identify(self, seen: Observation, find_reader: occupant.FindReader) -> Occupant:
        last, page, command = seen.last_prompt, seen.page, self.typing.command
        if self._prompter and last and not last.is_marked and (seen.has_draft or prompts.usual_prompt_at_cursor(seen)):
            return self._prompter
        if not occupant.is_worth_asking(seen):
            return Occupant()
        if (when := (seen.terminal, self.typing.last_mark, page.row_version(page.cursor_y))) != self._found[0]:
            self._found = when, find_reader()
        text = command[0] if command else "" if seen.shell_is_running else None
        found = occupant.identify(seen, self._found[1], self._prompter, text if self._prompter_is_shell else None)
        is_vouched_for = self._start.is_fixed and self.profile.hooks and self._prompter is None
        is_in_doubt = found.role in (Role.PERHAPS_SHELL, Role.LOGIN, Role.PROGRAM, Role.SCRIPT)
        return found._replace(role=Role.NAMED_SHELL) if is_vouched_for and is_in_doubt else found

    def learn(self, verdict: Verdict, has_process: Callable[[str], bool | None]) -> Verdict:
        """Returns the verdict with what was learnt from it. `has_process` is for `Profile.process`."""
        seen = verdict.seen
        if verdict.wants is Wants.CHOICE or (seen.is_agent and not seen.report and seen.looks_busy):
            self.worked_version = seen.page.version
        is_own_question = verdict.wants is Wants.ANSWER and not (seen.has_hook or seen.is_agent)
        self._has_been_ready |= is_own_question or verdict.wants in (Wants.COMMAND, Wants.KEYS)
        if verdict.wants is not Wants.NOTHING_YET:
            self._was_at_pager = verdict.rule == rules.PAGER
            self._faint_menu = verdict.menu.subject if verdict.menu and verdict.menu.is_faint else None
        if verdict.wants is not Wants.COMMAND or verdict.rule in rules.OFF_THE_PROMPT:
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
        """Such as a pager's q, which is not on the line at the next prompt."""
        seen, mark, draft = verdict.seen, verdict.seen.shell_mark, self.typing.draft
        if draft is None or draft.ahead or prompts.shows_draft(seen):
            return False
        if verdict.is_marked and mark:
            return mark.version > self.typing.last_mark.version
        is_back = prompts.usual_prompt_at_cursor(seen) and seen.page.row_version(seen.page.cursor_y) > draft.version
        return bool(is_back) and draft.prompt != seen.prompt_text and not (draft.kernel_echo or seen.terminal.unread)

    def _learn_prompt(self, verdict: Verdict, has_process: Callable[[str], bool | None]) -> None:
        seen, typing, last = verdict.seen, self.typing, self._last_prompt
        if not seen.terminal.canonical:
            typing.usual_prompt = seen.page.before_cursor
        prompt = prompts.prompt_at(seen, verdict.is_marked)
        if typing.has_just_replied:  # a bell or an erasure after the prompt may be that reply's doing
            prompt = prompt._replace(ends_in_control=False)
        if verdict.is_guess and not prompts.is_worth_learning(seen):
            if last:
                return
            prompt = prompt._replace(text="")
        if not prompt.is_same_as(last) or self._entered_before_prompt is not typing.entered:
            self._remember(prompt.text)
            self._last_prompt, self._entered_before_prompt = prompt, typing.entered
            typing.command, typing.entered_text = None, ""
            self._prompter = Occupant(seen.shell.reader, Role.SHELL) if verdict.is_marked else seen.occupant
            self._prompter_is_shell = verdict.is_marked or shells.is_at_unmarked_prompt(seen)
            if not (verdict.is_marked or self._start.is_fixed):
                self._use(recognition.by_prompt(seen, self._start.profile, has_process))
        self.first_prompt = self.first_prompt or prompt
        self._written_before_prompt = typing.written_at
        self.is_wizard &= not prompt.text

    def _remember(self, text: str) -> None:
        last = self._last_prompt.text if self._last_prompt else ""
        if text != last:
            self._counts_commands = prompt_text.counts_on(last, text) or prompt_text.counts_on("0> ", text)
        if text and not (last and prompt_text.like(last).match(text)):
            self._known_prompts = (*self._known_prompts, text)[-KNOWN_PROMPTS:]

    def forget_prompt(self) -> None:
        """What passed for the first one has proved to be a question."""
        if self.first_prompt is None or self.first_prompt.is_same_as(self._last_prompt):
            self.first_prompt = self._last_prompt = self._prompter = None
            self._known_prompts = ()

    def _observe(self, terminal: TerminalView, now: float) -> Observation:
        typing, page, entered = self.typing, self.page(), self.typing.entered
        if (row := (page.cursor_y, page.before_cursor, entered and entered.mark)) != self._row[0]:
            self._row = row, self.output_at
        self._canonical_at = now if terminal.canonical else self._canonical_at
        # The job that made a report may have ended or been stopped, without a word.
        has_reporter_gone = None not in (self._reporter, terminal.foreground) and self._reporter != terminal.foreground
        report, typed = (
            None if has_reporter_gone else self._report,
            typing.draft or (entered.typed[-1] if entered and entered.typed else None),
        )
        found, watch = search(self.profile.input_box, page.text), self._any_agent
        box, box_rows = (page.solid_text(*found.span(1)).strip(), found[1].count("\n") + 1) if found else (None, 0)
        if watch:
            says_idle = report is not None and report.state not in ("working", "blocked")
            watch.look(
                page, typed.text if typed else "", self.output_at, has_had_turn=self.has_had_turn, says_idle=says_idle
            )
            box, box_rows = (watch.box.text, len(watch.box.rows)) if watch.box else (None, 0)
        return Observation(
            now=now,
            page=page,
            terminal=terminal,
            has_exited=self.has_exited,
            programs=self._start.programs,
            profile=self.profile,
            shell=self._boundaries.shell,
            has_hook=self._start.nonce is not None,
            shell_mark=self._boundaries.last,
            report=report,
            edit_line=self._boundaries.edit_line,
            box=box,
            box_rows=box_rows,
            undescribed=watch.state() if watch else None,
            latest_output=self._latest_output[1],
            has_painted_cursor=self._painted_cursor == (self._screen.cursor.y, self._screen.cursor.x),
            has_started=self._has_been_ready or entered is not self._entered_before_start,
            went_raw_in_silence=self._canonical_at > self.output_at + timing.SHORT_PAUSE,
            first_prompt=self.first_prompt,
            last_prompt=self._last_prompt,
            known_prompts=self._known_prompts,
            counts_commands=self._counts_commands,
            has_had_no_input_since=self._written_before_prompt == typing.written_at,
            is_wizard=self.is_wizard,
            was_at_pager=self._was_at_pager,
            faint_menu=self._faint_menu,
            dealt_with_version=self.dealt_with_version,
            has_had_input=bool(typing.sends),
            typed=typed,
            has_draft=typing.draft is not None,
            entered_version=entered.mark.version if entered else -1,
            entered_line=entered.mark.line if entered else -1,
            entered_text=typing.entered_text,
            decisions=typing.decisions,
            has_loose_keys=typing.has_loose_keys,
            bare_prompt=typing.bare_prompt,
            was_sent_ctrl_c=typing.was_ctrl_c,
            has_more_lines=entered is not None and entered is typing.entered_with_more,
            has_answered=typing.command is not None and typing.command[1] is not entered,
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
        self._switch_to(profile)
        return True

    def _switch_to(self, profile: Profile) -> None:
        if profile.kind == "agent" and not (self._any_agent and self.has_had_turn):  # it has a start-up of its own
            self._has_been_ready = self.has_had_turn = self.was_seen_reading = False
            self._entered_before_start = self.typing.entered
        self.profile, self._any_agent, self._page = profile, None, None
