import pytest

import repldrive as rd
from repldrive.vt.keys import encode_click, encode_key, encode_scroll
from repldrive.vt.modes import Mode


@pytest.mark.parametrize(
    ("spellings", "code"),
    [
        (["C-c", "ctrl-c", "Ctrl+C", "^C"], "\x03"),
        (["Enter", "return", "C-m"], "\r"),
        (["Escape", "esc", "C-["], "\x1b"),
        (["BSpace", "backspace"], "\x7f"),
        (["C-Space", "C-@"], "\0"),
        (["M-x", "alt-x"], "\x1bx"),
        (["C-M-a"], "\x1b\x01"),
        (["M-Enter"], "\x1b\r"),
        (["BTab", "shift-tab"], "\x1b[Z"),
        (["NPage", "PageDown", "page-down", "pgdn"], "\x1b[6~"),
        (["DC", "delete"], "\x1b[3~"),
        (["C-Left", "ctrl-arrow-left"], "\x1b[1;5D"),
        (["F1"], "\x1bOP"),
        (["S-F12"], "\x1b[24;2~"),
        (["-"], "-"),
        (["é"], "é"),
    ],
)
def test_keys(spellings, code):
    assert {encode_key(spelling, set()) for spelling in spellings} == {code}


@pytest.mark.parametrize("key", ["", "hello", "C-", "F13", "C-é", "hyper-x"])
def test_an_unknown_key_is_an_error(key):
    with pytest.raises(rd.InputError):
        encode_key(key, set())


def test_the_old_mouse_encoding():
    assert encode_click(0, 100, {Mode.MOUSE_CLICK}) == (b"\x1b[M \x85!", b"\x1b[M#\x85!")
    assert encode_scroll(-1, 0, 0, {Mode.MOUSE_CLICK}) == b"\x1b[M`!!"
    with pytest.raises(rd.InputError, match="cannot reach"):
        encode_click(0, 300, {Mode.MOUSE_CLICK})
