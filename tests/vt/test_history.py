"""Scrollback, reflow, and what input may cost."""

import sys
import tracemalloc

import pytest

from repldrive import Cursor
from repldrive.formats.text import capture
from tests.support import terminal


def everything(made, **options):
    return capture(made.screen, history=True, **options)


def test_history_keeps_the_last_lines_and_their_styles():
    made = terminal("".join(f"\x1b[3{n}m{n}\r\n" for n in range(7)), rows=2, history=3)
    assert everything(made) == "3\n4\n5\n6"
    assert everything(made, ansi=True).startswith("\x1b[0;33m3\x1b[0m\n")
    assert made.snapshot().scrollback == 3


@pytest.mark.parametrize(
    ("setup", "kept"), [("\x1b[1;2r", True), ("\x1b[2;4r", False), ("\x1b[?1049h", False)], ids=["top", "inner", "alt"]
)
def test_only_the_top_of_the_main_screen_scrolls_into_history(setup, kept):
    assert bool(terminal(setup + "x\r\n" * 9).snapshot().scrollback) == kept


def test_ed_3_erases_only_the_history():
    assert everything(terminal("1\r\n2\r\n3\x1b[3J", rows=2)) == "2\n3"


def test_a_cleared_screen_does_not_continue_a_line_in_history():
    assert everything(terminal("x" * 25 + "\x1b[H\x1b[2Jnew", rows=2), join=True) == "x" * 10 + "\nnew"


def test_lines_are_wrapped_anew_and_the_cursor_stays_with_its_text():
    made = terminal("one two three\r\n\x1b[1m中文中文\x1b[m>\x1b[2D")
    made.resize(rows=4, cols=5)
    assert (everything(made), made.snapshot().cursor) == (
        "one t\nwo th\nree\n中文\n中文>",
        Cursor(3, 4),
    )
    made.resize(rows=4, cols=20)
    assert made.snapshot().text == "one two three\n中文中文>"
    assert made.snapshot().cell(1, 6).bold


def test_a_taller_screen_takes_lines_back_unless_it_was_cleared():
    made, cleared = terminal("1\r\n2\r\n3\r\n4", rows=2), terminal("1\r\n2\r\n3\r\n4\x1b[H\x1b[2J$", rows=2)
    for each in (made, cleared):
        each.resize(rows=3, cols=10)
    assert (made.snapshot().text, cleared.snapshot().text) == ("2\n3\n4", "$")


def test_the_alternate_screen_is_cut_while_the_main_one_reflows():
    made = terminal("0123456789ab\x1b[?1049h\x1b[Hfullscreen")
    made.resize(rows=4, cols=4)
    assert made.snapshot().text == "full"
    made.feed(b"\x1b[?1049lc")
    assert made.snapshot().text == "0123\n4567\n89ab\nc"


@pytest.mark.parametrize("final", [*"@ABCDEFGILMPSTXZabde", " @", " A", "'}", "'~"])
def test_a_huge_count_costs_no_more_than_a_screenful(final):
    made, calls = terminal("x"), []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        made.feed(f"\x1b[{'9' * 200}{final}".encode())
    finally:
        sys.setprofile(None)
    assert len(calls) < 2000


@pytest.mark.parametrize(
    ("opening", "filler"),
    [("\x1b]0;", "x"), ("\x1bP", "x"), ("\x1b[", "1;"), ("\x1b", " "), ("\x1b", "\0"), ("", "x"), ("", "y\r\n")],
)
def test_endless_input_costs_bounded_memory(opening, filler):
    made = terminal(opening, cols=200, history=10)
    tracemalloc.start()
    try:
        for _ in range(100):
            made.feed(filler.encode() * 10_000)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 300_000
    made.feed(b"\x18\r\nok")
    assert made.snapshot().text.endswith("ok")


def test_a_cell_holds_a_bounded_number_of_marks():
    assert len(terminal("e" + "\u0301" * 1000).snapshot().cell(0, 0).char) == 32
