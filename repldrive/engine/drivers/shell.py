"""A REPL that has exit codes: from its hook's marks, or else by being asked."""

from __future__ import annotations

import asyncio
import contextlib
import re
from functools import partial

from msgspec.structs import replace

from repldrive.engine.detect.rules import MARKS_LOST
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.repl import ReplDriver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.text.patterns import search
from repldrive.engine.turns.turn import Command, Turn
from repldrive.formats.text import capture
from repldrive.programs import nested
from repldrive.protocol.results import Result
from repldrive.vt.keys import encode_key

_HAS_COMMAND = re.compile(r"(?m)^\s*[^#\s]").search


class ShellDriver(ReplDriver):
    async def prepare(self, text: str, verdict: Verdict, deadline: Deadline) -> bool:
        profile, turns = verdict.seen.profile, self.session.turns
        if verdict.rule == MARKS_LOST:
            await self._reinstall_hook(Turn.aside("", verdict), verdict, deadline)
            return True
        if turns.probed_status and profile.status_reset and not search(profile.status_reader, text):
            await asyncio.shield(self._run_aside(profile.status_reset, verdict))
            turns.probed_status = 0
            return True
        return await super().prepare(text, verdict, deadline)

    def takes_whole_text(self, verdict: Verdict) -> bool:
        seen = verdict.seen
        if verdict.is_marked and not seen.terminal.canonical:
            return seen.page.takes_paste or bool(seen.profile.newline_key)
        return super().takes_whole_text(verdict)

    def keys_for(self, line: str, submission: Submission, verdict: Verdict) -> str:
        session, seen, profile = self.session, verdict.seen, verdict.seen.profile
        if verdict.is_marked and profile.newline_key and profile.tab_key and not seen.page.takes_paste:
            line = line.replace("\n", encode_key(profile.newline_key, session.screen.mode))
            line = line.replace("\t", encode_key(profile.tab_key, session.screen.mode))
        else:
            line = super().keys_for(line, submission, verdict)
        if verdict.is_marked and seen.shell.is_adopted:
            is_bare = not (seen.terminal.canonical or seen.terminal.line_editor or seen.page.takes_paste)
            return line.replace("\t", "\x16\t") if is_bare else line  # Ctrl-V, or the tab would complete
        key = seen.shell.hook.evaluate_key
        if not (key and verdict.is_marked and verdict.wants is Wants.COMMAND) or seen.has_draft:
            return line
        find = partial(nested.keys_before, submission.text, session.start.launch, key, session.programs)
        return (session.tracer.look_up("keys before", find) or "") + line

    async def enter_line(self, submission: Submission, verdict: Verdict, keys: str) -> None:
        session, seen, hook = self.session, verdict.seen, verdict.seen.shell.hook
        if not (verdict.is_marked and hook.reinstall):
            await super().enter_line(submission, verdict, keys)
            return
        while hook.reads_at_once and not keys.isascii() and len(keys.encode()) >= hook.reads_at_once:
            piece, size = keys.encode()[: hook.reads_at_once - 1].decode(errors="ignore"), session.tracker.output_size
            await submission.write(verdict, piece)
            await self._until_echoed(piece, size, submission.deadline.within(timing.SILENCE))
            keys = keys[len(piece) :]
        # After `stty raw`, only a newline ends a line for a shell that has no editor.
        await submission.write(verdict, keys + ("\r" if seen.terminal.canonical is None else "\n"))

    async def _until_echoed(self, piece: str, size_before: int, deadline: Deadline) -> None:
        tracker = self.session.tracker
        await self.session.watchers.until(lambda: tracker.output_size - size_before >= len(piece), deadline)

    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        if verdict.rule != MARKS_LOST:
            await super().collect(turn, verdict, deadline)
            return
        assert turn.command
        self.take_output(turn, turn.command, verdict)
        turn.output = turn.output[: turn.output.rfind("\n") + 1]  # the last line is the new prompt
        await self._reinstall_hook(turn, verdict, deadline)

    def take_output(self, turn: Turn, command: Command, verdict: Verdict) -> None:
        earlier_code = turn.exit_code
        super().take_output(turn, command, verdict)
        if not verdict.is_marked:
            return
        has_run = not command.is_echoed or any(_HAS_COMMAND(typed.text) for typed in command.typed)
        if command.spans and has_run:
            turn.exit_code = command.spans[-1].end.status
        elif not (has_run and command.is_echoed):  # a comment leaves the shell's status as it was
            turn.exit_code = earlier_code or 0
        turn.has_shown_effect |= turn.exit_code is not None

    async def conclude(self, turn: Turn) -> Result:
        verdict, probe = turn.last_verdict, turn.last_verdict.seen.profile.status_probe
        if verdict.is_marked or probe is None or turn is not self.session.turns.current:
            return await super().conclude(turn)
        pane = capture(self.session.screen)
        with contextlib.suppress(ValueError):
            turn.exit_code = self.session.turns.probed_status = int(
                await asyncio.shield(self._run_aside(probe, verdict))
            )
        return replace(await super().conclude(turn), pane=pane)

    async def _reinstall_hook(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        """That command keeps the last status, so it can end the turn in the place of the one that lost the marks."""
        session, text = self.session, verdict.seen.shell.hook.reinstall
        with await session.lock_keyboard(deadline):
            send = session.typing.note(text, verdict.seen.terminal, enter=True)
            session.turns.note_send(send, verdict, is_one_edit=True, turn=turn, is_person=turn.is_persons)
            await session.write(f"{text}\r".encode(), deadline, canonical=True)

    async def _run_aside(self, text: str, verdict: Verdict) -> str:
        """A command of our own. It is no turn of the caller's, and runs even if the caller's time is up."""
        session = self.session
        callers, aside, deadline = session.turns.current, Turn.aside(text, verdict), Deadline(timing.LOADING)
        try:
            await Submission(session, text, deadline, turn=aside).deliver(self.submit)
            ready = await session.until(lambda now: now.wants is Wants.COMMAND, deadline)
        finally:
            if session.turns.current is aside:
                session.turns.current = callers
        if not (ready and aside.command):
            raise session.failure(f"the end of {text!r}, which is for the exit code", deadline)
        return self.cut(aside.command, ready).text
