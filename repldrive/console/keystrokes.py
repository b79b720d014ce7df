"""Takes apart what a viewer's terminal sends. A read may end anywhere, even inside a key."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repldrive.protocol.results import Frame
from repldrive.vt.keys import PASTE_END, PASTE_START, encode_mouse

_START, _END = PASTE_START.encode(), PASTE_END.encode()
_KEY = re.compile(
    rb"\x1b\[<(\d{1,4});(\d{1,5});(\d{1,5})([Mm])|\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[ -~])|[\xc0-\xff][\x80-\xbf]*|.",
    re.DOTALL,
)
# A lone Escape is a key, and cannot wait to see what follows. These can only be the start of something.
_UNFINISHED = re.compile(rb"\x1b\[[0-?]{1,20}\Z")


class Mouse(NamedTuple):
    button: int
    row: int
    col: int
    is_release: bool

    def encode(self, frame: Frame) -> bytes:
        """For the program. A pointer that only passes over it does not take the keyboard."""
        is_passing = self.button & 0b1100011 == 0b0100011 and not frame.stamp.status.hold
        if is_passing or not (0 <= self.row < len(frame.lines) and 0 <= self.col < frame.cols):
            return b""
        return encode_mouse(self.button, self.row, self.col, set(frame.modes), self.is_release)


class Pasted(NamedTuple):
    """A piece of a paste, markers included. Nothing in it is a command."""

    data: bytes

    @property
    def text(self) -> str:
        return self.data.removeprefix(_START).removesuffix(_END).decode(errors="ignore")


class Keystrokes:
    def __init__(self) -> None:
        self._held = b""
        self._in_paste = False

    def split(self, data: bytes) -> Iterator[bytes | Mouse | Pasted]:
        data, self._held, at = self._held + data, b"", 0
        while at < len(data):
            if self._in_paste or data.startswith(_START, at):
                end = data.find(_END, at)
                self._in_paste = end < 0
                if self._in_paste:
                    self._held = next(_END[:n] for n in reversed(range(len(_END))) if data.endswith(_END[:n], at))
                    yield Pasted(data[at : len(data) - len(self._held)])
                    return
                yield Pasted(data[at : (at := end + len(_END))])
            elif _UNFINISHED.match(data, at):
                self._held = data[at:]
                return
            else:
                key = _KEY.match(data, at)
                assert key
                at = key.end()
                yield Mouse(int(key[1]), int(key[3]) - 1, int(key[2]) - 1, key[4] == b"m") if key[1] else key[0]
