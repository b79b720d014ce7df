"""Seeded streams of what programs send, for a small screen on which edges are met often."""

ROWS, COLS = 5, 12

_WORDS = ["a", "bc", "word", "0123456789", "xyzxyzxyzxyz", " ", "中", "中文字", "é", "e\u0301", "lqk#"]
_CONTROLS = [
    *"\r\n\b\t\v\f\x0e\x0f",
    "\r\n",
    *(f"\x1b{end}" for end in [*"78DEHMNOnoc", "(0", ")0", "*0", "(A", "(B", "#8"]),
]
_MODES = ["4", "20", "?6", "?7", "?1047", "?1048", "?1049"]
_STYLES = ["", "1", "3", "4", "7", "22", "31", "44", "49", "92", "38;5;200", "48;2;1;2;3"]


def pieces(pick, count):
    """None sets left and right margins, since xterm.js has none."""

    def number():
        return pick.choice(["", "0", "1", "2", "3", "4", "5", "9", "11", "12", "30"])

    kinds = {
        lambda: pick.choice(_WORDS): 8,
        lambda: f"r\x1b[{number()}b": 0.3,  # with no letter before it, REP hangs libvterm
        lambda: pick.choice(_CONTROLS): 4,
        lambda: f"\x1b[{number()}{pick.choice('@ABCDEFGILMPSTXZ`ade')}": 5,
        lambda: f"\x1b[{number()};{number()}{pick.choice('HHfr')}": 3,
        lambda: f"\x1b[{pick.choice(['', '0', '1', '2'])}{pick.choice('JKK')}": 1.5,
        lambda: f"\x1b[{pick.choice(_MODES)}{pick.choice('hl')}": 2,
        lambda: f"\x1b[{pick.choice(_STYLES)}m": 1.5,
        lambda: "\x1b[" + pick.choice(["g", "3g", "!p", "s", "u", '1"q', '0"q', "?J", "?1K", "?2K", "'}", "2'~"]): 1,
    }
    return [kind() for kind in pick.choices(list(kinds), kinds.values(), k=count)]
