"""The line that a person types at a prompt of ours, such as a search."""

from __future__ import annotations

import re
from collections.abc import Sequence

#: Characters in the line.
MAX_LENGTH = 65_536

_KEYS = {
    **dict.fromkeys((b"\r", b"\n"), "enter"),
    **dict.fromkeys((b"\x1b", b"\x03", b"\x07"), "cancel"),
    **dict.fromkeys((b"\x7f", b"\x08"), "erase"),
    **dict.fromkeys((b"\x1b[3~", b"\x04"), "delete"),
    **dict.fromkeys((b"\x1b[D", b"\x1bOD", b"\x02"), "left"),
    **dict.fromkeys((b"\x1b[C", b"\x1bOC", b"\x06"), "right"),
    **dict.fromkeys((b"\x1b[A", b"\x1bOA", b"\x10"), "older"),
    **dict.fromkeys((b"\x1b[B", b"\x1bOB", b"\x0e"), "newer"),
    **dict.fromkeys((b"\x1b[H", b"\x1bOH", b"\x1b[1~", b"\x01"), "home"),
    **dict.fromkeys((b"\x1b[F", b"\x1bOF", b"\x1b[4~", b"\x05"), "end"),
    b"\x15": "erase line",
    b"\x17": "erase word",
    b"\x0b": "erase rest",
}


class LineEditor:
    def __init__(self, text: str = "", history: Sequence[str] = ()) -> None:
        #: The text on each side of the cursor.
        self.before, self.after = text, ""
        self._history, self._recalled = [*history, ""], len(history)

    @property
    def text(self) -> str:
        return self.before + self.after

    def insert(self, text: str) -> None:
        self.before += "".join(filter(str.isprintable, text))[: MAX_LENGTH - len(self.text)]

    def press(self, key: bytes) -> str | None:
        """Returns "enter" or "cancel" for a key that ends it."""
        before, after = self.before, self.after
        match action := _KEYS.get(key):
            case "enter" | "cancel":
                return action
            case None:
                self.insert("" if key.startswith(b"\x1b") else key.decode(errors="ignore"))
            case "older" | "newer":
                self._recalled = max(min(self._recalled + (1 if action == "newer" else -1), len(self._history) - 1), 0)
                self.before, self.after = self._history[self._recalled], ""
            case _:
                self.before, self.after = {
                    "erase": (before[:-1], after),
                    "delete": (before, after[1:]),
                    "left": (before[:-1], before[-1:] + after),
                    "right": (before + after[:1], after[1:]),
                    "home": ("", before + after),
                    "end": (before + after, ""),
                    "erase line": ("", ""),
                    "erase word": (re.sub(r"\S*\s*\Z", "", before, count=1), after),
                    "erase rest": (before, ""),
                }[action]
        return None
