"""Holds a program's output back for the moment in which it might show a secret."""

from __future__ import annotations

import re
from collections.abc import Callable

from repldrive.engine.runtime import clock

_SEQUENCE = rb"(?:\x1b\[[0-?]*[ -/]*[@-~])"


class Censor:
    """It stands before the screen, the recording and every other reader of the output."""

    def __init__(self, on_output: Callable[[bytes], None], on_held: Callable[[], None]) -> None:
        self._on_output = on_output
        self._on_held = on_held
        self._held: bytearray | None = None
        self._secret = ""
        self._after = ""
        #: When output was last held back.
        self.held_at = 0.0

    def receive(self, data: bytes) -> None:
        if self._held is None:
            self._on_output(data)
        else:
            self._held += data
            self.held_at = clock.now()
            self._on_held()

    def hold(self, secret: str, after: str = "") -> None:
        """The secret counts as shown only once the text `after` has come."""
        self._held, self._secret, self._after = bytearray(), secret, after

    @property
    def has_output(self) -> bool:
        return bool(self._held)

    @property
    def text(self) -> str:
        return re.sub(_SEQUENCE, b"", self._held or b"").decode(errors="replace")

    @property
    def has_secret(self) -> bool:
        start = self.text.find(self._after)
        return bool(self._secret) and start >= 0 and self._secret in self.text[start + len(self._after) :]

    def release(self) -> None:
        """If the secret was shown, asterisks take its place."""
        held = bytes(self._held or b"")
        if self.has_secret:
            spelt = (_SEQUENCE + b"*").join(re.escape(character.encode()) for character in self._secret)
            held = re.sub(spelt, b"*" * len(self._secret), held)
        self._held, self._secret = None, ""
        if held:
            self._on_output(held)
