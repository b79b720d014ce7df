"""The places where a program shows that an edit, a command or a prompt begins or ends."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from repldrive.engine.text.transcript import Mark, mark_cursor
from repldrive.vt.screen import Screen

# See `programs.hook` for the marks. Only those with the session's nonce count, so no output can pass for one.
_MARK = re.compile(r"([ABCD])(?:;(-?\d{1,10}))?(;k=[sq])?;rd=(\w+)(?:;cwd=(.*)|;skip=(.*)|;.*)?")


class Kind(Enum):
    #: A line editor turns bracketed paste on before it draws its prompt, and off as it accepts its text.
    EDIT_BEGAN = auto()
    EDIT_ENDED = auto()
    #: From a shell's hooks.
    PROMPT_COMING = auto()
    PROMPT_DRAWN = auto()
    CONTINUATION = auto()
    QUESTION = auto()
    OUTPUT = auto()
    DONE = auto()


_KINDS = {
    "A": Kind.PROMPT_COMING,
    "B": Kind.PROMPT_DRAWN,
    "B;k=s": Kind.CONTINUATION,
    "B;k=q": Kind.QUESTION,
    "C": Kind.OUTPUT,
    "D": Kind.DONE,
}


class Boundary(NamedTuple):
    kind: Kind
    mark: Mark
    #: What stood to the cursor's left. The prompt may be drawn over it a moment later.
    before: str
    column: int
    status: int | None = None
    #: What the shell itself wrote just before it, or `*` for all that is on that line.
    skip: str = ""

    @property
    def version(self) -> int:
        """The screen's, when it came."""
        return self.mark.version


class Boundaries:
    def __init__(self, screen: Screen, nonce: str | None, listener: Callable[[Boundary], None]) -> None:
        self._screen = screen
        self.nonce = nonce
        self._listener = listener
        #: The last one from the hooks.
        self.shell: Boundary | None = None
        #: The line on which a line editor last began.
        self.edit_line = 0
        #: The shell's folder at its last prompt.
        self.folder: str | None = None
        screen.on_shell_mark = self._shell_mark
        screen.on_paste_mode = self._paste_mode

    def _paste_mode(self, on: bool) -> None:
        boundary = self._here(Kind.EDIT_BEGAN if on else Kind.EDIT_ENDED)
        if on:
            self.edit_line = boundary.mark.line
        self._listener(boundary)

    def _shell_mark(self, text: str) -> None:
        found = _MARK.fullmatch(text)
        if not found or found[4] != self.nonce:
            return
        letter, status, variant, _, folder, skip = found.groups()
        kind = _KINDS.get(letter + (variant or ""), _KINDS[letter])
        self.folder = folder or self.folder
        if self.shell and kind is self.shell.kind and kind in (Kind.OUTPUT, Kind.DONE):
            return
        if kind is Kind.DONE and sys.platform != "win32":  # there the console has the terminal's state, and we a copy
            self._screen.recover()
        boundary = self._here(kind)._replace(status=int(status) if status else None, skip=skip or "")
        if skip:  # some of the prompt has been drawn already
            before = "" if skip == "*" else boundary.before.removesuffix(skip)
            offset = boundary.mark.offset - len(boundary.before) + len(before)
            boundary = boundary._replace(before=before, mark=boundary.mark._replace(offset=offset))
        if kind is Kind.DONE:
            self._screen.report = None  # whatever made it has ended
        self.shell = boundary
        self._listener(boundary)

    def _here(self, kind: Kind) -> Boundary:
        mark, before = mark_cursor(self._screen)
        self._screen.version += 1  # so that what is drawn next is newer than the mark
        return Boundary(kind, mark, before, self._screen.cursor.x)
