"""What has been typed, and where its echo is expected."""

from __future__ import annotations

import re
from collections import deque
from typing import NamedTuple

from repldrive.engine.text.echo import Typed
from repldrive.engine.text.transcript import Mark, live_lines, mark_cursor
from repldrive.process.interface import TerminalView
from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen

#: Sends whose echo a wait can still leave out.
REMEMBERED_SENDS = 32
#: Characters of a line typed in pieces that are remembered as one.
MAX_DRAFT = 65_536

_KEY = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Send(NamedTuple):
    mark: Mark
    typed: list[Typed]
    #: The screen's lines at the time, kept only for a program that repaints them.
    screen: tuple[str, ...]


class TypingRecord:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.sends: deque[Send] = deque(maxlen=REMEMBERED_SENDS)
        #: Where a wait starts by default.
        self.last_mark = Mark()
        #: Text typed since the last Enter.
        self.draft: Typed | None = None
        #: The last send that ended in Enter; and the last that was a line of a longer text, and not its last.
        self.entered: Send | None = None
        self.entered_with_more: Send | None = None
        #: The first line that was entered since the last prompt, and its send. The tracker resets it.
        self.command: tuple[str, Send] | None = None
        #: The end of all that has been entered since then.
        self.entered_text = ""
        #: Writes that may have answered a dialog, which those that only move its highlight or tick a box have not.
        self.decisions = 0
        #: Where a line editor will show typed-ahead text again.
        self.usual_prompt: str | None = None
        #: What stood before the cursor when typing began, since the last Enter and the end of the last command.
        self.bare_prompt: str | None = None
        #: The last key that was written was Ctrl-C.
        self.was_ctrl_c = False
        #: A failed submission left its text on the line.
        self.has_unsent_text = False
        #: A password is being typed in pieces. Once it shows asterisks, its prompt no longer looks like one.
        self.is_mid_secret = False
        #: When input was last written, and when the terminal last answered a query.
        self.written_at = self.replied_at = 0.0

    @property
    def has_just_replied(self) -> bool:
        """The last thing written is the answer to a query, which may be lying on the line."""
        return self.replied_at > self.written_at

    @property
    def has_loose_keys(self) -> bool:
        """Something has been sent since the last Enter, so it may be on the line."""
        return bool(self.sends) and (self.entered is None or self.last_mark.version > self.entered.mark.version)

    def note(
        self,
        text: str | None,
        view: TerminalView,
        *,
        enter: bool,
        ahead: bool = False,
        early: bool = False,
        repaints: bool = False,
    ) -> Send:
        """Takes the mark for a send that is about to be written. `text` is what may be echoed."""
        mark, prompt = mark_cursor(self._screen)
        typed, line = [], (self.draft.text if self.draft else "") + (text or "")
        if text is None or _KEY.search(text) or view.hides_line:
            self.draft = None
        else:
            typed.append(
                Typed(text, mark.line, prompt, bool(view.echo), ahead, self.usual_prompt, False, early, mark.version)
            )
            if self.draft and len(self.draft.text) < MAX_DRAFT:
                typed.append(self.draft._replace(text=self.draft.text + text))
            if view.line_editor and self._is_tall_paste(typed[-1].text):
                typed[-1] = typed[-1]._replace(garbled=True)
            self.draft = typed[-1]
        shown = tuple(line.text.rstrip(" ") for line in live_lines(self._screen)) if repaints else ()
        send = Send(mark, typed, shown)
        self.sends.append(send)
        self.last_mark = mark
        self.bare_prompt = prompt if self.bare_prompt is None else self.bare_prompt
        self.has_unsent_text = self.is_mid_secret = False
        if enter:
            self.note_enter(send, line)
        return send

    def _is_tall_paste(self, text: str) -> bool:
        screen = self._screen
        most_rows = text.count("\n") + 2 * len(text) // screen.columns + 2
        return Mode.BRACKETED_PASTE in screen.mode and most_rows >= screen.lines

    def note_enter(self, send: Send, line: str | None = None) -> None:
        line = line or (self.draft.text if self.draft else "")
        self.command = self.command or (line, send)
        self.entered_text = f"{self.entered_text}\n{line}"[-MAX_DRAFT:]
        self.draft, self.bare_prompt, self.entered = None, None, send

    def note_next_line(self, text: str, view: TerminalView, *, ahead: bool) -> None:
        """For a text that is entered line by line: its send stays one, but the next prompt must follow this line."""
        mark, prompt = mark_cursor(self._screen)
        typed = Typed(text, mark.line, prompt, bool(view.echo), ahead, self.usual_prompt)
        if ahead:
            self.sends[-1].typed.append(typed)
        self.note_enter(Send(mark, [typed], ()), text)
