"""`repldrive ls --watch`: the overview of all sessions, on a person's terminal."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Callable
from typing import NamedTuple

from repldrive.console import layout, overview_text
from repldrive.console.display import ARROWS, USUAL_SIZE, race
from repldrive.console.keystrokes import Keystrokes, Pasted
from repldrive.console.line_editor import LineEditor
from repldrive.console.streams import Console, Size
from repldrive.console.viewer import Options, Viewer
from repldrive.errors import InputError, ReplDriveError
from repldrive.formats import painting
from repldrive.protocol.overview import Moment, Respond, Summary, Survey
from repldrive.protocol.requests import Actor
from repldrive.protocol.results import SessionRef
from repldrive.vt.modes import Mode

#: Seconds between repaints for the sake of the times.
TICK = 1.0
#: Seconds for which a question must have been shown before a key answers it. One that comes sooner was for the last.
READING_TIME = 0.4
#: Options that have a key.
MAX_OPTIONS = 9

HELP = "arrows select  n next that needs you  Enter attach  / filter  q quit"

_STEPS = {b"k": -1, b"j": 1} | {key: down for key, (down, _) in ARROWS.items()}


class _Entry(NamedTuple):
    """The line that is being typed. An answer stays bound to the need that it was begun for."""

    label: str
    editor: LineEditor
    answer: Callable[[str], Respond] | None = None
    is_secret: bool = False


class Watchlist:
    def __init__(self, console: Console) -> None:
        self._console, self._call = console, console.caller(Actor.HUMAN)
        self._painter = painting.Painter()
        self._summaries: dict[str, Summary] = {}
        #: The engine's clock, less ours.
        self._clock_offset = 0.0
        self._selected: str | None = None
        #: The session and the need whose options are on the screen, and since when.
        self._offered: tuple[tuple[str, str] | None, float] = None, 0.0
        self._filter = self._notice = ""
        self._entry: _Entry | None = None
        self._to_attach: SessionRef | None = None

    async def run(self) -> None:
        console = self._console
        if not (console.terminal and console.writes_to_terminal):
            raise InputError("--watch needs a terminal for its input and output; in a script, use events")
        with console.raw(painting.EPILOGUE):
            while True:
                self._painter, self._to_attach = painting.Painter(), None
                await console.write(painting.PROLOGUE)
                await race(self._follow(), self._listen(), self._tick())
                if self._to_attach is None:
                    return
                await self._attach(self._to_attach)

    async def _attach(self, ref: SessionRef) -> None:
        try:
            if await Viewer(self._console, self._call, ref, Options()).show():
                self._notice = f"{ref.name} has exited"
        except ReplDriveError as error:
            self._notice = error.args[0]

    # Out

    async def _follow(self) -> None:
        after: Moment | None = None
        while True:
            overview = await self._call(Survey(after))
            known = self._summaries | {summary.ref.id: summary for summary in overview.changed}
            had_need = {id for id, summary in self._summaries.items() if summary.need}
            self._summaries = {id: known[id] for id in overview.ids}
            is_new_need = any(summary.need and summary.ref.id not in had_need for summary in overview.changed)
            await self._console.write("\a" * bool(after and is_new_need))
            after, self._clock_offset = overview.moment, overview.moment.time - time.monotonic()
            self._selected = self._selected or next((summary.ref.id for summary in self._listed()), None)
            await self._paint()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            await self._paint()

    def _listed(self) -> list[Summary]:
        """Whoever has waited longest for the person comes first."""
        found = [summary for summary in self._summaries.values() if overview_text.matches(summary, self._filter)]
        return sorted(found, key=lambda summary: (not summary.need, summary.since if summary.need else 0))

    def _current(self) -> Summary | None:
        """If it has gone, no other takes its place: the next key was meant for it."""
        return next((summary for summary in self._listed() if summary.ref.id == self._selected), None)

    async def _paint(self) -> None:
        rows, cols = self._console.size if all(self._console.size) else USUAL_SIZE
        listed, current = self._listed(), self._current()
        offered = (current.ref.id, current.need.dialog.id) if current and current.need else None
        if offered != self._offered[0]:
            self._offered = offered, time.monotonic()
        below = self._details(current, max(rows // 2, rows - len(listed) - 2), cols) if current else []
        lines = self._table(listed, current, max(rows - len(below) - 1, 1))
        lines = [*lines, *[""] * (rows - len(lines) - len(below) - 1), *below][: rows - 1]
        lines.append(f"\x1b[7m {layout.one_line(self._bar())}{' ' * cols}")
        fitted = [painting.crop(line, 0, cols) + "\x1b[0m" for line in lines]
        await self._console.write(self._painter.paint(fitted, None, [Mode.BRACKETED_PASTE]))

    def _table(self, listed: list[Summary], current: Summary | None, height: int) -> list[str]:
        heading, *rows = overview_text.table(listed, time.monotonic() + self._clock_offset)
        styled = [
            "\x1b[1;33m" * bool(summary.need) + "\x1b[7m" * (summary is current) + row
            for summary, row in zip(listed, rows, strict=True)
        ]
        top = max(listed.index(current) - height + 2, 0) if current else 0
        return [f"\x1b[1m{heading}", *styled[top : top + height - 1]]

    @staticmethod
    def _details(summary: Summary, height: int, cols: int) -> list[str]:
        need, ways = summary.need, []
        if need and need.how == "option":
            ways = [f"{key}  {option}" for key, option in enumerate(need.dialog.options[:MAX_OPTIONS], 1)]
        elif need:
            ways = ["a  Answer" if need.how in ("text", "secret") else "Enter  Answer it in the terminal"]
        room = max(height - len(ways) - 1, 1)
        rows = (row for text in overview_text.details(summary) for row, _ in layout.wrapped(text, cols))
        if len(shown := [*itertools.islice(rows, room + 1)]) > room:
            shown[room - 1 :] = ["\x1b[1m… There is more. Enter attaches."]
        rule = f"\x1b[2m── {layout.one_line(summary.ref.name)} {'─' * cols}"
        return [rule, *shown, *(f"\x1b[1m{layout.one_line(way)}" for way in ways)]

    def _bar(self) -> str:
        if entry := self._entry:
            return entry.label + ("" if entry.is_secret else f"{entry.editor.before}_{entry.editor.after}")
        count = sum(bool(summary.need) for summary in self._summaries.values())
        calling = f"{count} {'needs' if count == 1 else 'need'} you" * bool(count)
        return self._notice or " | ".join(filter(None, [calling, self._filter and f"/{self._filter}", HELP]))

    # In

    async def _listen(self) -> None:
        keystrokes = Keystrokes()
        async for event in self._console.events():
            if isinstance(event, Size):
                self._painter.forget()
            for key in () if isinstance(event, Size) else keystrokes.split(event):
                self._notice = ""
                if self._entry and isinstance(key, Pasted):
                    self._entry.editor.insert(key.text)
                elif self._entry and isinstance(key, bytes):
                    await self._edit(self._entry, key)
                elif key in (b"q", b"\x03"):
                    return
                elif key == b"\r" and (current := self._current()):
                    self._to_attach = current.ref
                    return
                elif isinstance(key, bytes):
                    await self._press(key)
            await self._paint()

    async def _press(self, key: bytes) -> None:
        listed, current = self._listed(), self._current()
        place = listed.index(current) if current else -1
        if key in _STEPS and listed:
            self._selected = listed[max(min(place + _STEPS[key], len(listed) - 1), 0)].ref.id
        elif key == b"n":
            callers = [summary.ref.id for summary in listed[place + 1 :] + listed[: place + 1] if summary.need]
            self._selected, self._notice = (callers[0], "") if callers else (self._selected, "nothing needs you")
        elif key == b"/":
            self._entry = _Entry("/", LineEditor(self._filter))
        elif key == b"a":
            self._entry = _entry_for(current)
        elif key.isdigit() and current:
            await self._choose(current, int(key))

    async def _choose(self, summary: Summary, number: int) -> None:
        need, (offered, since) = summary.need, self._offered
        if not (need and need.how == "option" and 0 < number <= len(need.dialog.options)):
            return
        if offered != (summary.ref.id, need.dialog.id) or time.monotonic() - since < READING_TIME:
            self._notice = "this question has only just come; nothing was chosen"
        else:
            await self._respond(Respond(summary.ref, need.dialog.id, "option", [need.dialog.options[number - 1]]))

    async def _edit(self, entry: _Entry, key: bytes) -> None:
        ending = entry.editor.press(key)
        self._entry = None if ending else entry
        if entry.label == "/":
            self._filter = "" if ending == "cancel" else entry.editor.text
            self._selected = next((summary.ref.id for summary in self._listed()), self._selected)
        elif ending == "enter" and entry.answer:
            await self._respond(entry.answer(entry.editor.text))

    async def _respond(self, request: Respond) -> None:
        try:
            await self._call(request)
        except ReplDriveError as error:
            self._notice = error.args[0]


def _entry_for(summary: Summary | None) -> _Entry:
    """If the question has just gone, the answer that follows is still taken in, so that none of it is a command."""
    if not (summary and summary.need and summary.need.how in ("text", "secret")):
        return _Entry("No text is asked for here. Enter goes back.", LineEditor(), is_secret=True)
    ref, how, need_id = summary.ref, summary.need.how, summary.need.dialog.id
    label = "Password (not shown): " if how == "secret" else "Answer: "
    return _Entry(label, LineEditor(), lambda text: Respond(ref, need_id, how, [], text), how == "secret")
