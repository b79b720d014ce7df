"""A copy of a program's own bytes, for one reader."""

from __future__ import annotations

#: Bytes held for a reader that is behind. It never slows the program, so what comes after that is lost.
MAX_HELD = 64 * 2**20


class Tap:
    def __init__(self) -> None:
        self.held = bytearray()
        self.lost = 0

    def add(self, data: bytes) -> None:
        if len(self.held) < MAX_HELD:
            self.held += data
        else:
            self.lost += len(data)

    def take(self) -> bytes:
        data, self.held, self.lost = bytes(self.held), bytearray(), 0
        return data
