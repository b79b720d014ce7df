"""A shell command's output, from the bytes between two marks, less the echo of what was typed meanwhile."""

from __future__ import annotations

import re
from typing import NamedTuple

from repldrive.engine.text.echo import PROBE, EchoFinder, Typed
from repldrive.engine.turns.pages import Pages
from repldrive.vt.printout import Printout
from repldrive.vt.screen import Screen

#: Characters within which an echo shows that it has begun.
OPENING = 1024

# An escape sequence, whole or not yet, and a character that is rubbed out.
_NOT_SHOWN = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]?|\][^\a\x1b]*\a?|[ -/]*[0-~]?)|.\x08")
_PLAIN_START = re.compile(r"[!-~ ]+").match


class Echo(NamedTuple):
    """What comes before the output, in a shell that cannot mark where that begins."""

    #: The line that was typed, or each that may have been.
    text: str
    #: It is known to come. Behind a relay, nothing shows whether `stty -echo` is in force.
    is_certain: bool = False
    #: The editor ends each row of it with two CRs and a newline.
    is_in_rows: bool = False
    #: A far terminal may have echoed it before the editor did.
    may_come_twice: bool = False


class Printed:
    def __init__(self, screen: Screen, echo: Echo | None) -> None:
        self._screen = screen
        #: Until its end has passed; and what has come of it, or of what may prove to be output.
        self._echo = echo
        self._held = ""
        self._second_echo = f"{echo.text}\n" if echo and echo.may_come_twice else ""
        self.printout = Printout(screen)
        self.answers: list[Typed] = []
        self.pages = Pages(screen)
        #: The shell is writing something of its own.
        self.is_paused = False

    def add(self, text: str) -> None:
        if self._echo:
            self._pass_echo(self._echo, self._held + text)
        elif not self.is_paused:
            self.printout.add(text)

    def _pass_echo(self, echo: Echo, text: str) -> None:
        """However an editor draws a line, it begins with the first letters, and ends with a newline."""
        line, *rest = _split_line(echo, text)
        shown = "".join(_NOT_SHOWN.sub("", line[:OPENING]).split())
        starts = [_start_of(typed) for typed in echo.text.split("\n")]
        # ksh shows only the end of a long line, and steps back from a sign in the margin.
        is_echo = (
            echo.is_certain or "\b" in line or any(shown.startswith(s) if s else rest and not shown for s in starts)
        )
        if is_echo and rest:
            self._end_echo(rest[0])
        elif is_echo:
            self._echo, self._held = echo._replace(is_certain=True), text if echo.is_in_rows else text[-PROBE:]
        elif rest or len(line) >= OPENING:
            self._end_echo(text)
        else:
            self._held = text

    def _end_echo(self, output: str) -> None:
        self._echo, self._held = None, ""
        self.printout.add(output)

    def _settle(self) -> None:
        """What has not shown itself to be an echo by now is output."""
        if self._echo and not self._echo.is_certain and _NOT_SHOWN.sub("", self._held):
            self._end_echo(self._held)

    @property
    def is_incomplete(self) -> bool:
        """As of the last `text`."""
        return self.printout.is_incomplete or self.pages.is_cut

    def expect(self, answer: Typed, continues_last: bool) -> None:
        self._settle()
        line, prompt = self.printout.position()
        if continues_last and self.answers:
            _, line, prompt, *_ = self.answers.pop()
        self.answers.append(answer._replace(line=line, prompt=prompt))

    def text(self, skip: str = "") -> str:
        """`skip` is what the shell itself wrote just before its mark, or `*` for all that is on that line."""
        self._settle()
        text = self.printout.text()
        if not self.answers:
            text = text.removeprefix(self._second_echo)
        if skip == "*":
            text = text[: text.rfind("\n") + 1]
        elif skip:
            text = text.removesuffix(skip + "\n" * text.endswith("\n"))
        if not (self.answers or self.pages.count):
            return text
        lines: list[str | None] = [*text.split("\n")]
        for typed in self.answers:
            drop_answer(typed, EchoFinder(typed, self._screen.columns), 0, lines)
        self.pages.restore(0, lines)
        return "\n".join(line for line in lines if line is not None)


def _split_line(echo: Echo, text: str) -> list[str]:
    """What may be the echo, and what follows its end if that has come."""
    if not echo.is_in_rows:
        # At the margin, yash only puts the cursor keys back. After `stty raw`, the kernel shows a newline as ^J.
        return re.split(r"\n|\x1b\[\?1l" + r"|\^J" * ("^J" not in echo.text), text, maxsplit=1)
    for end in re.finditer(r"(\r\r)?\n", text):
        line = text[: end.start()]
        # A line that ends at the margin gets no newline but its row's.
        if not end[1] or len(_NOT_SHOWN.sub("", line).replace("\r\r\n", "")) >= len(echo.text):
            return [line, text[end.end() :]]
    return [text]


def _start_of(line: str) -> str:
    """Without spaces; and up to any tab or character outside ASCII, which each editor shows in its own way."""
    start = line.lstrip()[:PROBE]
    plain = _PLAIN_START(start)
    return "".join((plain[0] if plain else start).split())


def drop_answer(typed: Typed, finder: EchoFinder, first: int, lines: list[str | None]) -> None:
    """The question stays, since the program wrote it. `first` is the number of the first line."""
    for index in range(max(typed.line - first, 0), len(lines)):
        text = lines[index]
        if finder.done:
            return
        if text and finder.may_be_in(text) and (length := finder.take(first + index, text)):
            is_question = typed.follows_question and first + index == typed.line and text.startswith(typed.prompt)
            lines[index] = (typed.prompt if is_question else "") + text[length:] or None
