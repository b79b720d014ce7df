"""Gives the answers to a program's queries to the program that asked, and keeps them out of the next command.

To a terminal an answer is input like any other. If the asker does not read it, as after `cat` of a binary file, the
shell does, and `echo` becomes `1Recho`. So an answer is held while nothing can read it, and dropped once a prompt has
followed its query. Behind ssh, and for an asker that turns the terminal raw and then leaves, that cannot be known in
time. There the line is cleared afterwards.
"""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass

from repldrive.constants import READY_POLL_INTERVAL
from repldrive.engine.detect.boundaries import Boundaries
from repldrive.engine.io.keyboard import CLEAR_LINE, MAX_QUEUED_REPLIES, Keyboard
from repldrive.engine.io.pump import Pump
from repldrive.engine.io.tracer import Tracer
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import FIRST_INTERVAL, INTERVAL_GROWTH
from repldrive.process.interface import Activity, Process, TerminalView
from repldrive.programs.hook import Hook
from repldrive.vt.screen import Position, Screen

#: Characters of the latest answers that are kept, to be recognised on a line.
KEPT = 1024

# Of an answer, with or without its terminator.
_LAST_CHARACTER = re.compile(r"[!-~](?=\^[\[G]|\Z)")
_AS_ECHOED = str.maketrans({"\x1b": "^[", "\a": "^G"})


@dataclass
class _Held:
    text: str
    asked_at: Position
    #: The terminal has been gathering lines since, so the asker was no line editor.
    saw_canonical: bool = False


class Replies:
    def __init__(
        self,
        process: Process,
        screen: Screen,
        pump: Pump,
        keyboard: Keyboard,
        boundaries: Boundaries,
        hook: Hook,
        tracer: Tracer,
    ) -> None:
        self._process, self._screen, self._pump, self._boundaries = process, screen, pump, boundaries
        self._keyboard, self._typing, self._hook, self._tracer = keyboard, keyboard.typing, hook, tracer
        self._held: list[_Held] = []
        self._held_size = 0
        self._held_at = 0.0
        self._entered_when_asked: object = None
        self._timer: asyncio.TimerHandle | None = None
        self._given = ""
        self._given_at = 0.0
        self._bells_before = 0
        self._cleared: object = None
        #: Seconds for which the last answer was seen to lie unread; None once its asker has been seen to read.
        self._unread_for: float | None = None
        self._is_watching = False

    def collect(self) -> None:
        """Takes the answers that the screen has made."""
        answers, self._screen.replies = self._screen.replies, []
        self._entered_when_asked = self._typing.entered
        if not self._held:
            self._held_at, self._held_size = clock.now(), 0
        for text, position in answers:
            self._held_size += len(text)
            if self._held_size <= MAX_QUEUED_REPLIES:
                self._held.append(_Held(text, position))
        self._tend(FIRST_INTERVAL)

    def drop(self) -> None:
        """Whoever asked has ended."""
        self._screen.replies.clear()
        self._held.clear()
        self._is_watching = False

    def is_awaited(self, terminal: TerminalView) -> bool:
        """An answer is about to be given. fish loses what is typed while it waits for one."""
        return bool(self._held) and terminal.canonical is False

    def has_reached_prompt(self, terminal: TerminalView) -> bool:
        """Ctrl-U may not undo that: dash has taken the text already, and an editor may have changed its mode."""
        if terminal.may_be_relay:  # all that shows from afar is that the editor did not like it
            return self._screen.bells > self._bells_before
        return self._unread_for is not None and bool(terminal.canonical or self._unread_for >= timing.SHORT_PAUSE)

    def _tend(self, interval: float) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._is_watching:
            self._see_if_read()
        if self._held:
            self._give_if_wanted()
            interval = interval if self._held else FIRST_INTERVAL  # whether it is read shows at once, or never
        if self._held or self._is_watching:
            following = min(interval * INTERVAL_GROWTH, READY_POLL_INTERVAL)
            self._timer = asyncio.get_running_loop().call_later(interval, self._tend, following)

    def _see_if_read(self) -> None:
        terminal = self._process.view()
        if terminal.canonical:  # too late to tell: a shell may be what has read it
            self._is_watching = False
        elif terminal.unread and self._typing.has_just_replied:
            self._unread_for = clock.now() - self._given_at
        else:
            self._is_watching, self._unread_for = False, None

    def _give_if_wanted(self) -> None:
        # The kernel is asked first, so that all which the program wrote before it came to this state is seen below.
        terminal, now = self._process.view(), clock.now()
        if terminal.canonical:  # an answer has no newline, so it cannot be read yet
            if self._typing.entered is not self._entered_when_asked:
                self._held.clear()
            for held in self._held:
                held.saw_canonical = True
            self._held_at = now
            return
        if terminal.canonical is not None:
            is_unsettled = self._pump.has_backlog or self._process.has_output() or terminal.activity is Activity.WORKING
            if is_unsettled and now - self._held_at < timing.SETTLE:  # a program that only peeks is never seen to read
                return
        text = "".join(held.text for held in self._held if not self._is_unwanted(held, terminal))
        self._held.clear()
        if text:
            earlier = self._given if self._typing.has_just_replied else ""
            self._given = (earlier + text.translate(_AS_ECHOED))[-KEPT:]
            self._bells_before = self._bells_before if earlier else self._screen.bells
            self._is_watching = terminal.activity in (Activity.WORKING, Activity.UNKNOWN)
            self._given_at, self._unread_for = now, 0.0 if self._is_watching else None
            self._keyboard.reply(text.encode())

    def _is_unwanted(self, held: _Held, terminal: TerminalView) -> bool:
        """An editor that asks for itself, as prompt_toolkit does, also draws its prompt without waiting."""
        has_moved_on = self._screen.position() != held.asked_at
        is_left_behind = held.saw_canonical or has_moved_on
        is_readline = terminal.line_editor and not self._screen.on_alternate
        if is_readline or (self._hook.asks_for_cursor and is_left_behind and self._is_shell_alone()):
            return is_left_behind
        prompt = self._typing.usual_prompt or ""
        if not (has_moved_on and prompt.strip() and self._before_cursor().endswith(prompt)):
            return False
        is_above_editor = held.asked_at.line < self._boundaries.edit_line and not self._screen.cursor.hidden
        return held.saw_canonical or is_above_editor

    def _is_shell_alone(self) -> bool:
        return self._tracer.look_up("is the shell alone", lambda: len(self._process.command_lines()) <= 1)

    def screen_changed(self) -> None:
        """With an answer typed after it, a prompt would not be recognised, and nothing would come to clear it."""
        if not self._typing.has_just_replied or self._screen.on_alternate or self._typing.draft:
            return
        row, prompt = self._before_cursor(), self._typing.usual_prompt or ""
        if row[-1:] not in _LAST_CHARACTER.findall(self._given) or self._cleared == (self._given_at, row):
            return
        if prompt.strip() and prompt in row:
            typed = row.rpartition(prompt)[2]
        else:
            typed = row.rpartition(" ")[2] if self._process.view(activity=False).line_editor else ""
        given = iter(self._given)
        if typed and all(character in given for character in typed):  # an editor swallows parts of a sequence
            self._cleared, self._unread_for = (self._given_at, row), None
            self._keyboard.reply(CLEAR_LINE.encode())

    def _before_cursor(self) -> str:
        screen = self._screen
        return screen.rows[screen.cursor.y].text_before(screen.cursor.x)
