"""Text that grows at its end, in no more memory than it has bytes. Past a limit, its middle goes."""

from __future__ import annotations

#: Bytes of UTF-8 that are kept: half from the start, and half from the end.
LIMIT = 64 * 2**20
#: The limit may be passed by this share of itself, so that the tail is not moved for each addition.
SLACK = 1 / 16
#: Bytes that are searched for the start of a line. A longer line is cut where it is.
LINE_REACH = 65_536


class Spool:
    def __init__(self) -> None:
        self._data = bytearray()
        #: Where the missing part was.
        self._gap: int | None = None

    @property
    def has_gap(self) -> bool:
        return self._gap is not None

    @property
    def ends_line(self) -> bool:
        return self._data.endswith(b"\n")

    def add(self, text: str) -> None:
        self._data += text.encode()
        if len(self._data) > LIMIT * (1 + SLACK):
            self._trim()

    def take_last_line(self) -> str:
        """Removes what follows the last newline; of a very long line, only the end."""
        data = self._data
        reach = max(len(data) - LINE_REACH, self._gap or 0)
        start = data.rfind(b"\n", reach) + 1 or self._character_at(reach)
        line = data[start:].decode()
        del data[start:]
        return line

    def take_newline(self) -> bool:
        """Removes a final one."""
        if not self.ends_line or len(self._data) == self._gap:
            return False
        del self._data[-1]
        return True

    def text(self) -> str:
        self._trim()
        return self._data.decode()

    def _trim(self) -> None:
        data = self._data
        if len(data) <= LIMIT:
            return
        if self._gap is None:
            middle = LIMIT // 2
            self._gap = (data.rfind(b"\n", max(middle - LINE_REACH, 0), middle) + 1) or self._character_at(middle) + 1
            data[self._gap - 1] = ord("\n")  # so that the head's last line does not run into the tail's first
        tail = len(data) - (LIMIT - self._gap)
        del data[
            self._gap : data.find(b"\n", tail, min(tail + LINE_REACH, len(data) - 1)) + 1 or self._character_at(tail)
        ]

    def _character_at(self, index: int) -> int:
        """The first place from there on that is not inside a character."""
        while index < len(self._data) and self._data[index] & 0xC0 == 0x80:
            index += 1
        return index
