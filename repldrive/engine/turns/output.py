"""A command's output: what a shell's marks enclose, or else the transcript after the echo and before the prompt."""

from __future__ import annotations

import re
from typing import NamedTuple

from wcwidth import wcswidth

from repldrive.engine.detect import prompts
from repldrive.engine.detect.boundaries import Boundary, Kind
from repldrive.engine.detect.rules import PAGER
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.text.echo import EchoFinder, Typed, squash
from repldrive.engine.text.patterns import search
from repldrive.engine.text.transcript import Mark, live_lines, main_cursor_line, mark_cursor
from repldrive.engine.turns.printed import Printed, drop_answer
from repldrive.engine.turns.turn import Command, Turn
from repldrive.engine.turns.turns import Turns
from repldrive.vt.screen import Screen

#: Characters of a job's command that are compared. A shell rewrites and shortens the rest.
JOB_PROBE = 8

# After output with no final newline, zsh and fish draw a sign and fill the row, to make the terminal wrap.
_NO_NEWLINE_SIGN = re.compile(r"[%#⏎] {8,}+\Z")


class Output(NamedTuple):
    text: str
    truncated: bool
    #: The command's echo was there, or a mark or a cleared screen explains why it is not.
    is_echoed: bool


class _End(NamedTuple):
    line: int
    offset: int
    #: The last of the line's text, as it stood then.
    before: str

    @classmethod
    def at(cls, boundary: Boundary) -> _End:
        return cls(boundary.mark.line, boundary.mark.offset, boundary.before)


def of_command(screen: Screen, command: Command, verdict: Verdict, *, keeps_wraps: bool) -> Output:
    """All of it if the command has ended, and otherwise what there is so far."""
    cutter = _Cutter(screen, command, prompts.usual_prompt_at_cursor(verdict.seen) if command.is_early else None)
    parts = [
        _whole(span.printed, span.end.skip) if span.printed else cutter.cut(span.begin, _End.at(span.end))
        for span in command.spans
    ]
    if _is_open(command, verdict):
        end = _before_prompt(screen, command, verdict)
        parts.append(_up_to(end, command.printed, screen) if command.printed else cutter.cut(command.begin, end))
    text = "".join(part.text for part in parts)
    truncated, is_echoed = any(part.truncated for part in parts), any(part.is_echoed for part in parts)
    return Output(text if keeps_wraps else _rejoined(text, screen.columns), truncated, is_echoed)


def _whole(printed: Printed, skip: str) -> Output:
    return Output(printed.text(skip), printed.is_incomplete or printed.printout.ends_on_alternate, True)


def _up_to(end: _End, printed: Printed, screen: Screen) -> Output:
    """Less the prompt of a program that the command has started, which only the screen can tell from output."""
    whole, cursor = Output(printed.text(), printed.is_incomplete, True), screen.position()
    if cursor == (end.line, end.offset) or screen.on_alternate:
        return whole
    kept, *dropped = ("\n" + whole.text).rsplit("\n", max(cursor.line - end.line, 0) + 1)
    return whole._replace(text=f"{kept}\n{end.before}"[1:] if dropped else "")


def _rejoined(text: str, columns: int) -> str:
    """Where the console does not say which rows wrap, a full one most likely does."""
    *rows, last = text.split("\n")
    return "".join(row + "\n" * (len(row) < columns // 2 or wcswidth(row) < columns) for row in rows) + last


def tidy(turns: Turns, turn: Turn, text: str, *, exact: bool) -> str:
    """A REPL's blank lines before its prompt cannot be told from output, and most are the prompt's."""
    start = 0
    while turns.jobs and "jobs" not in turn.text and (notice := search(turn.profile.notice, text, start)):
        command = squash(notice[1] if notice.groups() else "")[:JOB_PROBE]
        if any(command in squash(job) for job in turns.jobs):
            text, start = text[: notice.start()] + text[notice.end() :], notice.start()
        else:
            start = notice.end()
    return text.removesuffix("\n") if exact else text.rstrip("\n")


def _is_open(command: Command, verdict: Verdict) -> bool:
    """Whether there is output that no mark has closed."""
    if command.begin and command.begin.kind is Kind.OUTPUT:
        return True
    is_still_editing = verdict.is_incomplete and command.ends_with_edit and not command.begin
    return not (verdict.is_marked or is_still_editing or (command.spans and not command.begin))


def _before_prompt(screen: Screen, command: Command, verdict: Verdict) -> _End:
    mark, before = mark_cursor(screen)
    seen = verdict.seen
    if seen.page.full_screen and command.pages.count:
        return _End(main_cursor_line(screen), 0, "")
    if verdict.rule == PAGER:
        return _End(mark.line, 0, "")
    if verdict.wants is not Wants.COMMAND and not verdict.is_incomplete:
        return _End(mark.line, mark.offset, before)
    # Some editors ask for pastes only after they have drawn the prompt.
    edit = command.edit
    if edit and (edit.mark.line, edit.before) != (mark.line, before) and prompts.edit_began_below(seen):
        return _End.at(edit)
    prompt = seen.page.before_cursor if verdict.is_incomplete else prompts.usual_prompt_at_cursor(seen) or ""
    if not before.endswith(prompt):  # the cursor is short of the prompt's end
        whole = before.removesuffix(seen.page.before_cursor) + seen.page.lines[seen.page.cursor_y].rstrip(" ")
        output = whole.removesuffix(prompt.rstrip(" "))
        if len(before) < len(output) < len(whole):  # and even of its start, in a row that a console is still painting
            return _End(mark.line, mark.offset + len(output) - len(before), output)
        prompt = before[len(output) :]
    return _End(mark.line, mark.offset - len(prompt), before.removesuffix(prompt))


class _Cutter:
    def __init__(self, screen: Screen, command: Command, late_prompt: str | None) -> None:
        self._screen = screen
        self._command = command
        self._late_prompt = late_prompt
        # One whose echo has been cleared away would be found in the output.
        answers = [typed for typed in command.typed[command.is_echoed :] if typed.version >= screen.cleared[0]]
        self._answers = [(typed, EchoFinder(typed, screen.columns)) for typed in answers]
        self.truncated = self.is_echoed = False

    def cut(self, begin: Boundary | None, end: _End) -> Output:
        screen, command = self._screen, self._command
        mark = begin.mark if begin else command.mark
        first, offset = mark.line, mark.offset
        if begin and begin.kind is Kind.EDIT_ENDED and begin.column:  # the cursor was still behind the echo
            first, offset = first + 1, 0
        cleared_version, top = screen.cleared
        is_cleared = cleared_version > mark.version and top <= first
        if command.is_early and not (mark.version or command.typed[0].kernel_echo):
            is_cleared = False  # a Windows console opens with a clear, and echoes after it
        self.is_echoed |= is_cleared or begin is not None or not command.is_echoed
        first, lines = self._lines(top if is_cleared else first, end)
        prompt = None if begin else self._late_prompt
        if prompt and (start_up := _pass_first_prompt(prompt, command.typed[0], lines)) is not None:
            first, lines = first + start_up, lines[start_up:]
            self._drop_echo(first, lines)
        elif lines and first == mark.line and not is_cleared:
            if begin:
                rest = (lines[0] or "")[offset:]
                lines[0] = None if begin.column and begin.kind is Kind.OUTPUT and not rest else rest
            else:
                self._drop_echo(first, lines)
        for typed, finder in self._answers:
            drop_answer(typed, finder, first, lines)
        command.pages.restore(first, lines)
        self.truncated |= command.pages.is_cut
        text = "\n".join(_unpadded(line, screen.columns) for line in lines if line is not None)
        return Output(text, self.truncated, self.is_echoed)

    def _lines(self, first: int, end: _End) -> tuple[int, list[str | None]]:
        """Lines `first` to the end, less what the history has dropped."""
        history = self._screen.history
        is_cut = bool(history.cut) and first <= history.first
        self.truncated |= history.first > max(first, history.cleared_to) or (is_cut and not history.cleared_to)
        first = max(first, history.first)
        if first > end.line:
            return first, []
        texts = history.text(first, min(end.line + 1, history.end)).split("\n")[:-1]
        live = live_lines(self._screen, since=Mark(self._screen.version, first))
        texts += [line.text for line in live if first <= line.number <= end.line]
        texts += [""] * (end.line - first + 1 - len(texts))
        kept = end.offset - len(end.before) - history.cut * (end.line == history.first)
        return first, [*texts[:-1], texts[-1][: max(kept, 0)] + end.before]

    def _drop_echo(self, first: int, lines: list[str | None]) -> None:
        command = self._command
        finder = EchoFinder(command.typed[0], self._screen.columns) if command.is_echoed else None
        for index, text in enumerate(lines):
            assert text is not None
            length = finder.take(first + index, text) if finder else 0
            if length or index == 0:
                rest = text[length or command.mark.offset :]
                is_only_echo = not rest.strip() and (length or command.is_echoed or not rest)
                if finder and not length and squash(rest) == squash(command.typed[0].text):  # behind a changed prompt
                    is_only_echo, finder = True, None
                self.is_echoed |= bool(length or rest.strip())
                lines[index] = None if is_only_echo else rest
            if not finder or finder.done:
                is_padded = command.pads_full_line and wcswidth(text) % self._screen.columns == 0
                if is_padded and lines[index + 1 : index + 2] == [""]:
                    lines[index + 1] = None
                break


def _pass_first_prompt(prompt: str, typed: Typed, lines: list[str | None]) -> int | None:
    """For text that was sent before that prompt. If it is echoed there, returns how many lines the start-up took."""
    for index, line in enumerate(lines):
        if line and line.startswith(prompt):
            if squash(line) == squash(prompt + typed.text.strip().partition("\n")[0]):
                return index
            lines[index] = line.removeprefix(prompt)  # with no line editor, the output follows it
            break
    return None


def _unpadded(line: str, columns: int) -> str:
    """Spaces up to the very margin are an editor's way to erase or to wrap."""
    if not line.endswith(" "):
        return line
    line, signs = _NO_NEWLINE_SIGN.subn("", line) if len(line) >= columns else (line, 0)
    return line.rstrip(" ") if len(line) == columns and not signs else line
