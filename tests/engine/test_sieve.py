from hypothesis import given, settings
from hypothesis import strategies as st

import repldrive as rd
from repldrive.engine.text.search import ScrollingSearch, Sieve
from repldrive.engine.text.transcript import Mark
from repldrive.protocol.requests import Pattern
from tests.vt.strategies import piece, sizes

_chunks = st.lists(st.one_of(piece, st.sampled_from(["a", "word", " ", "中", "\r\n"])), max_size=6).map("".join)
_texts = st.sampled_from(["aa", "aword", "word a", "a\nword", "word\n", "中a", "da", " "])


@settings(max_examples=500)
@given(st.lists(_chunks, max_size=12), _texts, sizes)
def test_a_search_behind_the_sieve_finds_what_it_finds_alone_and_as_soon(chunks, text, size):
    terminal, wanted = rd.Terminal(**size), [Pattern(text, None)]
    alone, sifted = (ScrollingSearch(terminal.screen, wanted, Mark(), []) for _ in range(2))
    sieve = Sieve(terminal.screen, wanted, Mark())
    for chunk in chunks:
        terminal.feed(chunk.encode())
        found = alone.look()
        assert (sifted.look() if sieve.may_find() else None) == found
        if found:
            break


def test_text_that_comes_back_with_the_alternate_screen_is_searched():
    terminal = rd.Terminal()
    terminal.feed(b"\x1b[?47hdone\x1b[?47l")
    terminal.feed(b"later")
    sieve = Sieve(terminal.screen, [Pattern("done", None)], Mark())
    assert [terminal.feed(frame) or sieve.may_find() for frame in (b"", b"\x1b[?47h")] == [False, True]


def test_frames_without_the_word_are_not_searched():
    terminal = rd.Terminal()
    sieve = Sieve(terminal.screen, [Pattern("All done", None)], Mark())
    passed = [terminal.feed(frame) or sieve.may_find() for frame in (b"\r| All", b"\r/ All", b" do", b"ne")]
    assert passed == [False, False, False, True]
