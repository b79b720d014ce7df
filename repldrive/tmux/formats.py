"""Expands tmux's formats, such as `#{?pane_dead,dead,#{pane_current_command}}`."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping

import regex

from repldrive.protocol.panes import VisibleText
from repldrive.tmux import modifiers, variables
from repldrive.tmux.model import Buffer, Client, Target
from repldrive.tmux.modifiers import COMPARISONS, is_true
from repldrive.tmux.option_table import OPTIONS
from repldrive.tmux.options import split_index
from repldrive.tmux.state import State
from repldrive.tmux.text import TmuxError, encode, integer, unsupported
from repldrive.tmux.variables import Place, as_text

#: Formats within formats. An option can name itself.
MAX_DEPTH = 100
#: Seconds of work, and characters, for one format. Loops within loops multiply, and it runs on the engine's loop.
MAX_SECONDS = 1.0
MAX_LENGTH = 16 * 2**20

_SHORT = {"D": "pane_id", "F": "window_flags", "H": "host", "h": "host_short", "I": "window_index"}
_SHORT |= {"P": "pane_index", "S": "session_name", "T": "pane_title", "W": "window_name"}
_SPECIAL = re.compile(r"#\{(\w+)\}|#+\[|#.", re.DOTALL)
_SHELL_COMMAND = regex.compile(r"\((?:[^()]++|(?R))*+\)")
_MARK = re.compile(r"#[,#{}:]|.", re.DOTALL)
_PLAIN_MODIFIER = re.compile(r"(?:\|\||&&|[!=<>]=|[labcdnwETSWP<>])(?=[:;])")

Modifiers = list[tuple[str, list[str]]]


class Scope:
    """What a format is about."""

    def __init__(
        self,
        state: State,
        target: Target | None,
        *,
        client: Client | None = None,
        buffer: Buffer | None = None,
        extra: Mapping[str, object] | None = None,
    ) -> None:
        self._state, self._target, self._client, self._extra = state, target, client, extra or {}
        self._buffer = buffer or next(reversed(state.buffers.values()), None)
        self._place = target and Place(state, target)
        self._depth = 0
        self._deadline = 0.0
        self._is_naming = False
        #: Gives the text for a `#(...)`. Only a status line has one: tmux gives a last result, and a command has none.
        self.run_shell: Callable[[str], str] | None = None

    def about(self, target: Target) -> Scope:
        other = Scope(self._state, target, client=self._client, extra=self._extra)
        other._depth, other._deadline, other._is_naming = self._depth, self._deadline, self._is_naming
        other.run_shell = self.run_shell
        return other

    def expand(self, text: str, *, dated: bool = False) -> str:
        if not self._depth:
            self._deadline = time.thread_time() + MAX_SECONDS
        if self._depth >= MAX_DEPTH:
            return ""
        self._depth += 1
        try:
            parts, length = [], 0
            for part in self._parts(modifiers.dated(text) if dated else text):
                parts.append(part)
                if (length := length + len(part)) > MAX_LENGTH or time.thread_time() > self._deadline:
                    raise TmuxError(f"the format takes more than {MAX_SECONDS:g} s or {MAX_LENGTH:,} characters")
            return "".join(parts)
        finally:
            self._depth -= 1

    def expand_or_explain(self, text: str, *, dated: bool = False) -> str:
        """For what is drawn, where there is no command to fail."""
        try:
            return self.expand(text, dated=dated)
        except TmuxError as error:
            return str(error.args[0])

    def _parts(self, text: str) -> Iterator[str]:
        at = 0
        while found := _SPECIAL.search(text, at):
            yield text[at : found.start()]
            mark, at = found[0], found.end()
            if name := found[1] or _SHORT.get(mark[1]):
                yield self.lookup(name) or ""
            elif mark == "#{":
                end = _skip(text, "}", at)
                if end is None or (value := self._evaluate(text[at:end])) is None:
                    return  # tmux keeps what it has so far
                yield value
                at = end + 1
            elif mark == "#(":
                if not (command := _SHELL_COMMAND.match(text, at - 1)):
                    return
                at = command.end()
                yield self.run_shell(self.expand(command[0][1:-1])) if self.run_shell else ""
            else:
                yield mark[1] if mark in ("##", "#,", "#}") else mark
        yield text[at:]

    def _evaluate(self, body: str) -> str | None:
        listed, key = self._modifiers(body)
        found = dict(listed)
        if (value := self._value(found, key)) is None:
            return None
        if "E" in found or "T" in found:
            value = self.expand(value, dated="T" in found)
        for name, arguments in listed:
            if name == "s" and len(arguments) > 1:
                value = modifiers.substitute(value, *arguments[:3])
        if found.get("="):
            value = modifiers.trim(value, *found["="][:2])
        if found.get("p"):
            value = modifiers.pad(value, found["p"][0])
        return str(len(encode(value))) if "n" in found else str(modifiers.width(value)) if "w" in found else value

    def _modifiers(self, body: str) -> tuple[Modifiers, str]:
        listed: Modifiers = []
        at = 0
        while at < len(body) and body[at] != ":":
            at += body[at] == ";"
            if plain := _PLAIN_MODIFIER.match(body, at):
                listed.append((plain[0], []))
                at = plain.end()
                continue
            name, mark = body[at : at + 1], body[at + 1 : at + 2]
            if not name or name not in "mCNst=peq":
                return [], body
            arguments, at = [], at + 1
            is_wrapped = not mark.isalnum() and mark != "-"
            while body[at : at + 1] not in ("", ":", ";"):
                if (end := _skip(body, mark * is_wrapped + ":;", at + is_wrapped)) is None:
                    return [], body
                if end > at + is_wrapped or body[end] == mark:
                    arguments.append(self.expand(body[at + is_wrapped : end]))
                at = end
            listed.append((name, arguments))
        return (listed, body[at + 1 :]) if at < len(body) else ([], body)

    def _value(self, found: dict[str, list[str]], key: str) -> str | None:
        if "l" in found:
            return key
        if "c" in found:
            raise unsupported("the format modifier c")
        if "a" in found:
            code = integer(self.expand(key)) or 0
            return chr(code) if 32 <= code <= 126 else ""
        if kind := next((kind for kind in "SWP" if kind in found), None):
            return self._loop(kind, key)
        if "N" in found:
            kind, variable = ("S", "session_name") if found["N"] == ["s"] else ("W", "window_name")
            return as_text(self.expand(key) in (self.about(each).lookup(variable) for each, _ in self._each(kind)))
        if "C" in found:
            return str(self.search(self.expand(key), "".join(found["C"])))
        if name := next((name for name in found if name in (*COMPARISONS, "||", "&&", "m", "e")), None):
            sides = _pair(key)
            return _operate(name, found[name], *map(self.expand, sides)) if sides else "" if name == "e" else None
        if key.startswith("?"):
            return self._choose(key[1:])
        return self.expand(key) if "#{" in key else _adjusted(self.lookup(key) or "", found)

    def _choose(self, key: str) -> str | None:
        condition, rest = _pair(key) or ("", "")
        if not (branches := _pair(rest)):
            return None
        if (value := self.lookup(condition)) is None:
            value = "" if (value := self.expand(condition)) == condition else value
        return self.expand(branches[not is_true(value)])

    def _each(self, kind: str) -> list[tuple[Target, bool]]:
        """The turns of a loop, and whether each is the current one."""
        if kind == "S":
            return [(Target.of(session), False) for session in self._state.ordered_sessions()]
        if not (target := self._target):
            return []
        if kind == "W":
            return [(Target.of(target.session, link), link is target.session.current) for link in target.session.links]
        return [(target._replace(pane=pane), pane is target.window.active) for pane in target.window.panes]

    def _loop(self, kind: str, key: str) -> str:
        bodies = (kind != "S" and _pair(key)) or (key, key)
        return "".join(self.about(target).expand(bodies[is_current]) for target, is_current in self._each(kind))

    def search(self, pattern: str, flags: str) -> int:
        """The number of the first row of the pane that has it, or 0."""
        rows = self._state.ask(VisibleText(self._target.pane.ref), []) if self._target else []
        pattern = pattern if "r" in flags else f"*{pattern}*"
        return next((y for y, row in enumerate(rows, 1) if modifiers.matches(pattern, row.rstrip(), flags)), 0)

    def lookup(self, name: str) -> str | None:
        if name == "window_name":
            self._name_window()
        if name in variables.OF_PLACE:
            return as_text(variables.OF_PLACE[name](self._place)) if self._place else None
        if name in variables.OF_CLIENT:
            return as_text(variables.OF_CLIENT[name](self._client)) if self._client else None
        if name in variables.OF_BUFFER:
            return as_text(variables.OF_BUFFER[name](self._buffer)) if self._buffer else None
        if name in variables.OF_SERVER:
            return as_text(variables.OF_SERVER[name](self._state))
        if name in self._extra:
            return as_text(self._extra[name])
        if (option := self._option(name)) is not None:
            return option
        own = self._target.session.environment if self._target else {}
        found = own.get(name) or self._state.environment.get(name)
        return found.value if found else None

    def listed(self) -> Iterator[tuple[str, str]]:
        names = sorted([*variables.OF_PLACE, *variables.OF_CLIENT, *variables.OF_BUFFER, *variables.OF_SERVER])
        return ((name, value) for name in names if (value := self.lookup(name)) is not None)

    def _name_window(self) -> None:
        if (target := self._target) and not self._is_naming and target.window.options.is_on("automatic-rename"):
            scope = self.about(Target.of(target.session, target.link))
            scope._is_naming = True
            target.window.name = scope.expand(target.window.options["automatic-rename-format"])

    def _option(self, word: str) -> str | None:
        (name, index), state, target = split_index(word), self._state, self._target
        near = (
            (target.pane.options, target.session.options) if target else (state.window_options, state.session_options)
        )
        for options in (state.server_options, *near):
            if isinstance(value := options.find(name), dict):
                return " ".join(options.items(name)) if index is None else value.get(index, "")
            if value is not None:
                return as_text(value == "on") if name in OPTIONS and OPTIONS[name].kind == "flag" else value
        return None


def _operate(name: str, arguments: list[str], left: str, right: str) -> str | None:
    if name == "e":
        return modifiers.calculate(left, right, *arguments[:3])
    if name == "m":
        return as_text(modifiers.matches(left, right, "".join(arguments)))
    if name in COMPARISONS:
        return as_text(COMPARISONS[name](left, right))
    return as_text((any if name == "||" else all)(map(is_true, (left, right))))


def _adjusted(value: str, found: dict[str, list[str]]) -> str:
    if "t" in found:
        return modifiers.format_time(value, *found["t"][:2])
    if "b" in found and value:
        value = os.path.basename(value.rstrip("/")) or "/"
    if "d" in found and value:
        value = os.path.dirname(value.rstrip("/") or "/") or "."
    if "q" in found:
        return value.replace("#", "##") if found["q"] else re.sub(r"""[|&;<>()$`\\"'*?[# =%]""", r"\\\g<0>", value)
    return value


def _skip(text: str, ends: str, start: int = 0) -> int | None:
    """Where the first of those characters is, outside any inner format."""
    depth = 0
    for mark in _MARK.finditer(text, start):
        if not depth and mark[0] in ends and len(mark[0]) == 1:
            return mark.start()
        depth += (mark[0] == "#{") - (mark[0] == "}")
    return None


def _pair(text: str) -> tuple[str, str] | None:
    comma = _skip(text, ",")
    return None if comma is None else (text[:comma], text[comma + 1 :])
