"""The grammar of `--assert`."""

from __future__ import annotations

import re
from collections.abc import Callable
from unicodedata import normalize

import regex

from repldrive.errors import InputError
from repldrive.formats.debug import FLAGS, describe
from repldrive.formats.snapshot import Cell, Snapshot
from repldrive.vt.style import Color

#: Seconds for one regular expression on one screen.
PATTERN_TIME_LIMIT = 1.0

_COLOR_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_ATTRIBUTES = (*FLAGS, "underline")
_PLACE = r"\(?\s*(\d{1,9})\s*[, ]\s*(\d{1,9})\s*\)?"
_SUBJECT = re.compile(rf"(not\s+)?(?:row\s+(-?\d{{1,9}})|(screen|title|cursor)|cell\s*{_PLACE})\s*(.*)", re.DOTALL)
_NEGATION = re.compile(r"(?:is\s+|does\s+)?not\s+")
_TEXT_TEST = re.compile(r"""(contains?|equals?|==|match(?:es)?)\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')""", re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\n])')


class Assertion:
    """Parsed at once, so that a mistake is reported before anything runs."""

    def __init__(self, source: str) -> None:
        self._source = normalize("NFC", source.strip())
        parts = _SUBJECT.fullmatch(self._source)
        if not parts:
            raise self._error("it must start with `row N`, `screen`, `title`, `cursor` or `cell ROW,COL`")
        negated, row, whole, cell_row, cell_col, test = parts.groups()
        self._negated = bool(negated)
        if negation := _NEGATION.match(test):
            self._negated, test = not self._negated, test[negation.end() :]
        test = re.sub(r"^is\s+", "", test)
        self._test: Callable[[Snapshot], bool]
        self._actual: Callable[[Snapshot], str]
        if whole == "cursor":
            self._about_cursor(test)
        elif cell_row:
            self._about_cell(int(cell_row), int(cell_col), test)
        elif row:
            self._about_text(f"row {row}", lambda snapshot: snapshot.lines[int(row)], test)
        else:
            self._about_text(
                f"the {whole}", lambda snapshot: snapshot.title if whole == "title" else snapshot.text, test
            )

    def __str__(self) -> str:
        return self._source

    def holds(self, snapshot: Snapshot) -> bool:
        """Nothing holds of a row or a cell that the screen does not have."""
        try:
            return self._test(snapshot) != self._negated
        except IndexError:
            return False
        except TimeoutError:
            raise self._error("its pattern ran for too long") from None

    def actual(self, snapshot: Snapshot) -> str:
        try:
            return self._actual(snapshot)
        except IndexError:
            return f"the screen has only {snapshot.rows} rows and {snapshot.cols} columns"

    def _about_text(self, name: str, text_of: Callable[[Snapshot], str], test: str) -> None:
        check = self._text_check(test)
        if check is None:
            raise self._error('expected `contains "text"`, `equals "text"`, `matches "pattern"` or `is empty`')
        self._test = lambda snapshot: check(normalize("NFC", text_of(snapshot)))
        self._actual = lambda snapshot: f"{name} is {text_of(snapshot)!r}"

    def _text_check(self, test: str) -> Callable[[str], bool] | None:
        if test in ("empty", "blank"):
            return lambda text: not text.strip()
        parts = _TEXT_TEST.fullmatch(test)
        if not parts:
            return None
        verb, escaped, verbatim = parts.groups()
        if verb.startswith("match"):
            try:
                pattern = regex.compile(escaped or verbatim or "", regex.MULTILINE)
            except regex.error as error:
                raise self._error(f"its pattern is not valid: {error}") from None
            return lambda text: bool(pattern.search(text, timeout=PATTERN_TIME_LIMIT))
        wanted = verbatim or _ESCAPE.sub(lambda escape: escape[1].replace("n", "\n"), escaped or "")
        if verb.startswith("contain"):  # a row has lost its trailing spaces, which the screen still shows
            return lambda text: wanted in text or wanted in (text + "\n").replace("\n", " " * len(wanted) + "\n")
        return lambda text: text.rstrip(" ") == wanted.rstrip(" ")

    def _about_cursor(self, test: str) -> None:
        if place := re.fullmatch(rf"(?:at|==)\s*{_PLACE}", test):
            self._test = lambda snapshot: (snapshot.cursor.row, snapshot.cursor.col) == (int(place[1]), int(place[2]))
        elif test in ("visible", "hidden"):
            self._test = lambda snapshot: snapshot.cursor.visible == (test == "visible")
        else:
            raise self._error("expected `at ROW,COL`, `is visible` or `is hidden`")
        self._actual = lambda snapshot: "the cursor is {}, at {},{}".format(
            "visible" if snapshot.cursor.visible else "hidden", snapshot.cursor.row, snapshot.cursor.col
        )

    def _about_cell(self, row: int, col: int, test: str) -> None:
        def cell(snapshot: Snapshot) -> Cell:
            if row >= snapshot.rows or col >= snapshot.cols:
                raise IndexError
            return snapshot.cell(row, col)

        if check := self._text_check(test):
            self._test = lambda snapshot: check(normalize("NFC", cell(snapshot).char))
        elif test in _ATTRIBUTES:
            self._test = lambda snapshot: bool(getattr(cell(snapshot), test))
        elif color := re.fullmatch(r"(fg|bg)(?:\s+is\s+|\s*==?\s*|\s+)(\S+)", test):
            wanted = self._color(color[2].lower())
            self._test = lambda snapshot: getattr(cell(snapshot), color[1]) == wanted
        else:
            raise self._error(
                f'expected `equals "x"`, `fg COLOUR`, `bg COLOUR`, or `is` and one of {", ".join(_ATTRIBUTES)}'
            )
        self._actual = lambda snapshot: f"the cell is {cell(snapshot).char!r}, {describe(cell(snapshot)) or 'plain'}"

    def _color(self, word: str) -> Color:
        if word == "default":
            return None
        if (name := word.removeprefix("bright-")) in _COLOR_NAMES:
            return _COLOR_NAMES.index(name) + 8 * (name != word)
        if re.fullmatch("[0-9]{1,3}", word) and int(word) < 256:
            return int(word)
        if re.fullmatch("#[0-9a-f]{6}", word):
            red, green, blue = bytes.fromhex(word[1:])
            return red, green, blue
        raise self._error(
            f"{word!r} is not a colour: use default, a name such as red or bright-red, 0 to 255, or #rrggbb"
        )

    def _error(self, problem: str) -> InputError:
        return InputError(f"the assertion {self._source!r} is not valid: {problem}")
