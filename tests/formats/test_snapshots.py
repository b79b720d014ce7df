import dataclasses
import json
import pickle
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import repldrive as rd
from repldrive.formats import glyphs
from tests.support import terminal

HOSTILE = '\x1b]2;</title><script>\a<b>&amp;"\ufffe\x1b]8;;javascript:x\aj\x1b]8;;https://a/"><x\ah'


def test_text_has_every_row():
    assert terminal("a 中 \r\n", rows=3).snapshot().render("text") == "a 中\n\n\n"


def test_debug():
    assert terminal("\x1b[31mred\x1b[0m\r\n", 4, 20).snapshot().render("debug").split("\n") == [
        "=== TERMINAL 4x20 ===",
        "cursor: row=1 col=0 pending_wrap=false visible=true",
        "modes: AUTO_WRAP | CURSOR_VISIBLE",
        "scroll_region: 0..3",
        'title: ""',
        "scrollback: 0 lines",
        "--- screen ---",
        *(" 0 | red", " 1 |", " 2 |", " 3 |"),
        "--- styles (non-default cells) ---",
        *(f" (0,{x}) fg=Indexed(1)" for x in range(3)),
        "--- damage ---",
        "rows: 0, 1",
        "",
    ]


def test_json_is_versioned():
    document = json.loads(terminal("a\x1b[1;38;2;1;2;3mb", rows=1).snapshot().render("json"))
    assert (document["version"], document["rows"], document["cols"]) == (1, 1, 10)
    assert document["lines"] == [
        {"text": "ab", "runs": [{"text": "a"}, {"text": "b", "style": {"fg": [1, 2, 3], "bold": True}}]}
    ]


@pytest.mark.parametrize("format", ["text", "debug", "json", "ansi", "html", "svg"])
def test_every_format_shows_the_active_screen(format):
    rendered = terminal("hidden\x1b[?1049h\x1b[Hshown").snapshot().render(format)
    assert "shown" in rendered
    assert "hidden" not in rendered


def test_a_childs_text_stays_text_in_html():
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for name, value in attributes if name == "href")

        def handle_data(self, data):
            text.append(data)

    tags, links, text = set(), [], []
    Page().feed(terminal(HOSTILE, cols=40).snapshot().render("html"))
    assert tags <= {"html", "head", "meta", "title", "style", "body", "pre", "span", "i", "a"}
    assert links == ['https://a/"><x']
    assert '<b>&amp;"\ufffdjh' in "".join(text)


def test_a_childs_text_stays_text_in_svg():
    root = ElementTree.fromstring(terminal(HOSTILE, cols=40).snapshot().render("svg"))
    assert {element.tag.rpartition("}")[2] for element in root.iter()} == {
        "svg",
        "title",
        "rect",
        "g",
        "path",
        "text",
        "a",
    }
    assert [element.get("href") for element in root.iter() if element.get("href")] == ['https://a/"><x']


@pytest.mark.parametrize("format", ["html", "svg"])
def test_concealed_text_is_not_in_a_picture(format):
    assert "secret" not in terminal("\x1b[8msecret").snapshot().render(format)


def test_every_box_and_block_character_is_drawn_inside_its_cell_or_left_to_the_font():
    shapes = {chr(code): glyphs.shape(chr(code)) for code in range(0x2500, 0x25A0)}
    assert all(
        0 <= left < right <= 1 and 0 <= top < bottom <= 1 for s in shapes.values() for left, top, right, bottom in s
    )
    assert (shapes["▀"], shapes["▖"], shapes["═"], len(shapes["╭"])) == (((0, 0, 1, 0.5),), ((0, 0.5, 0.5, 1),), (), 2)


def test_a_snapshot_is_immutable_and_pickles():
    made = terminal("\x1b[1m中")
    snapshot = made.snapshot()
    made.feed(b"\r\x1b[mxx")
    snapshot.lines.clear()
    with pytest.raises(dataclasses.FrozenInstanceError):
        snapshot.title = "other"
    assert (snapshot.text, snapshot.cell(0, 0).width, snapshot.cell(0, 1).width) == ("中", 2, 0)
    assert pickle.loads(pickle.dumps(snapshot)) == snapshot != made.snapshot()
    assert snapshot.version < made.snapshot().version


def test_bad_arguments():
    snapshot = terminal("").snapshot()
    for call in (lambda: snapshot.cell(4, 0), lambda: snapshot.render("pdf"), lambda: rd.Terminal().feed("text")):
        with pytest.raises(rd.InputError):
            call()
