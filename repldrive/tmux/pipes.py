"""Joins a pane to a shell command, for pipe-pane."""

from __future__ import annotations

import asyncio
import contextlib

from repldrive.errors import ReplDriveError
from repldrive.protocol.panes import ReadTap, SetTap
from repldrive.protocol.results import SessionRef
from repldrive.tmux import keyboard
from repldrive.tmux.jobs import Job
from repldrive.tmux.model import Pane
from repldrive.tmux.state import State, in_background


class Pipe:
    def __init__(self, state: State, pane: Pane, job: Job, *, from_pane: bool, to_pane: bool) -> None:
        self._state, self._pane, self._job = state, pane, job
        self.is_from_pane = from_pane
        #: The pane's programs, one after another; and at the end, the bytes that were left.
        self._sources: asyncio.Queue[SessionRef | bytes] = asyncio.Queue()
        self._is_stopped = False
        self.follow(pane.ref)
        if from_pane:
            in_background(self._copy_output())
        if to_pane:
            in_background(self._copy_input())

    def follow(self, ref: SessionRef) -> None:
        self._sources.put_nowait(ref)

    def drain(self) -> None:
        """The pane is going. The command still gets all that its program wrote."""
        self._sources.put_nowait(b"")

    def stop(self) -> None:
        self._pane.pipe, self._is_stopped = None, True
        self._sources.put_nowait(self._state.ask(SetTap(self._pane.ref, False), b""))

    async def _copy_output(self) -> None:
        try:
            while isinstance(source := await self._sources.get(), SessionRef):
                while not self._is_stopped and (data := await self._state.engine.handle(ReadTap(source))):
                    await self._job.write(data)
            await self._job.write(source)
        except (OSError, ReplDriveError):
            if self._pane.pipe is self:
                self.stop()
        finally:
            self._job.close_input()

    async def _copy_input(self) -> None:
        with contextlib.suppress(OSError, ReplDriveError):
            while (data := await self._job.read()) and not self._is_stopped:
                await keyboard.send(self._state, self._pane, data)
        if not self.is_from_pane and self._pane.pipe is self:
            self.stop()
