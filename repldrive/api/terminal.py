"""The emulator by itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.snapshot import Snapshot, snapshot_of
from repldrive.vt.emulator import Emulator

if TYPE_CHECKING:
    import pyte


class Terminal:
    """A terminal with no program and no display: feed it bytes, and look at its screen."""

    def __init__(self, *, rows: int = 24, cols: int = 80, history: int = 10_000) -> None:
        checks.size(rows, cols)
        checks.integer("history", history, 0, checks.MAX_HISTORY)
        self._emulator = Emulator(rows=rows, cols=cols, history=history)

    def feed(self, data: bytes) -> bytes:
        """Takes in a program's output, split anywhere, and returns the replies to any queries in it."""
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InputError(f"feed takes bytes, not {type(data).__name__}")
        return self._emulator.feed(data)

    def resize(self, *, rows: int, cols: int) -> None:
        """Changes the size. The main screen's lines are wrapped anew."""
        checks.size(rows, cols)
        self._emulator.screen.resize(rows, cols)
        self._emulator.screen.history.trim()

    def snapshot(self) -> Snapshot:
        """The active screen as it is now."""
        return snapshot_of(self._emulator.screen)

    @property
    def screen(self) -> pyte.Screen:
        """The live screen, for code written against pyte's `display`, `cursor` and `buffer`."""
        return self._emulator.screen
