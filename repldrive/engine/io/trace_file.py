"""Where a session's trace goes, and what it opens with."""

from __future__ import annotations

import os
import re
import sys
import time

import msgspec

from repldrive.constants import VERSION
from repldrive.engine.io import trace
from repldrive.engine.io.tracer import FileTracer
from repldrive.errors import InputError
from repldrive.process.interface import Process
from repldrive.programs import registry
from repldrive.programs.starting import Start
from repldrive.protocol.requests import New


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
        release=VERSION,
        platform=sys.platform,
        name=request.name,
        program=os.path.basename(request.launch.program),
        pid=process.pid,
        rows=request.rows,
        cols=request.cols,
        history=request.history,
        profile=profile.name
        if registry.built_in().profiles.get(profile.name) == profile
        else msgspec.to_builtins(profile),
        is_profile_given=request.profile is not None,
        nonce=start.nonce,
        line_limit=process.line_limit,
        keeps_wraps=process.keeps_wraps,
        is_pane=request.pane is not None,
    )
