"""Holds back a password that a person is typing, until its Enter.

The kernel would give the program none of it before then either. But if the prompt timed out, the kernel would hand
the first half to the shell, which shows it, and runs it once the person has typed the rest.
"""

from __future__ import annotations

import re

from repldrive.engine.runtime import clock

#: Seconds after which keys are no longer taken for the rest of a password whose prompt has gone.
TYPING_PAUSE = 3.0
#: More than a terminal keeps of one line.
MAX_HELD = 8192

_ENDS_LINE = re.compile(rb"[\r\n\x03\x04\x1a\x1c]")


class PromptGone(Exception):
    pass


class HiddenLine:
    def __init__(self) -> None:
        self._held = b""
        self._typed_at = 0.0
        self._reader: int | None = None

    def forget(self) -> None:
        self._held = b""

    def take(self, keys: bytes, is_hidden: bool, reader: int | None) -> bytes:
        """What is to be written now. `is_hidden` says that the terminal is reading a password, a line at a time."""
        now, end = clock.now(), _ENDS_LINE.search(keys)
        if self._held and not (is_hidden and reader == self._reader):
            if now - self._typed_at < TYPING_PAUSE:
                self._held, self._typed_at = b"" if end else b"*", now
                raise PromptGone
            self._held = b""
        if not is_hidden:
            return keys
        keys, self._held, self._typed_at, self._reader = self._held + keys, b"", now, reader
        if end or len(keys) > MAX_HELD:
            return keys
        self._held = keys
        return b""
