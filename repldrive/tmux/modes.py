"""Copy mode and the clock, as modes of a pane."""

from __future__ import annotations

import time

from repldrive.console.copying import drawing
from repldrive.console.copying.mode import CopyMode, Manners
from repldrive.console.copying.text import Text
from repldrive.protocol.panes import CaptureRows, MeasureHistory
from repldrive.tmux import styles
from repldrive.tmux.interaction import Key, PaneMode, Reaction
from repldrive.tmux.model import Pane
from repldrive.tmux.option_table import OPTIONS
from repldrive.tmux.state import State
from repldrive.vt.modes import Mode
from repldrive.vt.styled import pack, unpack

_LOOKS = ("mode-style", "copy-mode-match-style", "copy-mode-current-match-style", "copy-mode-mark-style")


class Copying(PaneMode):
    def __init__(self, pane: Pane, view: CopyMode, source: Pane | None) -> None:
        """With no source it shows what a command has printed."""
        self._pane, self._view, self.source = pane, view, source
        self.name = "copy-mode" if source else "view-mode"
        #: How often the next command is to be repeated.
        self.count = 1
        self.separators = OPTIONS["word-separators"].default

    @property
    def view(self) -> CopyMode:
        options = self._pane.options
        self._view.manners = Manners(options["mode-keys"] == "vi", self.separators, options.is_on("wrap-search"))
        return self._view

    @property
    def key_table(self) -> str:
        return "copy-mode-vi" if self._pane.options["mode-keys"] == "vi" else "copy-mode"

    def draw(self, rows: int, cols: int) -> tuple[list[str], tuple[int, int] | None]:
        view, looks = self.view, drawing.Looks(*(styles.parse(self._pane.options[name]) for name in _LOOKS))
        return drawing.draw(view, looks), (view.cursor.row - view.top, min(view.cursor.col, cols - 1))


class Clock(PaneMode):
    name = "clock-mode"

    def __init__(self, pane: Pane) -> None:
        self._options = pane.options

    def draw(self, rows: int, cols: int) -> tuple[list[str], tuple[int, int] | None]:
        now = time.strftime("%H:%M" if self._options["clock-mode-style"] == "24" else "%I:%M %p")
        style = styles.parse(f"bold,fg={self._options['clock-mode-colour']}")
        return [*[""] * (rows // 2), styles.painted(now.center(cols), style)], None

    def press(self, key: Key) -> Reaction:
        return Reaction(closes=isinstance(key, bytes))


async def _text_of(state: State, source: Pane, pane: Pane) -> Text:
    """On the alternate screen, only that."""
    first = 0 if Mode.ALT_SCREEN in state.screen(source).modes else None
    rows = await state.engine.handle(CaptureRows(source.ref, first, None, True))
    return Text(rows, pane.size.cols) if source is pane and len(rows) >= pane.size.rows else _fitted(_lines(rows), pane)


def _lines(rows: list[tuple[str, bool]]) -> list[str]:
    return "".join(text + "\n" * (not wraps) for text, wraps in rows).rstrip("\n").split("\n")


def _fitted(lines: list[str], pane: Pane) -> Text:
    rows = [(pack(row), row.wrapped) for line in lines for row in unpack(line, pane.size.cols)]
    return Text(rows + [("", False)] * (pane.size.rows - len(rows)), pane.size.cols)


async def copying(state: State, pane: Pane, source: Pane) -> Copying:
    text = await _text_of(state, source, pane)
    row, col = state.screen(pane).cursor if source is pane else (pane.size.rows - 1, 0)
    return Copying(pane, CopyMode(text, pane.size.rows, (min(row, pane.size.rows - 1), col)), source)


def viewing(pane: Pane, output: str) -> Copying:
    view = CopyMode(_fitted([*map(styles.printable, output.splitlines())], pane), pane.size.rows, (0, 0))
    view.scroll_to(0)
    return Copying(pane, view, None)


async def refresh(state: State, pane: Pane) -> None:
    """After a change of size, or when it is asked for."""
    if isinstance(mode := pane.mode, Copying):
        text = mode.view.text
        shown = [(pack(text.row(y)), text.wraps(y)) for y in range(0 if mode.source else text.last + 1)]
        fresh = await _text_of(state, mode.source, pane) if mode.source else _fitted(_lines(shown), pane)
        mode.view.replace_text(fresh, pane.size.rows)


async def history_of(state: State, pane: Pane) -> list[str]:
    """Whole lines of styled text."""
    if not state.ask(MeasureHistory(pane.ref), (0, 0))[0]:
        return []
    rows = await state.engine.handle(CaptureRows(pane.ref, None, -1, True))
    return "".join(text + "\n" * (not wraps) for text, wraps in rows).removesuffix("\n").split("\n")
