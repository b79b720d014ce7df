"""A shell command's output, from the bytes between two marks, less the echo of what was typed meanwhile."""

from __future__ import annotations

import re

from repldrive.engine.text.echo import PROBE, EchoFinder, Typed, squash
from repldrive.vt.printout import Printout
from repldrive.vt.screen import Screen

#: What ksh's editor shows in the margin of a line that it has scrolled sideways.
_SCROLL_SIGNS = "<>*+"


class Printed:
    def __init__(self, screen: Screen, *, echo: str | None = None, is_mid_line: bool = False) -> None:
        """It may open with the `echo` of a command, or with the newline that ends the line which was being edited."""
        self._screen = screen
        self._echo = "" if is_mid_line else echo
        self.printout = Printout(screen)
        self.answers: list[Typed] = []

    def expect(self, answer: Typed, continues_last: bool) -> None:
        line, prompt = self.printout.position()
        if continues_last and self.answers:
            _, line, prompt, *_ = self.answers.pop()
        self.answers.append(answer._replace(line=line, prompt=prompt))

    def text(self, skip: str = "") -> str:
        """`skip` is what the shell itself wrote just before its mark, or `*` for all that is on that line."""
        text = self.printout.text()
        if skip == "*":
            text = text[: text.rfind("\n") + 1]
        elif skip:
            text = text.removesuffix(skip + "\n" * text.endswith("\n"))
        start = 0 if self._echo is None else _end_of_echo(text, self._echo, self._screen.columns)
        if not self.answers:
            return text[start:]
        lines: list[str | None] = [*text[start:].split("\n")]
        for typed in self.answers:
            drop_answer(typed, EchoFinder(typed, self._screen.columns), text.count("\n", 0, start), lines)
        return "\n".join(line for line in lines if line is not None)


def _end_of_echo(text: str, command: str, columns: int) -> int:
    """For a shell that cannot mark where output begins. After `stty -echo` there is none."""
    sent = [squash(line) for line in command.split("\n")]
    longest = max(map(len, command.split("\n")))
    # An editor breaks a long line into rows, or shows only its end.
    ends = tuple(line if longest < columns // 4 else line[-2 * PROBE :] for line in sent if line)
    shown = ""
    for count, line in enumerate(re.finditer(r".*\n|.+", text)):
        if count > 4 * longest // columns:
            break
        shown += squash(line[0])
        if shown in sent or shown.endswith(ends) or (shown[-1:] in _SCROLL_SIGNS and shown[:-1].endswith(ends)):
            return line.end()
    return 0


def drop_answer(typed: Typed, finder: EchoFinder, first: int, lines: list[str | None]) -> None:
    """The question stays, since the program wrote it. `first` is the number of the first line."""
    for index in range(max(typed.line - first, 0), len(lines)):
        text = lines[index]
        if finder.done:
            return
        if text and finder.may_be_in(text) and (length := finder.take(first + index, text)):
            is_question = first + index == typed.line and text.startswith(typed.prompt)
            lines[index] = (typed.prompt if is_question else "") + text[length:] or None
