"""pywinpty destroys a character that is split across two reads. The rules get the likeliest one in its place."""

from __future__ import annotations

import re

from repldrive.constants import READY_GLYPH

#: More damaged places on a screen than this are binary output, and no accident.
MAX_DAMAGED = 2

_LOST = re.compile("\ufffd{1,3}")


def is_worth_mending(text: str) -> bool:
    return "\ufffd" in text and len(_LOST.findall(text)) <= MAX_DAMAGED


def mend(row: str) -> str:
    return _LOST.sub(_likeliest, row)


def _likeliest(lost: re.Match[str]) -> str:
    before, after = lost.string[: lost.start()], lost.string[lost.end() :]
    for neighbour in (before[-1:], after[:1]):
        if neighbour and neighbour in "─━═":
            return neighbour
    if before == READY_GLYPH:
        return "\xa0"
    stands_alone = not after[:1].strip() and not before[-1:].strip()
    return READY_GLYPH if stands_alone and not (before.strip(" │┃") and after.strip()) else lost[0]
