"""What a pager has done to a command's output, so that it can be undone."""

from __future__ import annotations

import re

from wcwidth import wcswidth

from repldrive.engine.detect.page import Page
from repldrive.vt.printout import Printout
from repldrive.vt.screen import Screen

_LEAVES_SCREEN = re.compile(r"\x1b\[\?(?:1049|1047|47)l")
_IS_MORE = re.compile(r"--More--|\(END\)").match


class Pages:
    """Line numbers are those of whatever the output is taken from."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self.count = 0
        #: The program's output so far, in bytes, when the first page was turned.
        self.began_at_size = 0
        #: Some of the text was not shown.
        self.is_cut = False
        #: The prompts of a pager that scrolls, by their lines.
        self._prompts: dict[int, str] = {}
        #: All that each pager with a screen of its own has shown, with the line that it was started on.
        self._shown: list[tuple[int, Printout]] = []
        self._open: Printout | None = None
        self._place: object = None
        #: The lines that `more` has shown. It breaks long ones at the margin, and may fill its last page with blanks.
        self._folded = range(0)
        self._is_padded = False

    def note_prompt(self, page: Page, line: int, echo: str) -> bool:
        """Whether the pager has got any further. `echo` is what its key will leave on the line."""
        self.count += 1
        self.is_cut |= any(page.lines[y].endswith(">") and page.styles(y)[-1].reverse for y in range(page.cursor_y))
        if not page.full_screen:
            self._prompts.setdefault(line, page.before_cursor + echo)
            if page.is_reversed_to_cursor and not page.takes_arrows and _IS_MORE(page.before_cursor):
                self._folded = range(self._folded.start if self._folded else line - len(page.lines), line)
                self._is_padded = "(END)" in page.before_cursor
        elif self._open is None:
            self._open = Printout(self._screen)
            self._open.add(_first_page(page))
            self._shown.append((line, self._open))
        before, self._place = self._place, (len(self._shown), self._open.position()[0] if self._open else line)
        return self._place != before

    def add(self, text: str) -> None:
        """The screen has yet to be given this text."""
        if self._open:
            inside, *after = _LEAVES_SCREEN.split(text, maxsplit=1)
            self._open.add(inside * self._screen.on_alternate)
            if after or not self._screen.on_alternate:
                self.close()

    def close(self) -> None:
        self._open = self._place = None

    def restore(self, first: int, lines: list[str | None]) -> None:
        """Takes the prompts out of those lines, and puts in what was shown elsewhere."""
        for number, prompt in self._prompts.items():
            if 0 <= (index := number - first) < len(lines) and (line := lines[index]) is not None:
                lines[index] = _without(prompt, line, is_last=index == len(lines) - 1)
        self._unfold(range(max(self._folded.start - first, 0), min(self._folded.stop - first, len(lines) - 1)), lines)
        for number, shown in reversed(self._shown):
            text, index = shown.text(), min(max(number - first, 0), len(lines) - 1)
            self.is_cut |= shown.is_incomplete
            if lines:
                lines[index] = re.sub(r"(?m)(?:^~\n)*^.*\Z", "", text) + (lines[index] or "")

    def _unfold(self, indices: range, lines: list[str | None]) -> None:
        is_padding = self._is_padded
        for index in reversed(indices):
            line, following = lines[index], lines[index + 1]
            if is_padding := is_padding and not line:
                lines[index] = None
            elif line and following and wcswidth(line) == self._screen.columns:
                lines[index], lines[index + 1] = line + following, None


def _first_page(page: Page) -> str:
    rows = range(page.cursor_y)
    text = "".join(page.whole_row(y) + "\n" * (not page.is_wrapped(y) or y == rows[-1]) for y in rows)
    is_only_page = "(END)" in page.before_cursor
    return (re.sub(r"\A(?:~?\n)+", "", text) if is_only_page else text) + page.before_cursor


def _without(prompt: str, line: str, *, is_last: bool) -> str | None:
    if prompt.rstrip(" ") not in line:  # it has been rubbed out, maybe with spaces
        return line.rstrip(" ") if len(line) <= 2 * len(prompt) or not line.strip() else line
    rest = line.replace(prompt if prompt in line else prompt.rstrip(" "), "", 1)
    return rest if rest.strip() else "" if is_last else None
