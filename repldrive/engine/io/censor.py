"""Holds a program's output back for the moment in which it might show a secret."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice

from repldrive.engine.runtime import clock

#: Characters in a row by which a long secret is known. An editor may scroll it sideways, or draw some of it twice.
PIECE = 16

_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]"
# An editor that wraps a line by itself puts these into it.
_LAYOUT = re.compile(rf"({_SEQUENCE}|[\s\x00-\x1f])")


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
        return re.sub(_SEQUENCE, "", self._decoded())

    @property
    def has_secret(self) -> bool:
        shown, after = _LAYOUT.sub("", self._decoded()), _LAYOUT.sub("", self._after)
        start = shown.find(after)
        return start >= 0 and any(piece in shown[start + len(after) :] for piece in self._pieces())

    def release(self) -> None:
        """If the secret was shown, asterisks take its place."""
        held = self._masked().encode(errors="surrogateescape") if self.has_secret else bytes(self._held or b"")
        self._held, self._secret = None, ""
        if held:
            self._on_output(held)

    def _decoded(self) -> str:
        return (self._held or b"").decode(errors="surrogateescape")

    def _pieces(self) -> set[str]:
        secret = _LAYOUT.sub("", self._secret)
        return {secret[at : at + PIECE] for at in range(max(len(secret) - PIECE, 0) + 1)} - {""}

    def _masked(self) -> str:
        parts = _LAYOUT.split(self._decoded())  # text and layout by turns
        shown = "".join(parts[::2])
        masked = list(shown)
        for piece in self._pieces():
            for found in re.finditer(f"(?={re.escape(piece)})", shown):
                masked[found.start() : found.start() + len(piece)] = "*" * len(piece)
        characters = iter(masked)
        parts[::2] = ["".join(islice(characters, len(part))) for part in parts[::2]]
        return "".join(parts)
