"""A shell command's output, from the bytes between two marks, less the echo of what was typed meanwhile."""

from __future__ import annotations

import re
from typing import NamedTuple

from wcwidth import wcswidth

from repldrive.engine.text.echo import PROBE, EchoFinder, Typed, squash
from repldrive.vt.printout import Printout
from repldrive.vt.screen import Screen

#: Characters of the output in which an echo shows that it has begun.
OPENING = 256

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*\a?|[ -/]*[0-~])|.\x08")
_PLAIN_START = re.compile(rf"\s*[!-~ ]{{0,{PROBE}}}")


class Echo(NamedTuple):
    """What comes before the output, in a shell that cannot mark where that begins."""

    #: The line that was typed, or each that may have been.
    text: str
    #: It is known to come. Behind a relay, nothing shows whether `stty -echo` is in force.
    is_certain: bool = False
    is_in_rows: bool = False


class Printed:
    def __init__(self, screen: Screen, echo: Echo | None) -> None:
        self._screen = screen
        self._echo = echo
        self._opening = ""
        self.printout = Printout(screen)
        #: Blanks stand in for the prompt, from which an editor counts the columns of its echo.
        self._indent = screen.cursor.x if echo else 0
        self.printout.add(" " * self._indent)
        self.answers: list[Typed] = []

    def add(self, text: str) -> None:
        if self._echo and len(self._opening) < OPENING:
            self._opening += text[:OPENING]
        self.printout.add(text)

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
        start = self._end_of_echo(self._echo, text) if self._echo else 0
        if not self.answers:
            return text[start:]
        lines: list[str | None] = [*text[start:].split("\n")]
        for typed in self.answers:
            drop_answer(typed, EchoFinder(typed, self._screen.columns), text.count("\n", 0, start), lines)
        return "\n".join(line for line in lines if line is not None)

    def _end_of_echo(self, echo: Echo, text: str) -> int:
        """However an editor draws a line, it begins with its first letters, and ends with a newline."""
        opening = _ESCAPES.sub("", self._opening).partition("\n")[0]
        starts = (squash(found[0]) for found in map(_PLAIN_START.match, echo.text.split("\n")) if found)
        if not (echo.is_certain or any(squash(opening).startswith(s) if s else not opening.strip() for s in starts)):
            return self._indent if text[: self._indent].isspace() else 0
        start, end = 0, text.find("\n") + 1
        while echo.is_in_rows and end and wcswidth(text[start : end - 1]) >= self._screen.columns:
            start, end = end, text.find("\n", end) + 1
        return end or len(text)


def drop_answer(typed: Typed, finder: EchoFinder, first: int, lines: list[str | None]) -> None:
    """The question stays, since the program wrote it. `first` is the number of the first line."""
    for index in range(max(typed.line - first, 0), len(lines)):
        text = lines[index]
        if finder.done:
            return
        if text and finder.may_be_in(text) and (length := finder.take(first + index, text)):
            is_question = first + index == typed.line and text.startswith(typed.prompt)
            lines[index] = (typed.prompt if is_question else "") + text[length:] or None
