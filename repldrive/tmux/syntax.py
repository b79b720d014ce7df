"""Splits a command line, or the text of a tmux.conf, into commands."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from repldrive.tmux.text import TmuxError

#: Characters in one file or string of commands. The largest real files have a tenth of this.
MAX_SOURCE = 2**20

_BLANK = re.compile(r"(?:[ \t\r]|\\\n)*")
_COMMENT = re.compile(r"#(?:\\\n|[^\n])*")
_ORDINARY = re.compile(r"""[^\s'"\\$~;}]+""")
_VARIABLE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))", re.ASCII)
_ESCAPE = re.compile(r"\\(?:([0-3][0-7]{2})|u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|(.))", re.DOTALL)
_ESCAPED = dict(zip("abefsvrnt", "\a\b\x1b\f \v\r\n\t", strict=True)) | {"\n": ""}
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.ASCII | re.DOTALL)
_CONDITIONS = ("%if", "%elif", "%else", "%endif")


class Block(str):
    """What stood between braces."""


class Line(NamedTuple):
    """Commands that belong together: one that fails takes the rest with it."""

    number: int
    commands: list[list[str]]


class Surroundings(Protocol):
    def variable(self, name: str) -> str | None: ...

    def assign(self, name: str, value: str, is_hidden: bool) -> None: ...

    def holds(self, condition: str) -> bool: ...


class BadSyntax(TmuxError):
    line = 0


def split_words(words: list[str]) -> list[list[str]]:
    """A word that ends in a semicolon ends its command, unless a backslash comes before that."""
    commands: list[list[str]] = [[]]
    for word in words:
        if isinstance(word, Block) or not word.endswith(";"):
            commands[-1].append(word)
        elif word.endswith("\\;"):
            commands[-1].append(word[:-2] + ";")
        else:
            commands[-1] += [word[:-1]] * (word != ";")
            commands.append([])
    return [command for command in commands if command]


def split_text(text: str, surroundings: Surroundings) -> list[Line]:
    if len(text) > MAX_SOURCE:
        raise BadSyntax(f"commands of more than {MAX_SOURCE:,} characters")
    scanner = _Scanner(text, surroundings)
    lines = []
    # For each open %if: whether this branch is taken, and whether any has been.
    branches: list[tuple[bool, bool]] = []
    while scanner.at < len(text):
        commands: list[list[str]] = [[]]
        words = scanner.line()
        for word, is_bare in words:
            is_live = all(taken for taken, _ in branches)
            if is_bare and word in _CONDITIONS:
                condition = next(words, ("", False))[0] if word in ("%if", "%elif") else "1"
                if word != "%if" and not branches:
                    raise scanner.error()
                is_done = word != "%if" and branches.pop()[1]
                if word != "%endif":
                    is_taken = not is_done and surroundings.holds(condition)
                    branches.append((is_taken, is_taken or is_done))
                commands.append([])
            elif is_bare and word == ";":
                commands.append([])
            elif is_live and commands[-1] in ([], ["%hidden"]) and (assignment := _ASSIGNMENT.fullmatch(word)):
                surroundings.assign(assignment[1], assignment[2], bool(commands[-1]))
                commands[-1] = []
            elif is_live:
                commands[-1].append(word)
        if any(commands):
            lines.append(Line(scanner.line_number(), [command for command in commands if command]))
    if branches:
        raise scanner.error()
    return lines


class _Scanner:
    def __init__(self, text: str, surroundings: Surroundings) -> None:
        self._text = text
        self._surroundings = surroundings
        self._counted = self._newlines = 0
        self.at = 0

    def line_number(self) -> int:
        end = max(self.at - 1, self._counted)
        self._newlines += self._text.count("\n", self._counted, end)
        self._counted = end
        return self._newlines + 1

    def error(self) -> BadSyntax:
        return BadSyntax("syntax error", line=self.line_number())

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self.at):
            self.at = found.end()
        return found

    def _peek(self) -> str:
        self._take(_BLANK)
        return self._text[self.at : self.at + 1]

    def line(self) -> Iterator[tuple[str, bool]]:
        """Each word, and whether it was written with no quoting."""
        word = ""
        while (char := self._peek()) not in ("", "\n"):
            start = self.at
            if char == "#" and word in ("%if", "%elif") and self._text.startswith("#{", start):
                word = self._format()
            elif self._take(_COMMENT):
                continue
            elif char == "}":
                self.at += 1
                raise self.error()
            else:
                word = self._block() if char == "{" else self._word()
            yield word, word == self._text[start : self.at]
        self.at += 1

    def _format(self) -> str:
        start, depth = self.at, 0
        for mark in re.compile(r"#\{|#.|\}").finditer(self._text, start):
            if not (depth := depth + (mark[0] == "#{") - (mark[0] == "}")):
                self.at = mark.end()
                return self._text[start : self.at]
        raise self.error()

    def _block(self) -> Block:
        start, depth = self.at, 0
        while char := self._peek():
            if char in "{}\n":
                self.at += 1
                if not (depth := depth + (char == "{") - (char == "}")):
                    return Block(self._text[start + 1 : self.at - 1])
            elif not self._take(_COMMENT):
                self._word()
        self.at += 1
        raise self.error()

    def _word(self) -> str:
        text, start, quote = self._text, self.at, ""
        if text[start] == ";":
            self.at += 1
            return ";"
        parts = []
        while (char := text[self.at : self.at + 1]) and (quote or char not in " \t\r\n;}"):
            if text.startswith("\\\n", self.at):
                self.at += 2
            elif found := self._take(_ORDINARY):
                parts.append(found[0])
            elif char in "'\"" and quote in ("", char):
                quote, self.at = "" if quote else char, self.at + 1
            elif quote != "'" and (found := self._take(_ESCAPE)):
                parts.append(_unescaped(found))
            elif quote != "'" and (found := self._take(_VARIABLE)):
                parts.append(self._surroundings.variable(found[1] or found[2]) or "")
            elif quote != "'" and not parts and (found := self._take(re.compile(r"~([\w.-]*)"))):
                parts.append((not found[1] and self._surroundings.variable("HOME")) or os.path.expanduser(found[0]))
            else:
                parts.append(char)
                self.at += 1
        return "".join(parts).partition("\0")[0]


def _unescaped(found: re.Match[str]) -> str:
    octal, short, long, char = found.groups()
    if octal:
        return bytes([int(octal, 8)]).decode(errors="surrogateescape")
    return _ESCAPED.get(char, char) if char else chr(int(short or long, 16)).encode(errors="replace").decode()
