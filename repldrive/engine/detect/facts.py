"""What the phase is decided from, and what the decision looks like."""

from __future__ import annotations

from typing import NamedTuple

from repldrive.engine.detect.boundaries import Boundary, Kind
from repldrive.engine.detect.menus import Menu
from repldrive.engine.detect.page import Page
from repldrive.engine.text.echo import Typed
from repldrive.engine.text.patterns import search
from repldrive.process.interface import TerminalView
from repldrive.profiles.profile import DialogRule, Profile
from repldrive.programs.hook import Hook
from repldrive.programs.registry import Registry
from repldrive.protocol.results import Dialog, Phase
from repldrive.vt.status import Report


class Stance(NamedTuple):
    """How a program stood at a prompt. Output can copy a prompt's text, but seldom the rest."""

    prompt: str
    foreground: int | None
    canonical: bool | None
    line_editor: bool
    takes_paste: bool
    #: A control followed the prompt's text, such as one that places the cursor.
    ends_in_control: bool
    #: It was the prompt of a shell with hooks.
    is_marked: bool


class Facts(NamedTuple):
    page: Page
    programs: Registry
    hook: Hook
    profile: Profile
    #: What is typed in the profile's input box; None if there is no such box on the screen.
    box: str | None
    terminal: TerminalView = TerminalView()
    report: Report | None = None
    #: The rows of that text, blank ones included.
    box_rows: int = 0
    #: The last mark from the shell's hooks, and the shell's process group.
    shell: Boundary | None = None
    shell_group: int | None = None
    #: The line on which a line editor last asked for bracketed paste.
    edit_line: int = 0
    #: It was started with hooks, which will mark its first prompt.
    has_hooks: bool = False
    exited: bool = False
    #: It has been ready, or has been sent an Enter.
    started: bool = False
    #: How it stood when it was first ready, and when it was last.
    home: Stance | None = None
    stance: Stance | None = None
    #: Anything at all has been typed.
    touched: bool = False
    #: The last thing typed, and the screen's version at the last Enter.
    typed: Typed | None = None
    entered_version: int = -1
    #: Text has been typed since that Enter.
    has_draft: bool = False
    #: The last Enter ended a line of a text that has more.
    has_more_lines: bool = False
    #: A menu or a report no later than this has been answered, or had a prompt after it.
    dealt_with_version: int = -1
    #: Seconds since any input or output, since the cursor's row changed, and since the report.
    quiet_for: float = 0.0
    row_steady_for: float = 0.0
    report_age: float = 0.0
    #: Seconds since the last input, or the start.
    untouched_for: float = 0.0
    #: Seconds that the input box has stood, at start-up.
    box_steady_for: float = 0.0

    @property
    def last_prompt(self) -> str | None:
        return (self.stance and self.stance.prompt) or None

    @property
    def shell_is_running(self) -> bool:
        """A shell with hooks has been given a command, and has not marked its end."""
        shell = self.shell
        return shell is not None and (shell.kind is Kind.OUTPUT or shell.mark.version < self.entered_version)

    @property
    def awaits_first_mark(self) -> bool:
        return self.has_hooks and self.shell is None and not self.started

    @property
    def looks_busy(self) -> bool:
        return bool(search(self.profile.busy, self.page.text) or search(self.profile.busy_title, self.page.title))


class State(NamedTuple):
    phase: Phase
    evidence: str
    dialog: Dialog | None = None
    menu: Menu | None = None
    rule: DialogRule | None = None
    #: The program wants the rest of a command.
    is_incomplete: bool = False
    #: The shell's hooks said so.
    is_marked: bool = False

    @property
    def is_guess(self) -> bool:
        return self.evidence.startswith("guess")
