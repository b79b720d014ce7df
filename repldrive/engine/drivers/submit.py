"""Submission: check the phase, write, see the text taken, check again, send one Enter, confirm."""

from __future__ import annotations

from functools import partial

from repldrive import checks
from repldrive.constants import PROMPT_SETTLE
from repldrive.engine.detect import phase
from repldrive.engine.detect.prompts import TAIL
from repldrive.engine.drivers.confirming import confirm, idle_for
from repldrive.engine.drivers.reader import BLOCKED, TAKES_INPUT, ReaderSearch
from repldrive.engine.drivers.text_forms import check_line_limit, is_line_editor, pasted, protected, takes_whole_text
from repldrive.engine.io.keyboard import CLEAR_LINE, Send
from repldrive.engine.io.observer import ECHO_OF_REPLY, Look
from repldrive.engine.operations.interrupting import cancel_line
from repldrive.engine.operations.sending import room_for
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.echo import squash
from repldrive.engine.turns.turn import Turn
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity
from repldrive.programs import nested
from repldrive.protocol.requests import Submit
from repldrive.protocol.results import Phase
from repldrive.vt.keys import PASTE_END, encode_key, encode_paste
from repldrive.vt.modes import Mode

#: Characters that a terminal takes in one write, unless its reader has left much unread.
ONE_WRITE = 256


async def submit(session: Session, request: Submit) -> int:
    deadline = Deadline(request.timeout)
    submission = Submission(
        session, request.text, deadline, settle=request.settle, literal=request.literal, type_ahead=request.type_ahead
    )
    return await submission.run()


class Submission:
    def __init__(
        self,
        session: Session,
        text: str,
        deadline: Deadline,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        turn: Turn | None = None,
        question: str | None = None,
    ) -> None:
        self._call = calls.current()
        self._session = session
        self._text = checks.command("the text", text)
        self._turn = turn
        self._deadline = deadline
        self._settle = settle
        self._literal = literal
        self._type_ahead = type_ahead
        self._reader = ReaderSearch(session, self._text, deadline, type_ahead=type_ahead, turn=turn, question=question)
        #: Keys that go before the text.
        self._preface = ""
        #: Set just before the first byte is written.
        self.send: Send | None = None

    async def run(self, seen: Look | None = None) -> int:
        """`seen` is a look that the caller has just taken."""
        session = self._session
        with await session.hold_keyboard(self._deadline) as hold:
            look = await self._reader.find(seen)
            check_line_limit(session, self._text, look)
            look = await self._clear_of_replies(look)
            text = protected(self._text, look.facts.profile, self._literal)
            if look.facts.terminal.canonical:
                await room_for(session, text.encode(), Deadline(0))
                steps = self._to_line_editor if self._prompts_for_each_line(look) else self._to_line_reader
            else:
                steps = self._to_line_editor if is_line_editor(look) and self._settle is None else self._in_two_steps
            is_short = len(text) <= ONE_WRITE and "\n" not in text
            if is_short and steps != self._in_two_steps and self._settle is None and not _may_paste_enter(look):
                await steps(look, text)
            else:
                # Half a submission would fuse with the next one, so this goes on even if its caller gives up.
                await self._call.shielded(steps(look, text), hold.hand_on())
        assert self.send
        return self.send.mark.encode()

    async def _clear_of_replies(self, look: Look) -> Look:
        """An answer to a query may be on the line, or on its way there."""
        session, facts = self._session, look.facts
        if not session.keyboard.has_just_replied or look.phase is not Phase.READY or facts.has_draft:
            return look
        if facts.profile.cancel_texts and session.replies.has_reached_prompt(facts.terminal):
            return await cancel_line(session, look, facts.profile.cancel_texts[0], self._deadline)
        if facts.profile.clear_key and facts.terminal.canonical is not None:  # a Windows console answers by itself
            self._preface = encode_key(facts.profile.clear_key, session.screen.mode)
        elif facts.terminal.line_editor and not facts.page.full_screen:
            self._preface = CLEAR_LINE
        if self._preface and facts.terminal.is_transparent and not facts.page.takes_paste:
            # A far kernel rubs out as many cells as it once echoed, wherever those were. The mark is taken after that.
            await self._write(look, "")
            await session.watchers.pause(Deadline(ECHO_OF_REPLY + 2 * min(session.echo_lag, PROMPT_SETTLE)))
        return look

    def _prompts_for_each_line(self, look: Look) -> bool:
        """Of a reader with no editor, such as dash. A later line must not be there when an earlier one asks."""
        facts = look.facts
        if "\n" not in self._text or self._type_ahead or self._turn or self._settle is not None:
            return False
        is_seen = look.state.is_marked or facts.profile.continuation or facts.terminal.activity is Activity.READING
        return look.phase is Phase.READY and bool(is_seen and facts.last_prompt)

    def _note(self, look: Look, text: str, *, enter: bool, is_one_edit: bool = False) -> None:
        facts = look.facts
        terminal = facts.terminal._replace(line_editor=is_one_edit)
        ahead = look.phase not in TAKES_INPUT
        early = (ahead or look.state.is_guess) and not (facts.touched or facts.last_prompt)
        self._session.observer.engaged = True
        self.send = self._session.keyboard.note(
            text, terminal, enter=enter, ahead=ahead, early=early, repaints=bool(facts.profile.input_box)
        )
        self._session.turns.note_send(self.send, look, is_one_edit=is_one_edit or "\n" not in text, turn=self._turn)
        if self._turn and len(self._turn.pending) > 1:
            self._session.keyboard.partial = self.send

    async def _write(self, look: Look, text: str) -> None:
        session = self._session
        was_stranded, session.keyboard.stranded = session.keyboard.stranded, True
        text, self._preface = self._preface + text, ""
        await session.write(text.encode(), self._deadline, canonical=look.facts.terminal.canonical)
        session.keyboard.stranded = was_stranded

    # The three kinds of reader

    async def _to_line_reader(self, look: Look, text: str) -> None:
        """The kernel gathers the line, so text and Enter can go together."""
        self._note(look, text, enter=self._settle is None)
        if self._settle is None:
            await self._write(look, text + "\r")
        else:
            await self._write(look, text)
            await self._enter_after(look, self._settle)

    async def _to_line_editor(self, look: Look, text: str) -> None:
        session = self._session
        profile, modes = look.facts.profile, session.screen.mode
        is_whole = takes_whole_text(look)
        self._note(look, text, enter=True, is_one_edit=is_whole)
        # Each line runs as it is entered, and meanwhile the terminal is canonical, so each waits for its prompt.
        lines = [text] if is_whole else text.split("\n")
        is_answer = look.phase is Phase.INPUT and not look.state.is_incomplete
        for count, line in enumerate(lines):
            if count:
                look = await self._next_prompt(line, count, len(lines), may_answer=is_answer)
            if line and Mode.BRACKETED_PASTE in session.screen.mode and not look.facts.terminal.canonical:
                line = encode_paste(line, session.screen.mode)
            elif look.state.is_marked and profile.newline_key and profile.tab_key:
                line = line.replace("\n", encode_key(profile.newline_key, modes))
                line = line.replace("\t", encode_key(profile.tab_key, modes))
            elif look.facts.terminal.line_editor:
                line = line.replace("\t", "\x16\t")  # Ctrl-V, so that the tab is inserted and does not complete
            if line and profile.syntax == "python" and look.state.is_incomplete and self._turn:
                # Ctrl-U removes the editor's own indentation, since the line has its own.
                line = "\x15" * look.facts.page.before_cursor.endswith("  ") + line
            if session.launch and look.state.is_marked and look.phase is Phase.READY and not look.facts.has_draft:
                line = (
                    session.tracer.look_up(
                        "keys before",
                        partial(
                            nested.keys_before, text, session.launch, session.hook.evaluate_key or "", session.programs
                        ),
                    )
                    or ""
                ) + line
            if line.endswith(PASTE_END) and _may_paste_enter(look):
                await self._paste_alone(look, line)
                line = ""
            await self._write(look, line + "\r")

    async def _paste_alone(self, look: Look, paste: str) -> None:
        session = self._session
        await self._write(look, paste)
        size, session.keyboard.stranded = session.observer.output_size, True

        def is_taken() -> bool:
            return session.observer.output_size > size and not session.process.view().unread

        if not await session.watchers.until(is_taken, self._deadline.within(phase.DOUBT), poll=True):
            if session.exited or session.process.view().unread:
                raise self._not_entered("it did not take the text in time")
        session.keyboard.stranded = False

    async def _next_prompt(self, line: str, count: int, total: int, *, may_answer: bool) -> Look:
        session = self._session
        session.keyboard.partial = session.keyboard.entered
        look = await self._reader.find_for_next_line(line, may_answer=may_answer)
        if look is None:
            session.keyboard.partial = None
            state = session.observer.look().state
            message = (
                f"only {count} of {total} lines were submitted to {session.name!r}; then its phase was {state.phase}"
            )
            raise session.error(NotSubmittedError, f"{message} ({state.evidence})")
        session.keyboard.note_next_line(line, look.facts.terminal, ahead=look.phase not in TAKES_INPUT)
        return look

    async def _in_two_steps(self, look: Look, text: str) -> None:
        """Such a program may take an Enter that comes with the text as part of it."""
        session, profile = self._session, look.facts.profile
        self._note(look, text, enter=False)
        if text:
            await self._write(look, pasted(text, profile, session.screen.mode, self._literal))
        session.keyboard.stranded = bool(text)
        pause = self._settle
        if pause is None and text and await self._see_taken(look, text):
            # A profile's pause is for the input box that it describes, and not for whatever else has the keyboard.
            is_described = not profile.input_box or look.facts.box is not None
            pause = (profile if is_described else session.programs.generic).enter_pause
        await self._enter_after(look, pause or 0.0)

    async def _see_taken(self, before: Look, text: str) -> bool:
        """Whether the program showed the text. If it does not, this returns once it has read it and had time to."""
        session = self._session
        tail = squash(text[-8 * TAIL :])[-TAIL:]
        box_before = before.facts.box
        page_before = before.facts.page
        read_at: float | None = None

        def is_shown(look: Look) -> bool:
            if box_before is not None:
                box = look.facts.box
                return box is not None and box != box_before and squash(box).endswith(tail)
            page = look.facts.page
            return not look.facts.terminal.echo and page.text != page_before.text and tail in squash(page.text)

        def is_taken(look: Look) -> bool:
            nonlocal read_at
            terminal, now = look.facts.terminal, clock.now()
            if look.phase in BLOCKED:
                return True
            if terminal.unread:
                read_at = None
                return False
            read_at = read_at or now
            if is_shown(look):
                return True
            if box_before is not None and tail and look.facts.box in (box_before, None):
                return False
            if now - read_at >= phase.SILENCE:
                return True
            # A relay such as ssh reads at once, so a program that has drawn nothing may not have begun to.
            has_drawn = look.facts.page.before_cursor != page_before.before_cursor
            has_read = has_drawn or terminal.activity is Activity.READING
            return has_read and min(now - read_at, look.facts.row_steady_for) >= PROMPT_SETTLE

        look = await session.until_look(is_taken, self._deadline)
        if look is None:
            raise self._not_entered("it did not take the text in time")
        return is_shown(look)

    async def _enter_after(self, before: Look, pause: float) -> None:
        session, keyboard = self._session, self._session.keyboard
        if pause:
            await (idle_for(session, pause) if self._settle is None else session.watchers.pause(Deadline(pause)))
        look = await session.look()
        assert self.send
        if len(self._text) == 1 and not self._turn and _has_moved_on(before, look):  # a question that takes one key
            keyboard.note_enter(self.send)
            keyboard.stranded = False
            return
        # With several lines, a change of modes may only be the first of them running.
        if look.phase is Phase.EXITED or ("\n" not in self._text and _reader_changed(before, look)):
            raise self._not_entered("what was reading it stopped")
        if look.phase in BLOCKED:
            keyboard.stranded = True
            raise blocked(session, look, "It appeared after the text was written, so Enter was not sent.")
        keyboard.note_enter(self.send)
        await session.write(b"\r", self._deadline, canonical=look.facts.terminal.canonical)
        keyboard.stranded = False
        if look.facts.box:
            await confirm(session, self._text, look, self._deadline)

    def _not_entered(self, why: str) -> Exception:
        session = self._session
        if session.exited:
            return session.failure("it to take the text; Enter was not sent", self._deadline)
        return session.error(
            NotSubmittedError, f"the text was written to {session.name!r}, but {why}; Enter was not sent"
        )


def _may_paste_enter(look: Look) -> bool:
    """Python's own editor, since 3.14, takes all that it reads with the end of a paste for more of the paste."""
    facts = look.facts
    return facts.profile.syntax == "python" and facts.page.takes_paste and not facts.terminal.canonical


def _reader_changed(before: Look, after: Look) -> bool:
    old, new = before.facts.terminal, after.facts.terminal
    return before.phase in TAKES_INPUT and (old.canonical, old.foreground) != (new.canonical, new.foreground)


def _has_moved_on(before: Look, after: Look) -> bool:
    old, new = before.facts.page, after.facts.page
    if after.phase is Phase.EXITED or _reader_changed(before, after):
        return True
    asked = old.before_cursor.strip()
    return (
        bool(asked) and not old.full_screen and old.cursor_visible and not new.before_cursor.strip().startswith(asked)
    )
