"""Two independent emulators, and ours, each as a function from a text and a size to a `Picture`."""

import contextlib
import ctypes
import json
import subprocess
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint8, c_uint32, c_void_p
from pathlib import Path
from typing import NamedTuple

from tests.support import need, terminal


class Picture(NamedTuple):
    #: Each is its text, which is empty in a wide character's second half; fg, bg, bold, italic, underline and reverse.
    cells: list
    cursor: tuple

    @property
    def lines(self):
        return ["".join(cell[0] for cell in row).rstrip() for row in self.cells]


def _picture(cells, cursor):
    def comparable(text, fg, bg, *flags):
        fg, bg = (tuple(color) if isinstance(color, list) else color for color in (fg, bg))
        if not text:
            return ("",)
        return (text, bg) if text == " " else (text, fg, bg, *map(bool, flags))

    return Picture([[comparable(*cell) for cell in row] for row in cells], tuple(cursor))


def ours(text, rows, cols):
    screen = terminal(text, rows, cols).screen

    def cell(row, x):
        style = row.style(x)
        return row.cell(x).strip("\0"), style.fg, style.bg, style.bold, style.italic, style.underline, style.reverse

    cells = [[cell(row, x) for x in range(cols)] for row in screen.rows]
    return _picture(cells, (screen.cursor.y, min(screen.cursor.x, cols - 1)))


@contextlib.contextmanager
def xterm_js(folder):
    argv, env = [need("node"), Path(__file__).with_name("xterm.js")], {"NODE_PATH": f"{folder}/node_modules"}
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:

        def draw(text, rows, cols):
            print(json.dumps({"rows": rows, "cols": cols, "text": text}), file=node.stdin, flush=True)
            return _picture(**json.loads(node.stdout.readline()))

        yield draw


class _Position(ctypes.Structure):
    _fields_ = (("row", c_int), ("col", c_int))


class _Cell(ctypes.Structure):
    _fields_ = (("chars", c_uint32 * 6), ("width", c_uint8), ("flags", c_uint32), ("colors", c_uint8 * 4 * 2))

    def described(self):
        codes = [*self.chars, 0]
        text = "" if codes[0] == 0xFFFF_FFFF else "".join(map(chr, codes[: codes.index(0)])) or " "
        fg, bg = (None if kind & 6 else rgb[0] if kind & 1 else tuple(rgb) for kind, *rgb in self.colors)
        return text, fg, bg, *(self.flags & mask for mask in (0x1, 0x8, 0x6, 0x20))


def libvterm(folder):
    library = ctypes.CDLL(f"{folder}/env/lib/libvterm.so")
    for name in ("vterm_new", "vterm_obtain_screen", "vterm_obtain_state"):
        getattr(library, name).restype = c_void_p

    def draw(text, rows, cols):
        made, data = c_void_p(library.vterm_new(rows, cols)), text.encode()
        screen, cursor = c_void_p(library.vterm_obtain_screen(made)), _Position()
        library.vterm_set_utf8(made, 1)
        library.vterm_screen_enable_altscreen(screen, 1)
        library.vterm_screen_reset(screen, 1)
        library.vterm_input_write(made, c_char_p(data), c_size_t(len(data)))
        library.vterm_state_get_cursorpos(c_void_p(library.vterm_obtain_state(made)), byref(cursor))

        def cell(y, x):
            library.vterm_screen_get_cell(screen, _Position(y, x), byref(found := _Cell()))
            return found.described()

        cells = [[cell(y, x) for x in range(cols)] for y in range(rows)]
        library.vterm_free(made)
        return _picture(cells, (cursor.row, cursor.col))

    return draw
