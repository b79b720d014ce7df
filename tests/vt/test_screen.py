"""One behaviour a row, on a screen of 4 rows and 10 columns. `\\e` is written as `^`."""

import pyte
import pytest

from tests.support import terminal


def screen(data, **size):
    return terminal(data.replace("^", "\x1b"), **size).snapshot()


FILL = "1\r\n2\r\n3\r\n4"
BLOCK, SIDES = "abcdef\r\nghijkl\r\nmnopqr\r\nstuvwx", "^[?69h^[2;4s"
TEXTS = {
    "a private SGR is ignored": ("^[?4mok^[>4;2m^[>4;?m", "ok"),
    "kitty keyboard requests are ignored": ("^[<uok^[=1;1u^[>5u", "ok"),
    "a colon SGR prints nothing": ("^[4:3mok", "ok"),
    "DCS, APC, PM and screen's title print nothing": ("^P+q544e^\\o^_Gi=1^\\k^kname^\\", "ok"),
    "an OSC may be empty or cancelled": ("^]\aa^]0;x\x18b^]0;x^[mc", "abc"),
    "surplus and huge parameters do no harm": ("^[1;2;3;4Ha^[99999999999999999999Cb^[3K^[4J^[?1r", " a       b"),
    "a control acts from inside a sequence": ("abc^[\b2Dx", "xbc"),
    "text ends a broken sequence and is kept": ("^[1éa", "éa"),
    "C1 code points swallow nothing": ("a\x9db\x90c", "abc"),
    "the last column does not wrap until more comes": ("0123456789\r\nx", "0123456789\nx"),
    "without auto-wrap the last column is overwritten": ("^[?7l0123456789ab", "012345678b"),
    "an erase in a pending wrap keeps the last character": ("0123456789^[Kx", "0123456789\nx"),
    "a tab in a pending wrap keeps the wrap": ("0123456789\tx", "0123456789\nx"),
    "CUU cancels a pending wrap": ("\n0123456789^[Ax", "         x\n0123456789"),
    "reverse wrap": ("^[?45h0123456789a\b\bx", "012345678x\na"),
    "text wraps between side margins": (f"{SIDES}^[1;2H1234567", " 123\n 456\n 7"),
    "text runs into side margins, and then stays": (f"{SIDES}1234567", "1234\n 567"),
    "a line feed scrolls only between side margins": (f"{BLOCK}{SIDES}^[4;3H\n", "ahijef\ngnopkl\nmtuvqr\ns   wx"),
    "outside them it does not scroll": (f"{BLOCK}{SIDES}^[4;6H\n!", "abcdef\nghijkl\nmnopqr\nstuvw!"),
    "IL and DL between side margins": (f"{BLOCK}{SIDES}^[2;2H^[L^[1;3H^[M", "a   ef\nghijkl\nmnopqr\ns   wx"),
    "ICH and DCH stop at the right margin": (
        f"{BLOCK}{SIDES}^[1;2H^[@^[2;2H^[P^[3;6H^[P",
        "a bcef\ngij kl\nmnopqr\nstuvwx",
    ),
    "SU and SD between side margins": (f"{BLOCK}{SIDES}^[2S^[T", "a   ef\ngnopkl\nmtuvqr\ns   wx"),
    "moves stop at side margins": (f"{SIDES}^[1;3H^[9Ca^[2;3H^[9Db^[3;3H\tc^[4;4H\rd", "   a\n b\n   c\n d"),
    "origin mode counts from the left margin": (f"{SIDES}^[?6h^[2;2Ha^[3;9Hb", "\n  a\n   b"),
    "a move cancels a wrap at the right margin": (f"{SIDES}^[1;2H123^[1;4H4", " 124"),
    "without mode 69 the same sequence saves the cursor": ("ab^[2;4scd^[ux", "abxd"),
    "leaving mode 69 drops the margins": (f"{SIDES}^[?69l123456", "123456"),
    "a rectangle is filled": (f"{BLOCK}^[42;2;2;3;8$x", "abcdef\ng*******\nm*******\nstuvwx"),
    "a rectangle is erased": (f"{BLOCK}^[2;2;3;4$z", "abcdef\ng   kl\nm   qr\nstuvwx"),
    "a selective erase of a rectangle spares protected cells": ('a^[1"qb^[0"qc^[${', " b"),
    "a rectangle is copied over itself": (f"{BLOCK}^[1;1;2;3;1;2;2$v", "abcdef\ngabckl\nmghiqr\nstuvwx"),
    "a single shift is for one character": ("^*0^Nqq", "─q"),
    "reverse wrap goes round from the top": ("^[?45h\bx", "\n\n\n         x"),
    "tab stops are reset": ("^[3g^[?5W\tx", "        x"),
    "HPB and VPB do nothing, as in xterm": ("^[3;5H^[2j^[kx", "\n\n    x"),
    "NEL": ("ab^Ec", "ab\nc"),
    "newline mode": ("^[20hab\nc", "ab\nc"),
    "a region scrolls alone": (FILL + "^[2;3r^[3H\nx", "1\n3\nx\n4"),
    "below a region nothing scrolls": (FILL + "^[1;2r^[4H\nx", "1\n2\n3\nx"),
    "reverse index scrolls the region down": (FILL + "^[2;3r^[2H^Mx", "1\nx\n2\n4"),
    "resetting the region homes the cursor": ("^[2;3r^[3H^[rx", "x"),
    "SU and SD": (FILL + "^[2S^[T", "\n3\n4"),
    "IL and DL": (FILL + "^[2H^[2M^[L", "1\n\n4"),
    "origin mode clamps to the region": ("^[2;3r^[?6hx^[9;2Hy", "\nx\n y"),
    "origin mode needs no region": ("^[?6h^[2dx", "\nx"),
    "insert mode": ("abc\r^[4hxy", "xyabc"),
    "ICH, DCH and ECH": ("abcdef\r^[2@^[4G^[2P^[X", "  a ef"),
    "SL, SR, DECIC and DECDC": ("abcd^[2 @^[ A^[3G^['}^[G^['~", "c d"),
    "a saved cursor can be restored twice": ("a^7^[3Hb^8c^8d", "ad\n\nb"),
    "CSI s and u": ("a^[s^[2Hb^[uc", "ac\nb"),
    "each screen has its own saved cursor": ("a^7^[?47h^[3H^7^[?47l^8b", "ab"),
    "the alternate screen starts blank": ("main^[?1049hx^[?1049l^[?1049h^[Hy", "y"),
    "the main screen comes back": ("main\r\n^[?1049hALT^[?1049lx", "main\nx"),
    "tab stops are set and cleared": ("^[3g^[4G^H\r\ta\tb", "   a     b"),
    "CHT, CBT and HPA": ("^[Ia^[2Zb^[4`c", "b  c    a"),
    "line drawing": ("^(0lqk-^(Bq", "┌─┐-q"),
    "shift out, and G2": ("^)0^*Ax\x0ex\x0fx^n#", "x│x£"),
    "a saved cursor holds the character set": ("^(0^7^(B^8q", "─"),
    "REP": ("a^[4b中^[b", "aaaaa中中"),
    "REP needs a character just before it": ("a^[m^[4bb^[b^[b", "abb"),
    "DECBI and DECFI": ("abc\r^6x^[10G^9", "abc"),
    "DECCOLM clears only where it is allowed": ("a^[?3lb^[?40h^[?3hc^[?40l^[?3ld", "cd"),
    "modes are saved and restored": ("^[?7s^[?7l^[?7r0123456789a", "0123456789\na"),
    "a selective erase spares protected cells": ('a^[1"qb^[0"qc^[?2K', " b"),
    "a soft reset keeps the text": ("a^[4h^(0^[!p\rq", "q"),
    "a full reset does not": ("a^[?1049h^cb", "b"),
    "half a wide character is blanked": ("中\rx", "x"),
    "so is the other half": ("中文^[2Gx", " x文"),
    "a wide character wraps whole": ("012345678中", "012345678\n中"),
    "insertion pushes a wide character off whole": ("01234567中\r^[@", " 01234567"),
    "text after VS16 is kept": ("⚠️ after", "⚠️ after"),
    "an emoji that grows wide at the margin wraps": ("012345678⚠️", "012345678\n⚠️"),
    "a mark joins the last column": ("012345678e\u0301x", "012345678e\u0301\nx"),
    "a mark with nothing before it is dropped": ("\u0301a", "a"),
}


@pytest.mark.parametrize(("data", "expected"), TEXTS.values(), ids=TEXTS)
def test_text(data, expected):
    assert screen(data).text == expected


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("中a", ["中", "", "a"]),
        ("e\u0301a", ["e\u0301", "a"]),
        ("⚠a⚠️", ["⚠", "a", "⚠️", ""]),
        ("1️⃣", ["1️⃣", ""]),
        ("👩‍👩‍👧👍🏽", ["👩‍👩‍👧", "", "👍🏽", ""]),
        ("🏳️‍🌈", ["🏳️‍🌈", ""]),
        ("🇯🇵🇫🇷🇦", ["🇯🇵", "", "🇫🇷", "", "🇦"]),
        ("a\u200d👧", ["a\u200d", "👧", ""]),
        ("น้ำที่", ["น้", "ำ", "ที่"]),
        ("हिन्दी", ["ह", "ि", "न्", "द", "ी"]),
        ("\u1112\u1161\u11ab", ["\u1112\u1161\u11ab", ""]),
    ],
)
def test_graphemes(text, cells):
    snapshot = screen(text)
    assert [snapshot.cell(0, x).char for x in range(snapshot.cursor.col)] == cells


@pytest.mark.parametrize(
    ("sgr", "expected"),
    [
        ("1;2;3;5;7;8;9;53", dict.fromkeys("bold dim italic blink reverse hidden strike overline".split(), True)),
        ("1;2;4;22", {"bold": False, "dim": False, "underline": 1}),
        ("21", {"underline": 2}),
        ("4:3;58:5:9", {"underline": 3, "underline_color": 9}),
        ("4;4:0", {"underline": 0}),
        ("31;102", {"fg": 1, "bg": 10}),
        ("38;5;200;48;2;1;2;3;1", {"fg": 200, "bg": (1, 2, 3), "bold": True}),
        ("38:2::1:2:3;48:2:4:5:6", {"fg": (1, 2, 3), "bg": (4, 5, 6)}),
        ("31;38;5;999;38;2;1", {"fg": 1}),
        ("1;31;;42;39", {"bold": False, "fg": None, "bg": 2}),
    ],
)
def test_styles(sgr, expected):
    cell = screen(f"^[{sgr}mx").cell(0, 0)
    assert {name: getattr(cell, name) for name in expected} == expected


@pytest.mark.parametrize("erase", ["^[2J", "^[4H^[K", "^[4;10H^[X", "^[4H\n", "^[4H^[L", "^[4H^[P"])
def test_an_erase_leaves_only_the_background_colour(erase):
    cell = screen("^[1;31;44m" + erase).cell(3, 9)
    assert (cell.bg, cell.fg, cell.bold) == (4, None, False)


def test_a_link_outlasts_a_reset_of_styles():
    snapshot = screen("^]8;id=1;https://example.com/a;b^\\a^[0mb^]8;;\ac")
    assert [snapshot.cell(0, x).link for x in range(3)] == ["https://example.com/a;b"] * 2 + [None]


def test_a_title_may_hold_the_byte_that_ends_strings_in_eight_bit_terminals():
    assert screen("^]0;✳ one\a^[22t^]2;two^\\^[23t").title == "✳ one"


def test_modes_are_tracked():
    assert screen("^[?1000h^[?1002;1004;1006h^[?25l^=").modes == (
        "AUTO_WRAP",
        "APP_KEYPAD",
        "MOUSE_DRAG",
        "FOCUS_EVENTS",
        "MOUSE_SGR",
    )


def test_the_folder_and_shell_marks_are_noted():
    made, marks = terminal(""), []
    made.screen.on_shell_mark = lambda text: marks.append((text, made.screen.position()))
    made.feed(b"\x1b]7;file://host/a%20b\a\r\n$ \x1b]133;B\a\r\n\x1b]133;D;3\a")
    assert made.screen.directory == "/a b"
    assert marks == [("B", (1, 2)), ("D;3", (2, 0))]


@pytest.mark.parametrize(
    ("query", "reply"),
    [
        ("^[c^[0c", "^[?62;22c" * 2),
        ("^[>c", "^[>1;10;0c"),
        ("^[5n", "^[0n"),
        ("0123456789^[6n^[?6n", "^[1;10R^[?1;10R"),
        ("^[2;4r^[?6h^[6n", "^[1;1R"),
        ("^[?2026$p^[?7$p^[?9999$p^[4$p", "^[?2026;2$y^[?7;1$y^[?9999;0$y^[4;2$y"),
        ("^[>0q", "^P>|repldrive^\\"),
        ("^[18t^[16t", "^[8;4;10t^[6;16;8t"),
        ("^]11;?\a^]4;196;?^\\", "^]11;rgb:1616/1818/1d1d\a^]4;196;rgb:ffff/0000/0000^\\"),
        ("^[1;31m^P$qm^\\^P$qz^\\", "^P1$r0;1;31m^\\^P0$r^\\"),
        ("^]7501;?\a^]7501;?^\\", "^]7501;?\a^]7501;?^\\"),
        ("^[?u^[>4;?m^]0;typed\a^[21t^]52;c;?\a", ""),
    ],
)
def test_replies(query, reply):
    assert terminal("").feed(query.replace("^", "\x1b").encode()) == reply.replace("^", "\x1b").encode()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("state=blocked:kind=permission:app=x:msg=aGk", ("blocked", "permission", "x", "hi")),
        ("junk:state=done:kind=auth:new=1", ("done", None, None, "")),
        ("state=clear", None),
        ("state=done:id=task", "unchanged"),
        ("state=napping", "unchanged"),
        ("state=done:msg=!!", "unchanged"),
        ("state=done:title=Gw==", "unchanged"),
        ("state=done:x=" + "x" * 4096, "unchanged"),
        ("state=working\a\x1b]133;A", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_status_reports(body, expected):
    report = terminal(f"\x1b]7501;state=idle\a\x1b]7501;{body}\a").screen.report
    assert (report and report[:4]) == (("idle", None, None, "") if expected == "unchanged" else expected)


def test_pytes_views_are_true_to_its_interface():
    ours = terminal("\x1b[1;31ma中").screen
    assert isinstance(ours, pyte.Screen)
    assert ours.display == ["a中" + " " * 7, *[" " * 10] * 3]
    assert [ours.buffer[0][x].data for x in range(4)] == ["a", "中", "", " "]
    assert (ours.cursor.x, ours.cursor.attrs.fg, ours.buffer[0][0].bold) == (3, "red", True)
