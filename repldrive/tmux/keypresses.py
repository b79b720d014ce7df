"""Takes an attached client's keys, in order, each to an overlay, a binding, a pane's mode or its program."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable

from repldrive.console.keystrokes import Keystrokes, Mouse, Pasted
from repldrive.tmux import arranging, key_tables, keyboard, keys
from repldrive.tmux.context import Context
from repldrive.tmux.interaction import Key
from repldrive.tmux.model import Binding, Client, Pointer, Target
from repldrive.tmux.modes import Copying
from repldrive.tmux.mouse import Gestures
from repldrive.tmux.state import State

_FOR_READERS = ("detach-client", "switch-client")


class Keypresses:
    def __init__(self, state: State, client: Client) -> None:
        self._state, self._client = state, client
        self._keystrokes, self.gestures = Keystrokes(), Gestures(client)
        #: For the active pane's program. They go in one write.
        self._typed = bytearray()
        #: Until when a key that was bound with -r needs no prefix again.
        self._repeats_until: float | None = None

    async def take(self, data: bytes) -> None:
        client = self._client
        if not client.notice_outlasts_keys:
            client.tell("")
        for key in self._keystrokes.split(data):
            if client.has_left.is_set():
                break
            if not (client.is_read_only or isinstance(key, Mouse)):
                client.active_at = client.session.active_at = time.time()
            if not (client.overlay and await self._offer_to_overlay(key)):
                await (self._point(key) if isinstance(key, Mouse) else self._press(key))
        self._send_typed()

    @property
    def _target(self) -> Target:
        return Target.of(self._client.session)

    async def _offer_to_overlay(self, key: Key) -> bool:
        client, overlay = self._client, self._client.overlay
        assert overlay
        if client.is_read_only:
            return False
        reaction, target = overlay.press(key), client.overlay_target or self._target
        if reaction.closes:
            client.overlay = None
        if reaction.commands:
            await self._do(lambda context: key_tables.run(context, target, reaction.commands))
        if reaction.closes:
            overlay.closed.set()
        return not reaction.passes_key

    async def _press(self, key: bytes | Pasted) -> None:
        client, options = self._client, self._client.session.options
        if self._repeats_until is not None and time.monotonic() > self._repeats_until:
            client.key_table = self._repeats_until = None
        table, was_repeating = client.key_table, self._repeats_until is not None
        client.key_table = self._repeats_until = None
        if isinstance(key, Pasted):
            await self._type(key)
        elif (table != "prefix" or was_repeating) and any(
            key in keys.codes(options[name]) for name in ("prefix", "prefix2")
        ):
            client.key_table = "prefix"
        elif (binding := table and key_tables.lookup(self._state, table, key)) and (
            binding.repeats or not was_repeating
        ):
            if binding.repeats:
                client.key_table, self._repeats_until = table, time.monotonic() + int(options["repeat-time"]) / 1000
            await self._obey(binding, self._target)
        elif binding := self._usual_binding(self._target, key):
            await self._obey(binding, self._target)
        elif table is None or was_repeating:
            await self._type(key)

    def _usual_binding(self, target: Target, key: bytes | str) -> Binding | None:
        mode = target.pane.mode
        tables = [*([mode.key_table] if isinstance(mode, Copying) else []), target.session.options["key-table"]]
        return next(filter(None, (key_tables.lookup(self._state, table, key) for table in tables)), None)

    async def _type(self, key: bytes | Pasted) -> None:
        target = self._target
        if self._client.is_read_only:
            return
        if target.pane.mode:
            await self._do(lambda context: key_tables.press_in_mode(context, target, key))
        else:
            self._typed += key.data if isinstance(key, Pasted) else keys.for_terminal(key, target.pane.term)

    async def _point(self, mouse: Mouse) -> None:
        client = self._client
        if client.is_read_only:
            return
        name, pointer = self.gestures.read(mouse)
        if client.drag is None and pointer:
            await self._use_pointer(name, pointer)
        if client.drag and name.startswith("MouseDrag"):
            drag = client.drag

            async def go_on(context: Context) -> None:
                drag(*self.gestures.in_window(mouse))
                await context.settle()

            await self._do(go_on)

    async def _use_pointer(self, name: str, pointer: Pointer) -> None:
        """With the mouse option off, a click still selects a pane."""
        target, is_on = pointer.target, pointer.target.session.options.is_on("mouse")
        if binding := is_on and self._usual_binding(target, name):
            await self._obey(binding, target, pointer)
        elif name.endswith("Pane"):

            async def pass_on(context: Context) -> None:
                if name == "MouseDown1Pane" and self._state.has(target):
                    arranging.select_pane(context, target)
                keyboard.pass_pointer(context, pointer)

            await self._do(pass_on)

    async def _obey(self, binding: Binding, target: Target, pointer: Pointer | None = None) -> None:
        if not self._client.is_read_only or all(each.startswith(_FOR_READERS) for each in binding.commands):
            await self._do(lambda context: key_tables.run(context, target, " ; ".join(binding.commands)), pointer)

    async def _do(self, step: Callable[[Context], Awaitable[None]], pointer: Pointer | None = None) -> None:
        """Later keys wait for it, since it may change whom they are for; but not once it has opened an overlay."""
        self._send_typed()
        client, context = self._client, Context(self._state, client=self._client)
        context.pointer, overlay = pointer, client.overlay
        job = context.start(step)
        while not job.done() and client.overlay in (None, overlay):
            client.has_new_overlay.clear()
            opening = asyncio.create_task(client.has_new_overlay.wait())
            try:
                await asyncio.wait([job, opening], return_when=asyncio.FIRST_COMPLETED)
            finally:
                opening.cancel()

    def _send_typed(self) -> None:
        data, self._typed = bytes(self._typed), bytearray()
        for pane in keyboard.listeners(self._target.pane) if data else ():
            keyboard.send_for(self._state, self._client, pane, data)
