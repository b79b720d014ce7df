"""Runs one call of `tmux` in a server."""

from __future__ import annotations

import asyncio
import logging
import os
import weakref
from pathlib import Path

from repldrive.console.streams import Console, Host
from repldrive.engine.runtime.log import log
from repldrive.errors import InputError, ReplDriveError
from repldrive.process import launch
from repldrive.protocol.requests import Origin
from repldrive.tmux import arranging, commands, control_news, environment, shim, sourcing, syntax  # noqa: F401 (commands registers them)
from repldrive.tmux.attachment import Attachment
from repldrive.tmux.context import Context
from repldrive.tmux.control_mode import ControlMode
from repldrive.tmux.invocation import Invocation, no_server, socket_path
from repldrive.tmux.model import Client
from repldrive.tmux.socket_files import SocketFile
from repldrive.tmux.state import State, in_background
from repldrive.tmux.text import encode

_states: weakref.WeakKeyDictionary[Host, State] = weakref.WeakKeyDictionary()


async def run(console: Console) -> int:
    path, *argv = console.argv
    invocation = Invocation(argv)
    if not (level := len(invocation.flags.get("C", ()))):
        return await _run(console, path, invocation, None)
    if level > 1 and not console.terminal:
        await console.write("tcgetattr failed: Inappropriate ioctl for device\n", error=True)
        return 1
    mode = ControlMode(console, is_on_terminal=level > 1)
    async with mode.speaking():
        return await _run(console, path, invocation, mode)


async def _run(console: Console, path: str, invocation: Invocation, mode: ControlMode | None) -> int:
    while True:
        state = _states.get(console.host)
        if is_first := state is None or state.is_over:
            if not invocation.starts_server:
                await console.write(encode(no_server(path) + "\n"), error=True)
                return 1
            endings, state = state.endings if state else {}, State(console.host, console.origin, path)
            _states[console.host], state.endings = state, endings
        assert state
        context = Context(state, console, control=mode.control if mode else None)
        state.controls |= {mode.control.reader} if mode else set()
        # Apart from the connection's task, since the commands may hang up on their own client and must still finish.
        job = in_background(_run_commands(context, invocation, is_first))
        try:
            if await asyncio.shield(job):
                if client := context.client:
                    await (mode.serve(state, client) if mode else _attach(state, client))
                return context.status
        except asyncio.CancelledError:
            context.abandon(job)
            raise
        finally:
            if mode or context.client or not job.done():
                in_background(_let_go(context, job))


async def _run_commands(context: Context, invocation: Invocation, is_first: bool) -> bool:
    """False if the server that it came to has ended meanwhile."""
    state = context.state
    try:
        if is_first:
            await _start(context, invocation)
        async with context.turn():
            if state.is_over and not is_first:
                return False
            try:
                if is_first:
                    _make_sockets(state, state.folder)
                await context.execute(context.parse_words(syntax.split_words(invocation.words)))
            except ReplDriveError as error:
                context.fail(error.args[0])
    finally:
        if is_first:
            state.is_starting = False
            state.end_if_empty()
    return True


async def _start(first: Context, invocation: Invocation) -> None:
    assert first.console
    state, origin, context = first.state, first.console.origin, Context(first.state)
    async with context.turn():
        await asyncio.to_thread(_look_around, state, origin)
        given = [os.path.join(origin.cwd, environment.native(path)) for path in invocation.flags.get("f", ())]
        await sourcing.configure(context, given, origin.env)


def _look_around(state: State, origin: Origin) -> None:
    shell = launch.default_shell(origin.env, origin.cwd, origin)[0]
    state.session_options.own["default-shell"] = shell if os.path.isabs(shell) and os.path.isfile(shell) else "/bin/sh"
    if editor := origin.env.get("VISUAL") or origin.env.get("EDITOR"):
        state.server_options.own["editor"] = editor
        if "vi" in os.path.basename(editor):
            state.session_options.own["status-keys"] = state.window_options.own["mode-keys"] = "vi"
    folder = state.host.address.file("bin")
    try:
        shim.write(Path(folder))
        state.shim_folder = folder
    except (OSError, InputError) as error:
        log(logging.WARNING, "panes will get no tmux of ours on their PATH: %s", error)


def _make_sockets(state: State, folder: str) -> None:
    address = state.host.address
    own = socket_path(address)
    os.makedirs(os.path.dirname(own), 0o700, exist_ok=True)
    for number, path in enumerate(dict.fromkeys([own, os.path.join(folder, state.socket_path)])):
        state.socket_files.append(SocketFile(path, address.file(f"tmux{number}")))


async def _attach(state: State, client: Client) -> None:
    await Attachment(state, client).show()
    await client.console.write(f"[{client.farewell}]\n")


async def _let_go(context: Context, job: asyncio.Task[bool]) -> None:
    """However its client has gone."""
    await asyncio.wait([job])
    async with (last := Context(context.state)).turn():
        if context.control:
            control_news.forget(context.state, context.control)
        if context.client:
            arranging.detach(last, context.client)
            await last.settle()
