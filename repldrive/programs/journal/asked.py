"""A dialog as the agent shows it, for telling which of several logged tool calls it is about.

The model writes much of what is on the screen, so it can add to that whatever it likes. What it cannot do is take away.
So the screen only ever rules a call out, by lacking what the dialog for that call would show.
"""

from __future__ import annotations

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

import regex

#: A text with more rows than this, or with a row this near to the margin, may have been cut to fit.
WHOLE_ROWS = 5
MARGIN = 16

_OMISSION = re.compile(r"…|\.\.\.|\b\d+ (?:more )?lines?\b")


def _squash(text: str) -> str:
    return re.sub(r"[\s│┃]+", "", text)


class Asked(NamedTuple):
    #: As in `Dialog`.
    id: str
    kind: str
    screen: str
    columns: int
    #: The last row above the options.
    question: str
    #: What the agent has reported of the dialog (OSC 7501).
    report: str | None = None

    def parts(self, pattern: str) -> list[str]:
        """The first group of every match, overlapping ones too. One may be forged, but none is missing."""
        return [found[1] for found in regex.finditer(pattern, self.screen, regex.MULTILINE, overlapped=True)]

    def may_show(self, pattern: str, text: str) -> bool:
        """False if there are such parts, and none can be `text`, whole or cut to fit."""
        parts = self.parts(pattern)
        is_drawn_as_it_is = "".join(text.split()).isprintable()
        return not (parts and is_drawn_as_it_is) or any(self._may_be(part.split("\n"), text) for part in parts)

    def _may_be(self, rows: list[str], text: str) -> bool:
        is_cut = len(rows) > WHOLE_ROWS or any(map(_OMISSION.search, rows))
        if not (is_cut or any(len(row.rstrip(" │┃").encode()) > self.columns - MARGIN for row in rows)):
            return _squash("".join(rows)) == _squash(text)
        return all(_squash(row) in _squash(text) for row in rows if not _OMISSION.search(row))

    def may_name(self, pattern: str, path: str) -> bool:
        """False if there are such parts, and none has the file's name."""
        parts, name = self.parts(pattern), PureWindowsPath(path).name
        is_drawn_as_it_is = name.isprintable() and len(name) < self.columns // 2
        has_name = (_OMISSION.search(part) or _squash(name) in _squash(part) for part in parts)
        return not (parts and is_drawn_as_it_is) or any(has_name)
