"""History as tmux keeps it: counted in rows, of which a tenth go when it is full."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from repldrive.vt.history import History, count_rows
from repldrive.vt.row import Row


class PaneHistory(History):
    """Lines are stored as in any history. Only the last `depth` rows of them are shown."""

    def __init__(self, limit: int, width: int) -> None:
        super().__init__(limit)
        self._width = width
        self.depth = 0

    def push(self, row: Row) -> None:
        super().push(row)
        self.depth += 1

    def insert(self, number: int, lines: list[str], version: int) -> None:
        super().insert(number, lines, version)
        self.depth += count_rows(lines, self._width)

    def trim(self) -> None:
        if (excess := self.depth - self.limit) > 0:
            tenth = max(self.limit // 10, 1)
            self.depth = max(self.depth - -(-excess // tenth) * tenth, 0)
        super().trim()

    def clear(self) -> None:
        super().clear()
        self.depth = 0

    def count_rows(self, width: int) -> int:
        return min(self.depth, self.limit) if len(self._lines) >= self.depth else super().count_rows(width)

    @contextlib.contextmanager
    def rewrapping(self, width: int) -> Iterator[None]:
        self.trim()
        kept, rows = 0, count_rows(["".join(self._open)] * bool(self._open), self._width)
        for line in reversed(self._lines):
            if rows >= self.depth:
                break
            kept, rows = kept + 1, rows + count_rows([line], self._width)
        self._drop(len(self._lines) - kept)
        yield
        self._width, self.depth = width, self.limit
        self.depth = super().count_rows(width)
