"""Types its hook into a shell that has none: one that is nested, behind ssh, or was started in some other way.

One line is typed that sh, fish and csh can all parse. The shell answers with its name, and reads the hook as data. Each
shell gets a nonce of its own, so a mark says which one has the terminal.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TypeVar

from repldrive.engine.detect import shells
from repldrive.engine.detect.boundaries import Shell
from repldrive.engine.detect.rules import CTRL_C_PUT_OFF, MARKS_LOST
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.io.keyboard import CLEAR_LINE
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.turns.turn import Turn
from repldrive.programs import greeting
from repldrive.programs.shell_signs import PLAUSIBLE
from repldrive.vt.keys import encode_paste

T = TypeVar("T")


def is_due(session: Session, verdict: Verdict) -> bool:
    """After a failure it is not, until another program has the terminal or some shell marks a prompt."""
    seen, start = verdict.seen, session.start
    if verdict.is_marked or verdict.wants is not Wants.COMMAND or verdict.is_guess or verdict.has_edited_line:
        return False
    if (start.is_fixed and not start.profile.hooks) or seen.terminal.foreground in (None, session.greeted_in_vain):
        return False
    may_have_text = seen.has_loose_keys and not PLAUSIBLE.search(seen.page.before_cursor)
    is_in_doubt = may_have_text or session.typing.has_unsent_text or verdict.rule in (CTRL_C_PUT_OFF, MARKS_LOST)
    return shells.is_at_unmarked_prompt(seen) and not is_in_doubt


async def before_turn(session: Session, verdict: Verdict, deadline: Deadline) -> bool:
    """True if it was due, so that the verdict is out of date."""
    if not is_due(session, verdict):
        return False
    await Submission(session, "", deadline, turn=Turn("", verdict)).deliver(if_due, verdict)
    return True


async def if_due(submission: Submission, verdict: Verdict) -> None:
    """The keyboard is locked."""
    if is_due(submission.session, verdict):
        await submission.to_the_end(_Adoption(submission.session, verdict).run())


class _Adoption:
    def __init__(self, session: Session, verdict: Verdict) -> None:
        self._session, self._seen = session, verdict.seen
        self._deadline = Deadline(timing.SLOW_START)  # even if the caller's own time runs out

    async def run(self) -> None:
        session = self._session
        session.greeted_in_vain = self._seen.terminal.foreground
        if not (found := session.tracer.look_up("greeting", _new_greeting)):
            return  # the trace is of a release that did not do this
        nonce, line = found
        await session.watchers.until(
            lambda: not session.replies.is_awaited(self._seen.terminal), self._deadline, poll=True
        )
        held = session.curtain.lower()
        try:
            await self._greet(line)
            if name := await self._until(lambda: greeting.answer_in(held, nonce)):
                await self._send_hook(name, nonce)
                first_mark = re.compile(rb"\x1b\]133;[AD];[^\a]*?rd=" + nonce.encode())
                if mark := await self._until(lambda: first_mark.search(held)):
                    session.curtain.lift(mark.start(), self._erasing_prompt())
                else:
                    session.curtain.lift(held.rfind(b"\n") + 1, b"\r\n")
        finally:
            session.curtain.lift()

    async def _greet(self, line: str) -> None:
        session, terminal = self._session, self._seen.terminal
        # A paste is safe from plug-ins that pair quotes or expand words. fish would drop a space that began it.
        keys = encode_paste(line, session.screen.mode) if self._seen.page.takes_paste else line
        keys = CLEAR_LINE * session.typing.has_just_replied + " " + keys
        session.typing.note(None, terminal, enter=True)
        await session.write_aside(keys + ("\n" if terminal.canonical else "\r"), self._deadline)

    async def _send_hook(self, name: str, nonce: str) -> None:
        session, start, terminal = self._session, self._session.start, self._seen.terminal
        profile = start.profile if start.profile.hooks == name else session.programs.load(name)
        hook = session.programs.hook(name)
        assert terminal.foreground
        reader = self._seen.occupant.reader
        session.add_shell(nonce, Shell(profile, hook, terminal.foreground, reader, True, terminal.may_be_relay))
        typed = session.tracer.look_up(
            "hook", lambda: hook.typed(nonce, start.variables, keeps_history=start.keeps_history)
        )
        await session.write_aside(typed or "\n", self._deadline)

    async def _until(self, find: Callable[[], T | None]) -> T | None:
        """None once the shell has been silent for long."""
        session, size = self._session, -1
        while size != session.tracker.output_size and self._deadline.remaining:
            size = session.tracker.output_size
            if found := await session.watchers.until(find, self._deadline.within(timing.LONG_SILENCE)):
                return found
        return None

    def _erasing_prompt(self) -> bytes:
        """So that the new one takes its place. bash and fish ask for pastes on a prompt's first row."""
        seen = self._seen
        rows = seen.page.cursor_line - seen.edit_line if seen.page.takes_paste else 0
        return b"\x1b[?2004l" + b"\x1b[A" * (rows if 0 < rows <= seen.page.cursor_y else 0) + b"\r\x1b[J"


def _new_greeting() -> tuple[str, str]:
    nonce = os.urandom(8).hex()
    return nonce, greeting.line(nonce)
