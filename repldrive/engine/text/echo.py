"""Tells the echo of what was typed from what the program said."""

from __future__ import annotations

import re
import unicodedata
from itertools import takewhile
from operator import eq
from typing import NamedTuple

#: Lines with text that may pass before an echo that has not begun is taken never to come.
PATIENCE = 3
#: Characters that are enough to know a piece of the text by.
PROBE = 8

# Programs wrap, indent and frame what they echo, so it is compared without white space or box sides.
_LAYOUT = re.compile(r"[\s│┃]+")
_PROMPT = re.compile(r"[^\n]{0,200}?(?:[>$#%❯›»➜]|^\(\w+\)|\]:|\.\.\.:?)\s")
_GLYPH = re.compile(r"│? {0,2}[❯›>!┃]\s")


def squash(text: str) -> str:
    return _LAYOUT.sub("", text if text.isascii() else unicodedata.normalize("NFC", text))


def _after_prompt(text: str) -> str | None:
    """What follows the prompt that `text` opens with, if it does."""
    prompt = _PROMPT.match(text)
    return text[prompt.end() :] if prompt else None


class Typed(NamedTuple):
    """Text that was sent, and where its echo is expected."""

    text: str
    #: The cursor's line, and what stood to its left.
    line: int
    prompt: str
    #: The kernel echoes it, wherever the program's output has left the cursor.
    kernel_echo: bool = False
    #: It was typed ahead, so a line editor will show it a second time.
    ahead: bool = False
    #: The line editor's prompt when it was last ready.
    usual_prompt: str | None = None
    #: It may be taller than the screen, and a line editor that redraws such text garbles it past knowing.
    garbled: bool = False
    #: It was the first input, and no prompt had shown. The program may have been loading still.
    early: bool = False
    #: The screen's, when it was sent.
    version: int = 0
    #: What stood to its left is a part of the output, and not a continuation prompt.
    follows_question: bool = True


class EchoFinder:
    """Follows one echo down the lines of a scrolling program. Lines are offered in order; `copy` keeps a place."""

    def __init__(self, typed: Typed, columns: int) -> None:
        self._typed = typed
        self._columns = columns
        self._prompt = squash(typed.prompt)
        sent = [line for line in re.split("[\r\n]", typed.text) if squash(line)]
        self._wanted = [squash(line) for line in sent]
        self._probes = [line.split()[0][:PROBE] for line in sent]
        self._passes = (1 + typed.ahead) * bool(sent)
        self._is_first_pass = True
        self._index = self._offset = self._missed = 0

    @property
    def done(self) -> bool:
        return self._passes == 0

    def may_be_in(self, text: str) -> bool:
        return not self.done and (not self._typed.ahead or self._offset > 0 or self._probes[self._index] in text)

    def take(self, number: int, text: str, unfinished: bool = False) -> int:
        """How many of the line's first characters are prompt and echo."""
        if self.done or number < self._typed.line or not (squashed := squash(text)):
            return 0
        wanted = self._wanted[self._index][self._offset :]
        for start in self._starts(number, text, squashed, wanted):
            shown = squashed[start:]
            if shown.startswith(wanted):
                self._next_line()
                return len(text) if len(shown) == len(wanted) else _length_of(text, start + len(wanted))
            # A piece of it: the rest has yet to be drawn, or the program wrapped the line itself.
            same = sum(takewhile(bool, map(eq, shown, wanted)))
            if same and shown[same:] in ("", "\\") and (unfinished or len(text) > self._columns // 2):
                self._offset += same
                return len(text)
        self._missed += 1
        if self._missed > PATIENCE and not (self._index or self._typed.ahead):
            self._passes = 0
        return 0

    def _starts(self, number: int, text: str, squashed: str, wanted: str) -> list[int]:
        starts = []
        if self._prompt and squashed.startswith(self._prompt):
            starts.append(len(self._prompt))
        if (rest := _after_prompt(text)) is not None:
            starts.append(len(squashed) - len(squash(rest)))
        if self._offset or (self._is_first_pass and (self._index or not self._prompt or self._typed.ahead)):
            starts.append(0)
        if self._is_first_pass and self._typed.kernel_echo and wanted in squashed:
            starts.append(squashed.index(wanted))
        if squashed.endswith(wanted):
            before, usual = squashed.removesuffix(wanted), self._typed.usual_prompt
            # A background job may have printed into the line that it was typed on.
            is_there = number == self._typed.line and len(wanted) > PROBE
            if is_there or (self._typed.ahead and usual is not None and before == squash(usual)):
                starts.append(len(before))
        return starts

    def _next_line(self) -> None:
        self._index, self._offset = (self._index + 1) % len(self._wanted), 0
        if self._index == 0:
            self._passes -= 1
            self._is_first_pass = False


def _length_of(text: str, count: int) -> int:
    """How much of `text` squashes to `count` characters."""
    for gap in _LAYOUT.finditer(text):
        if gap.start() >= count:
            break
        count += len(gap[0])
    return count


def is_prompt_row(row: str) -> bool:
    return bool(_GLYPH.match(row))


def repainted_echo(lines: list[str], typed: list[Typed]) -> list[bool]:
    """Which lines show typed text, in a program that draws it where it likes, and maybe only in part.

    An echo opens with a glyph in the margin, or has scrolled past the top. It goes on while lines are pieces of
    the text.
    """
    sent = "\n".join(squash(item.text) for item in typed)
    found: list[bool] = []
    inside = True
    for text in lines:
        shown = squash(text)
        if _GLYPH.match(text) and shown[1:] and shown[1:] in sent:
            inside = True
        elif inside and shown and shown not in sent:
            # A note in the middle of a long echo, such as "… +120 lines …", does not end it.
            inside = "…" in text and bool(found) and found[-1]
        found.append(inside and bool(shown))
    return found
