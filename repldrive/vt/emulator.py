"""Feeds bytes to a screen, in steps short enough that a caller can share its time fairly."""

from __future__ import annotations

import codecs
import re

from repldrive.vt.modes import Mode
from repldrive.vt.screen import Screen
from repldrive.vt.sequences import MAX_PARAMETERS_LENGTH, OPERATIONS
from repldrive.vt.style import PLAIN
from repldrive.vt.styled import self_contained
from repldrive.vt.tokenizer import Tokenizer

#: Characters tokenized in one step: about a millisecond's work when they are mostly sequences.
STEP = 2048
#: Bytes taken in at a time. The fast path costs one screenful of drawing per batch, so more is better up to here.
BATCH = 65_536

# A plain line has only text, SGR, and erases of the (still blank) rest of the line. It ends in CR LF.
_HARMLESS = rf"\[(?:[0-9;:]{{0,{MAX_PARAMETERS_LENGTH}}}m|K)"
_NOT_A_PLAIN_LINE = re.compile(rf"[\x00-\x1f\x7f-\x9f](?<!\r\n)(?!(?<=\r)\n|(?<=\x1b){_HARMLESS})")
_OTHER_SEQUENCE = re.compile(rf"\x1b(?!{_HARMLESS})")
_REACHES_PAST_TEXT = re.compile(r"\x1b\[(?:K|(?!0{0,2}m)[^m]*+m[^\x1b\n]*+\n)")
_C1_CONTROL = re.compile(rb"\xc2[\x80-\x9f]")
_TEXT_AND_ESC = bytes([0x1B, *range(0x20, 0x7F), *range(0x80, 0x100)])


def _lines_if_plain(run: str) -> list[str] | None:
    data = run.encode()
    if ("\x1b" in run and _OTHER_SEQUENCE.search(run)) or (b"\xc2" in data and _C1_CONTROL.search(data)):
        return None
    lines = run.split("\r\n")[:-1]
    return lines if len(data.translate(None, _TEXT_AND_ESC)) == 2 * len(lines) else None


class Emulator:
    def __init__(self, *, rows: int, cols: int, history: int) -> None:
        self.screen = Screen(cols, rows, history)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._tokenizer = Tokenizer()
        self._text = ""
        self._at = 0
        self._no_skip_before = 0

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
        return "".join(replies).encode()

    def step(self) -> None:
        self.screen.version += 1
        text, start = self._text, self._at
        if len(text) - start <= STEP:
            self._text, self._at = "", 0
            self._interpret(text[start:])
        elif not self._skip_ahead():
            # Stopping after a newline gives the fast path its chance; so does stopping early in a batch.
            end = (text.find if start == 0 else text.rfind)("\n", start, start + STEP) + 1
            self._at = end or start + STEP
            self._interpret(text[start : self._at])

    def _interpret(self, text: str) -> None:
        screen = self.screen
        draw = screen.draw
        parts = iter(self._tokenizer.split(text))
        if printable := next(parts):
            draw(printable)
        for token, printable in zip(parts, parts, strict=True):
            handler, arguments = OPERATIONS[token]
            handler(screen, *arguments)
            screen.just_drew = False
            if printable:
                draw(printable)

    def _skip_ahead(self) -> bool:
        """The fast path: lines that would scroll off before this batch ends go straight into history."""
        if self._at < self._no_skip_before or not self._is_scrolling():
            return False
        screen, text = self.screen, self._text
        end = text.rfind("\n", self._at) + 1
        # Nearly always the whole batch qualifies, which counting shows far sooner than a search would.
        lines = None if self._no_skip_before else _lines_if_plain(run := text[self._at : end])
        if lines is None:
            obstacle = _NOT_A_PLAIN_LINE.search(text, self._at)
            self._no_skip_before = obstacle.end() if obstacle else len(text)
            end = text.rfind("\n", self._at, obstacle.start() if obstacle else end) + 1
            run = text[self._at : end]
            lines = run.split("\r\n")[:-1]
        else:
            self._no_skip_before = len(text)
        if len(lines) <= screen.lines:
            return False
        self._at = end
        skipped, shown = lines[: -screen.lines], lines[-screen.lines :]
        number = screen.position().line
        # An erase, or a pen that is held across a newline, may colour more of a row than its text.
        if screen.cursor.pen is PLAIN and not ("\x1b" in run and _REACHES_PAST_TEXT.search(run)):
            screen.scroll_in(shown)
        else:
            skipped, screen.cursor.pen = self_contained([x.replace("\x1b[K", "") for x in skipped], screen.cursor.pen)
            self._interpret("\r\n".join(shown) + "\r\n")
        screen.history.insert(number, skipped, screen.version)
        return True

    def _is_scrolling(self) -> bool:
        """At the start of a fresh line at the bottom of an ordinary screen."""
        screen = self.screen
        cursor = screen.cursor
        return (
            (cursor.x, cursor.y) == (0, screen.lines - 1)
            and not (screen.rows[-1].cells or screen.rows[-1].wrapped or screen.position().offset)
            and not (screen.margins or screen.on_alternate or screen.translation or self._tokenizer.unfinished)
            and not (cursor.pen.link or cursor.pen.protected)
            and screen.columns > 1
            and Mode.AUTO_WRAP in screen.mode
        )
