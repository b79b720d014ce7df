"""What takes keys in place of a program: a pane's mode, or something that is laid over a client's screen."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from repldrive.console.canvas import Canvas
from repldrive.console.keystrokes import Mouse, Pasted
from repldrive.protocol.results import Frame, SessionRef

Key = bytes | Mouse | Pasted


class Reaction(NamedTuple):
    #: Commands to run, as text.
    commands: str = ""
    closes: bool = False
    #: The key is then taken as if this had not been there.
    passes_key: bool = False


class PaneMode(ABC):
    #: As `pane_mode` gives it.
    name: str

    @abstractmethod
    def draw(self, rows: int, cols: int) -> tuple[list[str], tuple[int, int] | None]:
        """Lines of styled text, and the cursor."""

    def knows(self, key: bytes) -> bool:
        return True

    def press(self, key: Key) -> Reaction:
        """For a key that has no binding."""
        return Reaction()


class Overlay(ABC):
    #: A program that it shows.
    ref: SessionRef | None = None

    def __init__(self) -> None:
        self.closed = asyncio.Event()
        #: The exit status of the command that opened it.
        self.status = 0

    @abstractmethod
    def draw(self, canvas: Canvas, frame_of: Callable[[SessionRef], Frame | None]) -> None: ...

    @abstractmethod
    def press(self, key: Key) -> Reaction: ...
