"""What can be done in copy mode, by the names of tmux's `send-keys -X`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from repldrive.console.copying import motions
from repldrive.console.copying.mode import CopyMode
from repldrive.console.copying.search import Search
from repldrive.console.copying.selection import Selection
from repldrive.console.copying.text import Point, Text
from repldrive.errors import InputError

#: Repeats of one command, which all run on the engine's loop.
MAX_COUNT = 100_000

_COPYING = re.compile(r"(copy-pipe|copy|pipe|append)(-selection|-line|-end-of-line)?(-no-clear|-and-cancel)?")


class Copied(NamedTuple):
    text: str
    #: "copy", "copy-pipe", "pipe" or "append".
    purpose: str


def run(mode: CopyMode, name: str, argument: str = "", count: int = 1) -> Copied | None:
    if count > MAX_COUNT:
        raise InputError(f"a command of copy mode is repeated at most {MAX_COUNT:,} times")
    if copying := _COPYING.fullmatch(name):
        return _copy(mode, count, *copying.groups())
    bare = name.removesuffix("-and-cancel")
    if not (bare in _REPEATED or name in _ONCE or name in _WITH_ARGUMENT):
        raise InputError(f"unknown copy mode command: {name}")
    if name in _WITH_ARGUMENT:
        if not argument:
            raise InputError(f"{name} needs an argument")
        action: Callable[[CopyMode], object] = partial(_WITH_ARGUMENT[name], argument)
    else:
        action = _REPEATED.get(bare) or _ONCE[name]
    before = mode.cursor
    for _ in range(1 if name in _ONCE else count):
        action(mode)
    if bare != name:
        mode.is_over = not mode.scrolled and (bare != "cursor-down" or mode.cursor.row == before.row)
    if "incremental" not in name:
        mode.search_origin = None
    # As in tmux, a search's marks outlast a motion only with vi's keys.
    if name in _CLEARS_MARKS or not (name.startswith("search-") or mode.manners.is_vi):
        mode.shows_matches = False
    return None


def _copy(mode: CopyMode, count: int, purpose: str, what: str | None, then: str | None) -> Copied:
    if what in ("-line", "-end-of-line"):
        start, end = motions.start_of_line(mode.text, mode.cursor) if what == "-line" else mode.cursor, mode.cursor
        mode.selection = Selection(start)
        mode.selection.extend(motions.end_of_line(mode.text, Point(min(end.row + count - 1, mode.text.last), 0)))
    copied = Copied(mode.selected_text(), purpose)
    mode.is_over |= then == "-and-cancel"
    if then != "-no-clear":
        mode.clear_selection()
        mode.shows_matches = False
    return copied


def _motion(move: Callable[[Text, Point], Point]) -> Callable[[CopyMode], None]:
    return lambda mode: mode.go(move(mode.text, mode.cursor))


def _by_words(move: Callable[[Text, Point, str], Point], *, only_spaces: bool = False) -> Callable[[CopyMode], None]:
    def action(mode: CopyMode) -> None:
        chosen = motions.word_end if move is motions.past_word and mode.manners.is_vi else move
        mode.go(chosen(mode.text, mode.cursor, "" if only_spaces else mode.manners.separators))

    return action


def _right(mode: CopyMode) -> None:
    end = mode.text.cols if mode.selects_rectangle else mode.text.length(mode.cursor.row)
    mode.go(motions.right(mode.text, mode.cursor, end))


def _end_of_line(mode: CopyMode) -> None:
    end = motions.end_of_line(mode.text, mode.cursor)
    mode.go(end._replace(col=mode.text.cols) if mode.selects_rectangle else end)


def _select(mode: CopyMode, selection: Selection) -> None:
    mode.selection, mode.is_rectangle = selection, False
    mode.go(selection.head)


def _select_line(mode: CopyMode) -> None:
    """As in tmux, it grows by rows, even where a line has several."""
    text, at = mode.text, mode.cursor
    line = motions.start_of_line(text, at), motions.end_of_line(text, at)
    mode.go(line[0])
    _select(mode, Selection(at, lambda to: (Point(to.row, 0), Point(to.row, text.length(to.row))), line))


def _select_word(mode: CopyMode) -> None:
    def word(at: Point) -> tuple[Point, Point]:
        first, last = motions.word_around(mode.text, at, mode.manners.separators)
        return first, last._replace(col=last.col + (not mode.manners.is_vi))

    _select(mode, Selection(mode.cursor, word))
    if not mode.manners.is_vi and mode.selection:  # the cursor is now past the word, and must not take the next
        mode.selection.head = mode.cursor


def _set_rectangle(is_on: bool | None, mode: CopyMode) -> None:
    mode.is_rectangle = not mode.is_rectangle if is_on is None else is_on
    mode.go(mode.cursor._replace(col=min(mode.cursor.col, mode.text.length(mode.cursor.row))))


def _jump(char: str, mode: CopyMode, *, is_forward: bool, stops_short: bool) -> None:
    mode.jump = char, is_forward, stops_short
    _jump_again(mode)


def _jump_again(mode: CopyMode, *, reverses: bool = False) -> None:
    if mode.jump:
        char, is_forward, stops_short = mode.jump
        mode.go(motions.jump(mode.text, mode.cursor, char, is_forward=is_forward != reverses, stops_short=stops_short))


def _search(pattern: str, mode: CopyMode, *, is_forward: bool, is_regex: bool) -> None:
    mode.search = Search(pattern, is_regex=is_regex, is_forward=is_forward)
    mode.find()


def _search_as_typed(typed: str, mode: CopyMode, *, is_forward: bool) -> None:
    """The text follows `=` if it was edited, or `+` or `-` for the next match down or up."""
    sign, pattern = typed[0], typed[1:]
    mode.search_origin = mode.search_origin or (mode.top, mode.cursor)
    if not mode.search or pattern != mode.search.pattern:
        mode.top, mode.cursor = mode.search_origin
    mode.shows_matches = False
    if pattern:
        _search(pattern, mode, is_forward={"+": True, "-": False}.get(sign, is_forward), is_regex=False)


def _goto_line(word: str, mode: CopyMode) -> None:
    if not re.fullmatch(r"-?[0-9]{1,10}", word):
        raise InputError(f"invalid line: {word}")
    mode.scroll_to(0 if int(word) < 0 else mode.history_size - int(word))


def _jump_to_mark(mode: CopyMode) -> None:
    if mark := mode.mark:
        mode.mark, mode.top = mode.cursor, min(mark.row, mode.history_size)
        mode.go(mark)


_REPEATED: dict[str, Callable[[CopyMode], object]] = {
    "cursor-left": _motion(motions.left),
    "cursor-right": _right,
    "cursor-up": lambda mode: mode.move_rows(-1),
    "cursor-down": lambda mode: mode.move_rows(1),
    "scroll-up": lambda mode: mode.scroll(-1),
    "scroll-down": lambda mode: mode.scroll(1),
    "page-up": lambda mode: mode.page(-1, is_half=False),
    "page-down": lambda mode: mode.page(1, is_half=False),
    "halfpage-up": lambda mode: mode.page(-1, is_half=True),
    "halfpage-down": lambda mode: mode.page(1, is_half=True),
    "next-word": _by_words(motions.next_word),
    "next-word-end": _by_words(motions.past_word),
    "previous-word": _by_words(motions.previous_word),
    "next-space": _by_words(motions.next_word, only_spaces=True),
    "next-space-end": _by_words(motions.past_word, only_spaces=True),
    "previous-space": _by_words(motions.previous_word, only_spaces=True),
    "next-paragraph": lambda mode: mode.leap(motions.paragraph(mode.text, mode.cursor, 1)),
    "previous-paragraph": lambda mode: mode.leap(motions.paragraph(mode.text, mode.cursor, -1)),
    "next-matching-bracket": _motion(partial(motions.matching_bracket, is_forward=True)),
    "previous-matching-bracket": _motion(partial(motions.matching_bracket, is_forward=False)),
    "jump-again": _jump_again,
    "jump-reverse": partial(_jump_again, reverses=True),
    "search-again": lambda mode: mode.find(),
    "search-reverse": lambda mode: mode.find(reverses=True),
    "other-end": lambda mode: mode.go(mode.selection.turn_round() if mode.selection else mode.cursor),
}
_ONCE: dict[str, Callable[[CopyMode], object]] = {
    "cancel": lambda mode: setattr(mode, "is_over", True),
    "start-of-line": _motion(motions.start_of_line),
    "end-of-line": _end_of_line,
    "back-to-indentation": _motion(motions.indentation),
    "top-line": lambda mode: mode.go(Point(mode.top, 0)),
    "middle-line": lambda mode: mode.go(Point(mode.top + (mode.rows - 1) // 2, 0)),
    "bottom-line": lambda mode: mode.go(Point(mode.top + mode.rows - 1, 0)),
    "history-top": lambda mode: mode.go(Point(0, 0)),
    "history-bottom": lambda mode: mode.go(Point(mode.text.last, mode.text.length(mode.text.last))),
    "begin-selection": lambda mode: setattr(mode, "selection", Selection(mode.cursor)),
    "stop-selection": lambda mode: setattr(mode.selection, "follows_cursor", False) if mode.selection else None,
    "clear-selection": CopyMode.clear_selection,
    "select-line": _select_line,
    "select-word": _select_word,
    "rectangle-on": partial(_set_rectangle, True),
    "rectangle-off": partial(_set_rectangle, False),
    "rectangle-toggle": partial(_set_rectangle, None),
    "set-mark": lambda mode: setattr(mode, "mark", mode.cursor),
    "jump-to-mark": _jump_to_mark,
    "toggle-position": lambda mode: setattr(mode, "shows_position", not mode.shows_position),
}
_WITH_ARGUMENT: dict[str, Callable[[str, CopyMode], object]] = {"goto-line": _goto_line}
for _way, _is_forward in (("forward", True), ("backward", False)):
    _WITH_ARGUMENT |= {
        f"jump-{_way}": partial(_jump, is_forward=_is_forward, stops_short=False),
        f"jump-to-{_way}": partial(_jump, is_forward=_is_forward, stops_short=True),
        f"search-{_way}": partial(_search, is_forward=_is_forward, is_regex=True),
        f"search-{_way}-text": partial(_search, is_forward=_is_forward, is_regex=False),
        f"search-{_way}-incremental": partial(_search_as_typed, is_forward=_is_forward),
    }
_CLEARS_MARKS = {name for name in _ONCE if re.search("select|rectangle|mark", name)}
