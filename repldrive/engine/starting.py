"""What is settled before a program starts: its profile, what that adds to its launch, and its trace."""

from __future__ import annotations

import os
import re
import sys
import time
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from repldrive import __version__
from repldrive.engine.io import trace
from repldrive.engine.io.tracer import FileTracer
from repldrive.errors import InputError
from repldrive.process.interface import Process
from repldrive.process.spawning import carries_marks
from repldrive.profiles.profile import Profile
from repldrive.programs import history, registry
from repldrive.programs.hook import Hook
from repldrive.programs.registry import Registry
from repldrive.protocol.requests import Launch, New


class Start(NamedTuple):
    launch: Launch
    profile: Profile
    programs: Registry
    #: The hook that marks the shell's prompts, and what those marks carry. With no nonce, there are no marks.
    hook: Hook
    nonce: str | None = None


def plan(request: New) -> Start:
    """It reads the disk and runs a plug-in's code, so it belongs in a thread."""
    launch, programs = request.launch, registry.current()
    profile, no_hook = request.profile or programs.for_program(launch.argv[0]), programs.hook(None)
    if request.untouched:
        return Start(launch, programs.generic if profile.hooks else profile, programs, no_hook)
    if profile.journal:
        programs.journal(profile.journal)  # so that a broken reader is named now, and not in the middle of a turn
    launch = history.without_history(launch, programs)
    hook = programs.hook(profile.hooks or programs.hook_for(launch.argv[0]))

    def hooked(nonce: str | None) -> Launch | None:
        try:
            return hook.launch(launch, nonce, history.variables(programs))
        except Exception as error:
            raise InputError(f"{hook.folder / 'hook.py'} failed: {type(error).__name__}: {error}") from None

    if profile.hooks and carries_marks():
        if marking := hooked(nonce := os.urandom(8).hex()):
            return Start(marking, profile, programs, hook, nonce)
    elif profile.hooks and hook.print_status and (silent := hooked("")):
        probed = replace(programs.profiles["unhooked"], name=profile.name, status_probe=hook.print_status)
        return Start(silent, request.profile or probed, programs, no_hook)
    unmarked = request.profile or (programs.generic if profile.hooks else profile)
    return Start(hooked(None) or launch, unmarked, programs, no_hook)


def open_trace(request: New) -> FileTracer | None:
    launch = request.launch
    if launch.trace or not launch.trace_folder:
        return FileTracer(launch.trace) if launch.trace else None
    try:
        os.makedirs(launch.trace_folder, 0o700, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make the folder {launch.trace_folder}, for REPLDRIVE_TRACE: {error.strerror}"
        ) from None
    name = re.sub(r"[^\w-]+", "_", request.name, flags=re.ASCII)[:64]
    return FileTracer(
        os.path.join(launch.trace_folder, f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.trace")
    )


def trace_header(request: New, start: Start, process: Process) -> trace.Header:
    profile = start.profile
    return trace.Header(
        release=__version__,
        platform=sys.platform,
        name=request.name,
        program=os.path.basename(request.launch.program),
        pid=process.pid,
        rows=request.rows,
        cols=request.cols,
        history=request.history,
        profile=profile.name if start.programs.profiles.get(profile.name) == profile else msgspec.to_builtins(profile),
        is_profile_given=request.profile is not None,
        nonce=start.nonce,
        line_limit=process.line_limit,
        keeps_wraps=process.keeps_wraps,
    )
