"""Joins a pane to a shell command, for pipe-pane."""

from __future__ import annotations

import contextlib

from repldrive.errors import ReplDriveError
from repldrive.protocol.panes import ReadTap, SetTap
from repldrive.protocol.results import SessionRef
from repldrive.tmux import keyboard
from repldrive.tmux.jobs import Job
from repldrive.tmux.model import Pane, Pipe
from repldrive.tmux.state import State, in_background

#: Its name among the readers of a pane's output.
READER = "pipe"


def start(state: State, pane: Pane, job: Job, *, from_pane: bool, to_pane: bool) -> None:
    pane.pipe = pipe = Pipe(from_pane)
    pipe.follow(pane.ref)
    if from_pane:
        in_background(_copy_output(state, pane, pipe, job))
    if to_pane:
        in_background(_copy_input(state, pane, pipe, job))


def stop(state: State, pane: Pane) -> None:
    if pipe := pane.pipe:
        pane.pipe, pipe.is_stopped = None, True
        pipe.sources.put_nowait(state.ask(SetTap(pane.ref, READER, False), b""))


async def _copy_output(state: State, pane: Pane, pipe: Pipe, job: Job) -> None:
    try:
        while isinstance(source := await pipe.sources.get(), SessionRef):
            while not pipe.is_stopped and (data := await state.engine.handle(ReadTap(source, READER))):
                await job.write(data)
        await job.write(source)
    except (OSError, ReplDriveError):
        if pane.pipe is pipe:
            stop(state, pane)
    finally:
        job.close_input()


async def _copy_input(state: State, pane: Pane, pipe: Pipe, job: Job) -> None:
    with contextlib.suppress(OSError, ReplDriveError):
        while (data := await job.read()) and not pipe.is_stopped:
            await keyboard.send(state, pane, data)
    if not pipe.is_from_pane and pane.pipe is pipe:
        stop(state, pane)
