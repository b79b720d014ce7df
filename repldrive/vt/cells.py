"""Turns text into cells: one item per column, with graphemes kept whole."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

import regex
from wcwidth import wcswidth, wcwidth

#: A plain string while every cell is one code point, which is nearly always; otherwise a tuple.
Cells = str | tuple[str, ...]

#: Stands in the second column of a wide character.
TAIL = "\0"
#: Code points in one grapheme. The longest emoji has 10; an endless run of marks must not grow a cell.
MAX_GRAPHEME = 32
#: Code points whose width is remembered; random input would otherwise fill in all of Unicode.
CACHED_WIDTHS = 65_536

_ZWJ = "\u200d"
_VS16 = "\ufe0f"
_JOINS = "\x01"
# Latin, Cyrillic, lines, blocks and braille: what full-screen programs are drawn with. It saves a look-up for each.
_is_all_narrow = re.compile(r"[ -~\xa0-\u02ff\u0400-\u0482\u2500-\u25fc\u2800-\u28ff]*+").fullmatch
_is_pictograph = regex.compile(r"\p{Extended_Pictographic}").match
_is_flag_half = regex.compile(r"\p{Regional_Indicator}").fullmatch
_is_skin_tone = regex.compile(r"\p{Emoji_Modifier}").match
_takes_skin_tone = regex.compile(r"\p{Emoji_Modifier_Base}").match


@lru_cache(1024)
def _width(char: str) -> int:
    # Spacing marks and the soft hyphen take a column in the C library, which is what programs count with.
    if unicodedata.category(char) == "Mc" or char == "\xad" or _is_flag_half(char):
        return 1
    return max(wcwidth(char), 0)


class _Layout(dict[int, str]):
    """A table for `str.translate`: a character's cells, or `_JOINS` if they depend on its neighbour."""

    def __missing__(self, code: int) -> str:
        if len(self) >= CACHED_WIDTHS:
            self.clear()
        char = chr(code)
        width = _width(char)
        joins = width == 0 or _is_flag_half(char) or _is_skin_tone(char)
        cells = self[code] = _JOINS if joins else char + TAIL * (width - 1)
        return cells


_LAYOUT = _Layout()


def simple_cells(text: str) -> str | None:
    """The cells of `text`, or None if a character in it may join the one before."""
    if text.isascii() or _is_all_narrow(text):
        return text
    cells = text.translate(_LAYOUT)
    return None if _JOINS in cells else cells


def graphemes(text: str, before: str = "") -> list[str]:
    """Splits `text`. The first item is the grapheme `before`, with whatever of `text` joins it."""
    found = [before]
    for char in text:
        last = found[-1]
        if _width(char) and not _continues(last, char):
            found.append(char)
        elif 0 < len(last) < MAX_GRAPHEME:
            found[-1] = last + char
    return found


def _continues(grapheme: str, char: str) -> bool:
    if grapheme.isascii() or char.isascii():
        return False
    if grapheme[-1] == _ZWJ:
        return bool(_is_pictograph(grapheme) and _is_pictograph(char))
    if _is_skin_tone(char):
        return bool(_takes_skin_tone(grapheme[-1]))
    return bool(_is_flag_half(grapheme) and _is_flag_half(char))


@lru_cache(1024)
def grapheme_cells(grapheme: str) -> Cells:
    base = grapheme[0]
    wide = _width(base) == 2 or (
        len(grapheme) > 1
        and (
            (_VS16 in grapheme and wcswidth(base + _VS16) == 2)
            or any(_width(char) for char in grapheme[1:])  # a flag, or an emoji joined to another
        )
    )
    if len(grapheme) == 1:
        return grapheme + TAIL * wide
    return (grapheme, TAIL) if wide else (grapheme,)


def to_cells(text: str) -> Cells:
    """The cells of `text`, drawn at the start of a line."""
    cells = simple_cells(text)
    if cells is not None:
        return cells
    return tuple(cell for grapheme in graphemes(text)[1:] for cell in grapheme_cells(grapheme))


def to_text(cells: Cells) -> str:
    return (cells if isinstance(cells, str) else "".join(cells)).replace(TAIL, "")


def concat(first: Cells, second: Cells, third: Cells = "") -> Cells:
    if isinstance(first, str) and isinstance(second, str) and isinstance(third, str):
        return first + second + third
    return (*first, *second, *third)


def fitting(cells: Cells, start: int, room: int) -> int:
    """Where to cut `cells[start:]` so that it fits in `room` columns and no wide character is halved."""
    end = start + room
    if end >= len(cells):
        return len(cells)
    return end - 1 if cells[end] == TAIL else end
