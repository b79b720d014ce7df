"""Gives a password to a reader of hidden input, or to nobody.

A prompt with the echo off is not enough. If nothing reads, the text waits in the terminal, and the shell runs it.
"""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from repldrive import advice
from repldrive.advice import Message
from repldrive.engine.detect import prompts
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.limits import room_for
from repldrive.engine.io.keyboard import CLEAR_LINE
from repldrive.engine.refusals import check_still_meant
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.errors import InputError, NotSubmittedError, ReplDriveError
from repldrive.process.interface import Activity, TerminalView
from repldrive.protocol.requests import SendSecret
from repldrive.protocol.results import Phase

#: Seconds that a prompt must have stood if its reader cannot be seen. One that is only passing has gone by then.
STANDING_TIME = 2.2
#: Seconds in which a reader that is there takes a line, and behind ssh shows that it has. Round trips are added.
TAKING_TIME = 0.6
#: Seconds in which an echo comes, likewise.
ECHO_TIME = 0.1

_MAY_YET_ASK = (Phase.STARTING, Phase.BUSY, Phase.UNKNOWN)


async def send_secret(session: Session, request: SendSecret) -> int:
    return await give(session, request.text, Deadline(request.timeout))


async def give(session: Session, secret: str, deadline: Deadline) -> int:
    if any(char < " " or char == "\x7f" for char in secret):
        raise InputError("the secret has a control character, such as a final newline. Nothing was written.")
    with await session.lock_keyboard(deadline) as lock:
        verdict = await _password_prompt(session, deadline)
        if calls.current().meant_for:
            check_still_meant(session, verdict)
        terminal = await room_for(session, secret.encode() + b"\r", Deadline(0))
        delivery = _Delivery(session, secret, verdict, deadline)
        steps = delivery.as_line() if terminal.canonical else delivery.as_keys()
        await calls.current().shielded(steps, lock.hand_on())  # what was not read is taken back, whoever waits
    return session.typing.last_mark.encode()


async def _password_prompt(session: Session, deadline: Deadline) -> Verdict:
    def has_stopped(verdict: Verdict) -> bool:
        is_unread = verdict.phase is Phase.PASSWORD and verdict.seen.terminal.activity is Activity.WORKING
        would_echo = verdict.wants is Wants.PERHAPS_ANSWER and prompts.asks_for_password(verdict.seen)
        return would_echo or not (is_unread or verdict.phase in _MAY_YET_ASK)

    def has_stood(verdict: Verdict) -> bool:
        age = min(verdict.seen.row_steady_for, verdict.seen.untouched_for)
        return verdict.phase is not Phase.PASSWORD or age >= STANDING_TIME or _is_read(session, verdict.seen.terminal)

    verdict = await session.until(has_stopped, deadline)
    if verdict and not has_stood(verdict):
        verdict = await session.until(has_stood, Deadline(2 * STANDING_TIME))
    if verdict is None or verdict.phase is Phase.EXITED:
        raise session.failure("a password prompt that is being read; nothing was written", deadline)
    if verdict.phase is not Phase.PASSWORD:
        problem = (
            f"{session.name!r} is not at a password prompt, and might show the secret; its phase is {verdict.phase}."
        )
        way_on = "If it is one, describe it with ", advice.PASSWORD_PROFILE, "."
        raise session.error(InputError, Message(problem, " Nothing was written. ", *way_on))
    return verdict


def _is_read(session: Session, terminal: TerminalView) -> bool:
    """The kernel shows a reader, and it is not one that only passes the bytes on."""
    if terminal.activity is Activity.READING or (terminal.activity is Activity.POLLING and not terminal.may_be_relay):
        return True
    return bool(terminal.canonical) and session.process.has_sleeping_reader()


class _Delivery:
    def __init__(self, session: Session, secret: str, verdict: Verdict, deadline: Deadline) -> None:
        self._session = session
        self._secret = secret
        self._terminal = verdict.seen.terminal
        self._question = verdict.seen.page.line_before_cursor
        self._prompt = (verdict.seen.prompt_text or "").lstrip()
        self._deadline = deadline
        self._is_read = _is_read(session, self._terminal)
        self._lag = min(session.echo_lag, TAKING_TIME)

    async def as_line(self) -> None:
        """The kernel gathers it, shows nothing, and can tell whether it has been read."""
        self._session.typing.note(None, self._terminal, enter=True)
        async with contextlib.nullcontext() if self._is_read else self._watching_for_shell():
            await self._write(self._secret + "\r")
            await self._see_read()

    async def as_keys(self) -> None:
        """The program hides the text by itself, or passes it on, as ssh does. Enter waits until that has been seen."""
        session, censor = self._session, self._session.censor
        # The mark is taken first, since a reader of so many keys is done with the last of them.
        send = session.typing.note(None, self._terminal, enter=False)
        try:
            # A prompt that is drawn again is no echo, though it may spell a short secret.
            censor.hold(self._secret, self._question if self._secret in self._question else "")
            await self._write(self._secret)
            await self._see_read()
            await self._see_drawn(ECHO_TIME)
            if censor.has_secret:
                await self._write(CLEAR_LINE)
                await self._see_drawn(TAKING_TIME)  # an editor may draw the secret again before it gets to that key
                raise self._refusal("what reads it does not hide it. It was erased, and Enter was not sent")
            has_masked = censor.has_output
        finally:
            censor.release()
        session.typing.note_enter(send)
        if await self._has_moved_on():
            return
        session.typing.note(None, self._terminal, enter=True)
        is_local = self._terminal.canonical is not None and not self._terminal.may_be_relay
        await (self._write("\r") if self._is_read or is_local or has_masked else self._enter_unseen())

    async def _see_drawn(self, quiet: float) -> None:
        """On a loaded machine an echo comes late, and in pieces. So the program must be seen to rest, where it can."""
        session, began, quiet = self._session, clock.now(), quiet + 2 * self._lag

        def is_resting() -> bool:
            terminal = session.process.view()
            is_at_work = terminal.activity is Activity.WORKING and terminal.modes == self._terminal.modes
            is_quiet = clock.now() - max(session.censor.held_at, began) >= quiet
            return is_quiet and not (is_at_work or session.process.has_output())

        await session.watchers.until(is_resting, Deadline(quiet + STANDING_TIME), poll=True)

    async def _has_moved_on(self) -> bool:
        """A reader of so many keys, such as a PIN's, wants no Enter. It must not reach what the reader has left."""
        session = self._session
        await session.pump.catch_up()
        terminal, row = session.process.view(), session.tracker.page().before_cursor
        is_at_prompt = self._prompt in row and self._prompt not in self._question
        if not (is_at_prompt or session.exited or terminal.modes != self._terminal.modes):
            return False
        if self._secret and row.endswith(self._secret[-1]) and not session.exited:
            await self._write(CLEAR_LINE)
            raise self._refusal("its reader took only a part. The rest was erased, and Enter was not sent")
        return True

    async def _enter_unseen(self) -> None:
        """A reader answers Enter, if only with a new line. Otherwise only Ctrl-C empties the far terminal."""
        session, patience = self._session, Deadline(TAKING_TIME + 3 * self._lag)
        async with self._watching_for_shell():
            await self._write("\r")
            if not (await session.watchers.until(lambda: session.censor.has_output, patience) or session.exited):
                await self._write("\x03")
                raise self._refusal("nothing showed that it was read. Ctrl-C was pressed, so that no shell runs it")

    @contextlib.asynccontextmanager
    async def _watching_for_shell(self) -> AsyncIterator[None]:
        """A prompt that nothing reads may end just as the line arrives. Then the secret shows behind the shell's."""
        session = self._session
        session.censor.hold(self._secret if self._prompt else "", self._prompt)
        try:
            yield
        finally:  # also after taking it back, which the shell may have come before
            await session.watchers.until(partial(self._has_settled, clock.now()), Deadline(TAKING_TIME), poll=True)
            was_run = session.censor.has_secret
            session.censor.release()
            if was_run:
                raise self._refusal("its prompt ended at that very moment, and a shell has run it. Change the secret")

    def _has_settled(self, since: float) -> bool:
        """A shell that is back may be slow to show what it has read, so that gets the whole time."""
        censor = self._session.censor
        if self._session.process.has_output() or (self._prompt and self._prompt in censor.text):
            return False
        return clock.now() - max(censor.held_at, since) >= ECHO_TIME

    async def _see_read(self) -> None:
        session, process = self._session, self._session.process
        patience = TAKING_TIME * (10 if self._is_read else 1)

        def is_decided() -> bool:
            terminal = process.view()
            return not terminal.unread or terminal.modes != self._terminal.modes

        await session.watchers.until(is_decided, Deadline(patience), poll=True)
        if process.view().unread and not session.exited:
            process.discard_input()
            raise self._refusal("nothing read it, so it was taken back")

    async def _write(self, text: str) -> None:
        deadline = Deadline(max(self._deadline.remaining, TAKING_TIME))
        await self._session.write(text.encode(), deadline, canonical=self._terminal.canonical, secret=True)

    def _refusal(self, why: str) -> ReplDriveError:
        return self._session.error(NotSubmittedError, f"the secret was written to {self._session.name!r}, but {why}")
