"""An attached client: a display's controller that follows a session's current pane, and obeys tmux's keys."""

from __future__ import annotations

import asyncio
import time

from repldrive.api.calling import HostedCaller
from repldrive.console.display import SCROLL_KEYS, Display
from repldrive.errors import SealedError
from repldrive.tmux import arranging, keyboard, keys
from repldrive.tmux.context import Context
from repldrive.tmux.model import Client, Pane, Target
from repldrive.tmux.state import State
from repldrive.tmux.text import encode, visible
from repldrive.vt.modes import Mode

_WINDOWS = "[#S] #{W:#I:#W#F }#{?#{!=:#{window_panes},1}, pane #P of #{window_panes},}"


class Attachment:
    def __init__(self, state: State, client: Client) -> None:
        self._state, self._client = state, client
        call = HostedCaller(state.engine, client.console.origin)
        self._display = Display(client.console, call, self._pane.ref, read_only=client.is_read_only)
        self.prefix = self._prefix_option()

    async def show(self) -> None:
        if self._client.farewell is None:
            try:
                await self._display.first_frame()
                await self._display.run(self)
            except SealedError as error:
                self._client.farewell = error.args[0]

    # The display's controller

    async def follow(self) -> None:
        client, display = self._client, self._display
        while client.farewell is None:
            client.changed.clear()
            self.prefix = self._prefix_option()
            if display.ref is not self._pane.ref:
                display.turn_to(self._pane.ref)
                await self._fit()
                await display.first_frame()
                continue
            display.notice, client.notice = client.notice or display.notice, ""
            await display.paint(self._status_line())
            await self._await_news()

    async def repaint(self) -> None:
        """Keys must not wait for this: a program may type through its terminal and never read from it."""
        self._client.changed.set()

    async def resized(self) -> None:
        self._client.active_at = time.time()
        await self._fit()

    async def type(self, data: bytes) -> None:
        client = self._client
        if not client.is_read_only and client.farewell is None:
            client.active_at = client.session.active_at = time.time()
            for pane in keyboard.listeners(self._pane):
                keyboard.send(self._state, pane, data).add_done_callback(self._report)

    async def command(self, key: bytes) -> None:
        bindings = self._state.bindings.get("prefix", {})
        named = (
            name for name in bindings for modes in ((), [Mode.APP_CURSOR]) if encode(keys.encode(name, modes)) == key
        )
        commands = bindings[name].commands if (name := next(named, None)) else []
        if key in SCROLL_KEYS and not commands:
            await self._display.scroll_back(key)
        elif commands and (not self._client.is_read_only or commands == ["detach-client"]):
            context = Context(self._state, client=self._client)
            async with context.turn():
                await context.execute(context.parse(" ; ".join(commands)))
                await arranging.fit_to_clients(self._state)

    @property
    def _pane(self) -> Pane:
        return self._client.session.current.window.active

    def _prefix_option(self) -> bytes:
        prefix = self._client.session.options["prefix"]
        return b"" if prefix == "None" else encode(keys.encode(prefix, ()))

    def _status_line(self) -> str | None:
        session = self._client.session
        if session.options["status"] == "off":
            return None
        return visible(Context(self._state).expand(_WINDOWS, Target.of(session)))

    async def _await_news(self) -> None:
        news: list[asyncio.Task[object]] = [asyncio.create_task(self._client.changed.wait())]
        if not self._display.has_exited:
            news.append(asyncio.create_task(self._display.next_frame()))
        try:
            done, _ = await asyncio.wait(news, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in news:
                task.cancel()

    async def _fit(self) -> None:
        async with Context(self._state).turn():
            await arranging.fit_to_clients(self._state)

    def _report(self, write: asyncio.Task[str | None]) -> None:
        if not write.cancelled() and (problem := write.result()):
            self._client.notice = problem
            self._client.changed.set()
