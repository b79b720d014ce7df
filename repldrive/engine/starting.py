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
from repldrive.process import history, hooks
from repldrive.process.interface import Process, carries_marks
from repldrive.profiles import catalog
from repldrive.profiles.profile import Profile
from repldrive.profiles.shells import quirks
from repldrive.protocol.requests import Launch, New


class Start(NamedTuple):
    launch: Launch
    profile: Profile
    #: What the marks of the shell's hooks carry; None if it has no hooks.
    nonce: str | None = None


def plan(request: New) -> Start:
    launch = request.launch
    profile = request.profile or catalog.for_program(launch.argv[0])
    if request.untouched:
        return Start(launch, catalog.builtin()["generic"] if profile.hooks else profile)
    launch = history.without_history(launch)
    if profile.hooks is None:
        shell = catalog.for_program(launch.argv[0]).hooks
        return Start((shell and hooks.hooked(launch, shell, None)) or launch, profile)
    nonce = os.urandom(8).hex()
    if carries_marks():
        if hooked := hooks.hooked(launch, profile.hooks, nonce):
            return Start(hooked, profile, nonce)
    elif quirks(profile.hooks).can_print_status and (hooked := hooks.hooked(launch, profile.hooks, "")):
        unmarked = replace(catalog.builtin()["unhooked"], name=profile.name, status_probe=hooks.PRINT_STATUS)
        return Start(hooked, request.profile or unmarked)
    return Start(hooks.hooked(launch, profile.hooks, None) or launch, request.profile or catalog.builtin()["generic"])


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
        profile=profile.name if catalog.builtin().get(profile.name) == profile else msgspec.to_builtins(profile),
        is_profile_given=request.profile is not None,
        nonce=start.nonce,
        line_limit=process.line_limit,
        keeps_wraps=process.keeps_wraps,
    )
