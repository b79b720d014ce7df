from itertools import pairwise
from unittest import mock
from xml.etree import ElementTree

import pyte
from hypothesis import example, given, settings
from hypothesis import strategies as st

import repldrive as rd
from repldrive.formats import debug, diff, json
from repldrive.formats.snapshot import FORMATS
from repldrive.formats.text import capture
from repldrive.vt import cells, strokes
from repldrive.vt.emulator import STEP
from repldrive.vt.row import text_of
from tests.support import terminal
from tests.vt.strategies import check_invariants, noise, piece, sgr, sizes, state, streams, words


@given(noise, sizes, st.lists(st.integers(0, 300)))
def test_any_split_gives_the_same_state_and_replies(data, size, cuts):
    whole = rd.Terminal(**size)
    replies = whole.feed(data)
    for bounds in (range(len(data) + 1), [0, *sorted(cuts), len(data) + 300]):
        split = rd.Terminal(**size)
        assert b"".join(split.feed(data[start:end]) for start, end in pairwise(bounds)) == replies
        assert state(split) == state(whole)


_line_parts = st.lists(st.one_of(words, words, sgr, st.just("\x1b[K")), max_size=6).map("".join)
_lines = st.builds("{}{}\r\n".format, _line_parts, st.sampled_from(["\x1b[m", ""]))


_tabbed_lines = st.text("ab \t", max_size=5).map("{}\r\n".format)
_blocks = st.one_of(*(st.lists(kind, min_size=1, max_size=5) for kind in (_lines, _lines, _tabbed_lines)))
_wider_sizes = st.fixed_dictionaries({"rows": st.integers(1, 6), "cols": st.integers(1, 26)})


@given(st.lists(piece, max_size=5), _blocks, _wider_sizes, st.sampled_from([0, 7, 5000]))
@example([], ["a\x1b[44mword\x1b[m\r\n"], {"rows": 2, "cols": 2}, 0)
def test_the_fast_path_gives_what_the_plain_one_does(before, lines, size, history):
    block = "".join(lines)
    data = ("".join(before) + block * (2 * STEP // len(block) + 2)).encode()
    plain, fast = (rd.Terminal(**size, history=history) for _ in range(2))
    for _ in range(2):  # the second flood meets the rows that the first one left
        fast.feed(data)
        for start in range(0, len(data), STEP // 2):
            plain.feed(data[start : start + STEP // 2])
        assert state(fast) == state(plain)
        assert capture(fast.screen, history=True, join=True) == capture(plain.screen, history=True, join=True)


_long_run = st.builds("{0}a{1}b{0}{1}{2}{0}{1}{0}{1}{0}{1}{0}c{1}".format, sgr, sgr, words)
_runs = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "\r", "\r", "\r\n", "\x1b[H"]),
    st.lists(st.one_of(words, st.sampled_from("─█яm"), sgr, sgr), min_size=1, max_size=8).map("".join),
    st.sampled_from(["", "\x1b[K"]),
)


@settings(max_examples=400)
@given(st.lists(st.one_of(piece, _runs, _runs, _long_run), max_size=12).map("".join), _wider_sizes)
def test_a_row_that_is_replaced_whole_is_as_if_drawn_by_the_character(text, size):
    plain = rd.Terminal(**size)
    for char in text + "\x1b[b":  # a repeat shows whether each thinks that it has just drawn
        plain.feed(char.encode())
    assert state(terminal(text + "\x1b[b", **size)) == state(plain)


_places = st.sampled_from(["", "0", "2", "99", "2;3", ";4", "3;2;1"])
_moves = st.builds("\x1b[{}{}".format, _places, st.sampled_from("HGdCB"))
_strokes = st.lists(st.one_of(_moves, _moves, st.just("\r"), sgr, words, piece, _runs, _long_run), max_size=25)


@settings(max_examples=400)
@given(_strokes.map("".join), _wider_sizes)
def test_a_stroke_done_at_once_is_as_if_done_step_by_step(text, size):
    quick = terminal(text + "\x1b[b", **size)
    with mock.patch.object(strokes, "_is_ordinary", lambda _: False):
        assert state(quick) == state(terminal(text + "\x1b[b", **size))


@given(st.lists(piece, max_size=8).map("".join), st.sampled_from([25, 12, 2026]), st.sampled_from("hl"), sizes)
def test_a_flag_that_is_switched_alone_is_as_if_in_a_list(before, mode, final, size):
    alone, listed = (terminal(f"{before}\x1b[?{modes}{final}", **size) for modes in (mode, f"{mode};{mode}"))
    assert (state(alone), alone.screen.mode) == (state(listed), listed.screen.mode)


def test_the_characters_that_skip_the_width_table_are_narrow():
    skipping = [char for char in map(chr, range(0x10000)) if cells._is_all_narrow(char)]
    assert "─" in skipping
    assert [char for char in skipping if char.translate(cells._LAYOUT) != char] == []


@given(noise, sizes)
def test_the_text_of_rows_in_bulk_and_the_cursors_position(data, size):
    screen = terminal(data, **size).screen
    assert text_of(screen.rows).split("\n") == [row.text.rstrip(" ") for row in screen.rows]
    rows, line, offset = screen.live_rows, screen.history.end, screen.history.open_length
    for row in rows[: len(rows) - screen.lines + screen.cursor.y]:
        line, offset = (line, offset + len(row.text)) if row.wrapped else (line + 1, 0)
    assert screen.position() == (line, offset + len(screen.rows[screen.cursor.y].text_before(screen.cursor.x)))


@given(st.lists(st.tuples(noise, sizes), min_size=1, max_size=4))
def test_nothing_raises_and_invariants_hold_across_resizes(steps):
    made = rd.Terminal(rows=3, cols=5, history=4)
    for data, size in steps:
        made.feed(data)
        check_invariants(made)
        made.resize(**size)
        check_invariants(made)
    rendered = {format: made.snapshot().render(format) for format in FORMATS}
    assert ElementTree.fromstring(rendered["svg"]).tag.endswith("svg")


@given(st.lists(st.one_of(words, sgr, st.just("\r\n")), max_size=40), st.lists(sizes.filter(lambda s: s["cols"] > 1)))
def test_reflow_loses_no_text(parts, later_sizes):
    made = terminal("".join(parts))
    before = capture(made.screen, history=True, join=True)
    for size in later_sizes:
        made.resize(**size)
    assert capture(made.screen, history=True, join=True).split() == before.split()


@given(streams, sizes.filter(lambda size: size["cols"] > 1))
def test_a_painted_screen_fed_to_a_new_terminal_is_equal(data, size):
    original = terminal(data, **size).snapshot()
    assert terminal(original.render("ansi"), **size).snapshot() == original


@given(noise, sizes)
def test_a_json_snapshot_reads_back_whole(data, size):
    original = terminal(data, **size).snapshot()
    assert json.parse(original.render("json")) == original


@given(streams, sizes.filter(lambda size: size["cols"] > 1))
@example(b'\x1b[1m \x1b[1"qx\x1b[31m ', {"rows": 1, "cols": 5})
def test_a_debug_snapshot_reads_back_without_a_difference(data, size):
    original = terminal(data, **size).snapshot()
    assert diff.diff(diff.Stored(debug.parse(original.render("debug")), True), diff.Stored(original, True)) == ""


# Where pyte is right: short text that never reaches the margin, plain movement, erasing, and the eight colours.
_pyte_knows = st.one_of(
    st.builds("\x1b[{};{}H{}".format, st.integers(0, 7), st.integers(0, 8), st.text("abc", max_size=3)),
    st.builds("\x1b[{}{}".format, st.integers(0, 4), st.sampled_from("ABCDEFGd@P")),
    st.builds("\x1b[m\x1b[{}{}".format, st.integers(0, 2), st.sampled_from("JKX")),
    st.sampled_from(["\r", "\n", "\b", "\t", "\x1bM", "\x1bD", "\x1b[1m", "\x1b[32m", "\x1b[7m", "\x1b[m"]),
)


@given(st.lists(_pyte_knows, max_size=30).map("".join))
def test_stock_pyte_agrees_where_it_is_right(text):
    theirs = pyte.Screen(20, 5)
    pyte.Stream(theirs).feed(text)
    ours = terminal(text, rows=5, cols=20).screen
    assert (ours.display, ours.cursor.x, ours.cursor.y) == (theirs.display, theirs.cursor.x, theirs.cursor.y)
    assert ours.buffer == {y: {x: theirs.buffer[y][x] for x in range(20)} for y in range(5)}
