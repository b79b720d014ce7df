"""Terminal input for the property tests, and what must be true of any screen. The fuzzer uses the latter too."""

from hypothesis import strategies as st

from repldrive.formats.text import capture
from repldrive.vt.cells import TAIL, grapheme_cells

_numbers = st.lists(st.sampled_from(["", "0", "1", "2", "3", "5", "9", "99999"]), max_size=2).map(";".join)
_modes = st.sampled_from(
    ["4", "20", "?3", "?5", "?6", "?7", "?25", "?45", "?47", "?69", "?69", "?1047", "?1048", "?1049"]
)
sgr = st.sampled_from(["", "0", "1", "4:3", "7", "31", "44", "49", "38;2;1;2;3"]).map("\x1b[{}m".format)
words = st.sampled_from(["a", "word", " ", "0123456789", "中", "é", "e\u0301", "⚠️", "👩‍👩‍👧", "🇯🇵", "น้ำ"])
#: Graphemes in it are whole; halves of flags that meet by accident could not be painted apart again.
piece = st.one_of(
    words,
    words,
    sgr,
    st.sampled_from([*"\r\n\b\t\x0e\x0f\x18", "\r\n", *("\x1b" + final for final in [*"78DEHMNc", "(0", "(B", "#8"])]),
    st.builds(
        "\x1b[{}{}".format,
        _numbers,
        st.sampled_from([*"@ABCDEFGHIJKLMPSTXZabdegnrsu", " @", "'}", '"q', "!p", "$z", "$v"]),
    ),
    st.sampled_from(["\x1b[?69h\x1b[2;5s", "\x1b[42;2;2$x"]),
    st.builds("\x1b[{}{}".format, _modes, st.sampled_from("hl")),
    st.sampled_from(
        ["\x1b]0;é\a", "\x1b]8;;http://a\x1b\\", "\x1b]8;;\a", "\x1b]11;?\x1b\\", "\x1bPx\x1b\\", "\x1b[?K"]
    ),
)
streams = st.lists(piece, max_size=50).map("".join).map(str.encode)
_fragments = st.sampled_from(["\x1b", "[", "]", "P", "\u200d", "\ufe0f", "🇯", "🏽", "👧", "\u0301"]).map(str.encode)
noise = st.lists(st.one_of(piece.map(str.encode), _fragments, st.binary(max_size=4)), max_size=50).map(b"".join)
sizes = st.fixed_dictionaries({"rows": st.integers(1, 6), "cols": st.integers(1, 12)})


def state(terminal):
    snapshot = terminal.snapshot()
    return snapshot.render("debug"), snapshot.render("json"), capture(terminal.screen, history=True, ansi=True)


def check_invariants(terminal):
    screen = terminal.screen
    assert len(screen.rows) == len(set(map(id, screen.rows))) == screen.lines
    assert 0 <= screen.cursor.y < screen.lines
    assert 0 <= screen.cursor.x <= screen.columns
    assert 0 <= screen.region[0] <= screen.region[1] < screen.lines
    for row in screen.rows:
        assert max(len(row.cells), len(row.styles)) <= screen.columns
        whole = [part for cell in row.cells if cell != TAIL for part in grapheme_cells(cell)]
        assert screen.columns == 1 or list(row.cells) == whole, "a wide character has lost a half"
