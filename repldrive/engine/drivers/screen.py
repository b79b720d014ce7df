"""A program that has a screen of its own, such as vim. A turn's output is the rows that it has drawn anew."""

from __future__ import annotations

from difflib import SequenceMatcher

from repldrive.engine.detect import prompts
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.drivers.driver import Driver
from repldrive.engine.drivers.repl import ReplDriver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.text.echo import squash
from repldrive.engine.turns.turn import Command, Turn


class ScreenDriver(Driver):
    async def submit(self, submission: Submission, verdict: Verdict) -> None:
        terminal = verdict.seen.terminal
        if terminal.canonical or (terminal.line_editor and prompts.is_at_prompt(verdict.seen)):
            await ReplDriver(self.session).submit(submission, verdict)  # a command has left the screen switched
        else:
            await super().submit(submission, verdict)

    async def collect(self, turn: Turn, verdict: Verdict, deadline: Deadline) -> None:
        self.close(turn, verdict)

    def close(self, turn: Turn, verdict: Verdict) -> None:
        command = turn.command
        assert command
        rows = self._new_rows(command, verdict)
        turn.output = self.output_so_far(turn, verdict)
        turn.has_shown_effect |= bool(rows) or any(_is_echo(row, command) for row in verdict.seen.page.lines)
        # If nothing of the old screen is left, and no echo either, more may have scrolled past.
        is_all_new = 0 in rows and len(rows) >= len(verdict.seen.page.lines) - 2
        turn.truncated |= is_all_new and bool(command.screen) and not _is_echo(rows[0], command)
        turn.command, turn.last_verdict, turn.exit_code = None, verdict, None

    def output_so_far(self, turn: Turn, verdict: Verdict) -> str:
        command = turn.command
        rows = (
            [row for row in self._new_rows(command, verdict).values() if not _is_echo(row, command)] if command else []
        )
        return (turn.output + "\n".join(rows)).strip("\n")

    def _new_rows(self, command: Command, verdict: Verdict) -> dict[int, str]:
        """By their numbers. A row that has only moved is not new, and neither is the prompt."""
        page = verdict.seen.page
        now = [row.rstrip(" ") for row in page.lines[: page.last_y + 1]]
        prompt_y = page.cursor_y if prompts.is_at_prompt(verdict.seen) else None
        changes = SequenceMatcher(None, command.screen, now, autojunk=False).get_opcodes()
        return {
            y: now[y]
            for kind, _, _, start, end in changes
            if kind != "equal"
            for y in range(start, end)
            if y != prompt_y
        }


def _is_echo(row: str, command: Command) -> bool:
    """The text, behind no more than a prompt."""
    shown = squash(row)
    return any(
        (text := squash(typed.text))
        and shown.endswith(text)
        and len(shown) - len(text) <= max(len(squash(typed.prompt)), 1)
        for typed in command.typed
    )
