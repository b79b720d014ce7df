"""Feeds bytes to a screen, in steps short enough that a caller can share its time fairly."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable

from repldrive.vt import fastpath, strokes
from repldrive.vt.screen import Screen
from repldrive.vt.styled import self_contained
from repldrive.vt.tokenizer import Tokenizer

#: Characters tokenized in one step: about a millisecond's work when they are mostly sequences.
STEP = 2048
#: Bytes taken in at a time. The fast path costs one screenful of drawing per batch, so more is better up to here.
BATCH = 65_536

# The end of what may be a shell's mark, a switch of bracketed paste, or a request for the cursor's position.
_MILESTONE = re.compile(r"\a|\x1b\\|\?2004[hl]|\[6n")


def _end_of_step(text: str, start: int) -> int:
    # Stopping after a newline gives the fast path its chance; so does stopping early in a batch.
    if end := (text.find if start == 0 else text.rfind)("\n", start, start + STEP) + 1:
        return end
    erase = text.rfind("\x1b[K", start, start + STEP)  # it ends a row, and a row is quicker to draw whole
    return start + STEP if erase < 0 else erase + 3


class Emulator:
    def __init__(self, *, rows: int, cols: int, history: int, is_pane: bool = False) -> None:
        self.screen = Screen(cols, rows, history, is_pane=is_pane)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._tokenizer = Tokenizer()
        self._text = ""
        self._at = 0
        self._no_skip_before = 0
        #: Gets the text just before the screen does, and at each of the screen's callbacks has had no more than that.
        self.on_text: Callable[[str], None] | None = None

    def feed(self, data: bytes) -> bytes:
        """Does all the work at once, and returns the replies."""
        for start in range(0, len(data), BATCH):
            self.receive(data[start : start + BATCH])
            while self.has_backlog:
                self.step()
                self.screen.history.trim()
        return self.take_replies()

    def receive(self, data: bytes) -> None:
        """Queues `data` for `step`. Trimming the history is then up to the caller."""
        self._text = self._text[self._at :] + self._decode(data)
        self._at = self._no_skip_before = 0

    @property
    def has_backlog(self) -> bool:
        return self._at < len(self._text)

    def take_replies(self) -> bytes:
        replies, self.screen.replies = self.screen.replies, []
        return "".join(text for text, _ in replies).encode()

    def step(self) -> None:
        self.screen.version += 1
        text, start = self._text, self._at
        if len(text) - start <= STEP:
            self._text, self._at = "", 0
            self._take(text[start:])
        elif not self._skip_ahead():
            self._at = _end_of_step(text, start)
            self._take(text[start : self._at])

    def _take(self, text: str) -> None:
        if not self.on_text:
            self._interpret(text)
            return
        begun, start = self._tokenizer.unfinished[-8:], 0
        for end in (*(found.end() - len(begun) for found in _MILESTONE.finditer(begun + text)), len(text)):
            if end > start:
                self.on_text(text[start:end])
                self._interpret(text[start:end])
                start = end

    def _interpret(self, text: str) -> None:
        strokes.perform(self.screen, self._tokenizer.split(text))

    def _skip_ahead(self) -> bool:
        screen, text, start = self.screen, self._text, self._at
        if start < self._no_skip_before or self._tokenizer.unfinished or not fastpath.is_scrolling(screen):
            return False
        end = text.rfind("\n", start) + 1
        lines = None if self._no_skip_before else fastpath.bare_lines(text[start:end], screen)
        are_bare = lines is not None
        self._no_skip_before = len(text) if are_bare else fastpath.end_of_plain(text, start) + 1
        if lines is None:
            end = text.rfind("\n", start, self._no_skip_before - 1) + 1
            lines = text[start:end].split("\r\n")[:-1]
        if len(lines) <= screen.lines:
            return False
        self._at = end
        if self.on_text:
            self.on_text(text[start:end])
        skipped, shown = lines[: -screen.lines], lines[-screen.lines :]
        number = screen.position().line
        if not are_bare:
            skipped = [line.replace("\x1b[K", "") for line in skipped]
            skipped, screen.cursor.pen = self_contained(skipped, screen.cursor.pen)
        if are_bare and not fastpath.may_wrap_in_color(shown, screen.columns):
            screen.scroll_in(shown)
        else:
            self._interpret("\r\n".join(shown) + "\r\n")
        screen.history.insert(number, skipped, screen.version)
        return True
