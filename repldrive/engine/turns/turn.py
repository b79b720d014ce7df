"""What is remembered of a turn, from its submission to its result, so that `finish` can go on with it."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from repldrive.engine.detect.boundaries import Boundary, Kind
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.runtime import clock
from repldrive.engine.text.echo import Typed
from repldrive.engine.text.transcript import main_cursor_line
from repldrive.engine.text.typing_record import Send
from repldrive.engine.turns.agent_log import Bookmark
from repldrive.engine.turns.pages import Pages
from repldrive.engine.turns.printed import Echo, Printed
from repldrive.protocol.results import Result
from repldrive.vt.screen import Screen

#: Answers, and commands typed ahead, that one command keeps apart from its output.
MAX_FOLLOWERS = 256


class Span(NamedTuple):
    """One command's output. With no `begin`, it starts after the echo."""

    begin: Boundary | None
    end: Boundary
    printed: Printed | None


class Drawn(NamedTuple):
    """An agent's answer, as it is on the screen."""

    text: str
    error: str | None
    truncated: bool
    #: There is more to it than some text that has changed.
    is_certain: bool
    #: It cannot be told from the answers to later prompts.
    is_lost: bool = False


class Command:
    """One text that was entered at a prompt, and the boundaries that have come since."""

    def __init__(self, screen: Screen, send: Send, verdict: Verdict, is_one_edit: bool) -> None:
        self._screen = screen
        self.mark = send.mark
        #: The screen at that moment, for a program that repaints it.
        self.screen = send.screen
        #: What was typed: the command, then any answers.
        self.typed: list[Typed] = send.typed[-1:]
        self.is_echoed = bool(send.typed)
        self.spans: deque[Span] = deque(maxlen=MAX_FOLLOWERS)
        #: Of the output that has not ended yet.
        self.begin: Boundary | None = None
        #: Where a line editor that is up now began.
        self.edit: Boundary | None = None
        #: The editor will say where the echo ends.
        self.ends_with_edit = is_one_edit and verdict.seen.page.takes_paste
        self.pads_full_line = verdict.seen.profile.pads_full_line
        #: A Windows console passes on no bytes of the program's, only its own painting of the screen.
        self._has_stream = verdict.seen.terminal.canonical is not None
        #: What has come since a mark. Without one, the output is cut from the screen.
        self.printed: Printed | None = None
        self._pages = Pages(screen)
        #: For an agent: its place in the log; the prompts that were entered after it; and its answer as it was drawn
        #: when the first of those came, if the agent was idle by then.
        self.bookmark: Bookmark | None = None
        self.later: list[Typed] = []
        self.drawn: Drawn | None = None
        self.began_on_full_screen = verdict.seen.page.full_screen and verdict.wants is Wants.COMMAND
        self._shell = verdict.seen.shell
        has_lines = self.ends_with_edit and any("\n" in typed.text for typed in self.typed)
        self._is_in_steps = (
            has_lines and verdict.is_marked and self._has_stream and self._shell.hook.runs_paste_in_steps
        )
        if verdict.is_marked:
            self._start_printing(self._echo(self.typed, bool(verdict.seen.terminal.echo)))

    @property
    def is_early(self) -> bool:
        return self.is_echoed and self.typed[0].early

    @property
    def pages(self) -> Pages:
        return self.printed.pages if self.printed else self._pages

    def cursor_line(self) -> int:
        """As its output counts them, in which a full screen has none."""
        return self.printed.printout.position()[0] if self.printed else main_cursor_line(self._screen)

    def follow(self, send: Send, continues_line: bool) -> None:
        if continues_line and self.typed and send.typed:
            self.typed.pop()
        if len(self.typed) < MAX_FOLLOWERS and send.typed:
            self.typed.append(send.typed[-1])
            if self.printed and len(self.typed) > self.is_echoed:
                self.printed.expect(send.typed[-1], continues_line)
            elif self.printed:  # it is more of the command itself
                self._start_printing(self._echo(send.typed[:1], send.typed[0].kernel_echo))

    def note(self, boundary: Boundary) -> None:
        match boundary.kind:
            case Kind.PREAMBLE if self.printed:
                self.printed.is_paused = True
            case Kind.OUTPUT if self.printed and self._began_with(Kind.OUTPUT):
                self.printed.is_paused = False  # it is a later command of the same text
            case Kind.OUTPUT:
                complaints = self._complaints()
                self.begin = boundary
                self._start_printing(None)
                if self.printed and complaints:
                    self.printed.add(complaints)
            case Kind.PROMPT_COMING if self._is_in_steps and not self.begin:  # before 5.1, it may only be between two
                self.begin = boundary
                self._start_printing(None)
            case Kind.DONE:
                if self.begin or not self.spans:
                    self.spans.append(Span(self.begin, boundary, self.printed))
                self.begin = self.printed = None
            case Kind.PROMPT_DRAWN | Kind.CONTINUATION if not self._began_with(Kind.OUTPUT):
                self.begin = boundary
                self._start_printing(self._echo(self.typed, False) if self.typed else None)
            case Kind.EDIT_BEGAN:
                self.edit = self.edit or boundary
                if self._began_with(Kind.PROMPT_COMING):
                    self.begin = self.printed = None
            case Kind.EDIT_ENDED:
                self.edit = None
                if self.ends_with_edit and not (self.begin or self.spans):
                    self.begin = boundary
                    if self.printed:
                        self._start_printing(Echo("") if boundary.column else None)

    def _began_with(self, *kinds: Kind) -> bool:
        return self.begin is not None and self.begin.kind in kinds

    def _complaints(self) -> str:
        """What the shell has said of earlier lines that it could not parse. With `set -v`, it repeats each line too."""
        if not (self._is_in_steps and self.printed and self._began_with(Kind.EDIT_ENDED, Kind.PROMPT_COMING)):
            return ""
        typed = {*self.typed[0].text.split("\n"), ""}
        return "".join(f"{line}\n" for line in self.printed.text().split("\n") if line not in typed)

    def _echo(self, typed: list[Typed], is_certain: bool) -> Echo:
        hook, text = self._shell.hook, "\n".join(each.text for each in typed)
        return Echo(
            text, is_certain, hook.breaks_echo_into_rows, hook.prompts_early and self._shell.is_far and bool(text)
        )

    def _start_printing(self, echo: Echo | None) -> None:
        if not self._has_stream:
            return
        earlier, self.printed = self.printed, Printed(self._screen, echo)
        for typed in earlier.answers if earlier else ():  # typed ahead, their echo may be still to come
            self.printed.expect(typed, False)


class Turn:
    """One call's text. A REPL that takes a line at a time gets it as several commands."""

    def __init__(self, text: str, verdict: Verdict) -> None:
        self.text = text
        self.profile = verdict.seen.profile
        #: `Profile.error` of each program that took a command of it, as when one of them enters a debugger.
        self.error_patterns = [self.profile.error]
        self.prompt = verdict.seen.prompt_text
        #: The screen's version before any of it was written.
        self.version = verdict.seen.page.version
        self.began = clock.now()
        #: Among the session's, from 1. One that is of our own making has none.
        self.number: int | None = None
        self.is_persons = self.is_literal = self.is_announced = False
        #: A call is taking it to its end.
        self.is_attended = False
        #: The program did not take it, or it was cancelled, so it will have no result.
        self.is_dropped = False
        self.pending: deque[str] = deque()
        #: Its caller can plan it afresh, since none of it has been written.
        self.is_tentative = False
        #: The one whose end is awaited.
        self.command: Command | None = None
        # Of the commands that have ended.
        self.output = ""
        self.truncated = False
        self.exit_code: int | None = None
        #: The program has shown something of the text, or of its effect.
        self.has_shown_effect = False
        self.last_verdict = verdict
        self.was_interrupted = False
        #: It is the run of the session's own program, and ends when that exits.
        self.is_whole_program = False
        #: An agent's, one for each prompt.
        self.replies: list[Result] = []
        self.result: Result | None = None

    @classmethod
    def aside(cls, text: str, verdict: Verdict) -> Turn:
        """A command of our own, which no event tells of."""
        turn = cls(text, verdict)
        turn.is_announced = True
        return turn
