"""All that is known of a program at one moment. The rules decide from this, and from nothing else."""

from __future__ import annotations

from operator import attrgetter
from typing import NamedTuple

from repldrive.engine.detect.boundaries import Boundary, Kind, Shell
from repldrive.engine.detect.page import Page
from repldrive.engine.runtime import timing
from repldrive.engine.text.echo import Typed
from repldrive.engine.text.patterns import search
from repldrive.process.interface import Activity, TerminalView
from repldrive.profiles.profile import Profile
from repldrive.programs.registry import Registry
from repldrive.programs.roles import Reader, Role
from repldrive.vt.status import Report


class Prompt(NamedTuple):
    """A prompt that was believed, and the terminal's state at it. Output can copy the text, but seldom the rest."""

    #: Empty for a program that shows none, such as `cat`.
    text: str
    foreground: int | None
    canonical: bool | None
    line_editor: bool
    takes_paste: bool
    #: A control followed the text, such as one that places the cursor.
    ends_in_control: bool
    #: It came with the mark of a shell's hook.
    is_marked: bool
    #: It was shown on a Windows console that was set to pass single keys.
    has_raw_console: bool

    def is_same_as(self, other: Prompt | None) -> bool:
        """Apart from how it was drawn, which editing the line changes."""
        fields = attrgetter("text", "foreground", "canonical", "line_editor")
        return other is not None and fields(self) == fields(other)


class Occupant(NamedTuple):
    """Whatever shows the text at the cursor, as far as anything but that text tells."""

    #: The process that the input goes to, as far as it can be followed.
    reader: Reader | None = None
    role: Role | None = None
    #: The terminal's modes are a relay's, and not its own.
    is_out_of_sight: bool = False


class Undescribed(NamedTuple):
    """What is known of an agent that no profile describes."""

    box_top: int | None
    #: When the text outside the box last changed.
    changed_at: float
    has_sign_of_work: bool
    #: The row that offers to approve something, if its box has gone. A spinner may go on beside it.
    question: str


class Observation(NamedTuple):
    """A field that ends in `version` holds the screen's version at some event, which orders it among the drawing."""

    now: float
    page: Page
    terminal: TerminalView
    has_exited: bool

    # Which program it is
    programs: Registry
    profile: Profile
    #: The shell that made the last mark, or else the program that was started; and whether that one has a hook.
    shell: Shell
    has_hook: bool

    # What it has said of itself
    #: The hook's last mark.
    shell_mark: Boundary | None
    #: Its last report (OSC 7501).
    report: Report | None
    #: The line on which a line editor last asked for bracketed paste.
    edit_line: int
    #: The text in the profile's input box, None if that is not on the screen; and its rows, blank ones included.
    box: str | None
    box_rows: int
    #: The last bytes that it has written since the last Enter.
    latest_output: bytes
    #: It has painted a cursor of its own where the hidden one is. That may blink, so it need not be there now.
    has_painted_cursor: bool

    # What came before
    #: It has been ready, or has been sent an Enter.
    has_started: bool
    #: The terminal was still canonical well after the last output, which is therefore no prompt of a raw reader's.
    went_raw_in_silence: bool
    first_prompt: Prompt | None
    last_prompt: Prompt | None
    #: The texts of the last few that differed; and whether the last two showed that it numbers its commands.
    known_prompts: tuple[str, ...]
    counts_commands: bool
    #: Nothing has been written since the last prompt.
    has_had_no_input_since: bool
    #: A caller drives it as a row of questions, so none of those is a prompt.
    is_wizard: bool
    #: What it was last found waiting at: a pager; or a menu that only a style marks, with that one's subject.
    was_at_pager: bool
    faint_menu: str | None
    #: A menu or a report no later than this has been answered, or had a prompt after it.
    dealt_with_version: int

    # What has been typed
    has_had_input: bool
    #: The last text, and whether that came after the last Enter.
    typed: Typed | None
    has_draft: bool
    entered_version: int
    entered_line: int
    #: As in `TypingRecord`.
    entered_text: str
    decisions: int
    has_loose_keys: bool
    bare_prompt: str | None
    was_sent_ctrl_c: bool
    #: The last Enter ended a line of a text that has more.
    has_more_lines: bool
    #: Since the last prompt, another line has been entered after the command.
    has_answered: bool

    # When
    output_at: float
    #: Of the last input, or else the start.
    input_at: float
    report_at: float
    row_changed_at: float
    #: Seconds that the input box has stood, at start-up.
    box_steady_for: float = 0.0
    occupant: Occupant = Occupant()
    undescribed: Undescribed | None = None

    @property
    def quiet_for(self) -> float:
        return self.now - max(self.output_at, self.input_at)

    @property
    def is_drawn(self) -> bool:
        """The screen is not in the middle of a redraw: the program has gone back to sleep, or has paused."""
        terminal = self.terminal
        if terminal.activity is Activity.READING or (terminal.is_watched and not terminal.may_be_relay):
            return True
        return self.quiet_for >= (timing.SETTLE if terminal.activity is Activity.WORKING else timing.ONE_WRITE)

    @property
    def untouched_for(self) -> float:
        return self.now - self.input_at

    @property
    def row_steady_for(self) -> float:
        """Seconds since the text before the cursor changed."""
        return self.now - self.row_changed_at

    @property
    def report_age(self) -> float:
        return self.now - self.report_at

    @property
    def prompt_text(self) -> str | None:
        return (self.last_prompt and self.last_prompt.text) or None

    @property
    def is_agent(self) -> bool:
        return self.profile.kind == "agent"

    @property
    def shell_is_running(self) -> bool:
        """A shell with a hook has been given a command, and has not marked its end."""
        mark = self.shell_mark
        return mark is not None and (mark.kind is Kind.OUTPUT or mark.version < self.entered_version)

    @property
    def awaits_first_mark(self) -> bool:
        """A shell with a hook is still in its rc files, or one of those has started some other program."""
        return self.has_hook and self.shell_mark is None and not self.has_started

    @property
    def knows_its_prompt(self) -> bool:
        """The profile describes it, so no other counts."""
        return bool(self.profile.ready or self.profile.input_box)

    @property
    def box_is_missing(self) -> bool:
        return self.box is None and self.profile.input_box is not None

    @property
    def looks_busy(self) -> bool:
        if self.undescribed and not self.report:
            return self.undescribed.has_sign_of_work or self.now - self.undescribed.changed_at < timing.SILENCE
        page, profile = self.page, self.profile
        shows_work = profile.busy and page.once(profile.busy, lambda: search(profile.busy, page.text))
        return bool(shows_work or search(profile.busy_title, page.title))
