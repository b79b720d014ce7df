"""The colours that the emulator reports when asked, and that pictures of a screen use."""

from __future__ import annotations

RGB = tuple[int, int, int]

FOREGROUND: RGB = (0xD8, 0xDC, 0xE2)
BACKGROUND: RGB = (0x16, 0x18, 0x1D)

_NAMED = (
    "282c34 e5606b 8cc570 e3c06b 5aa7f0 c678dd 4fbcc9 c8ccd4 "  # black, red, green, yellow, blue, magenta, cyan, white
    "6b7280 ff7b86 a9e08b f5d98b 82c0ff dd9bf2 72d8e4 ffffff"  # their bright forms
).split()
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)


def indexed(index: int) -> RGB:
    """Colour `index` of the 256: sixteen named ones, then xterm's cube and grey ramp."""
    if index < 16:
        red, green, blue = bytes.fromhex(_NAMED[index])
        return red, green, blue
    if index < 232:
        cube = index - 16
        return _CUBE_LEVELS[cube // 36], _CUBE_LEVELS[cube // 6 % 6], _CUBE_LEVELS[cube % 6]
    grey = 8 + 10 * (index - 232)
    return grey, grey, grey
