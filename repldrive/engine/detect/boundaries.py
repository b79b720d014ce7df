"""The places where a program shows that an edit, a command or a prompt begins or ends."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from repldrive.engine.text.transcript import Mark, mark_cursor
from repldrive.profiles.profile import Profile
from repldrive.programs.hook import Hook
from repldrive.programs.roles import Reader, Role
from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen

#: Shells whose marks are known. Nothing tells that one has ended, and none is nested this deep.
KEPT_SHELLS = 256

# See `programs.hook` for the marks. Only those with a shell's nonce count, so no output can pass for one.
_MARK = re.compile(r"([ABCD])(?:;(-?\d{1,10}))?(;k=[sqp])?;rd=(\w+)(?:;n=(\d{1,18}))?(?:;cwd=(.*)|;skip=(.*)|;.*)?")


class Kind(Enum):
    #: A line editor turns bracketed paste on before it draws its prompt, and off as it accepts its text.
    EDIT_BEGAN = auto()
    EDIT_ENDED = auto()
    #: From a shell's hooks.
    PROMPT_COMING = auto()
    PROMPT_DRAWN = auto()
    CONTINUATION = auto()
    QUESTION = auto()
    #: What follows is the shell's own, until the output begins.
    PREAMBLE = auto()
    OUTPUT = auto()
    DONE = auto()


_KINDS = {
    "A": Kind.PROMPT_COMING,
    "B": Kind.PROMPT_DRAWN,
    "B;k=s": Kind.CONTINUATION,
    "B;k=q": Kind.QUESTION,
    "C;k=p": Kind.PREAMBLE,
    "C": Kind.OUTPUT,
    "D": Kind.DONE,
}


class Shell(NamedTuple):
    """One that has a hook."""

    profile: Profile
    hook: Hook
    #: The terminal's foreground process group while it prompts, and the process that its input is seen to go to.
    group: int
    reader: Reader | None
    #: The hook was typed in; and there is a relay between, so that the terminal's modes are not the shell's.
    is_adopted: bool = False
    is_far: bool = False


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
    def __init__(self, screen: Screen, first: Shell, nonce: str | None, listener: Callable[[Boundary], None]) -> None:
        """`first` is the program that was started, which has no hook if there is no nonce."""
        self._screen = screen
        self._listener = listener
        self._shells = {nonce: first} if nonce else {}
        self._counts: dict[str, int] = {}
        self._is_in_preamble = False
        #: The last mark, and the shell that made it.
        self.last: Boundary | None = None
        self.shell = first
        #: The line on which a line editor last began.
        self.edit_line = 0
        #: At the last prompt, the folder of a shell that is on this machine.
        self.folder: str | None = None
        screen.on_shell_mark = self._shell_mark
        screen.on_paste_mode = self._paste_mode

    def add_shell(self, nonce: str, shell: Shell) -> None:
        self._shells[nonce] = shell
        if len(self._shells) > KEPT_SHELLS:
            oldest = next(iter(self._shells))
            del self._shells[oldest]
            self._counts.pop(oldest, None)

    def _paste_mode(self, on: bool) -> None:
        boundary = self._here(Kind.EDIT_BEGAN if on else Kind.EDIT_ENDED)
        if on:
            self.edit_line = boundary.mark.line
        self._listener(boundary)

    def _shell_mark(self, text: str) -> None:
        found = _MARK.fullmatch(text)
        if not found or found[4] not in self._shells:
            return
        letter, status, variant, nonce, count, folder, skip = found.groups()
        kind, shell = _KINDS.get(letter + (variant or ""), _KINDS[letter]), self._shells[nonce]
        if count:
            if int(count) <= self._counts.get(nonce, 0):
                return  # an editor has drawn the prompt again
            self._counts[nonce] = int(count)
        follows_preamble, self._is_in_preamble = self._is_in_preamble, kind is Kind.PREAMBLE
        if kind is Kind.PREAMBLE:
            self._listener(self._here(kind))
            return
        if shell is not self.shell:
            self.shell, self.folder = shell, None
            self._shells[nonce] = self._shells.pop(nonce)  # so that it is the last to be forgotten
        elif self.last and kind is self.last.kind and kind in (Kind.OUTPUT, Kind.DONE) and not follows_preamble:
            return
        if shell.reader and shell.reader.role is Role.SHELL:
            self.folder = folder or self.folder
        if kind is Kind.DONE:
            self._clean_up()
        boundary = self._here(kind)._replace(status=int(status) if status else None, skip=skip or "")
        if skip:  # some of the prompt has been drawn already
            before = "" if skip == "*" else boundary.before.removesuffix(skip)
            offset = boundary.mark.offset - len(boundary.before) + len(before)
            boundary = boundary._replace(before=before, mark=boundary.mark._replace(offset=offset))
        self.last = boundary
        self._listener(boundary)

    def _clean_up(self) -> None:
        """After a command. On Windows the console has the terminal's state, and the screen only mirrors it."""
        self._screen.report = None
        if sys.platform != "win32":
            self._screen.recover()
            if not self.shell.hook.takes_pastes:
                self._screen.mode.discard(Mode.BRACKETED_PASTE)

    def _here(self, kind: Kind) -> Boundary:
        mark, before = mark_cursor(self._screen)
        self._screen.version += 1  # so that what is drawn next is newer than the mark
        return Boundary(kind, mark, before, self._screen.cursor.x)
