"""What a command wrote, as text: taken from its bytes, whatever the screen has made of them.

Escapes are dropped, and what is redrawn in place stays as it was last drawn. Clearing the screen only begins a new
page. What is drawn on the alternate screen is left out.
"""

from __future__ import annotations

import re

from repldrive.vt import modes
from repldrive.vt.screen import Screen
from repldrive.vt.sequences import MAX_PARAMETER
from repldrive.vt.sheet import REACH, Sheet

#: Characters that are gathered before they are worked through.
BATCH = 8192
#: Characters after which a string such as a title or an image, which has yet to end, is taken to be text.
MAX_STRING = 2**22

# A terminal swallows all that follows a string which is never closed. Here only its opening goes.
_STRING = r"(?:\][^\a\x1b\n]*+|[PX^_k](?>(?:[^\x1b\n]++|\x1b\x1b)*))"
_SEQUENCE = re.compile(
    rf"""( [\a\b\r\x0e\x0f\x1b\x80-\x9f] (?: (?<=\x1b) (?:
        \[ [0-?]*+ [ -/]*+ [@-~] | {_STRING} \x1b\\ | \] [^\a\x1b\n]*+ \a | [ -/]*+ [0-~]
    ) )? )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(rf"\x1b(?:{_STRING}\x1b?|\[[0-?]*+[ -/]*+|[ -/]*+)\Z")
_STYLE = re.compile(r"\x1b\[[0-9;:]*+m")
_CSI = re.compile(r"\x1b\[(\??)([0-9;]{0,64})([@-~])")
_ALTERNATE_SCREENS = {modes.Mode.ALT_SCREEN, modes.ALT_SCREEN_KEEP, modes.ALT_SCREEN_CLEAR}
# What a shell writes around its marks, and binary data seldom has.
_SHELLS_OWN = ("\x1b]133;", "\x1b[?", "\x1b(B", "\x1b=")
_AS_CSI = {"\b": "D", "\r": "G", "\x1bM": "A", "\x1bD": "B", "\x1b7": "s", "\x1b8": "u"}


class Printout:
    def __init__(self, screen: Screen) -> None:
        """The screen is asked only for its size, and for the cursor's row when the command asks for that."""
        self._screen = screen
        self._gathered: list[str] = []
        self._room = BATCH
        self._latest = ""
        self._sheet = self._flow = Sheet(lambda: screen.columns)
        #: For what is drawn between saving the cursor and going back to it, such as apt's progress bar.
        self._status: Sheet | None = None
        self._saved: tuple[int, int] | None = None
        self._will_return = False
        #: The line that the command takes for the screen's first row.
        self._top: int | None = None
        self._is_on_alternate = self._has_drawn_on_alternate = False
        self._has_text = self._is_binary = self._has_obeyed = False

    def add(self, text: str) -> None:
        """The screen has yet to be given this text."""
        if self._latest == "\x1b[6n":  # it has asked where the cursor is, and will count rows from the answer
            self._top = self.position()[0] - self._screen.cursor.y
        self._latest = (self._latest + text[-4:])[-4:]
        self._gathered.append(text)
        self._room -= len(text)
        if self._room <= 0:
            self._catch_up()

    def position(self) -> tuple[int, str]:
        """The number of the cursor's line, and what stands before the cursor."""
        self._catch_up()
        return self._flow.line_number, self._flow.before_cursor()

    def text(self) -> str:
        self._catch_up()
        text = self._flow.text()
        if self._status and (status := [line for line in self._status.text().split("\n") if line.strip()]):
            text += "\n" * (text[-1:] not in "\n") + "\n".join(status) + "\n"
        return text

    @property
    def is_incomplete(self) -> bool:
        """As of the last `text`. In binary data, what passed for a control was data, and may have erased more."""
        return self._flow.has_gap or self._sheet.has_gap or (self._is_binary and self._has_obeyed)

    @property
    def ends_on_alternate(self) -> bool:
        """With text there. If the command is over, that may be no full-screen program's."""
        return self._is_on_alternate and self._has_drawn_on_alternate

    def _catch_up(self) -> None:
        text = "".join(self._gathered)
        unfinished = _UNFINISHED.search(text, max(len(text) - MAX_STRING, text.rfind("\n"), 0))
        end = unfinished.start() if unfinished else len(text.removesuffix("\r"))
        self._gathered, self._room = [text[end:]], max(BATCH, len(text) - end)
        text = text[:end].replace("\r\n", "\n").replace("\r\n", "\n")  # the terminal adds a CR to a file's own
        self._is_binary |= "\ufffd" in text
        parts = _SEQUENCE.split(_STYLE.sub("", text) if "\x1b" in text else text)
        for index, part in enumerate(parts):
            if index % 2:
                self._obey(part)
            elif self._is_on_alternate:
                self._has_drawn_on_alternate |= bool(part.strip())
            elif part:
                self._sheet.write(part)
                self._has_text = True

    def _obey(self, sequence: str) -> None:
        if sequence == "\x1bc":
            self._is_on_alternate = False
            self._new_page()
        elif found := _CSI.fullmatch("\x1b[" + _AS_CSI[sequence] if sequence in _AS_CSI else sequence):
            numbers = [min(int(number or 0), MAX_PARAMETER) for number in found[2].split(";")]
            if found[1] and found[3] in "hl" and _ALTERNATE_SCREENS.intersection(map(modes.private, numbers)):
                self._has_drawn_on_alternate &= self._is_on_alternate
                self._is_on_alternate = found[3] == "h"
            elif not (found[1] or self._is_on_alternate):
                self._edit(found[3], *[*numbers, 0][:2])
        self._has_obeyed |= self._has_text and not sequence.startswith(_SHELLS_OWN)

    def _edit(self, final: str, first: int, second: int) -> None:
        sheet, count = self._sheet, first or 1
        match final:
            case "A" | "B" | "E" | "F":
                sheet.move_rows(count if final in "BE" else -count, self._screen.lines)
                if final in "EF":
                    sheet.to_column(0)
            case "C" | "D":
                sheet.move_along(count if final == "C" else -count)
            case "G" | "`":
                sheet.to_column(count - 1)
            case "H" | "f" | "d":
                self._place_cursor(count - 1, sheet.x if final == "d" else (second or 1) - 1)
            case "J" if first == 2 or (first == 0 and (sheet.line_number, sheet.x) == (self._top, 0)):
                self._new_page()
            case "J" if first == 0:
                sheet.erase_below()
            case "K" if first <= 2:
                sheet.erase_in_row(first)
            case "X":
                sheet.erase_characters(count)
            case "@" | "P":
                sheet.shift_characters(count if final == "@" else -count)
            case "L" | "M":
                sheet.shift_lines(count if final == "L" else -count)
            case "s":
                self._saved, self._will_return = (self._flow.line_number, self._flow.x), True
            case "u" if self._saved:
                self._sheet, self._will_return = self._flow, False
                self._flow.go_to(*self._saved)

    def _new_page(self) -> None:
        self._sheet, self._saved, self._will_return = self._flow, None, False
        self._flow.start_afresh()
        self._top = self._flow.line_number

    def _place_cursor(self, row: int, column: int) -> None:
        screen, flow = self._screen, self._flow
        row, column = min(row, screen.lines - 1, REACH), min(column, screen.columns - 1)
        has_page = self._top is not None and flow.line_number - self._top < screen.lines
        if self._will_return and not has_page:
            self._sheet = self._status = self._status or Sheet(lambda: screen.columns)
            self._status.go_to(row, column)
            return
        if not has_page:
            self._new_page()
        assert self._top is not None
        flow.go_to(self._top + row, column)
