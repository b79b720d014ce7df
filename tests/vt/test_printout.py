"""The printout of a command, with no terminal."""

from hypothesis import given
from hypothesis import strategies as st

from repldrive.vt.emulator import Emulator
from repldrive.vt.printout import Printout

ROWS, COLUMNS = 12, 30
TEXTS = ["a", "word ", "中", "e\u0301", "\t", " ", "x" * 45, "\r\n", "\n"]
MOVES = ["\r", "\b", *(f"\x1b[{n}{final}" for n in ("", "2", "999") for final in "ABCDEFGHJKLMPX@dsu")]
OTHERS = [
    "\x1b7",
    "\x1b8",
    "\x1bc",
    "\x1b[?1049h",
    "\x1b[?1049l",
    "\x1b]0;t\a",
    "\x1bP",
    "\x1b\\",
    "\x1b",
    "\x1b[6n",
    "\0",
]


def printed(pieces):
    emulator = Emulator(rows=ROWS, cols=COLUMNS, history=0)
    printout = Printout(emulator.screen)
    emulator.on_text = printout.add
    for piece in pieces:
        emulator.feed(piece)
        printout.text()  # which makes it work through what it has
    return printout.text(), emulator.screen


@given(st.lists(st.sampled_from([*TEXTS, "\x1b[31m", "\x1b[m", "\u200d", "\0"])))
def test_plain_text_is_kept_whole(parts):
    kept = "".join(part for part in parts if part[0] != "\x1b").replace("\r\n", "\n")
    assert printed([b"\r", "".join(parts).encode()])[0] == kept


@given(st.lists(st.sampled_from(TEXTS + MOVES + OTHERS), max_size=40))
def test_how_the_bytes_are_split_does_not_matter(parts):
    data = "".join(parts).encode() + b"\x1b]133;D\a"
    assert printed([data])[0] == printed(bytes([byte]) for byte in data)[0]


@given(
    st.lists(st.tuples(st.integers(1, 5), st.sampled_from(["", "\x1b[K", "\x1b[2K"]), st.text("ab 中", max_size=12)))
)
def test_lines_that_are_redrawn_end_as_the_screen_shows_them(redraws):
    data = "one\r\n" * 5 + "".join(f"\x1b[{up}A{erase}{text}\r\x1b[{up}B" for up, erase, text in redraws)
    text, screen = printed([data.encode()])
    assert [line.rstrip() for line in text.split("\n")] == [row.text.rstrip() for row in screen.rows[:6]]
