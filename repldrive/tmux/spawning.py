"""Starts a pane's program as tmux would, and deals with its end."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys

from repldrive import checks
from repldrive.console.streams import Size
from repldrive.constants import SESSION_MARKER
from repldrive.errors import NoSuchSessionError, ReplDriveError, SpawnError
from repldrive.process import launch
from repldrive.protocol import requests as r
from repldrive.protocol.panes import SetTap
from repldrive.protocol.results import SessionRef
from repldrive.tmux import arranging, environment
from repldrive.tmux.context import Context
from repldrive.tmux.model import Pane, Session, Target, Window
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.state import State, in_background
from repldrive.tmux.variables import program_name

#: Characters of a session's name that leave room for a pane's id in the engine's.
NAME_ROOM = checks.MAX_NAME - 32


async def new_pane(context: Context, call: Call, session: Session, window: Window) -> Pane:
    """It is not yet in its window."""
    pane = Pane(context.state.next_id("pane"), window, Options(window.options), folder=context.folder)
    pane.command = list(filter(None, [session.options["default-command"]]))
    await start(context, call, session, pane)
    return pane


async def new_window(context: Context, call: Call, session: Session, size: Size | None = None) -> Window:
    """It is not yet in the session."""
    state = context.state
    name = None if (word := call.get("n")) is None else context.expand(word, context.here())
    size = size or arranging.size_for(context, session)
    window = Window(state.next_id("window"), Options(state.window_options), size)
    window.active = pane = await new_pane(context, call, session, window)
    window.panes.append(pane)
    window.name = program_name(" ".join(pane.command) or pane.shell)
    if name is not None:
        window.name, window.options.own["automatic-rename"] = name, "off"
    return window


async def start(context: Context, call: Call, session: Session, pane: Pane, name: str | None = None) -> None:
    state = context.state
    if (folder := call.get("c")) is not None:
        about = Target.of(session) if session in state.sessions else None
        pane.folder = os.path.join(context.folder, environment.native(context.expand(folder, about)))
    pane.command = call.args or pane.command
    pane.shell = session.options["default-shell"]
    pane.history_limit = int(session.options["history-limit"])
    own = environment.assignments(call.flags.get("e", ())) | {"TMUX_PANE": f"%{pane.id}", "SHELL": pane.shell}
    if context.console and not context.client and "PATH" in context.console.origin.env:
        own["PATH"] = context.console.origin.env["PATH"]
    umask = session.origin.umask if session.origin else state.umask
    prepared = await asyncio.to_thread(_launch, pane, environment.for_program(state, session, own), umask)
    keeps_output = bool(pane.pipe and pane.pipe.is_from_pane)
    request = r.New(
        name=await _free_name(state, name or "".join(filter(str.isprintable, session.name))[:NAME_ROOM], pane),
        launch=prepared,
        rows=pane.window.size.rows,
        cols=pane.window.size.cols,
        history=min(pane.history_limit, checks.MAX_HISTORY),
        profile=None,
        access="collaborate",
        untouched=True,
        # A pipe-pane later in this list must get the program's first bytes too.
        tapped=keeps_output or context.has_more,
    )
    pane.ref = ref = await state.engine.handle(request)
    pane.died_at = pane.exit_code = None
    if pane.pipe:
        pane.pipe.follow(ref)

    async def untap() -> None:
        if not (pane.pipe and pane.pipe.is_from_pane):
            state.ask(SetTap(ref, False), b"")

    context.afterwards.append(untap)
    in_background(_watch(state, pane, ref))


def _launch(pane: Pane, env: dict[str, str], umask: int) -> r.Launch:
    folder = env["PWD"] = os.path.abspath(environment.usable_folder(pane.folder, env))
    marker = env[SESSION_MARKER] = os.urandom(12).hex()
    shell, words = pane.shell, pane.command
    argv = words if len(words) > 1 else environment.through_shell(shell, words[0]) if words else [shell]
    try:
        program = launch.find_program(argv, env, folder)
    except SpawnError:
        if sys.platform == "win32":
            raise
        # In tmux that is no error of the command's: the pane is made, and dies.
        program, argv = "/bin/sh", ["sh", "-c", '"$@" || exit 1', "sh", *argv]
    if not words and sys.platform != "win32":
        argv = [f"-{os.path.basename(shell)}"]  # a login shell
    elif len(words) == 1 and program == shell and sys.platform != "win32":
        argv[0] = os.path.basename(shell)
    elif not words and program_name(shell) == "bash":
        argv, env["CHERE_INVOKING"] = [shell, "--login", "-i"], "1"  # or MSYS2's profile changes the folder
    return r.Launch(
        program=program,
        argv=argv,
        cwd=folder,
        env=env,
        given=[],
        umask=umask,
        marker=marker,
        scrubbed=[],
        trace_folder=launch.trace_folder(r.Origin(folder, env, umask)),
    )


async def _free_name(state: State, name: str, pane: Pane) -> str:
    """A session's first pane has its name. The engine would replace one that has exited, which may not be ours."""
    while True:
        if ending := state.endings.get(name):
            await asyncio.wait([ending])
        try:
            if name:
                await state.engine.handle(r.Find(name))
        except NoSuchSessionError:
            return name
        name += f"%{pane.id}"


async def _watch(state: State, pane: Pane, ref: SessionRef) -> None:
    await state.engine.handle(r.AwaitEnd(ref))
    code = None
    with contextlib.suppress(ReplDriveError):  # it is sealed, or the code was lost
        code = await state.engine.handle(r.WaitForExit(ref, 0))
    context = Context(state)
    async with context.turn():
        if pane.ref is ref and pane in pane.window.panes:
            await arranging.pane_ended(context, pane, code)
