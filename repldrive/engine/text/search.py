"""Searches what a program has drawn since a mark, leaving out the echo."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from copy import copy

from repldrive.engine.text import patterns
from repldrive.engine.text.echo import EchoFinder, repainted_echo
from repldrive.engine.text.transcript import Line, Mark, live_lines, past_lines
from repldrive.engine.text.typing_record import Send
from repldrive.protocol.requests import Pattern
from repldrive.vt.screen import Screen

#: Characters of searched output that are searched again with what follows: the reach of a pattern across reads.
OVERLAP = 8192
#: New lines of history that a sieve goes through. More are a flood, in which it would only double the work.
MOST_SIFTED = 200


class _Text:
    """Text to search, and the parts of it that are not new."""

    def __init__(self, text: str = "", old: list[patterns.Span] | None = None) -> None:
        self._parts = [text]
        self.size = len(text)
        self.old = old or []

    def __str__(self) -> str:
        self._parts = ["".join(self._parts)]
        return self._parts[0]

    def add(self, text: str, old_part: int = 0) -> None:
        if old_part:
            self.old.append((self.size, self.size + old_part))
        self._parts.append(text)
        self.size += len(text)

    def tail(self, size: int) -> _Text:
        """At least the last `size` characters, from the start of a line if one is near."""
        text = str(self)
        cut = max(len(text) - size, 0)
        cut = text.rfind("\n", max(cut - size, 0), cut) + 1 or (cut if cut > size else 0)
        return _Text(text[cut:], [(first - cut, last - cut) for first, last in self.old if last > cut])


class Sieve:
    """Tells at little cost when a search would be in vain, as it is after most frames of a spinner."""

    def __init__(self, screen: Screen, wanted: list[Pattern], since: Mark) -> None:
        self._screen, self._next_line = screen, since.line - screen.lines
        self._version, self._was_on_alternate = 0, screen.on_alternate
        texts = [pattern.source.split() for pattern in wanted if pattern.flags is None]
        self._words = [words[-1] for words in texts if words]
        self._lets_all_pass = len(self._words) < len(wanted)

    def may_find(self) -> bool:
        """No text can be found until its last word has been drawn somewhere."""
        history = self._screen.history
        start, self._next_line = max(self._next_line, history.first), history.end
        self._lets_all_pass |= history.end - start > MOST_SIFTED or history.is_open
        if not self._lets_all_pass:
            drawn = self._changed_text() + (history.text(start, history.end) if start < history.end else "")
            self._lets_all_pass = any(word in drawn for word in self._words)
        return self._lets_all_pass or start < history.end  # a search has to keep up with the history

    def _changed_text(self) -> str:
        screen = self._screen
        version = self._version if screen.on_alternate == self._was_on_alternate else 0  # old rows may have come back
        rows, self._version = screen.covered_rows + screen.rows, screen.version
        self._was_on_alternate = screen.on_alternate
        changed = [row for row in rows if row.version >= version or row.wrapped]
        return "".join([row.text for row in (rows if any(row.wrapped for row in changed) else changed)])


class ScrollingSearch:
    """For a program that prints line after line. A line in history is final, so it is looked at once."""

    def __init__(self, screen: Screen, wanted: list[Pattern], since: Mark, sends: list[Send]) -> None:
        self._screen = screen
        self._wanted = wanted
        self._since = since
        typed = [item for send in sends for item in send.typed]
        self._echoes = [EchoFinder(item, screen.columns) for item in typed if not item.garbled]
        last = sends[-1] if sends else None
        self._garbled = last.mark if last and last.mark == since and any(item.garbled for item in last.typed) else None
        self._echo_end: Mark | None = None
        self._echo_size = sum(len(item.text) + len(item.prompt) for item in typed)
        self._overlap = max([OVERLAP, *(len(pattern.source) for pattern in wanted)])
        self._next_line = max(min([since.line - screen.lines, *(item.line for item in typed)]), 0)
        self._earliest = since._replace(line=min([since.line, *(item.line for item in typed)]))
        self._open_searched = 0
        self._past = _Text()

    def look(self) -> patterns.Found | None:
        screen, history = self._screen, self._screen.history
        if self._garbled and not self._echo_end and not self._find_echo_end(self._garbled):
            return None
        if history.end != self._next_line:
            self._open_searched = 0
        self._take_history()
        text = self._past.tail(self._past.size)
        echoes = [copy(echo) for echo in self._echoes if not echo.done]
        cursor_line = screen.position().line
        open_from = self._open_searched - self._overlap
        lines = live_lines(screen, open_from if open_from > 2 * self._echo_size else 0, self._earliest)
        if not echoes and lines[0].number >= self._since.line + screen.lines:  # all has scrolled since the mark
            shown = [line.text if line.number == cursor_line else line.text.rstrip(" ") for line in lines]
            text.add("\n".join(shown))
        else:
            for line in lines:
                self._add(text, line, echoes, line.number == cursor_line, "\n" * (line is not lines[-1]))
        self._open_searched = history.open_length
        self._past = self._past.tail(self._overlap)
        return patterns.earliest(self._wanted, str(text), text.old)

    def _find_echo_end(self, mark: Mark) -> bool:
        """An echo that cannot be recognised is all that is drawn until the editor accepts the text."""
        for version, (line, offset) in self._screen.edit_ends:
            if version > mark.version:
                self._since = self._echo_end = Mark(version - 1, line, offset)
                self._echoes = []
                return True
        return False

    def _take_history(self) -> None:
        screen, history = self._screen, self._screen.history
        # Only lines that were on the screen at the mark can be old.
        start = max(self._next_line, history.first)
        surely_new = min(max(self._since.line + screen.lines, start), history.end)
        for line in past_lines(screen, start, surely_new):
            self._add(self._past, line, self._echoes, False, "\n")
        block = history.text(surely_new, history.end)
        if any(echo.may_be_in(block) for echo in self._echoes):
            for line in past_lines(screen, surely_new, history.end):
                self._add(self._past, line, self._echoes, False, "\n")
        else:
            self._past.add(block)
        self._next_line = history.end

    def _add(self, text: _Text, line: Line, echoes: list[EchoFinder], has_cursor: bool, end: str) -> None:
        since = self._since
        echo = max([finder.take(line.number, line.text, has_cursor) for finder in echoes]) if echoes else 0
        if line.version <= since.version and (line.text or line.number <= since.line):
            return
        if self._echo_end and line.number < since.line and line.version == since.version + 1:
            return
        if echo and echo == len(line.text):
            return
        old_part = since.old_part(line)
        if old_part >= len(line.text) and not echo:  # erased and drawn again, as after `clear`
            old_part = 0
        text.add((line.text if has_cursor else line.text.rstrip(" ")) + end, max(old_part, echo))


class RepaintingSearch:
    """For a program with an input box, which repaints its old text whenever new text moves it."""

    def __init__(
        self, screen: Screen, wanted: list[Pattern], sends: list[Send], box: str, turn_is_over: Callable[[], bool]
    ) -> None:
        self._screen = screen
        self._wanted = wanted
        self._since = sends[0].mark
        self._sends = sends
        self._box = box
        self._turn_is_over = turn_is_over

    def look(self) -> patterns.Found | None:
        screen, since, first = self._screen, self._since, self._sends[0]
        lines = past_lines(screen, since.line - screen.lines, screen.history.end) + live_lines(screen)
        texts = [line.text.rstrip(" ") for line in lines]
        is_echo = repainted_echo(texts, [item for send in self._sends for item in send.typed])
        answer_from = self._after_last_echo(texts, first)
        # A repeated answer can leave the screen just as it was, so once the turn is over its place alone tells.
        report, turn_is_over = screen.report, self._turn_is_over()
        before = Counter(first.screen)
        new = []
        for y, (line, text) in enumerate(zip(lines, texts, strict=True)):
            before[text] -= 1
            if answer_from is None or (y >= answer_from and not turn_is_over):
                moved = before[text] >= 0
            else:
                moved = y < answer_from and text in first.screen
            is_answer = turn_is_over and answer_from is not None and y >= answer_from and report is not None
            if not text or not (is_echo[y] or moved or (line.version <= since.version and not is_answer)):
                new.append(text)
        return patterns.earliest(self._wanted, "\n".join(new))

    def _after_last_echo(self, texts: list[str], send: Send) -> int | None:
        joined = "\n".join(texts)
        if box := patterns.search(self._box, joined):
            texts = texts[: joined.count("\n", 0, box.start())]
        is_echo = repainted_echo(texts, send.typed)
        return max((y + 1 for y, echo in enumerate(is_echo) if echo), default=None)
