"""Draws a window: each pane's screen or mode, and the borders and titles between them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby

from repldrive.console.canvas import Canvas
from repldrive.protocol.results import Frame, SessionRef
from repldrive.tmux import styles
from repldrive.tmux.formats import Scope
from repldrive.tmux.layout.tree import Box
from repldrive.tmux.model import Pane, Target
from repldrive.vt.modes import Mode
from repldrive.vt.style import PLAIN, Style

Frames = Mapping[SessionRef, Frame | str]

#: For each kind of line: the character for each set of neighbours, as bits for up, down, left and right.
LINES = {
    "single": "─│││─┘┐┤─└┌├─┴┬┼",
    "rounded": "─│││─╯╮┤─╰╭├─┴┬┼",
    "double": "═║║║═╝╗╣═╚╔╠═╩╦╬",
    "heavy": "━┃┃┃━┛┓┫━┗┏┣━┻┳╋",
    "simple": "-|||-+++-+++-+++",
    "padded": " " * 16,
}
UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8


def draw(canvas: Canvas, scope: Scope, target: Target, frames: Frames) -> tuple[int, int]:
    """A window that is too large shows the part with the cursor. Returns how far down and right that part begins."""
    window, active = target.window, target.window.active
    scopes = {pane: scope.about(target._replace(pane=pane)) for pane in window.visible_boxes}
    views = {pane: _view(pane, frames.get(pane.ref, ""), scopes[pane]) for pane in scopes}
    cursor = views[active][1]
    row, col = active.box.top + (cursor or (0, 0))[0], active.box.left + (cursor or (0, 0))[1]
    down = max(min(row - canvas.rows + 1, window.size.rows - canvas.rows), 0)
    right = max(min(col - canvas.cols // 2, window.size.cols - canvas.cols), 0) * (col >= canvas.cols)
    for pane, (lines, _) in views.items():
        box, frame = pane.box, frames.get(pane.ref)
        may_be_wider = not isinstance(frame, Frame) or frame.cols > box.cols or pane.mode is not None
        for y, line in enumerate(lines[: box.rows], box.top - down):
            canvas.put(y, box.left - right, line, box.cols, may_be_wider=may_be_wider)
    for y, x, text, width in _borders(target, scopes, canvas):
        canvas.put(y - down, x - right, text, width)
    if cursor and cursor[0] < active.box.rows and cursor[1] < active.box.cols:
        canvas.place_cursor(row - down, col - right)
    if isinstance(frame := frames.get(active.ref), Frame) and not active.mode:
        canvas.modes, canvas.cursor_shape = frame.modes, frame.cursor_shape
    return down, right


def _view(pane: Pane, frame: Frame | str, scope: Scope) -> tuple[list[str], tuple[int, int] | None]:
    rows, cols = pane.size
    if isinstance(frame, str):
        return [styles.printable(frame)], None
    if pane.mode:
        return pane.mode.draw(rows, cols)
    lines, cursor = frame.lines, frame.cursor if Mode.CURSOR_VISIBLE in frame.modes else None
    names = ["window-style", *["window-active-style"] * (pane is pane.window.active)]
    chosen = [scope.expand_or_explain(pane.options[name]) for name in names if pane.options[name] != "default"]
    if (tint := styles.parse(",".join(chosen))) is not PLAIN:
        lines = [styles.tinted(line, tint, cols) for line in lines]
    if pane.died_at is not None and (epitaph := scope.expand_or_explain(pane.options["remain-on-exit-format"])):
        last_words = lines[:rows][1:] if lines[:rows][-1].strip() else lines[:rows][:-1]
        return [*last_words, styles.lay_out(epitaph, PLAIN, cols)[0]], None
    return lines, cursor


def _around(box: Box) -> Iterator[tuple[int, int]]:
    yield from ((y, x) for y in (box.top - 1, box.bottom) for x in range(box.left - 1, box.right + 1))
    yield from ((y, x) for x in (box.left - 1, box.right) for y in range(box.top, box.bottom))


def _borders(target: Target, scopes: dict[Pane, Scope], canvas: Canvas) -> Iterator[tuple[int, int, str, int]]:
    """Each piece's row, column, styled text and width. A window that is too small has one at its edge too."""
    window, options = target.window, target.window.options
    rows, cols = (
        window.size.rows + (window.size.rows < canvas.rows),
        window.size.cols + (window.size.cols < canvas.cols),
    )
    looks: dict[Pane, Style] = {}
    owners: dict[tuple[int, int], Pane] = {}
    for pane in sorted(scopes, key=lambda pane: pane is window.active):
        name = "pane-active-border-style" if pane is window.active else "pane-border-style"
        cells = [(y, x) for y, x in _around(pane.box) if 0 <= y < rows and 0 <= x < cols]
        looks[pane] = styles.parse(scopes[pane].expand_or_explain(pane.options[name])) if cells else PLAIN
        if len(scopes) == 2 and pane is window.active and window.layout.titles == "off":
            # Two panes have one border between them, so half of it shows which is active.
            shared = sorted(cell for cell in cells if cell in owners)
            is_first = pane.box[:2] == (0, 0)
            others = set(shared[len(shared) // 2 :] if is_first else shared[: len(shared) // 2])
            cells = [cell for cell in cells if cell not in others]
        owners |= dict.fromkeys(cells, pane)
    glyphs = LINES.get(options["pane-border-lines"], LINES["single"])

    def glyph(y: int, x: int) -> str:
        near = {UP: (y - 1, x), DOWN: (y + 1, x), LEFT: (y, x - 1), RIGHT: (y, x + 1)}
        return glyphs[sum(bit for bit, cell in near.items() if cell in owners)]

    runs = groupby(enumerate(sorted(owners)), lambda item: (item[1][0], item[1][1] - item[0], owners[item[1]]))
    for (y, _, pane), run in runs:
        columns = [x for _, (_, x) in run]
        yield y, columns[0], styles.painted("".join(glyph(y, x) for x in columns), looks[pane]), len(columns)
    for pane, scope in scopes.items() if window.layout.titles != "off" else ():
        if (width := pane.box.cols - 4) > 0:
            text = scope.expand_or_explain(pane.options["pane-border-format"], dated=True)
            y = pane.box.top - 1 if window.layout.titles == "top" else pane.box.bottom
            yield y, pane.box.left + 2, styles.lay_out(text, looks[pane], width, glyphs[LEFT | RIGHT])[0], width


def frame_around(canvas: Canvas, box: Box, title: str, lines: str, style: Style) -> None:
    """Just outside the box, as for a popup or a menu."""
    glyphs = LINES.get(lines, LINES["single"])
    for y, way, text in ((box.top - 1, DOWN, f"{glyphs[LEFT]}{title}" * bool(title)), (box.bottom, UP, "")):
        middle = styles.lay_out(text, style, box.cols, glyphs[LEFT])[0]
        corners = [styles.painted(glyphs[way | side], style) for side in (RIGHT, LEFT)]
        canvas.put(y, box.left - 1, middle.join(corners), box.cols + 2)
    for y in range(box.top, box.bottom):
        for x in (box.left - 1, box.right):
            canvas.put(y, x, styles.painted(glyphs[UP], style), 1)
