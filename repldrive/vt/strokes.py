"""Performs strokes. This is where the time goes when a program draws all over its screen.

On an ordinary screen a stroke's moves are added up, and its text goes into the row in one piece. `_step_by_step` is the
plain way to the same result, and is the one for any other screen.
"""

from __future__ import annotations

import re
from functools import lru_cache

from pyte.modes import IRM

from repldrive.vt import sides
from repldrive.vt.cells import simple_cells
from repldrive.vt.screen import Screen
from repldrive.vt.sequences import OPERATIONS
from repldrive.vt.style import apply_sgr, apply_sgrs
from repldrive.vt.tokenizer import MOVE, Stroke

#: Enough for every position on a large screen.
CACHED_MOVES = 16_384
#: Characters, with their SGR sequences, that are more likely to begin a row than to be all of it.
SHORT_RUN = 40

_ERASES_REST = ("\x1b[K", "\x1b[0K")
_each_move = re.compile(MOVE).findall


def perform(screen: Screen, strokes: list[Stroke]) -> None:
    cursor, is_ordinary, columns, lines = screen.cursor, _is_ordinary(screen), screen.columns, screen.lines
    for moves, sgrs, text, more, control in strokes:
        if not is_ordinary:
            _step_by_step(screen, moves, sgrs + text + more)
        else:
            if moves:
                keeps_x, x, keeps_y, y = _added_up(moves)
                x, y = x + cursor.x if keeps_x else x, y + cursor.y if keeps_y else y
                cursor.x, cursor.y = x if x < columns else columns - 1, y if y < lines else lines - 1
                screen.just_drew = False
            if sgrs:
                cursor.pen, screen.just_drew = apply_sgrs(cursor.pen, sgrs), False
            if not more:
                if text:
                    screen.draw(text)
            elif cursor.x or len(more) < SHORT_RUN or not screen.replace_row(text + more, control in _ERASES_REST):
                _draw_styled(screen, text + more)
            elif control in _ERASES_REST and cursor.pen.bg is None:  # the new row has nothing to erase
                screen.just_drew, control = False, ""
            if not control:
                continue
        if control:
            handler, arguments = OPERATIONS[control]
            handler(screen, *arguments) if is_ordinary else sides.perform(screen, handler, *arguments)
            screen.just_drew = False
        cursor, is_ordinary = screen.cursor, _is_ordinary(screen)


def _is_ordinary(screen: Screen) -> bool:
    return not (screen.margins or screen.sides or screen.translation or IRM in screen.mode)


@lru_cache(CACHED_MOVES)
def _added_up(moves: str) -> tuple[bool, int, bool, int]:
    """For the column and then the row: whether it counts from the cursor, and how far."""
    keeps_x, x, keeps_y, y = True, 0, True, 0
    for move in _each_move(moves):
        first, second, *_ = (int(number or 0) or 1 for number in f"{move[2:-1]};".split(";"))
        match move[-1]:
            case "H":
                keeps_x, x, keeps_y, y = False, second - 1, False, first - 1
            case "G" | "\r":
                keeps_x, x = False, first - 1
            case "d":
                keeps_y, y = False, first - 1
            case "C":
                x += first
            case "B":
                y += first
    return keeps_x, x, keeps_y, y


def _draw_styled(screen: Screen, run: str) -> None:
    cursor = screen.cursor
    cells, *pieces = run.split("\x1b[")
    pen, row = cursor.pen, screen.rows[cursor.y]
    styles = [pen] * len(cells)
    for piece in pieces:
        parameters, _, text = piece.partition("m")
        pen = apply_sgr(pen, parameters)
        cells += text
        styles += [pen] * len(text)
    is_narrow = cells.isascii() or (isinstance(row.cells, str) and simple_cells(cells) == cells)
    if not (cells and is_narrow) or (end := cursor.x + len(cells)) > screen.columns:
        _step_by_step(screen, "", run)
        return
    row.put_styled(cursor.x, cells, styles)
    row.version, row.wrapped = screen.version, row.wrapped and end < screen.columns
    cursor.x, cursor.pen, screen.just_drew = end, pen, text != ""


def _step_by_step(screen: Screen, moves: str, run: str) -> None:
    for move in _each_move(moves):
        handler, arguments = OPERATIONS[move]
        sides.perform(screen, handler, *arguments)
        screen.just_drew = False
    for index, text in enumerate(run.split("\x1b[")):
        if index:
            parameters, _, text = text.partition("m")
            screen.cursor.pen, screen.just_drew = apply_sgr(screen.cursor.pen, parameters), False
        if text:
            sides.draw(screen, text) if screen.sides else screen.draw(text)
