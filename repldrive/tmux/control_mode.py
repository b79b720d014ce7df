"""`tmux -C`: commands come as lines on standard input, and replies and news go to standard output."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator

from repldrive.console.streams import Console
from repldrive.tmux import arranging, control_news, syntax
from repldrive.tmux.context import Context
from repldrive.tmux.control_output import Control
from repldrive.tmux.model import Client, Target
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import TmuxError, decode

#: Seconds between looks at what is subscribed to, as in tmux.
SUBSCRIPTION_INTERVAL = 1.0

#: With -CC all of it is one control string, by which a terminal such as iTerm2 knows to take over.
_OPENING, _CLOSING = "\x1bP1000p", "\x1b\\"


class ControlMode:
    def __init__(self, console: Console, *, is_on_terminal: bool) -> None:
        self._console, self._is_on_terminal = console, is_on_terminal
        self.control = Control(console, f"control {id(self)}", is_on_terminal=is_on_terminal)
        self._lines = self._read_lines()
        self._reason = ""

    @contextlib.asynccontextmanager
    async def speaking(self) -> AsyncIterator[None]:
        console, control = self._console, self.control
        with console.raw(_CLOSING) if self._is_on_terminal else contextlib.nullcontext():
            await console.write(_OPENING) if self._is_on_terminal else console.listen()
            pouring = asyncio.create_task(control.pour())
            try:
                yield
                control.release()
                await control.is_drained.wait()
            finally:
                pouring.cancel()
            await control.write(f"%exit {self._reason}".strip().encode() + b"\n")
            if control.waits_at_exit:
                async for line in self._read_lines():
                    if not line:
                        break

    async def serve(self, state: State, client: Client) -> None:
        """Until it is detached, sends an empty line, or closes its input."""
        steps = self._obey(state, client), self._follow(state, client), self.control.has_overflowed.wait()
        jobs = [asyncio.create_task(step) for step in (*steps, client.has_left.wait())]
        try:
            done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)
        self._reason = "too far behind" * self.control.has_overflowed.is_set()
        context = Context(state)
        async with context.turn():
            control_news.catch_up(state, client)
            arranging.detach(context, client)
            control_news.forget(state, self.control)
            await context.settle()

    async def _obey(self, state: State, client: Client) -> None:
        async for line in self._lines:
            if not line:
                return
            await self.control.is_drained.wait()  # a client that does not read must not make us hold its replies
            context = Context(state, self._console, client, self.control)
            job = in_background(self._run(context, line))
            try:
                await asyncio.shield(job)
            except asyncio.CancelledError:  # the command may have detached its own client, and must still finish
                context.abandon(job) if context.is_waiting else None
                await asyncio.wait([job])
                raise

    async def _run(self, context: Context, line: str) -> None:
        context.was_asked = True
        async with context.turn():
            try:
                if len(line) > syntax.MAX_SOURCE:
                    raise TmuxError(f"a line may have {syntax.MAX_SOURCE:,} bytes")
                calls = context.parse(line)
            except TmuxError as error:
                context.fail(f"parse error: {error.args[0]}")
            else:
                await context.execute(calls)

    async def _read_lines(self) -> AsyncIterator[str]:
        """One that is too long comes cut, but still too long."""
        held = b""
        async for event in self._console.events():
            if isinstance(event, bytes):
                *lines, held = (held + (event.replace(b"\r", b"\n") if self._is_on_terminal else event)).split(b"\n")
                held = held[: 4 * syntax.MAX_SOURCE + 4]
                for line in lines:
                    yield decode(line.removesuffix(b"\r"))

    async def _follow(self, state: State, client: Client) -> None:
        """Reports each subscription's value when it changes."""
        known: dict[tuple[object, str], str] = {}
        while True:
            await asyncio.sleep(SUBSCRIPTION_INTERVAL)
            before, known = known, {}
            for name, subscription in self.control.subscriptions.items():
                what, text = subscription
                for place, target in _subjects(client, what):
                    with contextlib.suppress(TmuxError):
                        key = subscription, f"%subscription-changed {name} {place}"
                        known[key] = value = Context(state).scope(target, client).expand(text).replace("\n", " ")
                        if value != before.get(key):
                            self.control.notify(f"{key[1]} : {value}")


def _subjects(client: Client, what: str) -> list[tuple[str, Target]]:
    """`what` is a pane or a window, `%*` or `@*` for all of those, or anything else for the session."""
    session = client.session
    if what[:1] not in ("%", "@"):
        return [(f"${session.id} - - -", Target.of(session))]
    found = []
    for link in session.links:
        place = f"${session.id} @{link.window.id} {link.index}"
        found += [(f"{place} -", Target.of(session, link))] * (what in ("@*", f"@{link.window.id}"))
        panes = [pane for pane in link.window.panes if what in ("%*", f"%{pane.id}")]
        found += [(f"{place} %{pane.id}", Target(session, link, pane)) for pane in panes]
    return found
