"""Starts a pane's program as tmux would."""

from __future__ import annotations

import asyncio
import os
import sys

from repldrive import checks
from repldrive.console.streams import Size
from repldrive.constants import SESSION_MARKER
from repldrive.errors import NoSuchSessionError, SpawnError
from repldrive.process import launch
from repldrive.protocol import requests as r
from repldrive.protocol.panes import SetTap, Signs
from repldrive.tmux import environment, pipes, sizing, watching
from repldrive.tmux.context import Context
from repldrive.tmux.layout.tree import Box
from repldrive.tmux.model import Pane, Session, Target, Window
from repldrive.tmux.options import Options
from repldrive.tmux.registry import Call
from repldrive.tmux.state import State
from repldrive.tmux.variables import program_name

#: Characters of a session's name that leave room for a pane's id in the engine's.
NAME_ROOM = checks.MAX_NAME - 32


def blank_pane(context: Context, session: Session, window: Window) -> Pane:
    """It has no place yet, and no program."""
    pane = Pane(-1, window, Options(window.options), folder=context.folder)
    pane.command = list(filter(None, [session.options["default-command"]]))
    return pane


async def new_window(context: Context, call: Call, session: Session, size: Size | None = None) -> Window:
    """It is not yet in the session."""
    state = context.state
    name = None if (word := call.get("n")) is None else context.expand(word, context.here())
    window = Window(state.next_id("window"), Options(state.window_options))
    window.fill_with(pane := blank_pane(context, session, window), size or sizing.size_for(state, session))
    await start(context, call, session, pane)
    window.name = program_name(" ".join(pane.command) or pane.shell)
    if name is not None:
        window.name, window.options.own["automatic-rename"] = name, "off"
    window.announced_name = window.name
    return window


async def new_popup(context: Context, call: Call, target: Target, box: Box) -> Pane:
    """A pane that is in no window."""
    pane = blank_pane(context, target.session, target.window)
    pane.box, pane.folder = box, _folder(context, call.get("d"), target.session) or context.folder
    pane.command = call.args if any(call.args) else pane.command
    await _run(context, call, target.session, pane, f"{_name_of(target.session)}%popup", {}, r.PaneSetup())
    return pane


async def start(context: Context, call: Call, session: Session, pane: Pane, history: list[str] | None = None) -> None:
    """With a history, it takes the place of the pane's earlier program."""
    state = context.state
    pane.id = state.next_id("pane") if history is None else pane.id
    pane.folder = _folder(context, call.get("c"), session) or pane.folder
    pane.command, pane.taps = call.args or pane.command, set(state.controls)
    # A pipe-pane later in this list must get the program's first bytes too.
    may_pipe = context.has_more or bool(pane.pipe and pane.pipe.is_from_pane)
    setup = r.PaneSetup([*pane.taps, *[pipes.READER] * may_pipe], history or [], *habits_of(pane))
    name = _name_of(session) if history is None else pane.ref.name
    await _run(context, call, session, pane, name, {"TMUX_PANE": f"%{pane.id}"}, setup)
    ref, pane.signs = pane.ref, Signs()
    pane.died_at = pane.exit_code = None
    if pane.pipe:
        pane.pipe.follow(ref)

    async def untap() -> None:
        if not (pane.pipe and pane.pipe.is_from_pane):
            state.ask(SetTap(ref, pipes.READER, False), b"")

    context.afterwards += [untap] * may_pipe
    watching.watch(state, pane)


def habits_of(pane: Pane) -> tuple[bool, bool]:
    return pane.options.is_on("scroll-on-clear"), pane.options.is_on("alternate-screen")


def _name_of(session: Session) -> str:
    return "".join(filter(str.isprintable, session.name))[:NAME_ROOM]


def _folder(context: Context, word: str | None, session: Session) -> str | None:
    about = Target.of(session) if session in context.state.sessions else None
    return None if word is None else os.path.join(context.folder, environment.native(context.expand(word, about)))


async def _run(
    context: Context, call: Call, session: Session, pane: Pane, name: str, own: dict[str, str], setup: r.PaneSetup
) -> None:
    state = context.state
    pane.shell = session.options["default-shell"]
    pane.history_limit = int(session.options["history-limit"])
    own = environment.assignments(call.flags.get("e", ())) | own | {"SHELL": pane.shell}
    if context.console and not context.client and "PATH" in context.console.origin.env:
        own["PATH"] = context.console.origin.env["PATH"]
    umask = session.origin.umask if session.origin else state.umask
    prepared = await asyncio.to_thread(_launch, pane, environment.for_program(state, session, own), umask)
    request = r.New(
        name=await _free_name(state, name, pane),
        launch=prepared,
        rows=pane.size.rows,
        cols=pane.size.cols,
        history=min(pane.history_limit, checks.MAX_HISTORY),
        profile=None,
        access="collaborate",
        untouched=True,
        pane=setup,
    )
    pane.ref, pane.told_size, pane.term = await state.engine.handle(request), pane.size, prepared.env["TERM"]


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
        name += f"%{max(pane.id, 0)}"
