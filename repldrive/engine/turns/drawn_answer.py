"""Reads an agent's answer off the screen: the last message between the prompt's echo and the input box."""

from __future__ import annotations

import textwrap

from wcwidth import wcswidth

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.text.echo import is_prompt_row, repainted_echo, squash
from repldrive.engine.text.patterns import last_match, message_of, search
from repldrive.engine.text.transcript import live_lines, past_lines
from repldrive.engine.turns.turn import Command, Drawn, Turn
from repldrive.vt.screen import Screen

#: Rows at the top of the screen that an agent may keep for a heading, such as the prompt that it is answering.
HEADING_ROWS = 3
#: Rows above the input box that an answer may leave free, and still fill the screen.
SPARE_ROWS = 10
#: Characters by which a prompt's echo is known; that may stand before or after it; and that a row can hold.
ECHO_PROBE = 24
ECHO_SLACK = 12
MAX_ROW = 1000


def on_screen(screen: Screen, turn: Turn, verdict: Verdict) -> Drawn:
    profile, command = turn.profile, turn.command
    assert command
    rows = _above_box("\n".join(_transcript(screen, command, verdict)), verdict)
    if command.later and not command.drawn:
        is_later = [
            is_echo and is_prompt_row(row)
            for row, is_echo in zip(rows, repainted_echo(rows, command.later[:1]), strict=True)
        ]
        if not any(is_later):
            return Drawn("", None, True, is_certain=True, is_lost=True)
        rows = rows[: len(rows) - 1 - is_later[::-1].index(True)]
    is_echo = (_loose_echo(rows, command) if verdict.seen.undescribed else None) or repainted_echo(rows, command.typed)
    first = len(rows) - is_echo[::-1].index(True) if any(is_echo) else _first_new_row(rows, command, verdict)
    shown = "\n".join(row for row in rows[first:] if not search(profile.not_answer, row))
    error = None
    failure, start = last_match(profile.error, shown), last_match(profile.answer_start, shown)
    if failure and (not start or failure.start() >= start.start()):
        error, shown = " ".join(message_of(failure).split()), shown[: failure.start()]
        start = last_match(profile.answer_start, shown)
    if start:
        shown = " " * wcswidth(start[0]) + shown[start.end() :]
    elif not any(is_echo) and search(profile.signature, shown) and search(profile.reads_as_command, turn.text):
        shown = ""  # it has begun afresh, with its banner
    text = textwrap.dedent(shown).strip("\n")
    fills_screen = first <= HEADING_ROWS and text.count("\n") + 1 >= max(len(rows) - SPARE_ROWS, len(rows) // 2)
    return Drawn(
        text, error, fills_screen and not start, is_certain=bool(start or error or fills_screen or any(is_echo))
    )


def _loose_echo(rows: list[str], command: Command) -> list[bool] | None:
    """An unknown agent may put anything short around a prompt, such as "You:" or the time."""
    sent = squash(command.typed[0].text) if command.typed else ""
    opening = squash(command.typed[0].text.strip().partition("\n")[0])[:ECHO_PROBE] if sent else ""

    def opens_it(row: str) -> bool:
        before, found, after = squash(row).partition(opening)
        return (
            bool(found)
            and len(before) <= ECHO_SLACK
            and (found + after)[: max(len(found + after) - ECHO_SLACK, 0)] in sent
        )

    starts = [y for y, row in enumerate(rows) if opening and opens_it(row)]
    if not starts:
        return None
    # The answer may quote it. Then the first that is new is the echo.
    earlier = sum(map(opens_it, command.screen))
    start = end = starts[earlier] if earlier < len(starts) else starts[-1]
    left = sent[max(at for at in range(len(sent[:MAX_ROW]) + 1) if sent[:at] in squash(rows[start])) :]
    for y in range(start + 1, len(rows)):
        shown = squash(rows[y].lstrip(" │┃▌>"))
        if not (left and left.startswith(shown)):
            break
        left, end = left[len(shown) :], y
    return [start <= y <= end for y in range(len(rows))]


def _transcript(screen: Screen, command: Command, verdict: Verdict) -> list[str]:
    if screen.on_alternate:
        return [_without_scroll_bar(row, screen.columns).rstrip(" ") for row in verdict.seen.page.lines]
    cleared_version, top = screen.cleared
    first = top if cleared_version > command.mark.version else command.mark.line - screen.lines
    return [line.text.rstrip(" ") for line in past_lines(screen, first, screen.history.end) + live_lines(screen)]


def _without_scroll_bar(row: str, columns: int) -> str:
    return row[:-1] if row.endswith((" ┃", " │", " █")) and wcswidth(row) >= columns - 1 else row


def _above_box(text: str, verdict: Verdict) -> list[str]:
    text = text.rstrip("\n")
    seen = verdict.seen
    if seen.undescribed and (top := seen.undescribed.box_top) is not None:
        text = "\n".join(text.split("\n")[: top - seen.page.last_y - 1])
    elif box := last_match(verdict.seen.profile.input_box, text):
        text = text[: box.start()]
    elif (dialog := verdict.dialog) and (at := text.rfind(dialog.text.partition("\n")[0])) > 0:
        text = text[: text.rfind("\n", 0, at) + 1]
    elif search(verdict.seen.profile.ready, text.rpartition("\n")[2]):  # a bare prompt stands in for the box
        text = text.rpartition("\n")[0]
    return text.split("\n")


def _first_new_row(rows: list[str], command: Command, verdict: Verdict) -> int:
    """Some commands are not echoed. Then what is new follows the last row that was there before."""
    before = _with_text(_above_box("\n".join(command.screen), verdict), verdict)
    now = _with_text(rows, verdict)
    old, new = list(before.values()), list(now.values())
    for end in range(min(len(new), 2 * len(command.screen)), 0, -1):
        overlap = min(end, len(old))
        skip = HEADING_ROWS if overlap > 2 * HEADING_ROWS else 0
        if overlap and old[-overlap:][skip:] == new[end - overlap : end][skip:]:
            return list(now)[end - 1] + 1
    return 0


def _with_text(rows: list[str], verdict: Verdict) -> dict[int, str]:
    return {y: row for y, row in enumerate(rows) if row and not search(verdict.seen.profile.not_answer, row)}
