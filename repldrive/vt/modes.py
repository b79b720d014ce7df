"""Every mode that the emulator knows. Any other is ignored, and reported as unknown when asked about."""

from __future__ import annotations

from enum import IntEnum


def private(number: int) -> int:
    """A DEC private mode's number as pyte stores it."""
    return number << 5


class Mode(IntEnum):
    AUTO_WRAP = private(7)
    CURSOR_VISIBLE = private(25)
    INSERT = 4
    NEWLINE = 20
    APP_CURSOR = private(1)
    REVERSE_VIDEO = private(5)
    ORIGIN = private(6)
    CURSOR_BLINK = private(12)
    ALLOW_132_COLUMNS = private(40)
    REVERSE_WRAP = private(45)
    APP_KEYPAD = private(66)
    SIDE_MARGINS = private(69)
    ALT_SCREEN = private(1049)
    MOUSE_X10 = private(9)
    MOUSE_CLICK = private(1000)
    MOUSE_DRAG = private(1002)
    MOUSE_MOTION = private(1003)
    FOCUS_EVENTS = private(1004)
    MOUSE_SGR = private(1006)
    ALT_SCROLL = private(1007)
    BRACKETED_PASTE = private(2004)
    SYNCHRONIZED = private(2026)


KNOWN = frozenset(map(int, Mode))
#: Switching one of these does nothing else. Programs do it around each frame.
FLAGS = frozenset({Mode.CURSOR_VISIBLE, Mode.CURSOR_BLINK, Mode.SYNCHRONIZED})
#: At most one of these is on, and resetting any of them turns tracking off.
MOUSE_TRACKING = frozenset({Mode.MOUSE_X10, Mode.MOUSE_CLICK, Mode.MOUSE_DRAG, Mode.MOUSE_MOTION})

# Numbers that stand for an action rather than for a state of their own.
COLUMNS_132 = private(3)
ALT_SCREEN_KEEP = private(47)
ALT_SCREEN_CLEAR = private(1047)
SAVE_CURSOR = private(1048)
