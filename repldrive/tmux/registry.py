"""A command is a record: its names, and its usage, from which its flags are read. Words are parsed against those."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from repldrive.tmux.syntax import Block
from repldrive.tmux.text import TmuxError, quote

_FLAG = re.compile(r"\[-(\w+)( [\w:-]+)?\] ?")

#: tmux's commands that parse, and then fail.
_UNSUPPORTED = (
    "customize-mode lock-client:lockc lock-server:lock lock-session:locks server-access suspend-client:suspendc"
)


@dataclass(frozen=True)
class Command:
    name: str
    alias: str = ""
    usage: str = ""
    is_supported: bool = False
    #: Flags that tmux has and we do not. As in getopt, a colon follows one that takes a value.
    refused: str = ""
    #: Each flag, and whether it takes a value.
    flags: dict[str, bool] = field(default_factory=dict)
    least: int = 0
    most: float = math.inf


@dataclass
class Call:
    command: Command
    flags: dict[str, list[str]]
    args: list[str]

    def __contains__(self, flag: str) -> bool:
        return flag in self.flags

    def get(self, flag: str) -> str | None:
        return self.flags[flag][-1] if flag in self.flags else None

    def __str__(self) -> str:
        switches = "".join(sorted(flag for flag in self.flags if not self.command.flags[flag]))
        words = [self.command.name, *[f"-{switches}"] * bool(switches)]
        for flag in sorted(self.flags.keys() - set(switches)):
            words += [f"-{flag} {quote(value)}" for value in self.flags[flag]]
        words += ["--"] * bool(self.command.is_supported and self.args and re.match("-.", self.args[0]))
        return " ".join(words + [f"{{{arg}}}" if isinstance(arg, Block) else quote(arg) for arg in self.args])


COMMANDS = {names[0]: Command(names[0], "".join(names[1:])) for names in (x.split(":") for x in _UNSUPPORTED.split())}


def declare(names: str, usage: str, refused: str) -> Command:
    name, _, alias = names.partition(" ")
    flags = {letter: bool(value) for letters, value in _FLAG.findall(usage) for letter in letters}
    flags |= {letter: bool(colon) for letter, colon in re.findall(r"(\w)(:?)", refused)}
    operands = _FLAG.sub("", usage).split()
    least = sum(word[0] != "[" and not word.startswith("...") for word in operands)
    most = math.inf if "..." in usage else len(operands)
    COMMANDS[name] = Command(name, alias, usage, True, refused.replace(":", ""), flags, least, most)
    _ALIASES[alias or name] = name
    return COMMANDS[name]


_ALIASES = {found.alias: name for name, found in COMMANDS.items() if found.alias}


def find(word: str) -> Command:
    if found := COMMANDS.get(_ALIASES.get(word, word)):
        return found
    names = sorted(name for name in COMMANDS if name.startswith(word))
    if len(names) > 1:
        raise TmuxError(f"ambiguous command: {word}, could be: {', '.join(names)}")
    if not names:
        raise TmuxError(f"unknown command: {word}")
    return COMMANDS[names[0]]


def parse(words: list[str]) -> Call:
    found, flags, at = find(words[0]), dict[str, list[str]](), 1

    def wrong(problem: str) -> TmuxError:
        return TmuxError(f"command {found.name}: {problem}")

    while found.is_supported and at < len(words) and re.match("-.", words[at], re.DOTALL):
        letters, at = words[at][1:], at + 1
        if letters == "-":
            break
        while letters:
            letter, letters, value = letters[0], letters[1:], ""
            if letter == "?":
                raise TmuxError(f"usage: {found.name} {found.usage}")
            if letter not in found.flags:
                raise wrong(f"{'unknown' if letter.isalnum() else 'invalid'} flag -{letter}")
            if found.flags[letter]:
                if not letters and at == len(words):
                    raise wrong(f"-{letter} expects an argument")
                value, letters, at = letters or words[at], "", at + (not letters)
            flags.setdefault(letter, []).append(value)
    if len(words) - at < found.least:
        raise wrong(f"too few arguments (need at least {found.least})")
    if len(words) - at > found.most:
        raise wrong(f"too many arguments (need at most {found.most})")
    return Call(found, flags, words[at:])
