"""Answers to a program's questions. Nothing is advertised that is not implemented."""

from __future__ import annotations

from repldrive.vt import modes
from repldrive.vt.modes import Mode
from repldrive.vt.screen import KEPT_TITLES, Screen
from repldrive.vt.style import sgr_parameters

#: There are no pixels, but programs divide by these.
CELL_HEIGHT, CELL_WIDTH = 16, 8


def primary_attributes(screen: Screen, which: int = 0) -> None:
    if which == 0:  # a VT220 with colour; ConPTY holds its child back until it reads level 61 or more
        screen.write_process_input("\x1b[?62;22c")


def secondary_attributes(screen: Screen, which: int = 0) -> None:
    if which == 0:
        screen.write_process_input("\x1b[>1;10;0c")


def name(screen: Screen, which: int = 0) -> None:
    if which == 0:
        screen.write_process_input("\x1bP>|repldrive\x1b\\")


def device_status(screen: Screen, private: bool, which: int = 0) -> None:
    if which == 5 and not private:
        screen.write_process_input("\x1b[0n")
    elif which == 6:
        row, column = screen.cursor.y + 1, min(screen.cursor.x + 1, screen.columns)
        if Mode.ORIGIN in screen.mode:
            row, column = row - screen.region[0], column - (screen.sides.left if screen.sides else 0)
        screen.write_process_input(f"\x1b[{'?' * private}{row};{column}R")


def mode_state(screen: Screen, private: bool, number: int = 0) -> None:
    mode = modes.private(number) if private else number
    if mode in (modes.ALT_SCREEN_KEEP, modes.ALT_SCREEN_CLEAR):
        mode = Mode.ALT_SCREEN
    known = mode in modes.KNOWN and (private or number < modes.private(1))
    state = 0 if not known else 1 if mode in screen.mode else 2
    screen.write_process_input(f"\x1b[{'?' * private}{number};{state}$y")


def window_operation(screen: Screen, operation: int = 0, which: int = 0) -> None:
    # The title is never reported: a program could use that to type into the next reader.
    sizes = {
        14: (screen.lines * CELL_HEIGHT, screen.columns * CELL_WIDTH),
        16: (CELL_HEIGHT, CELL_WIDTH),
        18: (screen.lines, screen.columns),
        19: (screen.lines, screen.columns),
    }
    if operation in sizes:
        screen.write_process_input("\x1b[{};{};{}t".format(operation - 10, *sizes[operation]))
    elif operation == 22 and which != 1:
        screen.saved_titles = [*screen.saved_titles, screen.title][-KEPT_TITLES:]
    elif operation == 23 and which != 1 and screen.saved_titles:
        screen.set_title(screen.saved_titles.pop())


def setting(screen: Screen, which: str) -> None:
    """DECRQSS."""
    top, bottom = screen.region
    left, right, *_ = screen.sides or (0, screen.columns - 1)
    value = {
        "m": sgr_parameters(screen.cursor.pen),
        "r": f"{top + 1};{bottom + 1}",
        "s": f"{left + 1};{right + 1}",
        " q": str(screen.cursor_shape),
        '"q': str(int(screen.cursor.pen.protected)),
    }.get(which)
    screen.write_process_input("\x1bP0$r\x1b\\" if value is None else f"\x1bP1$r{value}{which}\x1b\\")
