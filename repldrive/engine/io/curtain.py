"""Keeps what a shell shows while its hook is typed off the screen and out of the recording."""

from __future__ import annotations

from collections.abc import Callable


class Curtain:
    def __init__(self, on_output: Callable[[bytes], None], on_held: Callable[[], None]) -> None:
        self._on_output = on_output
        self._on_held = on_held
        #: None while it is up.
        self._held: bytearray | None = None

    @property
    def is_down(self) -> bool:
        return self._held is not None

    def receive(self, data: bytes) -> None:
        if self._held is None:
            self._on_output(data)
        else:
            self._held += data
            self._on_held()

    def lower(self) -> bytearray:
        self._held = bytearray()
        return self._held

    def lift(self, hidden: int = 0, in_their_place: bytes = b"") -> None:
        """All that was held is shown, but for the first `hidden` bytes."""
        held, self._held = self._held, None
        if held:
            self._on_output(in_their_place + held[hidden:])
