"""A program that scrolls, and prompts for each command. Its output lies between the echo and the next prompt."""

from __future__ import annotations

import contextlib
import re
from collections.abc import AsyncIterator

from repldrive.engine.detect.prompts import TAIL, is_at_prompt
from repldrive.engine.detect.rules import CTRL_C_PUT_OFF, SECOND_PROMPT
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers import cancelling
from repldrive.engine.drivers.driver import Driver, protected
from repldrive.engine.drivers.python_lines import python_lines
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.io.keyboard import CLEAR_LINE
from repldrive.engine.io.tracer import UNDISCLOSED
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.text.echo import squash
from repldrive.engine.text.patterns import search
from repldrive.engine.turns import output
from repldrive.engine.turns.turn import Command, Turn
from repldrive.errors import NotSubmittedError, ReplDriveError
from repldrive.formats.text import capture
from repldrive.process.interface import Activity
from repldrive.protocol.results import Result
from repldrive.vt.keys import PASTE_END, encode_key, encode_paste
from repldrive.vt.modes import Mode

#: Characters that a terminal takes in one write, unless its reader has left much unread.
ONE_WRITE = 256


class ReplDriver(Driver):
    async def prepare(self, text: str, verdict: Verdict, deadline: Deadline) -> bool:
        """A program that has only been silent may still be loading, and its prompt would pass for the turn's output."""

        def may_be_loading(now: Verdict) -> bool:
            return now.is_guess and not (
                now.seen.has_had_input or now.seen.prompt_text or now.seen.quiet_for >= timing.LONG_SILENCE
            )

        if not may_be_loading(verdict):
            return False
        if not await self.session.until(lambda now: not may_be_loading(now), deadline):
            raise self.session.failure("it to show a prompt; nothing was written", deadline)
        return True

    def plan(self, text: str, verdict: Verdict) -> list[str]:
        seen, text = verdict.seen, text.rstrip("\n")
        # With no prompt to wait for between lines, nothing is gained by holding them back.
        if seen.terminal.canonical:
            is_by_line = bool(seen.prompt_text or verdict.is_marked)
        else:  # to an editor that takes no paste, each newline is an Enter
            enters_each = _has_own_editor(verdict) and bool(seen.prompt_text) and not seen.page.takes_paste
            is_by_line = enters_each or self.is_line_editor(verdict)
        # An editor hands a paste over as one text. An unknown REPL may choke on that, or prompt after each line of it.
        is_known = seen.profile.signature or verdict.is_marked
        if "\n" not in text or not is_by_line or (is_known and self.takes_whole_text(verdict)):
            return [text]
        return (python_lines(text) if seen.profile.syntax == "python" else text.split("\n")) or [""]

    # Submitting

    async def submit(self, submission: Submission, verdict: Verdict) -> None:
        verdict = await cancelling.finish_ctrl_c(self.session, verdict, submission.deadline)
        verdict = await self._clear_of_replies(submission, verdict)
        is_canonical = verdict.seen.terminal.canonical
        if submission.settle is not None or not (is_canonical or self.is_line_editor(verdict)):
            await super().submit(submission, verdict)
            return
        text = protected(submission, verdict.seen.profile)
        is_one_write = is_canonical and not self._prompts_for_each_line(submission, verdict)
        steps = (self._to_kernel if is_one_write else self._to_line_editor)(submission, verdict, text)
        is_short = len(text) <= ONE_WRITE and "\n" not in text and not _may_paste_enter(verdict)
        is_short &= text.isascii() or not verdict.seen.shell.hook.reads_at_once
        await (steps if is_short else submission.to_the_end(steps))  # shielding costs a round of the loop

    def is_line_editor(self, verdict: Verdict) -> bool:
        """Such a reader takes a text and its Enter together."""
        seen = verdict.seen
        prompts = [seen.page.before_cursor] if verdict.takes_text and not seen.has_draft else []
        prompts += [seen.prompt_text or ""] * (verdict.is_incomplete or not prompts)
        is_described = any(search(seen.profile.editor_prompt, prompt) for prompt in prompts)
        is_editor = verdict.is_marked or seen.terminal.line_editor or is_described
        return bool(is_editor) and verdict.wants is not Wants.KEYS

    def takes_whole_text(self, verdict: Verdict) -> bool:
        """Whether the line editor can be given several lines as one command."""
        seen = verdict.seen
        is_by_line = seen.terminal.canonical or search(seen.profile.line_by_line, seen.page.before_cursor)
        return seen.page.takes_paste and not is_by_line

    def keys_for(self, line: str, submission: Submission, verdict: Verdict) -> str:
        """What makes the line editor take a line unaltered."""
        seen, modes = verdict.seen, self.session.screen.mode
        if line and Mode.BRACKETED_PASTE in modes and not seen.terminal.canonical:
            line = encode_paste(line, modes)
        elif seen.terminal.line_editor:
            line = line.replace("\t", "\x16\t")  # Ctrl-V, so that the tab is inserted and does not complete
        is_indented = verdict.is_incomplete and seen.page.before_cursor.endswith("  ")
        # The editor's own indentation goes, since the line has its own.
        return CLEAR_LINE * bool(line and is_indented and seen.profile.syntax == "python" and submission.turn) + line

    async def _to_kernel(self, submission: Submission, verdict: Verdict, text: str) -> None:
        submission.note(verdict, text, enter=True)
        await submission.write(verdict, text + "\r")

    async def _to_line_editor(self, submission: Submission, verdict: Verdict, text: str) -> None:
        is_whole, is_answer = self.takes_whole_text(verdict), verdict.wants is Wants.ANSWER
        submission.note(verdict, text, enter=True, is_one_edit=is_whole)
        # Each line runs as it is entered, and meanwhile the terminal is canonical, so each waits for its prompt.
        lines = [text] if is_whole else text.split("\n")
        for count, line in enumerate(lines):
            if count:
                verdict = await submission.next_line(line, count, len(lines), may_answer=is_answer)
            keys = self.keys_for(line, submission, verdict)
            if keys.endswith(PASTE_END) and _may_paste_enter(verdict):
                await self._paste_alone(submission, verdict, keys)
                keys = ""
            async with self._logged_if_shown(line, verdict):
                await self.enter_line(submission, verdict, keys)

    async def enter_line(self, submission: Submission, verdict: Verdict, keys: str) -> None:
        await submission.write(verdict, keys + "\r")

    @contextlib.asynccontextmanager
    async def _logged_if_shown(self, line: str, verdict: Verdict) -> AsyncIterator[None]:
        """An editor that hides an answer, as bash's `read -es` does, has the same modes as one that shows it."""
        session, tail = self.session, squash(line)[-TAIL:]
        if verdict.wants is not Wants.ANSWER or len(tail) < 2:
            yield
            return

        def is_shown() -> bool:
            return squash(session.tracker.page().text).count(tail) > squash(verdict.seen.page.text).count(tail)

        with session.logging_later(line, lambda: line if is_shown() else UNDISCLOSED):
            yield
            await session.watchers.until(is_shown, Deadline(timing.SETTLE))

    async def _paste_alone(self, submission: Submission, verdict: Verdict, paste: str) -> None:
        session = self.session
        await submission.write(verdict, paste)
        size, session.typing.has_unsent_text = session.tracker.output_size, True

        def is_taken() -> bool:
            return session.tracker.output_size > size and not session.process.view().unread

        if not await session.watchers.until(is_taken, submission.deadline.within(timing.LONG_SILENCE), poll=True):
            if session.exited or session.process.view().unread:
                raise submission.not_entered("it did not take the text in time")
        session.typing.has_unsent_text = False

    def _prompts_for_each_line(self, submission: Submission, verdict: Verdict) -> bool:
        """Of a reader with no editor, such as dash. A later line must not be there when an earlier one asks."""
        seen = verdict.seen
        if "\n" not in submission.text or submission.type_ahead or submission.turn:
            return False
        is_seen = seen.profile.continuation or seen.terminal.activity is Activity.READING
        return verdict.wants is Wants.COMMAND and bool(verdict.is_marked or (is_seen and seen.prompt_text))

    async def _clear_of_replies(self, submission: Submission, verdict: Verdict) -> Verdict:
        """The terminal's answer to a query may be on the line, or on its way there."""
        session, seen, deadline = self.session, verdict.seen, submission.deadline
        if not session.typing.has_just_replied or verdict.wants is not Wants.COMMAND or seen.has_draft:
            return verdict
        if seen.profile.cancel_texts and session.replies.has_reached_prompt(seen.terminal):
            await cancelling.press_in_editor(session, verdict, seen.profile.cancel_texts[0], deadline)
            awaited = "it to drop an answer to a query that nobody read"
            return await cancelling.until_it_wants(session, deadline, awaited, Wants.COMMAND)
        was_read = seen.now - session.typing.replied_at > timing.PROMPT_HOLD and not verdict.is_marked
        if was_read and _has_own_editor(verdict) and is_at_prompt(seen) and not seen.page.takes_paste:
            return verdict  # it has asked for itself; and bpython hangs at a needless Ctrl-U
        if seen.profile.clear_key and seen.terminal.canonical is not None:  # a Windows console answers by itself
            submission.preface = encode_key(seen.profile.clear_key, session.screen.mode)
        elif seen.terminal.line_editor and not seen.page.full_screen:
            submission.preface = CLEAR_LINE
        if submission.preface and seen.terminal.may_be_relay and not seen.page.takes_paste:
            # A far kernel rubs out as many cells as it once echoed, wherever those were. The mark is taken after that.
            await submission.write(verdict, "")
            await session.watchers.pause(Deadline(timing.SHORT_PAUSE + 2 * min(session.echo_lag, timing.SETTLE)))
        return verdict

    # The end of a command, and of the turn

    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        command = turn.command
        assert command
        earlier = turn.output
        self.take_output(turn, command, verdict)
        # At the first prompt a blank line does nothing at best, and in a debugger it repeats the last command.
        is_at_first_prompt = verdict.wants is Wants.COMMAND and verdict.seen.prompt_text == turn.prompt
        while is_at_first_prompt and turn.pending and not turn.pending[0].strip():
            turn.pending.popleft()
        if verdict.is_incomplete and not turn.pending:
            if verdict.seen.profile.syntax != "python" or not (command.typed and command.typed[0].text.strip()):
                if cancelled := await self._cancel_incomplete(turn, verdict):
                    raise cancelled
                turn.command, turn.output = command, earlier
                raise blocked(self.session, verdict, "", in_turn=True)
            turn.pending.append("")  # this ends a block

    def close(self, turn: Turn, verdict: Verdict) -> None:
        if turn.command:
            self.take_output(turn, turn.command, verdict)

    def take_output(self, turn: Turn, command: Command, verdict: Verdict) -> None:
        text, truncated, is_echoed = self.cut(command, verdict)
        if not (verdict.is_marked or verdict.is_incomplete or turn.profile.fixed_prompt):
            text = re.sub(r"(?:\A|(?<=\n))\n\Z", "", text)  # many prompts begin with a blank line
        turn.output += text
        turn.truncated |= truncated
        # A program that is known by its prompt reads there, even after `stty -echo`.
        turn.has_shown_effect |= is_echoed or turn.profile.signature is not None
        turn.command, turn.last_verdict, turn.exit_code = None, verdict, None

    def cut(self, command: Command, verdict: Verdict) -> output.Output:
        return output.of_command(self.session.screen, command, verdict, keeps_wraps=self.session.process.keeps_wraps)

    def output_so_far(self, turn: Turn, verdict: Verdict) -> str:
        rest = self.cut(turn.command, verdict).text if turn.command else ""
        return output.tidy(self.session.turns, turn, turn.output + rest, exact=False)

    async def conclude(self, turn: Turn) -> Result:
        turn.output = output.tidy(self.session.turns, turn, turn.output, exact=turn.last_verdict.is_marked)
        return await super().conclude(turn)

    async def after_interrupt(self, verdict: Verdict, had_text: bool, deadline: Deadline) -> None:
        """The command may have ended just as it was interrupted, so that the editor got the signal."""
        if verdict.rule == CTRL_C_PUT_OFF:
            with await self.session.lock_keyboard(deadline):
                await cancelling.finish_ctrl_c(self.session, await self.session.verdict(), deadline)

    async def _cancel_incomplete(self, turn: Turn, verdict: Verdict) -> ReplDriveError | None:
        session, deadline = self.session, Deadline(timing.LOADING)  # even if the caller's own time has run out
        if verdict.rule == SECOND_PROMPT and verdict.seen.profile.continuation:
            return None  # it is not the program that the profile describes, as OCaml with its `# ` is no shell
        pane, so_far, now = capture(session.screen), self.output_so_far(turn, verdict), verdict
        with await session.lock_keyboard(deadline):
            for keys in verdict.seen.profile.cancel_texts or ():
                await cancelling.press_in_editor(session, now, keys, deadline)
                prompts = Wants.COMMAND, Wants.REST_OF_COMMAND, Wants.ANSWER
                now = await cancelling.until_it_wants(session, deadline, "it to drop an incomplete command", *prompts)
                if not now.is_incomplete:
                    message = (
                        f"the command {turn.text[:200]!r} is incomplete: {session.name!r} asked for more of it."
                        " The unfinished part was cancelled, and the session is ready again."
                        " Any whole statement before that part may have run."
                    )
                    session.turns.drop(turn, message)
                    return NotSubmittedError(message, name=session.name, pane=pane, output=so_far)
        return None


def _may_paste_enter(verdict: Verdict) -> bool:
    """Python's own editor, since 3.14, takes all that it reads with the end of a paste for more of the paste."""
    seen = verdict.seen
    return seen.profile.syntax == "python" and seen.page.takes_paste and not seen.terminal.canonical


def _has_own_editor(verdict: Verdict) -> bool:
    """It reads keys here, and shows a cursor, but not by readline."""
    terminal = verdict.seen.terminal
    is_raw_here = terminal.canonical is False and not (terminal.line_editor or terminal.may_be_relay)
    return is_raw_here and verdict.seen.page.cursor_visible
